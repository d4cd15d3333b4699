package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.StoredField.Shape;
import io.sinter.engine.internal.columnar.StoredType.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.orc.BinaryColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Decodes an ORC file into the forms in which it stores its values. */
final class OrcRowDecoder implements RowDecoder {
  private static final int INT96_BYTES = 12;

  /** The vector of an empty value can be null. */
  private static final byte[] NO_BYTES = {};

  private static final long SECONDS_PER_DAY = 86_400;

  /** A value's place in a vector. */
  private static final int CELL_BYTES = 24;

  /** A guess at how much larger a dictionary is than its compressed streams. */
  private static final int DICTIONARY_GROWTH = 16;

  /** Takes one value of a vector apart into the entries of its columns. */
  private interface FieldReader {
    void read(ColumnVector vector, int row, int repetition, RowShredder sink);
  }

  /** Its columns are those from {@code first} up to {@code end}. */
  private record Field(StoredField stored, int first, int end, FieldReader reader) {}

  private final Reader file;
  private final List<Field> fields;
  private final StoredField schema;
  private final ColumnStatistics[] statistics;
  private VectorizedRowBatch batch = new VectorizedRowBatch(0, 0);
  private final byte[] timestamp = new byte[INT96_BYTES];
  private int columns;
  private @Nullable RecordReader rows;
  private int[] included = new int[0];
  private int nextRow;

  OrcRowDecoder(SeekableInputStream stream, long length) throws IOException {
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(new Configuration(false))
            .filesystem(new SingleFileSystem(stream))
            .maxLength(length)
            .useUTCTimestamp(true);
    this.file = OrcFile.createReader(new Path("input"), options);
    // The reader would otherwise move dates before 1582 from the writer's calendar to another.
    options.convertToProlepticGregorian(file.writerUsedProlepticGregorian());
    this.fields = children(file.getSchema(), 0, 0, 0);
    this.schema = StoredField.nested("", null, false, Shape.STRUCT, stored(fields));
    this.statistics = file.getStatistics();
  }

  @Override
  public StoredField schema() {
    return schema;
  }

  /** As the footer has it. */
  long rows() {
    return file.getNumberOfRows();
  }

  @Override
  public boolean readRow(RowShredder sink) throws IOException {
    if (rows == null) {
      rows = open(sink);
    }
    if (nextRow == batch.size) {
      nextRow = 0;
      if (!rows.nextBatch(batch)) {
        return false;
      }
    }
    for (int field : included) {
      fields.get(field).reader().read(batch.cols[field], nextRow, 0, sink);
    }
    nextRow++;
    return true;
  }

  /** The library holds a stripe's streams whole, a buffer for each, and the dictionaries. */
  @Override
  public List<FieldCost> fieldCosts() throws IOException {
    int ids = file.getSchema().getMaximumId() + 1;
    long[] most = new long[ids];
    try (RecordReaderImpl nothing = (RecordReaderImpl) file.rows(file.options().range(0, 0))) {
      for (StripeInformation stripe : file.getStripes()) {
        long[] bytes = new long[ids];
        for (OrcProto.Stream stream : nothing.readStripeFooter(stripe).getStreamsList()) {
          bytes[stream.getColumn()] += heldBytes(stream);
        }
        Arrays.setAll(most, id -> Math.max(most[id], bytes[id]));
      }
    }
    List<FieldCost> costs = new ArrayList<>();
    for (Field field : fields) {
      TypeDescription type = file.getSchema().getChildren().get(costs.size());
      long streams = Arrays.stream(most, type.getId(), type.getMaximumId() + 1).sum();
      costs.add(new FieldCost(field.first(), field.end(), streams + (long) bytesPerRow(type)));
    }
    return costs;
  }

  @Override
  public void rewind() throws IOException {
    if (rows != null) {
      rows.close();
    }
    rows = null;
  }

  @Override
  public void close() throws IOException {
    try (file) {
      if (rows != null) {
        rows.close();
      }
    }
  }

  private RecordReader open(RowShredder sink) throws IOException {
    included =
        IntStream.range(0, fields.size())
            .filter(field -> sink.keepsAny(fields.get(field).first(), fields.get(field).end()))
            .toArray();
    boolean[] ids = new boolean[file.getSchema().getMaximumId() + 1];
    ids[0] = true;
    double rowBytes = (double) CELL_BYTES * ids.length;
    for (int field : included) {
      TypeDescription type = file.getSchema().getChildren().get(field);
      rowBytes += 4 * bytesPerRow(type);
      Arrays.fill(ids, type.getId(), type.getMaximumId() + 1, true);
    }
    double fitting = Math.min(VectorizedRowBatch.DEFAULT_SIZE, sink.windowBytes() / rowBytes);
    batch = file.getSchema().createRowBatch((int) Math.max(1, fitting));
    nextRow = 0;
    return file.rows(file.options().include(ids));
  }

