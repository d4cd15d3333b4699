package io.sinter.engine.health;

import java.util.List;

/**
 * The health of one snapshot.
 *
 * @param worstPartitions the lowest scores first, at most {@value #PARTITIONS_SHOWN}
 */
public record Health(
    Score score, Counts counts, int partitions, List<OfPartition> worstPartitions) {
  public static final int PARTITIONS_SHOWN = 100;

  /** One partition's part. Its name is empty in an unpartitioned table. */
  public record OfPartition(String partition, int specId, Score score, Counts counts) {}
}
