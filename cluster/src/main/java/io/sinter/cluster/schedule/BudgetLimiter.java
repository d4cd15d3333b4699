package io.sinter.cluster.schedule;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.schedule.Blocker.Rule;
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
    BudgetUsageStore.Spent spent = atLeast.getIfPresent(day);
    if (spent == null || budgetExhausted(spent, policy, midnight).isEmpty()) {
      spent = spending.spentSince(table, day.start());
      atLeast.put(day, spent);
    }
    return budgetExhausted(spent, policy, midnight);
  }

  public DailyUsage usageToday(TableId table, Policy policy) {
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
    ZoneId zone = policy.get(PolicyKeys.TIME_ZONE);
    Instant opening =
        policy.find(key).flatMap(all -> all.closedUntil(clock.instant(), zone)).orElse(null);
    if (opening == null) {
      return Optional.empty();
    }
    String reason = "The window of %s is closed until %s.".formatted(key.property(), opening);
    return Optional.of(
        Blocker.ofKey(Rule.WINDOW, reason, policy, key, null, "Widen %s").withEnd(opening));
  }

  private static Optional<Blocker> budgetExhausted(
      BudgetUsageStore.Spent spent, Policy policy, ZonedDateTime midnight) {
    return budgetExhausted(PolicyKeys.TABLE_BUDGET, spent.table(), policy, midnight)
        .or(() -> budgetExhausted(PolicyKeys.CATALOG_BUDGET, spent.catalog(), policy, midnight));
  }

  private static Optional<Blocker> budgetExhausted(
      PolicyKey<DailyBudget> key, long spent, Policy policy, ZonedDateTime midnight) {
    Long budget = policy.budget(key).orElse(null);
    if (budget == null || spent < budget) {
      return Optional.empty();
    }
    Instant end = midnight.toLocalDate().plusDays(1).atStartOfDay(midnight.getZone()).toInstant();
    String reason =
        "The %s of %s are spent until %s.".formatted(Units.formatSize(budget), key.property(), end);
    String used = Units.formatSize(spent);
    return Optional.of(
        Blocker.ofKey(Rule.BUDGET, reason, policy, key, used, "Raise %s above " + used)
            .withEnd(end));
  }

  private ZonedDateTime midnight(Policy policy) {
    ZoneId zone = policy.get(PolicyKeys.TIME_ZONE);
    return clock.instant().atZone(zone).toLocalDate().atStartOfDay(zone);
  }
}
