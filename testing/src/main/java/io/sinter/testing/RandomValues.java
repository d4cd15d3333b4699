package io.sinter.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Seeded rows for any schema. Half of all values are edge cases, so values also repeat. */
public final class RandomValues {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private final Random random;
  private final Set<Integer> coarseFields;

  public RandomValues(Random random) {
    this(random, Set.of());
  }

  /** The fields in {@code coarseFields} take only two values or null, as suits a partition. */
  public RandomValues(Random random, Set<Integer> coarseFields) {
    this.random = random;
    this.coarseFields = coarseFields;
  }

  /** Rows whose column {@code id}, if there is one, counts up from {@code firstId}. */
  public List<Record> rows(Schema schema, long firstId, int count) {
    return TableWriter.rows(
        firstId,
        firstId + count,
        id -> {
          Record row = struct(schema.asStruct());
          if (schema.findField("id") != null) {
            row.setField("id", id);
          }
          return row;
        });
  }

  /** A value of the field in Iceberg's generic model. */
  public @Nullable Object value(NestedField field) {
    Type type = field.type();
    if (type.typeId() == Type.TypeID.UNKNOWN || (field.isOptional() && random.nextInt(5) == 0)) {
      return null;
    }
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType());
      case LIST -> list(type.asListType());
      case MAP -> map(type.asMapType());
      default -> GenericDataUtil.internalToGeneric(type, primitive(field));
    };
  }

  private Record struct(Types.StructType type) {
    Record record = GenericRecord.create(type);
    type.fields().forEach(field -> record.setField(field.name(), value(field)));
    return record;
  }

  private List<Object> list(Types.ListType type) {
    List<Object> list = new ArrayList<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      list.add(value(type.fields().get(0)));
    }
    return list;
  }

  private Map<Object, Object> map(Types.MapType type) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      map.put(value(type.fields().get(0)), value(type.fields().get(1)));
    }
    return map;
  }

  private Object primitive(NestedField field) {
    List<?> edges = edges(field.type());
    if (coarseFields.contains(field.fieldId())) {
      return edges.get((field.fieldId() + random.nextInt(2)) % edges.size());
    }
    return random.nextBoolean() ? edges.get(random.nextInt(edges.size())) : ordinary(field.type());
  }

  private static List<?> edges(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> List.of(true, false);
      case INTEGER -> List.of(0, 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case LONG -> List.of(0L, 1L, -1L, Long.MIN_VALUE, Long.MAX_VALUE);
      case FLOAT ->
          List.of(0f, -0f, Float.NaN, Float.NEGATIVE_INFINITY, Float.MAX_VALUE, Float.MIN_VALUE);
      case DOUBLE ->
          List.of(
              0d, -0d, Double.NaN, Double.POSITIVE_INFINITY, -Double.MAX_VALUE, Double.MIN_VALUE);
      case DATE -> List.of(0, -1, (int) FIRST_DAY, (int) LAST_DAY);
      case TIME -> List.of(0L, 1L, MICROS_PER_DAY - 1);
      case TIMESTAMP ->
          List.of(0L, -1L, FIRST_DAY * MICROS_PER_DAY, (LAST_DAY + 1) * MICROS_PER_DAY - 1);
      case TIMESTAMP_NANO -> List.of(0L, -1L, -9_000_000_000_000_000_001L, Long.MAX_VALUE);
      case STRING ->
          List.of("", "null", "a/b=c d%", "é世\uD83E\uDDCA", "longer than a truncated bound");
      case UUID -> List.of(new UUID(0, 0), new UUID(-1, -1), new UUID(Long.MIN_VALUE, 1));
      case FIXED -> {
        int length = ((Types.FixedType) type).length();
        yield List.of(filled(length, 0), filled(length, 0xff), filled(length, 0x80));
      }
      case BINARY -> List.of(filled(0, 0), filled(1, 0), filled(20, 0xff));
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        BigInteger largest = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
        yield List.of(BigInteger.ZERO, BigInteger.valueOf(-1), largest, largest.negate()).stream()
            .map(unscaled -> new BigDecimal(unscaled, decimal.scale()))
            .toList();
      }
      default -> throw new IllegalArgumentException("Cannot make values of type " + type);
    };
  }

  private Object ordinary(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt();
      case LONG, TIMESTAMP_NANO -> random.nextLong() / 2;
      case FLOAT -> (float) random.nextGaussian();
      case DOUBLE -> random.nextGaussian();
      case DATE -> random.nextInt(-20_000, 30_000);
      case TIME -> random.nextLong(MICROS_PER_DAY);
      case TIMESTAMP -> random.nextLong(-20_000 * MICROS_PER_DAY, 30_000 * MICROS_PER_DAY);
      case STRING -> Long.toString(random.nextLong() >>> random.nextInt(64), 36);
      case UUID -> new UUID(random.nextLong(), random.nextLong());
      case FIXED -> bytes(((Types.FixedType) type).length());
      case BINARY -> bytes(random.nextInt(24));
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        BigInteger unscaled = new BigInteger(decimal.precision() * 3, random);
        yield new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), decimal.scale());
      }
      default -> throw new IllegalArgumentException("Cannot make values of type " + type);
    };
  }

  private ByteBuffer bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }

  private static ByteBuffer filled(int length, int value) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return ByteBuffer.wrap(bytes);
  }
}
