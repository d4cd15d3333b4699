package io.sinter.cluster.store;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One piece of maintenance on one table.
 *
 * @param name what the table was called when the run was queued
 * @param code the kind of reason, by which programs decide
 * @param reason why it was skipped, failed or cancelled
 * @param settings policy keys that hold for this run alone
 * @param plan the id of the {@link SavedPlan} that it confirms
 * @param attempt how often a worker has taken it up; more than once after an interruption
 * @param snapshots the ids of those that it is known to have added to main, the oldest first
 */
public record Run(
    String id,
    TableName name,
    TableId table,
    RunType type,
    Trigger trigger,
    Map<String, String> settings,
    @Nullable String plan,
    Status status,
    @Nullable ReasonCode code,
    @Nullable String reason,
    Instant createdAt,
    @Nullable Instant startedAt,
    @Nullable Instant endedAt,
    int attempt,
    Progress progress,
    Result result,
    List<Long> snapshots) {

  /** What started a run. */
  public enum Trigger {
    SCHEDULE,
    COMMIT,
    /** A person who named the table, which waives its switches and thresholds. */
    MANUAL,
    /** A person who asked for all enabled tables. */
    BATCH,
    /** The readable view, whose replaced snapshots expire whether or not expiry is on. */
    READABLE,
    /** The table's {@code erase.within}. */
    DEADLINE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Where a run stands. An interrupted one goes from running back to queued. */
  public enum Status {
    QUEUED,
    RUNNING,
    SUCCESS,
    FAILED,
    CANCELLED,
    SKIPPED;

    public boolean hasEnded() {
      return this != QUEUED && this != RUNNING;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How much of the work that has been planned so far is done. */
  public record Progress(long groups, long groupsDone, long bytes, long bytesDone) {
    public static final Progress NONE = new Progress(0, 0, 0, 0);

    public Progress plus(Progress other) {
      return new Progress(
          groups + other.groups,
          groupsDone + other.groupsDone,
          bytes + other.bytes,
          bytesDone + other.bytesDone);
    }
  }

  /**
   * What the run's commits removed and added, and what a cleanup job counted.
   *
   * @param erasure what still held deleted rows at the end of an erasure
   */
  public record Result(
      Totals removed,
      Totals added,
      Map<String, Long> inputBytesByPath,
      Map<String, Long> counts,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ErasureReport erasure) {
    public static final Result NONE = new Result(Totals.NONE, Totals.NONE, Map.of(), Map.of());

    public Result {
      counts = requireNonNullElse(counts, Map.of());
    }

    public Result(
        Totals removed,
        Totals added,
        Map<String, Long> inputBytesByPath,
        Map<String, Long> counts) {
      this(removed, added, inputBytesByPath, counts, null);
    }

    /** With what the job itself has said of its work. */
    public Result with(Outcome outcome) {
      return new Result(removed, added, inputBytesByPath, outcome.counts(), outcome.erasure());
    }
  }
}
