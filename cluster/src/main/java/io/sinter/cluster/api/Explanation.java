package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.ErasureStatus;
import io.sinter.cluster.schedule.Blocker;
import io.sinter.cluster.schedule.BudgetLimiter;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.CompactionWork;
import io.sinter.engine.internal.reads.Payoff;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Why a table is or is not being maintained.
 *
 * @param blocks what stops every type, the gravest first
 * @param queuePlace from 1
 * @param lastError the newest run that failed
 * @param today null if the table or its policy cannot be read
 * @param refusedFiles null if the table has a problem that stops all maintenance
 * @param erasure null unless the table has {@code erase.within}
 */
public record Explanation(
    @JsonUnwrapped TableName table,
    String summary,
    List<Blocker> blocks,
    @Nullable RunSummary activeRun,
    @Nullable Integer queuePlace,
    @Nullable RunSummary lastError,
    @Nullable Instant nextCheck,
    BudgetLimiter.@Nullable DailyUsage today,
    @Nullable RefusalReport refusedFiles,
    @Nullable Erasure erasure,
    List<OfType> types) {

  /**
   * How the table stands to its {@code erase.within}. {@link ErasureStatus} describes the fields.
   *
   * @param warning null unless the deadline has passed, or something keeps Sinter from meeting it
   */
  public record Erasure(
      String within,
      @Nullable Instant deadline,
      @Nullable Instant nextRun,
      @Nullable String warning,
      @Nullable ErasureReport report) {

    /** {@code mayStart} is false while something stops every job of the table. */
    public static Erasure of(ErasureStatus status, boolean mayStart, Instant now) {
      return new Erasure(
          status.within(),
          status.deadline(),
          mayStart ? status.nextRun() : null,
          status.warning(now).orElse(null),
          status.report());
    }
  }

  /** Where a type of run stands. The most active comes first. */
  public enum State {
    RUNNING,
    QUEUED,
    /** It starts as soon as it may. */
    DUE,
    /** It waits for its time. */
    SCHEDULED,
    /** It has no work that qualifies. */
    IDLE,
    BLOCKED,
    OFF;

    /** The state in which a rule leaves a job. */
    public static State under(Blocker.Rule rule) {
      return switch (rule) {
        case PROBLEM, CLUSTER, PAUSE, OBSTACLE, CATALOG_LIMIT, BACK_OFF -> BLOCKED;
        case SWITCH, SCHEDULE -> OFF;
        case WINDOW, BUDGET -> SCHEDULED;
        case INTERVAL -> DUE;
        case THRESHOLD, NO_WORK -> IDLE;
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One type of run.
   *
   * @param blocks what stops this type in particular, the gravest first
   * @param work what a compaction would do now
   * @param payoff what the queue goes by, if there is work
   */
  public record OfType(
      RunType type,
      State state,
      String summary,
      List<Blocker> blocks,
      @Nullable String schedule,
      @Nullable Instant nextCheck,
      @Nullable CompactionWork work,
      @Nullable Payoff payoff,
      @Nullable RunSummary lastRun) {}
}
