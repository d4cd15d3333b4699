package io.sinter.engine;

import io.sinter.testing.TableWriter;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Values of a partition column, picked where languages disagree on their order. */
record PartitionValues(Type type, List<@Nullable Object> values) {
  static final PartitionValues UUIDS =
      of(
          Types.UUIDType.get(),
          UUID.fromString("10000000-0000-4000-8000-000000000000"),
          UUID.fromString("90000000-0000-4000-8000-000000000000"),
          null);

  static List<PartitionValues> all() {
    return List.of(
        UUIDS,
        of(Types.UUIDType.get(), new UUID(7, 1), new UUID(7, -1)),
        of(Types.FixedType.ofLength(1), new byte[] {0x10}, new byte[] {(byte) 0x90}),
        of(Types.BinaryType.get(), bytes(0x10), bytes(0x90), bytes(0x10, 0xff), null),
        of(Types.DoubleType.get(), -0.0, 0.0, Double.NaN, null),
        of(Types.FloatType.get(), -0.0f, Float.NaN, -1.5f),
        of(Types.StringType.get(), "\uffee", "\ud83d\ude00", "z", null),
        of(Types.DecimalType.of(9, 2), new BigDecimal("-1.29"), new BigDecimal("1.28")),
        of(Types.BooleanType.get(), true, false),
        of(Types.DateType.get(), LocalDate.of(1969, 12, 31), LocalDate.of(2026, 1, 1)),
        of(Types.TimeType.get(), LocalTime.MIDNIGHT, LocalTime.NOON),
        of(
            Types.TimestampType.withoutZone(),
            LocalDateTime.of(1969, 12, 31, 0, 0),
            LocalDateTime.of(2026, 1, 1, 0, 0)));
  }

  private static PartitionValues of(Type type, @Nullable Object... values) {
    return new PartitionValues(type, Arrays.asList(values));
  }

  private static ByteBuffer bytes(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length);
    Arrays.stream(values).forEach(value -> bytes.put((byte) value));
    return bytes.flip();
  }

  /**
   * Two files for each value, each in its own manifest. A row's id is twice its value's index, or
   * one more.
   */
  Table table(TestWarehouse warehouse, int version) {
    Schema schema = DroppedColumns.schema(type);
    Table table =
        warehouse.table(version, schema, PartitionSpec.builderFor(schema).identity("part").build());
    TableWriter writer = new TableWriter(table);
    for (int id = 0; id < 2 * values.size(); id++) {
      writer.append(writer.row((long) id, null, values.get(id / 2)));
    }
    return table;
  }

  @Override
  public String toString() {
    return type + " " + values.size();
  }
}
