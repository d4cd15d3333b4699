package io.sinter.engine.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.util.UUIDUtil;
import org.junit.jupiter.api.Test;

class UuidBoundsTest {
  private static final int COLUMN = 1;

  /** Ascending as unsigned numbers. */
  private static final long[] HALVES = {0, 1, 2, Long.MAX_VALUE, Long.MIN_VALUE, -3, -2, -1};

  @Test
  void boundsHoldInBothOrdersForAllThatLiesBetweenTheLeastAndTheGreatest() {
    List<UUID> ascending = new ArrayList<>();
    for (long first : HALVES) {
      for (long second : HALVES) {
        ascending.add(new UUID(first, second));
      }
    }

    for (int from = 0; from < ascending.size(); from++) {
      for (int to = from; to < ascending.size(); to++) {
        DataFile file = file(ascending.get(from), ascending.get(to));
        for (UUID value : ascending.subList(from, to + 1)) {
          ByteBuffer bytes = UUIDUtil.convertToByteBuffer(value);
          assertInOrder(file.lowerBounds().getOrDefault(COLUMN, bytes), bytes);
          assertInOrder(bytes, file.upperBounds().getOrDefault(COLUMN, bytes));
        }
      }
    }
  }

  @Test
  void timeOrderedUuidsKeepBoundsThatPrune() {
    UUID least = UUID.fromString("01900000-0000-7000-8000-000000000001");
    UUID greatest = UUID.fromString("01900000-0009-7000-b000-000000000001");

    DataFile file = file(least, greatest);

    assertThat(UUIDUtil.convert(file.lowerBounds().get(COLUMN))).isEqualTo(least);
    assertThat(UUIDUtil.convert(file.upperBounds().get(COLUMN)))
        .hasToString("01900000-0009-7001-0000-000000000000");
  }

  private static void assertInOrder(ByteBuffer lower, ByteBuffer upper) {
    assertThat(Comparators.unsignedBytes().compare(lower, upper)).isNotPositive();
    assertThat(UUIDUtil.convert(lower.duplicate()))
        .isLessThanOrEqualTo(UUIDUtil.convert(upper.duplicate()));
  }

  private static DataFile file(UUID least, UUID greatest) {
    UuidBounds bounds = new UuidBounds();
    bounds.add(COLUMN, greatest);
    bounds.add(COLUMN, least);
    Metrics metrics =
        new Metrics(
            2L,
            null,
            null,
            null,
            null,
            Map.of(COLUMN, UUIDUtil.convertToByteBuffer(least)),
            Map.of(COLUMN, UUIDUtil.convertToByteBuffer(greatest)));
    PartitionSpec spec = PartitionSpec.unpartitioned();
    return bounds.applyTo(
        DataFiles.builder(spec)
            .withPath("data.parquet")
            .withFileSizeInBytes(1)
            .withMetrics(metrics)
            .build(),
        spec);
  }
}
