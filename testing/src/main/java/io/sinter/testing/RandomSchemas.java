package io.sinter.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Seeded schemas, types and partition transforms. */
public final class RandomSchemas {
  private static final List<Type> PRIMITIVES =
      List.of(
          Types.BooleanType.get(),
          Types.IntegerType.get(),
          Types.LongType.get(),
          Types.FloatType.get(),
          Types.DoubleType.get(),
          Types.DateType.get(),
          Types.TimeType.get(),
          Types.TimestampType.withoutZone(),
          Types.TimestampType.withZone(),
          Types.StringType.get(),
          Types.UUIDType.get(),
          Types.FixedType.ofLength(5),
          Types.BinaryType.get(),
          Types.DecimalType.of(9, 2),
          Types.DecimalType.of(18, 0),
          Types.DecimalType.of(38, 10));
  private static final List<Type> SINCE_V3 =
      List.of(Types.TimestampNanoType.withoutZone(), Types.TimestampNanoType.withZone());
  private static final List<Type> MAP_KEYS =
      List.of(Types.StringType.get(), Types.IntegerType.get(), Types.DateType.get());

  private final Random random;
  private int lastId = 1;

  public RandomSchemas(Random random) {
    this.random = random;
  }

  /** Every primitive type of a format version that holds values and is not spatial. */
  public static List<Type> primitives(int formatVersion) {
    List<Type> types = new ArrayList<>(PRIMITIVES);
    if (formatVersion >= 3) {
      types.addAll(SINCE_V3);
    }
    return types;
  }

  /** A required long {@code id} and a few more columns. Half of all schemas are flat. */
  public Schema schema(int formatVersion) {
    List<NestedField> columns = new ArrayList<>();
    columns.add(NestedField.required(1, "id", Types.LongType.get()));
    columns.addAll(fields(random.nextInt(2, 8), formatVersion, random.nextBoolean() ? 2 : 0));
    if (formatVersion >= 3 && random.nextInt(8) == 0) {
      columns.add(NestedField.optional(nextId(), "nothing", Types.UnknownType.get()));
    }
    return new Schema(columns);
  }

  /** A type that is nested at most {@code depth} levels deep. */
  public Type type(int formatVersion, int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(7)) {
      case 0 -> Types.StructType.of(fields(random.nextInt(1, 4), formatVersion, depth - 1));
      case 1 ->
          random.nextBoolean()
              ? Types.ListType.ofOptional(nextId(), type(formatVersion, depth - 1))
              : Types.ListType.ofRequired(nextId(), type(formatVersion, depth - 1));
      case 2 ->
          random.nextBoolean()
              ? Types.MapType.ofOptional(
                  nextId(), nextId(), pick(MAP_KEYS), type(formatVersion, depth - 1))
              : Types.MapType.ofRequired(
                  nextId(), nextId(), pick(MAP_KEYS), type(formatVersion, depth - 1));
      default -> pick(primitives(formatVersion));
    };
  }

  /** A transform that suits a primitive column, for {@code updateSpec().addField(…)}. */
  public Term partitionBy(String column, Type type) {
    Term identity = Expressions.ref(column);
    Term bucket = Expressions.bucket(column, random.nextInt(2, 5));
    return pick(
        switch (type.typeId()) {
          case BOOLEAN, FLOAT, DOUBLE -> List.of(identity);
          case INTEGER, LONG, STRING, BINARY ->
              List.of(identity, bucket, Expressions.truncate(column, 2));
          case DATE ->
              List.of(identity, bucket, Expressions.year(column), Expressions.month(column));
          case TIMESTAMP, TIMESTAMP_NANO ->
              List.of(identity, bucket, Expressions.day(column), Expressions.hour(column));
          default -> List.of(identity, bucket);
        });
  }

  private List<NestedField> fields(int count, int formatVersion, int depth) {
    List<NestedField> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int id = nextId();
      Type type = type(formatVersion, depth);
      fields.add(
          random.nextInt(4) == 0
              ? NestedField.required(id, "c" + id, type)
              : NestedField.optional(id, "c" + id, type));
    }
    return fields;
  }

  private int nextId() {
    return ++lastId;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