  private long heldBytes(OrcProto.Stream stream) {
    long buffer = file.getCompressionKind() == CompressionKind.NONE ? 0 : file.getCompressionSize();
    long length = stream.getLength();
    return switch (stream.getKind()) {
      case ROW_INDEX, BLOOM_FILTER, BLOOM_FILTER_UTF8 -> 0;
      case DICTIONARY_DATA ->
          length
              + buffer
              + Math.min(
                  DICTIONARY_GROWTH * length, Math.max(length, textBytes(stream.getColumn())));
      default -> length == 0 ? 0 : length + buffer;
    };
  }

  /** What a field's values take in vectors, on average. */
  private double bytesPerRow(TypeDescription type) {
    double bytes = 0;
    for (int id = type.getId(); id <= type.getMaximumId() && id < statistics.length; id++) {
      bytes += (double) CELL_BYTES * statistics[id].getNumberOfValues() + (double) textBytes(id);
    }
    return bytes / Math.max(1, file.getNumberOfRows());
  }

  /** The lengths of a column's strings or bytes together. */
  private long textBytes(int id) {
    ColumnStatistics column = id < statistics.length ? statistics[id] : null;
    if (column instanceof StringColumnStatistics strings) {
      return strings.getSum();
    }
    return column instanceof BinaryColumnStatistics bytes ? bytes.getSum() : 0;
  }

  private List<Field> children(TypeDescription parent, int repetition, int definition, int depth) {
    StoredField.checkDepth(depth);
    List<String> names =
        switch (parent.getCategory()) {
          case LIST -> List.of("element");
          case MAP -> List.of("key", "value");
          default -> parent.getFieldNames();
        };
    List<Field> children = new ArrayList<>();
    for (TypeDescription child : parent.getChildren()) {
      children.add(field(names.get(children.size()), child, repetition, definition, depth + 1));
    }
    return children;
  }

  /** Any field of an ORC file can be null. The levels are those of the value that holds it. */
  private Field field(
      String name, TypeDescription type, int repetition, int definition, int depth) {
    String attribute = type.getAttributeValue("iceberg.id");
    Integer id = attribute == null ? null : Integer.valueOf(attribute);
    int first = columns;
    StoredField stored;
    FieldReader present;
    switch (type.getCategory()) {
      case STRUCT -> {
        List<Field> children = children(type, repetition, definition + 1, depth);
        stored = StoredField.nested(name, id, true, Shape.STRUCT, stored(children));
        present =
            (vector, row, level, sink) ->
                readAll(children, ((StructColumnVector) vector).fields, row, level, sink);
      }
      case LIST, MAP -> {
        List<Field> parts = children(type, repetition + 1, definition + 2, depth);
        Shape shape = parts.size() == 1 ? Shape.LIST : Shape.MAP;
        stored = StoredField.nested(name, id, true, shape, stored(parts));
        present = repeated(parts, repetition + 1, definition + 1);
      }
      case UNION -> {
        stored = StoredField.nested(name, id, true, Shape.IRREGULAR, List.of());
        present = (vector, row, level, sink) -> {};
      }
      default -> {
        stored = StoredField.primitive(name, id, true, type(type));
        present = primitive(type, columns++);
      }
    }
    int end = columns;
    return new Field(
        stored,
        first,
        end,
        (vector, row, level, sink) -> {
          int index = vector.isRepeating ? 0 : row;
          if (!vector.noNulls && vector.isNull[index]) {
            sink.addAbsent(first, end, level, definition);
          } else {
            present.read(vector, ignoresRepeatingFlag(vector) ? row : index, level, sink);
          }
        });
  }

  /**
   * These can say that they repeat and yet differ by row: a struct in its fields, and
   * floating-point numbers in the signs of their zeros.
   */
  private static boolean ignoresRepeatingFlag(ColumnVector vector) {
    return vector instanceof StructColumnVector || vector instanceof DoubleColumnVector;
  }

  private static FieldReader repeated(List<Field> parts, int repetition, int emptyDefinition) {
    return (vector, row, level, sink) -> {
      MultiValuedColumnVector entries = (MultiValuedColumnVector) vector;
      ColumnVector[] vectors =
          vector instanceof MapColumnVector map
              ? new ColumnVector[] {map.keys, map.values}
              : new ColumnVector[] {((ListColumnVector) vector).child};
      if (entries.lengths[row] == 0) {
        sink.addAbsent(
            parts.get(0).first(), parts.get(parts.size() - 1).end(), level, emptyDefinition);
      }
      for (int entry = 0; entry < entries.lengths[row]; entry++) {
        int index = Math.toIntExact(entries.offsets[row] + entry);
        readAll(parts, vectors, index, entry == 0 ? level : repetition, sink);
      }
    };
  }

  private static void readAll(
      List<Field> fields, ColumnVector[] vectors, int row, int repetition, RowShredder sink) {
    for (int field = 0; field < vectors.length; field++) {
      fields.get(field).reader().read(vectors[field], row, repetition, sink);
    }
  }

