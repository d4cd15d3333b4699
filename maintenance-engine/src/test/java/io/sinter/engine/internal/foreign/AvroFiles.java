package io.sinter.engine.internal.foreign;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@link StoredColumn}s with Avro's own library, and with no field ids. A form is an Avro
 * type and perhaps a logical type, such as {@code int date} or {@code fixed(16) decimal(9,2)}.
 */
final class AvroFiles {
  private AvroFiles() {}

  static String write(String path, String codec, List<StoredColumn> columns) throws IOException {
    SchemaBuilder.FieldAssembler<Schema> fields =
        SchemaBuilder.record("row").fields().requiredLong("id");
    columns.forEach(column -> fields.name(column.name()).type(schema(column)).noDefault());
    Schema schema = fields.endRecord();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer.setCodec(CodecFactory.fromString(codec)).create(schema, new File(path));
      for (int index = 0; index < columns.get(0).values().size(); index++) {
        GenericData.Record row = new GenericData.Record(schema);
        row.put("id", (long) index);
        for (StoredColumn column : columns) {
          row.put(column.name(), placed(column, value(leaf(column), column.values().get(index))));
        }
        writer.append(row);
      }
    }
    return path;
  }

  private static Schema schema(StoredColumn column) {
    Schema leaf = leaf(column);
    Schema nothing = Schema.create(Schema.Type.NULL);
    Schema nullable = leaf.equals(nothing) ? leaf : Schema.createUnion(nothing, leaf);
    return switch (column.place()) {
      case TOP_LEVEL -> nullable;
      case IN_STRUCT ->
          SchemaBuilder.record("struct")
              .fields()
              .name("inner")
              .type(nullable)
              .noDefault()
              .endRecord();
      case IN_LIST -> Schema.createArray(nullable);
      case MAP_VALUE -> Schema.createMap(nullable);
      case MAP_KEY -> throw new IllegalArgumentException("The keys of Avro's maps are strings");
    };
  }

  private static @Nullable Object placed(StoredColumn column, @Nullable Object value) {
    return switch (column.place()) {
      case IN_STRUCT -> {
        GenericData.Record struct = new GenericData.Record(schema(column));
        struct.put("inner", value);
        yield struct;
      }
      case IN_LIST -> Collections.singletonList(value);
      case MAP_VALUE -> Collections.singletonMap("k", value);
      default -> value;
    };
  }

  private static Schema leaf(StoredColumn column) {
    String[] form = column.form().split(" ");
    String[] physical = form[0].split("[()]");
    String name = column.name() + "_type";
    Schema schema =
        switch (physical[0]) {
          case "fixed" -> SchemaBuilder.fixed(name).size(Integer.parseInt(physical[1]));
          case "enum" -> SchemaBuilder.enumeration(name).symbols("GREEN", "RED");
          default -> new Schema.Parser().parse('"' + physical[0] + '"');
        };
    if (form.length == 1) {
      return schema;
    }
    String[] logical = form[1].split("[(,)]");
    return (logical[0].equals("decimal")
            ? LogicalTypes.decimal(Integer.parseInt(logical[1]), Integer.parseInt(logical[2]))
            : new LogicalType(logical[0]))
        .addToSchema(schema);
  }

  private static @Nullable Object value(Schema schema, String text) {
    if (text.equals("null")) {
      return null;
    }
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
      return schema.getType() == Schema.Type.FIXED
          ? conversion.toFixed(new BigDecimal(text), schema, decimal)
          : conversion.toBytes(new BigDecimal(text), schema, decimal);
    }
    return switch (schema.getType()) {
      case INT -> Math.toIntExact(number(schema.getLogicalType(), text));
      case LONG -> number(schema.getLogicalType(), text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case ENUM -> new GenericData.EnumSymbol(schema, text);
      case BYTES -> ByteBuffer.wrap(HexFormat.of().parseHex(text.substring(2)));
      case FIXED -> new GenericData.Fixed(schema, HexFormat.of().parseHex(text.substring(2)));
      default -> text;
    };
  }

  private static long number(@Nullable LogicalType logical, String text) {
    if (logical == null) {
      return Long.parseLong(text);
    }
    String name = logical.getName();
    if (name.equals("date")) {
      return LocalDate.parse(text).toEpochDay();
    }
    long nanosPerTick = name.endsWith("millis") ? 1_000_000 : name.endsWith("micros") ? 1000 : 1;
    if (!name.contains("timestamp")) {
      return LocalTime.parse(text).toNanoOfDay() / nanosPerTick;
    }
    LocalDateTime time = LocalDateTime.parse(text);
    return time.toEpochSecond(UTC) * (1_000_000_000 / nanosPerTick)
        + time.getLong(NANO_OF_SECOND) / nanosPerTick;
  }
}
