package io.sinter.cluster.schedule;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.BudgetUsageStore;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.DailyBudget;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.TimeWindows;
import io.sinter.engine.internal.policy.Units;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The time windows and daily budgets, which limit all compactions but manual ones. */
public final class BudgetLimiter {

  /** Among the counts of a run that did only some of its groups. */
  public static final String GROUPS_PUT_OFF = "groups-put-off";

  /** What has been rewritten today, against the budgets, which are null where there is none. */
  public record DailyUsage(
      long tableBytes,
      @Nullable Long tableBudget,
      long catalogBytes,
      @Nullable Long catalogBudget) {}

  private record Day(TableId table, Instant start) {}

  private final BudgetUsageStore spending;
  private final Clock clock;

  /** Spending only grows within a day, so work that is held needs no further look at the store. */
  private final Cache<Day, BudgetUsageStore.Spent> atLeast =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(10)).build();

  BudgetLimiter(BudgetUsageStore spending, Clock clock) {
    this.spending = spending;
    this.clock = clock;
  }

  /** Whether they kept a run that has ended from any of its work. */
  static boolean wasCutShort(Run run) {
    return run.code() == ReasonCode.DEFERRED || run.result().counts().containsKey(GROUPS_PUT_OFF);
  }

  Optional<Blocker> blocker(TableId table, RunType type, Policy policy) {
    if (!policy.hasWindowOrBudget(type)) {
      return Optional.empty();
    }
    Optional<Blocker> closed = windowClosed(type, policy);
    if (closed.isPresent() || !policy.hasBudget()) {
      return closed;
    }
    ZonedDateTime midnight = midnight(policy);
    Day day = new Day(table, midnight.toInstant());
    return Optional.ofNullable(atLeast.getIfPresent(day))
        .flatMap(known -> budgetExhausted(known, policy, midnight))
        .or(
            () -> {
              BudgetUsageStore.Spent spent = spending.spentSince(table, day.start());
              atLeast.put(day, spent);
              return budgetExhausted(spent, policy, midnight);
            });
  }

  DailyUsage usageToday(TableId table, Policy policy) {
    BudgetUsageStore.Spent spent = spending.spentSince(table, midnight(policy).toInstant());
    return new DailyUsage(
        spent.table(),
        policy.budget(PolicyKeys.TABLE_BUDGET).orElse(null),
        spent.catalog(),
        policy.budget(PolicyKeys.CATALOG_BUDGET).orElse(null));
  }

  /**
   * Charges bytes that are about to be rewritten, unless they have to wait. The last group of a day
   * may go past a budget: otherwise one that is larger than the budget would never be done.
   */
  public Optional<Blocker> charge(Run run, Policy policy, long bytes) {
    boolean waived = run.trigger() == Run.Trigger.MANUAL;
    ZonedDateTime midnight = midnight(policy);
    return spending.add(
        run.table(),
        bytes,
        midnight.toInstant(),
        spent ->
            waived
                ? Optional.empty()
                : windowClosed(run.type(), policy)
                    .or(() -> budgetExhausted(spent, policy, midnight)));
  }

  private Optional<Blocker> windowClosed(RunType type, Policy policy) {
    PolicyKey<TimeWindows> key = PolicyKeys.window(type);
    return policy
        .find(key)
        .flatMap(windows -> windows.closedUntil(clock.instant(), policy.get(PolicyKeys.TIME_ZONE)))
        .map(
            opening ->
                Blocker.ofKey(
                        Blocker.Rule.WINDOW,
                        "The window of %s is closed until %s.".formatted(key.property(), opening),
                        policy,
                        key,
                        null,
                        "Widen")
                    .withEnd(opening));
  }

  private static Optional<Blocker> budgetExhausted(
      BudgetUsageStore.Spent spent, Policy policy, ZonedDateTime midnight) {
    return budgetExhausted(PolicyKeys.TABLE_BUDGET, spent.table(), policy, midnight)
        .or(() -> budgetExhausted(PolicyKeys.CATALOG_BUDGET, spent.catalog(), policy, midnight));
  }

  private static Optional<Blocker> budgetExhausted(
      PolicyKey<DailyBudget> key, long spent, Policy policy, ZonedDateTime midnight) {
    Instant tomorrow =
        midnight.toLocalDate().plusDays(1).atStartOfDay(midnight.getZone()).toInstant();
    return policy
        .budget(key)
        .filter(bytes -> spent >= bytes)
        .map(
            bytes ->
                Blocker.ofKey(
                        Blocker.Rule.BUDGET,
                        "The %s of %s are spent until %s."
                            .formatted(Units.formatSize(bytes), key.property(), tomorrow),
                        policy,
                        key,
                        Units.formatSize(spent),
                        "Raise")
                    .withEnd(tomorrow));
  }

  private ZonedDateTime midnight(Policy policy) {
    ZoneId zone = policy.get(PolicyKeys.TIME_ZONE);
    return clock.instant().atZone(zone).toLocalDate().atStartOfDay(zone);
  }
}