  private FieldReader primitive(TypeDescription type, int column) {
    return switch (type.getCategory()) {
      case FLOAT ->
          (vector, row, level, sink) -> {
            float value = (float) ((DoubleColumnVector) vector).vector[row];
            sink.add(column, level, Float.floatToRawIntBits(value));
          };
      case DOUBLE ->
          (vector, row, level, sink) -> {
            double value = ((DoubleColumnVector) vector).vector[row];
            sink.add(column, level, Double.doubleToRawLongBits(value));
          };
      case STRING, VARCHAR, CHAR, BINARY ->
          (vector, row, level, sink) -> {
            BytesColumnVector slices = (BytesColumnVector) vector;
            if (slices.length[row] == 0) {
              sink.add(column, level, NO_BYTES, 0, 0);
            } else {
              sink.add(column, level, slices.vector[row], slices.start[row], slices.length[row]);
            }
          };
      case DECIMAL ->
          (vector, row, level, sink) -> {
            BigDecimal value =
                ((DecimalColumnVector) vector).vector[row].getHiveDecimal().bigDecimalValue();
            byte[] unscaled =
                value
                    .setScale(type.getScale(), RoundingMode.UNNECESSARY)
                    .unscaledValue()
                    .toByteArray();
            sink.add(column, level, unscaled, 0, unscaled.length);
          };
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          (vector, row, level, sink) ->
              sink.add(column, level, int96((TimestampColumnVector) vector, row), 0, INT96_BYTES);
      default ->
          (vector, row, level, sink) ->
              sink.add(column, level, ((LongColumnVector) vector).vector[row]);
    };
  }

  /** The vector's milliseconds include its nanoseconds, which Arrow makes negative before 1970. */
  private byte[] int96(TimestampColumnVector vector, int row) {
    int nanos = vector.nanos[row];
    long seconds = Math.floorDiv(vector.time[row] - nanos / StoredType.MILLIS, 1000);
    ByteArrayBuilder.setLong(
        timestamp, 0, Math.floorMod(seconds, SECONDS_PER_DAY) * 1_000_000_000L + nanos);
    ByteArrayBuilder.setInt(
        timestamp,
        Long.BYTES,
        Math.toIntExact(Math.floorDiv(seconds, SECONDS_PER_DAY) + StoredType.JULIAN_EPOCH_DAY));
    return timestamp;
  }

  private static StoredType type(TypeDescription type) {
    return switch (type.getCategory()) {
      case BOOLEAN -> StoredType.of("boolean", Kind.BOOLEAN, PrimitiveTypeName.BOOLEAN);
      case BYTE -> StoredType.of("int8", Kind.SIGNED, PrimitiveTypeName.INT32);
      case SHORT -> StoredType.of("int16", Kind.SIGNED, PrimitiveTypeName.INT32);
      case INT -> StoredType.of("int32", Kind.SIGNED, PrimitiveTypeName.INT32);
      case LONG ->
          "TIME".equals(type.getAttributeValue("iceberg.long-type"))
              ? StoredType.temporal(Kind.TIME, PrimitiveTypeName.INT64, StoredType.MICROS)
              : StoredType.of("int64", Kind.SIGNED, PrimitiveTypeName.INT64);
      case FLOAT -> StoredType.of("float", Kind.FLOATING, PrimitiveTypeName.FLOAT);
      case DOUBLE -> StoredType.of("double", Kind.FLOATING, PrimitiveTypeName.DOUBLE);
      case STRING, VARCHAR, CHAR -> StoredType.of("string", Kind.TEXT, PrimitiveTypeName.BINARY);
      case BINARY -> StoredType.of("binary", Kind.BYTES, PrimitiveTypeName.BINARY);
      case DECIMAL ->
          StoredType.decimal(PrimitiveTypeName.BINARY, 0, type.getPrecision(), type.getScale());
      case DATE -> StoredType.date();
      case TIMESTAMP -> StoredType.of("timestamp", Kind.WALL_CLOCK, PrimitiveTypeName.INT96);
      case TIMESTAMP_INSTANT ->
          StoredType.of(type.toString(), Kind.TIMESTAMP, PrimitiveTypeName.INT96);
      case STRUCT, LIST, MAP, UNION -> throw new IllegalArgumentException(type + " is nested");
    };
  }

  private static List<StoredField> stored(List<Field> fields) {
    return fields.stream().map(Field::stored).toList();
  }

  /** ORC reads only through Hadoop's file systems. Given the length, it calls nothing but open. */
  private static final class SingleFileSystem extends FilterFileSystem {
    private final SeekableInputStream stream;

    SingleFileSystem(SeekableInputStream stream) {
      this.stream = stream;
    }

    @Override
    public FSDataInputStream open(Path path) {
      return new FSDataInputStream(
          new FSInputStream() {
            @Override
            public void seek(long position) throws IOException {
              stream.seek(position);
            }

            @Override
            public long getPos() throws IOException {
              return stream.getPos();
            }

            @Override
            public boolean seekToNewSource(long position) {
              return false;
            }

            @Override
            public int read() throws IOException {
              return stream.read();
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
              return stream.read(target, offset, length);
            }
          });
    }
  }
}
