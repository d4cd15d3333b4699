package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.discovery.ReadableStatus;
import io.sinter.cluster.gate.ProtectionCounts;
import io.sinter.cluster.schedule.Eligibility;
import io.sinter.engine.api.Preview;
import io.sinter.engine.internal.health.HealthScore;
import io.sinter.engine.internal.health.TableHealth;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table in full. One that cannot be loaded has no protection counts and no catalog limits. */
public record TableDetails(
    @JsonUnwrapped TableInfo info,
    List<Partition> worstPartitions,
    @JsonInclude(NON_NULL) @Nullable ProtectionCounts protection,
    @JsonInclude(NON_NULL) @Nullable List<Eligibility.CatalogLimit> catalogLimits,
    @JsonInclude(NON_NULL) @Nullable View readable) {
  /**
   * The table's readable view.
   *
   * @param snapshotId null until there is one, as is {@code sourceSnapshotId}
   * @param problem why its last update failed
   */
  public record View(
      @Nullable Long snapshotId,
      @Nullable Long sourceSnapshotId,
      double lagSeconds,
      double maxLagSeconds,
      @Nullable String problem) {
    public static View of(ReadableStatus view, @Nullable String problem, Instant now) {
      return new View(
          view.snapshotId(),
          view.sourceSnapshotId(),
          view.lagSeconds(now),
          view.maxLagSeconds(),
          problem);
    }
  }

  /** The health of one partition. Its name is empty in an unpartitioned table. */
  public record Partition(
      String partition,
      int specId,
      @JsonUnwrapped TableInfo.FileCounts counts,
      HealthScore health) {
    /** The partition for people. In {@link #partition}, its values are URL-encoded. */
    @JsonProperty
    public String partitionLabel() {
      return Preview.PartitionWork.labelOf(partition);
    }

    public static Partition of(TableHealth.PartitionHealth part) {
      return new Partition(
          part.partition(), part.specId(), TableInfo.FileCounts.of(part.counts()), part.score());
    }
  }
}
