package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.execute.RunWording;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunLogs;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run as the API shows it. {@link Run} describes the other fields.
 *
 * @param currentTable what its table is called now; null if the server no longer has that table
 * @param summary what it has done, in words; null if that is nothing
 * @param progressSummary its progress in words; null until it has planned some work
 */
public record RunInfo(
    String id,
    @JsonUnwrapped TableName table,
    String tableUuid,
    @Nullable TableName currentTable,
    RunType type,
    Run.Trigger trigger,
    Run.Status status,
    @Nullable ReasonCode code,
    @Nullable String reason,
    @Nullable String summary,
    Map<String, String> settings,
    @Nullable String plan,
    Instant createdAt,
    @Nullable Instant startedAt,
    @Nullable Instant endedAt,
    int attempt,
    Run.Progress progress,
    @Nullable String progressSummary,
    List<Long> snapshots,
    @JsonUnwrapped Run.Result result) {
  /** One page of runs, and how many runs match in all. */
  public record Page(List<RunInfo> runs, int total) {}

  /** Lines of a run's log, in order. */
  public record Log(List<RunLogs.Line> lines) {}

  /**
   * A request to start a run on one table.
   *
   * @param type by default the type of the plan, or else lite
   * @param settings policy keys for this run alone
   * @param plan the plan of a preview, which the run confirms
   * @param where the filter of a compaction, which the run keeps among its settings
   */
  @JsonInclude(NON_NULL)
  public record Start(
      @Nullable String type,
      @Nullable Map<String, String> settings,
      @Nullable String plan,
      @Nullable String where) {}

  /** For a run whose table has just been seen under the run's name. */
  public static RunInfo of(Run run) {
    return of(run, run.name());
  }

  public static RunInfo of(Run run, @Nullable TableName currentTable) {
    return new RunInfo(
        run.id(),
        run.name(),
        run.table().uuid(),
        currentTable,
        run.type(),
        run.trigger(),
        run.status(),
        run.code(),
        run.reason(),
        RunWording.result(run.type(), run.status(), run.result()),
        run.settings(),
        run.plan(),
        run.createdAt(),
        run.startedAt(),
        run.endedAt(),
        run.attempt(),
        run.progress(),
        RunWording.progress(run.type(), run.progress()),
        run.snapshots(),
        run.result());
  }
}
