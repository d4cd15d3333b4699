package io.sinter.cluster.schedule;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.reads.Payoff;
import io.sinter.engine.internal.reads.ReadActivity;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Gives each run its turn in the queue. A run's payoff counts double for every {@link #DOUBLING}
 * that it has waited, which comes to a fixed head start, so the queue never has to be sorted anew
 * and no run waits for ever.
 */
public record QueuePriority(TableStatusCache statuses, Store store) {
  private static final Duration DOUBLING = Duration.ofMinutes(10);

  /** These bound how much later a run can come and still go first: by five hours. */
  private static final double LEAST_PAYOFF = 1e-3;

  private static final double MOST_PAYOFF = 1e6;

  /** For cleanup, which saves readers nothing, and for a table whose health is unknown. */
  private static final double NEUTRAL_PAYOFF = 1;

  /** So that a budget which is always too small does not always go to the same tables. */
  private static final Duration FOR_BEING_PUT_OFF = Duration.ofHours(1);

  private static final int PUT_OFFS_COUNTED = 24;

  /** Empty for cleanup, and if the table's health is unknown. */
  public Optional<Payoff> payoff(TableName name, RunType type, Instant now) {
    TableStatus status = type.isCompaction() ? statuses.status(name).orElse(null) : null;
    if (status == null || status.loaded() == null || status.health() == null) {
      return Optional.empty();
    }
    ReadActivity reads = store.reads().of(status.loaded().id(), now);
    return Optional.of(Payoff.of(reads, type, status.health().counts(), status.loaded().sizes()));
  }

  /** The earlier, the sooner it starts. */
  Instant priorityTime(TableName name, TableId table, RunType type, Instant queued) {
    double payoff =
        payoff(name, type, queued).map(Payoff::opensSavedPerMegabyte).orElse(NEUTRAL_PAYOFF);
    double doublings =
        Math.log(Math.max(LEAST_PAYOFF, Math.min(payoff, MOST_PAYOFF))) / Math.log(2);
    return queued
        .minusMillis(Math.round(doublings * DOUBLING.toMillis()))
        .minus(FOR_BEING_PUT_OFF.multipliedBy(timesDeferred(name, table, type)));
  }

  private long timesDeferred(TableName name, TableId table, RunType type) {
    if (statuses.maintained(name).filter(its -> its.policy().hasWindowOrBudget(type)).isEmpty()) {
      return 0;
    }
    return store.runs().recentlyEnded(table, type, PUT_OFFS_COUNTED).stream()
        .takeWhile(run -> run.code() == ReasonCode.DEFERRED)
        .count();
  }
}
