package io.sinter.engine.internal.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.columnar.StoredField.Shape;
import io.sinter.engine.internal.columnar.StoredType.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Decodes an Avro file into the forms in which it stores its values. */
final class AvroRowDecoder implements RowDecoder {
  /** A named type can be used again and again, so a short schema can have endless fields. */
  private static final int MAX_FIELDS = 100_000;

  /** Decodes one value of a field into the entries of its columns. */
  private interface FieldReader {
    void read(Decoder in, int repetition, RowShredder sink) throws IOException;
  }

  private record Field(StoredField stored, FieldReader reader) {}

  /** A field's name and id, and the levels of the value that holds it. */
  private record FieldContext(
      String name,
      @Nullable Integer id,
      boolean optional,
      int repetition,
      int definition,
      int depth) {
    FieldContext child(String childName, @Nullable Object childId, int repeats) {
      Integer number = childId instanceof Number given ? given.intValue() : null;
      return new FieldContext(
          childName, number, false, repetition + repeats, definition + repeats, depth + 1);
    }

    FieldContext present() {
      return new FieldContext(name, id, true, repetition, definition + 1, depth);
    }

    StoredField toField(Shape shape, List<Field> children) {
      return StoredField.nested(
          name, id, optional, shape, children.stream().map(Field::stored).toList());
    }
  }

  private final DataFileStream<RowShredder> rows;
  private final Field root;
  private int columns;
  private int fields;
  private byte[] buffer = new byte[0];

  AvroRowDecoder(SeekableInputStream stream, long length) throws IOException {
    this.rows = new DataFileStream<>(stream, new ShreddingReader());
    this.root = struct(rows.getSchema(), new FieldContext("", null, false, 0, 0, 0));
  }

  @Override
  public StoredField schema() {
    return root.stored();
  }

