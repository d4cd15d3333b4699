package io.sinter.engine.internal.health;

import java.util.List;

/**
 * The health of one snapshot.
 *
 * @param worstPartitions the lowest scores first, at most {@value #PARTITIONS_SHOWN}
 */
public record TableHealth(
    HealthScore score, HealthCounts counts, int partitions, List<PartitionHealth> worstPartitions) {
  public static final int PARTITIONS_SHOWN = 100;

  /** One partition's part. Its name is empty in an unpartitioned table. */
  public record PartitionHealth(
      String partition, int specId, HealthScore score, HealthCounts counts) {}
}
