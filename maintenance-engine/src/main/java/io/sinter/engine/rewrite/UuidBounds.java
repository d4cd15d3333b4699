package io.sinter.engine.rewrite;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the bounds of a file's {@code uuid} columns that hold values of both signs. Iceberg's
 * Java library orders them as signed numbers, and Parquet and the specification as unsigned ones.
 * No bounds suit both, and a reader that trusted them would skip rows and miss equality deletes.
 */
public final class UuidBounds {
  private final Set<Integer> negative = new HashSet<>();
  private final Set<Integer> positive = new HashSet<>();

  /** Notes a value of a column. Its least and greatest in the unsigned order stand for all. */
  public void add(int fieldId, UUID value) {
    (value.getMostSignificantBits() < 0 ? negative : positive).add(fieldId);
  }

  public DataFile applyTo(DataFile file, PartitionSpec spec) {
    if (Collections.disjoint(negative, positive)) {
      return file;
    }
    return DataFiles.builder(spec)
        .copy(file)
        .withMetrics(
            new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                sound(file.lowerBounds()),
                sound(file.upperBounds())))
        .build();
  }

  private Map<Integer, ByteBuffer> sound(@Nullable Map<Integer, ByteBuffer> bounds) {
    Map<Integer, ByteBuffer> kept = bounds == null ? new HashMap<>() : new HashMap<>(bounds);
    kept.keySet().removeIf(id -> negative.contains(id) && positive.contains(id));
    return kept;
  }
}