  @Override
  public boolean readRow(RowShredder sink) throws IOException {
    boolean more = rows.hasNext();
    if (more) {
      rows.next(sink);
    }
    return more;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private Field field(Schema schema, FieldContext place) {
    StoredField.checkDepth(place.depth());
    if (++fields > MAX_FIELDS) {
      throw BadInputException.unsupported("its schema has more than " + MAX_FIELDS + " fields");
    }
    return switch (schema.getType()) {
      case UNION -> union(schema, place);
      case RECORD -> struct(schema, place);
      case ARRAY -> array(schema, place);
      case MAP ->
          repeated(
              Shape.MAP,
              place,
              List.of(
                  field(
                      Schema.create(Schema.Type.STRING),
                      place.child("key", schema.getObjectProp("key-id"), 1)),
                  field(
                      schema.getValueType(),
                      place.child("value", schema.getObjectProp("value-id"), 1))));
      case NULL -> alwaysNull(place);
      default ->
          new Field(
              StoredField.primitive(place.name(), place.id(), place.optional(), type(schema)),
              primitive(schema, columns++));
    };
  }

  private Field union(Schema schema, FieldContext place) {
    List<Schema> branches = schema.getTypes();
    List<Schema> values = branches.stream().filter(branch -> !branch.isNullable()).toList();
    if (values.size() != 1) {
      return new Field(
          place.toField(Shape.IRREGULAR, List.of()),
          (in, repetition, sink) -> GenericDatumReader.skip(schema, in));
    }
    int first = columns;
    Field value = field(values.get(0), place.present());
    int end = columns;
    return new Field(
        value.stored(),
        (in, repetition, sink) -> {
          if (branches.get(in.readIndex()).getType() == Schema.Type.NULL) {
            sink.addAbsent(first, end, repetition, place.definition());
          } else {
            value.reader().read(in, repetition, sink);
          }
        });
  }

  private Field alwaysNull(FieldContext place) {
    int column = columns++;
    StoredType type = StoredType.of("null", Kind.NULL, PrimitiveTypeName.INT32);
    return new Field(
        StoredField.primitive(place.name(), place.id(), true, type),
        (in, repetition, sink) ->
            sink.addAbsent(column, column + 1, repetition, place.definition()));
  }

  private Field struct(Schema record, FieldContext place) {
    List<Field> children = children(record, place, 0);
    return new Field(
        place.toField(Shape.STRUCT, children),
        (in, repetition, sink) -> readAll(children, in, repetition, sink));
  }

  private List<Field> children(Schema record, FieldContext place, int repeats) {
    List<Field> children = new ArrayList<>();
    for (Schema.Field child : record.getFields()) {
      children.add(
          field(
              child.schema(), place.child(child.name(), child.getObjectProp("field-id"), repeats)));
    }
    return children;
  }

  /** Iceberg stores a map whose keys are not strings as an array of pairs. */
  private Field array(Schema schema, FieldContext place) {
    Schema element = schema.getElementType();
    if ("map".equals(schema.getProp("logicalType"))
        && element.getType() == Schema.Type.RECORD
        && element.getFields().size() == 2) {
      return repeated(Shape.MAP, place, children(element, place, 1));
    }
    FieldContext inside = place.child("element", schema.getObjectProp("element-id"), 1);
    return repeated(Shape.LIST, place, List.of(field(element, inside)));
  }

  /** Avro encodes maps as it encodes arrays, in blocks. The parts have just taken their columns. */
  private Field repeated(Shape shape, FieldContext place, List<Field> parts) {
    StoredField stored = place.toField(shape, parts);
    int end = columns;
    int first = end - stored.columnCount();
    return new Field(
        stored,
        (in, repetition, sink) -> {
          long left = in.readArrayStart();
          if (left == 0) {
            sink.addAbsent(first, end, repetition, place.definition());
          }
          for (int level = repetition; left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
            readAll(parts, in, level, sink);
            level = place.repetition() + 1;
          }
        });
  }

  private static void readAll(List<Field> fields, Decoder in, int repetition, RowShredder sink)
      throws IOException {
    for (Field field : fields) {
      field.reader().read(in, repetition, sink);
    }
  }

  private FieldReader primitive(Schema schema, int column) {
    return switch (schema.getType()) {
      case BOOLEAN -> (in, level, sink) -> sink.add(column, level, in.readBoolean() ? 1 : 0);
      case INT -> (in, level, sink) -> sink.add(column, level, in.readInt());
      case LONG -> (in, level, sink) -> sink.add(column, level, in.readLong());
      case FLOAT ->
          (in, level, sink) -> sink.add(column, level, Float.floatToRawIntBits(in.readFloat()));
      case DOUBLE ->
          (in, level, sink) -> sink.add(column, level, Double.doubleToRawLongBits(in.readDouble()));
      case ENUM ->
          (in, level, sink) -> {
            byte[] symbol = schema.getEnumSymbols().get(in.readEnum()).getBytes(UTF_8);
            sink.add(column, level, symbol, 0, symbol.length);
          };
      default ->
          (in, level, sink) -> {
            long length =
                schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readLong();
            sink.checkLength(length);
            buffer = length > buffer.length ? new byte[(int) length] : buffer;
            in.readFixed(buffer, 0, (int) length);
            sink.add(column, level, buffer, 0, (int) length);
          };
    };
  }

  /** As Avro's specification asks, a logical type that is unknown or invalid is ignored. */
  private static StoredType type(Schema schema) {
    String logical = requireNonNullElse(schema.getProp("logicalType"), "");
    return switch (schema.getType()) {
      case BOOLEAN -> StoredType.of("boolean", Kind.BOOLEAN, PrimitiveTypeName.BOOLEAN);
      case INT ->
          switch (logical) {
            case "date" -> StoredType.date();
            case "time-millis" ->
                StoredType.temporal(Kind.TIME, PrimitiveTypeName.INT32, StoredType.MILLIS);
            default -> StoredType.of("int32", Kind.SIGNED, PrimitiveTypeName.INT32);
          };
      case LONG ->
          switch (logical) {
            case "time-micros" ->
                StoredType.temporal(Kind.TIME, PrimitiveTypeName.INT64, StoredType.MICROS);
            case "timestamp-millis", "local-timestamp-millis" -> timestamp(StoredType.MILLIS);
            case "timestamp-micros", "local-timestamp-micros" -> timestamp(StoredType.MICROS);
            case "timestamp-nanos", "local-timestamp-nanos" -> timestamp(StoredType.NANOS);
            default -> StoredType.of("int64", Kind.SIGNED, PrimitiveTypeName.INT64);
          };
      case FLOAT -> StoredType.of("float", Kind.FLOATING, PrimitiveTypeName.FLOAT);
      case DOUBLE -> StoredType.of("double", Kind.FLOATING, PrimitiveTypeName.DOUBLE);
      case STRING, ENUM ->
          StoredType.of(schema.getType().getName(), Kind.TEXT, PrimitiveTypeName.BINARY);
      default -> bytes(schema);
    };
  }

  private static StoredType timestamp(long unitNanos) {
    return StoredType.temporal(Kind.TIMESTAMP, PrimitiveTypeName.INT64, unitNanos);
  }

  private static StoredType bytes(Schema schema) {
    int length = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : 0;
    PrimitiveTypeName physical =
        length > 0 ? PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY : PrimitiveTypeName.BINARY;
    return schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
        ? StoredType.decimal(physical, length, decimal.getPrecision(), decimal.getScale())
        : StoredType.of(
            length > 0 ? "fixed[" + length + "]" : "binary", Kind.BYTES, physical, length);
  }

  /** Avro hands it the object to fill, which here is the sink. */
  private final class ShreddingReader implements DatumReader<RowShredder> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public RowShredder read(RowShredder sink, Decoder in) throws IOException {
      root.reader().read(in, 0, sink);
      return sink;
    }
  }
}
