package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.reads.Payoff;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of the partitions that qualify for compaction now.
 *
 * @param partial whether some may be missing, for the reasons in the warnings
 */
public record CandidatePage(
    List<Entry> candidates,
    int total,
    boolean partial,
    int tables,
    int tablesExamined,
    List<String> warnings) {
  /**
   * A partition, and a type of run for which it qualifies.
   *
   * @param paused whether a pause stops that type on the table
   * @param activeRun the table's run that had not ended when the table was planned
   */
  public record Entry(
      @JsonUnwrapped TableName table,
      RunType type,
      boolean enabled,
      boolean paused,
      @Nullable RunSummary activeRun,
      @JsonUnwrapped Preview.PartitionWork work,
      Payoff payoff) {}
}
