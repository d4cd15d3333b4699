package io.sinter.engine.internal.check;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.storage.GenericRows;
import io.sinter.engine.internal.storage.MemoryBudget;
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
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Sums up a column of an input by reading it again, with parquet-java's decoders or Iceberg's. It
 * settles whether statistics that disagree with a rewrite are wrong, or the rewrite is.
 */
record ColumnRereader(Table table, MemoryBudget memory, Runnable checkpoint) {
  private static final int ROWS_PER_CHECKPOINT = 1 << 16;

  /** A smaller budget counts as this one, since ordinary pages would not fit into it. */
  private static final long LEAST_BYTES = 16 << 20;

  /** A column chunk's entry in the footer, as parquet-java holds it. */
  private static final int CHUNK_BYTES = 2 << 10;

  /** A page, the dictionary, and the least and greatest value. */
  private static final int PAGE_COPIES = 4;

  /** The most that is set aside for a block or a stripe, whose sizes no footer here shows. */
  private static final long ROW_FILE_BYTES = 128 << 20;

  /** Over the live rows of a Parquet file. It fails if the budget has no room for the column. */
  ColumnSummary summarizeParquet(MergeInput source, FileMetaData footer, FooterColumns.Found found)
      throws IOException {
    long footerBytes = 0;
    long stored = 0;
    long decoded = 0;
    for (RowGroup group : footer.getRow_groups()) {
      footerBytes += (long) CHUNK_BYTES * group.getColumnsSize();
      if (group.getNum_rows() > 0) {
        ColumnMetaData chunk = group.getColumns().get(found.index()).getMeta_data();
        stored = Math.max(stored, chunk.getTotal_compressed_size());
        decoded = Math.max(decoded, chunk.getTotal_uncompressed_size());
      }
    }
    // parquet-java holds the whole footer, and a chunk as it is stored.
    long fixed = footerBytes + stored;
    long pages = Math.max(LEAST_BYTES, Math.min(PAGE_COPIES * decoded, memory.bytes() / 2));
    try (MemoryBudget.Lease lease = memory.reserve(fixed + pages, checkpoint)) {
      long maxPageBytes = (Math.max(LEAST_BYTES, lease.bytes()) - fixed) / PAGE_COPIES;
      if (maxPageBytes <= 0) {
        throw new IOException("the column takes " + fixed + " bytes, more than the memory budget");
      }
      return summarizeParquet(source, found.descriptor(), maxPageBytes);
    }
  }

  private ColumnSummary summarizeParquet(
      MergeInput source, ColumnDescriptor column, long maxPageBytes) throws IOException {
    ColumnSummary.Builder builder = new ColumnSummary.Builder();
    try (ParquetFileReader file = ParquetJavaFiles.open(table.io(), source.file(), maxPageBytes)) {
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
    long wanted = Math.min(ROW_FILE_BYTES, LEAST_BYTES + source.file().fileSizeInBytes());
    try (MemoryBudget.Lease lease = memory.reserve(wanted, checkpoint);
        CloseableIterable<Record> rows = GenericRows.open(table, source.file(), schema)) {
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
