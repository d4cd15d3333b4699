package io.sinter.cluster.run;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Spending;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.policy.Budget;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.TimeWindows;
import io.sinter.engine.policy.Values;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The time windows and daily budgets, which limit the compactions that no person has named. */
public final class Rationing {

  /** Among the counts of a run that did only some of its groups. */
  static final String GROUPS_PUT_OFF = "groups-put-off";

  /** What has been rewritten today, against the budgets, which are null where there is none. */
  public record Today(
      long tableBytes,
      @Nullable Long tableBudget,
      long catalogBytes,
      @Nullable Long catalogBudget) {}

  private record Day(TableId table, Instant start) {}

  private final Spending spending;
  private final Clock clock;

  /** Spending only grows within a day, so work that is held needs no further look at the store. */
  private final Cache<Day, Spending.Spent> atLeast =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(10)).build();

  Rationing(Spending spending, Clock clock) {
    this.spending = spending;
    this.clock = clock;
  }

  /** Whether they kept a run that has ended from any of its work. */
  static boolean cutShort(Run run) {
    return run.code() == ReasonCode.DEFERRED || run.result().counts().containsKey(GROUPS_PUT_OFF);
  }

  Optional<Block> block(TableId table, RunType type, Policy policy) {
    if (!policy.rations(type)) {
      return Optional.empty();
    }
    Optional<Block> closed = closed(type, policy);
    if (closed.isPresent() || !policy.hasBudget()) {
      return closed;
    }
    ZonedDateTime midnight = midnight(policy);
    Day day = new Day(table, midnight.toInstant());
    return Optional.ofNullable(atLeast.getIfPresent(day))
        .flatMap(known -> exhausted(known, policy, midnight))
        .or(
            () -> {
              Spending.Spent spent = spending.since(table, day.start());
              atLeast.put(day, spent);
              return exhausted(spent, policy, midnight);
            });
  }

  Today today(TableId table, Policy policy) {
    Spending.Spent spent = spending.since(table, midnight(policy).toInstant());
    return new Today(
        spent.table(),
        policy.budget(Keys.TABLE_BUDGET).orElse(null),
        spent.catalog(),
        policy.budget(Keys.CATALOG_BUDGET).orElse(null));
  }

  /**
   * Charges bytes that are about to be rewritten, unless they have to wait. The last group of a day
   * may go past a budget: otherwise one that is larger than the budget would never be done.
   */
  Optional<Block> charge(Run run, Policy policy, long bytes) {
    boolean waived = run.trigger() == Run.Trigger.MANUAL;
    ZonedDateTime midnight = midnight(policy);
    return spending.add(
        run.table(),
        bytes,
        midnight.toInstant(),
        spent ->
            waived
                ? Optional.empty()
                : closed(run.type(), policy).or(() -> exhausted(spent, policy, midnight)));
  }

  private Optional<Block> closed(RunType type, Policy policy) {
    Key<TimeWindows> key = Keys.window(type);
    return policy
        .find(key)
        .flatMap(windows -> windows.closedUntil(clock.instant(), policy.get(Keys.TIME_ZONE)))
        .map(
            opening ->
                Block.ofKey(
                        Block.Rule.WINDOW,
                        "The window of %s is closed until %s.".formatted(key.property(), opening),
                        policy,
                        key,
                        null,
                        "Widen")
                    .lastingUntil(opening));
  }

  private static Optional<Block> exhausted(
      Spending.Spent spent, Policy policy, ZonedDateTime midnight) {
    return exhausted(Keys.TABLE_BUDGET, spent.table(), policy, midnight)
        .or(() -> exhausted(Keys.CATALOG_BUDGET, spent.catalog(), policy, midnight));
  }

  private static Optional<Block> exhausted(
      Key<Budget> key, long spent, Policy policy, ZonedDateTime midnight) {
    Instant tomorrow =
        midnight.toLocalDate().plusDays(1).atStartOfDay(midnight.getZone()).toInstant();
    return policy
        .budget(key)
        .filter(bytes -> spent >= bytes)
        .map(
            bytes ->
                Block.ofKey(
                        Block.Rule.BUDGET,
                        "The %s of %s are spent until %s."
                            .formatted(Values.formatSize(bytes), key.property(), tomorrow),
                        policy,
                        key,
                        Values.formatSize(spent),
                        "Raise")
                    .lastingUntil(tomorrow));
  }

  private ZonedDateTime midnight(Policy policy) {
    ZoneId zone = policy.get(Keys.TIME_ZONE);
    return clock.instant().atZone(zone).toLocalDate().atStartOfDay(zone);
  }
}
