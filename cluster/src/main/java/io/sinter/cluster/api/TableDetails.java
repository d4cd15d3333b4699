package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.gate.ProtectionCounts;
import io.sinter.cluster.schedule.Eligibility;
import io.sinter.engine.internal.health.HealthScore;
import io.sinter.engine.internal.health.TableHealth;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table in full. One that cannot be loaded has no protection counts and no catalog limits. */
public record TableDetails(
    @JsonUnwrapped TableInfo info,
    List<Partition> worstPartitions,
    @JsonInclude(NON_NULL) @Nullable ProtectionCounts protection,
    @JsonInclude(NON_NULL) @Nullable List<Eligibility.CatalogLimit> catalogLimits) {
  /** The health of one partition. Its name is empty in an unpartitioned table. */
  public record Partition(
      String partition,
      int specId,
      @JsonUnwrapped TableInfo.FileCounts counts,
      HealthScore health) {
    public static Partition of(TableHealth.PartitionHealth part) {
      return new Partition(
          part.partition(), part.specId(), TableInfo.FileCounts.of(part.counts()), part.score());
    }
  }
}
