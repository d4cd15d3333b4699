package io.sinter.engine.internal.plan;

import io.sinter.engine.api.Preview.PartitionWork;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import java.util.function.Predicate;
import org.apache.iceberg.Table;

/**
 * The argument that limits a compaction to one partition, in which it does what a scheduled run
 * would do. Its value is the partition's label, which is empty if the table has no partitions.
 */
public final class CandidatePartition {
  public static final PolicyKey<String> KEY =
      PolicyKey.ofRun("candidate", String.class, String::strip, null);

  private CandidatePartition() {}

  static boolean isGiven(Policy policy) {
    return policy.find(KEY).isPresent();
  }

  /** Without the argument, every partition passes. */
  static Predicate<PartitionId> filter(Policy policy, Table table) {
    String label = policy.find(KEY).orElse(null);
    return partition ->
        label == null || PartitionWork.labelOf(partition.path(table)).strip().equals(label);
  }
}
