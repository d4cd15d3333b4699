package io.sinter.engine.internal.check;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.storage.GenericRows;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Sums up a column of an input by reading it again, with parquet-java's decoders or Iceberg's. It
 * settles whether statistics that disagree with a rewrite are wrong, or the rewrite is.
 */
record ColumnRereader(Table table, Runnable checkpoint) {
  private static final int ROWS_PER_CHECKPOINT = 1 << 16;

  /** Over the live rows of a Parquet file. */
  ColumnSummary summarizeParquet(MergeInput source, ColumnDescriptor column) throws IOException {
    ColumnSummary.Builder builder = new ColumnSummary.Builder();
    try (ParquetFileReader file = ParquetJavaFiles.open(table.io(), source.file())) {
      file.setRequestedSchema(List.of(column));
      int position = -1;
      for (int group = 0; group < file.getRowGroups().size(); group++) {
        checkpoint.run();
        if (file.getRowGroups().get(group).getRowCount() > 0) {
          try (PageReadStore pages = file.readRowGroup(group)) {
            position =
                addPages(pages.getPageReader(column), column, position, source.deleted(), builder);
          }
        }
      }
    }
    return builder.build();
  }

  /**
   * Over the live rows of a file of another format, for a column at the top level. It fails if the
   * file lacks the column.
   */
  ColumnSummary summarizeRows(MergeInput source, CheckedColumn column) throws IOException {
    ColumnSummary.Builder builder = new ColumnSummary.Builder();
    Types.NestedField field = column.field();
    // As an optional field or with its default, a missing column would pass for a stored one.
    Schema schema =
        new Schema(Types.NestedField.required(field.fieldId(), field.name(), field.type()));
    InternalRecordWrapper internal = new InternalRecordWrapper(schema.asStruct());
    int position = 0;
    try (CloseableIterable<Record> rows = GenericRows.open(table, source.file(), schema)) {
      for (Record row : rows) {
        if (position % ROWS_PER_CHECKPOINT == 0) {
          checkpoint.run();
        }
        if (!source.deleted().contains(position++)) {
          Object value = internal.wrap(row).get(0, Object.class);
          builder.add(value == null ? null : CanonicalValues.ofIceberg(field.type(), value));
        }
      }
    }
    return builder.build();
  }

  /** Takes and gives the position of the last row that was read. */
  private static int addPages(
      PageReader pages,
      ColumnDescriptor column,
      int last,
      RoaringBitmap deleted,
      ColumnSummary.Builder builder) {
    long entries = pages.getTotalValueCount();
    ColumnReader reader =
        new ColumnReaderImpl(column, new NonEmptyPages(pages), new PrimitiveConverter() {}, null);
    int position = last;
    for (long entry = 0; entry < entries; entry++, reader.consume()) {
      position += reader.getCurrentRepetitionLevel() == 0 ? 1 : 0;
      boolean present = reader.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel();
      if (!deleted.contains(position)) {
        builder.add(present ? value(reader, column.getPrimitiveType()) : null);
      } else if (present) {
        reader.skip();
      }
    }
    return position;
  }

  private static Object value(ColumnReader reader, PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> CanonicalValues.ofParquet(type, reader.getBoolean() ? 1 : 0);
      case INT32 -> CanonicalValues.ofParquet(type, reader.getInteger());
      case INT64 -> CanonicalValues.ofParquet(type, reader.getLong());
      case FLOAT -> CanonicalValues.ofFloating(reader.getFloat());
      case DOUBLE -> CanonicalValues.ofFloating(reader.getDouble());
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY ->
          CanonicalValues.ofParquet(type, reader.getBinary().getBytes());
    };
  }

  /** PyArrow can write a page with no entries, which parquet-java's reader does not get past. */
  private record NonEmptyPages(PageReader pages) implements PageReader {
    @Override
    public DictionaryPage readDictionaryPage() {
      return pages.readDictionaryPage();
    }

    @Override
    public long getTotalValueCount() {
      return pages.getTotalValueCount();
    }

    @Override
    public @Nullable DataPage readPage() {
      DataPage page = pages.readPage();
      while (page != null && page.getValueCount() == 0) {
        page = pages.readPage();
      }
      return page;
    }
  }
}
