package io.sinter.engine.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.check.ValueRange.Extent;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.ParquetFooters;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** What the footers of a table's Parquet files say of its columns. */
final class FooterStatistics {
  private static final int TRAILER_BYTES = 8;
  private static final int GUESSED_BYTES = 16 << 10;

  /** Few writers say whether they have cut a bound short, and none cuts it shorter than this. */
  private static final int UNCUT_BYTES = 8;

  private final Table table;
  private final Schema schema;
  private final NameMapping mapping;
  private final Map<List<SchemaElement>, FooterColumns> bySchema = new ConcurrentHashMap<>();

  FooterStatistics(Table table, Schema schema) {

    this.table = table;
    this.schema = schema;
    this.mapping = FrozenTable.of(table).nameMapping().orElse(NameMapping.empty());
  }

  FileMetaData read(ContentFile<?> file) {
    long size = file.fileSizeInBytes();
    int guess = (int) Math.min(size, GUESSED_BYTES);
    byte[] tail = read(file, size - guess, guess);
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(guess - TRAILER_BYTES);
    int before = length + TRAILER_BYTES;
    return ParquetFooters.read(
        (offset, count) ->
            before <= guess
                ? new ByteArrayInputStream(tail, guess - before + offset, count)
                : new ByteArrayInputStream(read(file, size - before + offset, count)),
        length,
        cause -> new IllegalStateException("Cannot read the footer of " + file.location(), cause));
  }

  /** Empty if parquet-java does not understand the schema, as with a type newer than it is. */
  Optional<FooterColumns> columnsOf(FileMetaData footer) {
    try {
      return Optional.of(bySchema.computeIfAbsent(footer.getSchema(), this::matchColumns));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  /** Of those columns that the file has, over all its rows, deleted or not. */
  static Map<CheckedColumn, ColumnSummary> summaries(
      FileMetaData footer, FooterColumns stored, List<CheckedColumn> columns) {
    List<CheckedColumn> present =
        columns.stream().filter(each -> stored.find(each) != null).toList();
    ColumnSummary[] sums = new ColumnSummary[present.size()];
    Arrays.fill(sums, ColumnSummary.NO_ROWS);
    // Row groups are the outer loop, since those of a large footer are read for each pass.
    for (RowGroup group : footer.getRow_groups()) {
      for (int at = 0; group.getNum_rows() > 0 && at < sums.length; at++) {
        FooterColumns.Found found = requireNonNull(stored.find(present.get(at)));
        ColumnMetaData chunk = group.getColumns().get(found.index()).getMeta_data();
        sums[at] = sums[at].plus(summary(chunk, found.type(), present.get(at)));
      }
    }
    Map<CheckedColumn, ColumnSummary> byColumn = new HashMap<>();
    for (int at = 0; at < sums.length; at++) {
      CheckedColumn column = present.get(at);
      byColumn.put(
          column, column.field().type().isVariantType() ? sums[at].withoutBounds() : sums[at]);
    }
    return byColumn;
  }

  private static ColumnSummary summary(
      ColumnMetaData chunk, PrimitiveType type, CheckedColumn column) {
    long entries = chunk.getNum_values();
    Statistics statistics = requireNonNullElse(chunk.getStatistics(), new Statistics());
    boolean counted = statistics.isSetNull_count();
    CountRange nulls =
        counted ? CountRange.exactly(statistics.getNull_count()) : CountRange.atMost(entries);
    CountRange values =
        counted ? CountRange.exactly(entries - nulls.most()) : CountRange.atMost(entries);
    CountRange nans = column.isFloating() ? CountRange.atMost(values.most()) : CountRange.ZERO;
    ValueRange within = values.most() == 0 ? Extent.EMPTY : bounds(statistics, type);
    boolean exact =
        within instanceof ValueRange.Between bounds
            && isUntruncated(bounds.lower(), statistics.isIs_min_value_exact())
            && isUntruncated(bounds.upper(), statistics.isIs_max_value_exact());
    return new ColumnSummary(
        CountRange.exactly(entries), values, nulls, nans, within, exact ? within : Extent.EMPTY);
  }

  private static ValueRange bounds(Statistics statistics, PrimitiveType type) {
    byte[] min = statistics.getMin_value();
    byte[] max = statistics.getMax_value();
    if (min == null && isOrderedAsSigned(type)) {
      min = statistics.getMin();
      max = statistics.getMax();
    }
    if (min == null || max == null || type.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      return Extent.ALL;
    }
    try {
      Object lower = CanonicalValues.ofParquet(type, min);
      Object upper = CanonicalValues.ofParquet(type, max);
      return lower.equals(Double.NaN) || upper.equals(Double.NaN)
          ? Extent.ALL
          : new ValueRange.Between(lower, upper);
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      // A bound that is too short for its type says nothing.
      return Extent.ALL;
    }
  }

  /** The deprecated bounds are in this order, whatever the type's own. */
  private static boolean isOrderedAsSigned(PrimitiveType type) {
    return type.getPrimitiveTypeName().javaType.isPrimitive()
        && !(type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
            && !integer.isSigned());
  }

  private static boolean isUntruncated(Object bound, boolean declaredExact) {
    return declaredExact || !(bound instanceof String bytes) || bytes.length() < UNCUT_BYTES;
  }

  private FooterColumns matchColumns(List<SchemaElement> elements) {
    try {
      MessageType file =
          new ParquetMetadataConverter()
              .fromParquetMetadata(new FileMetaData(1, elements, 0, List.of()))
              .getFileMetaData()
              .getSchema();
      return new FooterColumns(file, schema, mapping);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] read(ContentFile<?> file, long start, int length) {
    try (SeekableInputStream stream =
        table.io().newInputFile(file.location(), file.fileSizeInBytes()).newStream()) {
      byte[] bytes = new byte[length];
      stream.seek(start);
      IOUtil.readFully(stream, bytes, 0, length);
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the footer of " + file.location(), e);
    }
  }
}
