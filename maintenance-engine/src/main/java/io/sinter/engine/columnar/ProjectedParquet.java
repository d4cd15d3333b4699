package io.sinter.engine.columnar;

import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** An open Parquet file. While one row group is read, the next is fetched. */
final class ProjectedParquet implements ProjectedFile {
  private final ParquetInput input;
  private final List<Recipe> recipes;
  private final Iterator<RowGroup> groups;
  private final @Nullable ShreddedVariants variants;
  private int nextRow;
  private @Nullable ParquetRowGroup ahead;

  ProjectedParquet(Columns columns, ParquetInput input) {
    StoredField schema = ParquetSchema.read(input.footer().getSchema());
    int storedColumns = schema.columnCount();
    List<RowGroup> filled =
        input.footer().getRow_groups().stream().filter(group -> group.getNum_rows() > 0).toList();
    if (filled.stream().anyMatch(group -> group.getColumnsSize() != storedColumns)) {
      throw new BadInputException("a row group does not have the columns of the schema");
    }
    this.input = input;
    this.recipes = columns.recipes(input.file(), schema);
    this.groups = filled.iterator();
    this.variants =
        recipes.stream().anyMatch(Recipe.Unshred.class::isInstance)
            ? new ShreddedVariants(columns, input.file(), recipes)
            : null;
    fetchAhead();
  }

  FileMetaData footer() {
    return input.footer();
  }

  /** Null unless a recipe is an {@link Recipe.Unshred}. */
  @Nullable ShreddedVariants variants() {
    return variants;
  }

  @Override
  public @Nullable InputRowGroup next() {
    InputRowGroup group = ahead;
    try {
      fetchAhead();
    } catch (RuntimeException e) {
      throw BadInputException.naming(input.file(), e);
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
    if (groups.hasNext()) {
      ahead = new ParquetRowGroup(input, groups.next(), nextRow, recipes);
      nextRow += ahead.rows();
    }
  }
}
