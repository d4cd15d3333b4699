package io.sinter.engine.internal.columnar;

import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** An open Parquet file. While one row group is read, the next is fetched. */
final class ProjectedParquetFile implements ProjectedFile {
  private final ParquetInput input;
  private final List<ColumnMapping> mappings;
  private final Iterator<RowGroup> groups;
  private final @Nullable ShreddedVariants variants;
  private int nextRow;
  private @Nullable ParquetRowGroup ahead;

  ProjectedParquetFile(OutputColumns columns, ParquetInput input) {
    StoredField schema = ParquetSchemaReader.read(input.footer().getSchema());
    if (!input.hasColumns(schema.columnCount())) {
      throw new BadInputException("a row group does not have the columns of the schema");
    }
    this.input = input;
    this.mappings = columns.mappings(input.file(), schema);
    this.groups = input.footer().getRow_groups().iterator();
    this.variants =
        mappings.stream().anyMatch(ColumnMapping.Unshred.class::isInstance)
            ? new ShreddedVariants(columns, input.file(), mappings)
            : null;
    fetchAhead();
  }

  FileMetaData footer() {
    return input.footer();
  }

  /** Null unless a mapping is a {@link ColumnMapping.Unshred}. */
  @Nullable ShreddedVariants variants() {
    return variants;
  }

  @Override
  public @Nullable InputRowGroup next() {
    InputRowGroup group = ahead;
    try {
      fetchAhead();
    } catch (RuntimeException e) {
      throw BadInputException.withFile(input.file(), e);
    }
    return group;
  }

  @Override
  public void close() {
    if (variants != null) {
      variants.close();
    }
  }

  private void fetchAhead() {
    ahead = null;
    while (ahead == null && groups.hasNext()) {
      RowGroup group = groups.next();
      if (group.getNum_rows() > 0) {
        ahead = new ParquetRowGroup(input, group, nextRow, mappings);
        nextRow += ahead.rows();
      }
    }
  }
}
