package io.sinter.cluster.gate;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Counters;
import io.sinter.cluster.watch.Maintained;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * Counts each thing twice: for this process's metrics, and for the table's lifetime in the store.
 */
final class GateMeters {
  private static final String HELD = "held-micros";
  private static final String REBASING = "rebase-micros";

  private final MeterRegistry registry;
  private final Counters counters;

  GateMeters(MeterRegistry registry, Counters counters) {
    this.registry = registry;
    this.counters = counters;
  }

  void count(Maintained table, Count count, long amount) {
    counter(table, count).increment((double) amount);
    counters.add(table.id(), count.key, amount);
  }

  void held(Maintained table, Duration time) {
    // A counter that first appears at one shows no increase, and no alert on it would fire.
    for (Count count : Count.values()) {
      counter(table, count);
    }
    time(table, "sinter.commits.held", "Time that commits waited for the gate and for rides", time);
    counters.add(table.id(), HELD, TimeUnit.MICROSECONDS.convert(time));
  }

  void rebasing(Maintained table, Duration time) {
    time(
        table,
        "sinter.commits.rebasing",
        "Time from a commit's refusal to the answer in its place",
        time);
    counters.add(table.id(), REBASING, TimeUnit.MICROSECONDS.convert(time));
  }

  ProtectionCounts counts(TableId table) {
    Map<String, Long> stored = counters.of(table);
    ToLongFunction<Count> of = count -> stored.getOrDefault(count.key, 0L);
    return new ProtectionCounts(
        of.applyAsLong(Count.REBASED),
        of.applyAsLong(Count.FOUND_LANDED),
        of.applyAsLong(Count.REFUSED),
        of.applyAsLong(Count.UNCHECKED),
        of.applyAsLong(Count.CONFLICTS),
        of.applyAsLong(Count.RIDES),
        of.applyAsLong(Count.CARRIED_OVER),
        stored.getOrDefault(HELD, 0L) / 1000,
        stored.getOrDefault(REBASING, 0L) / 1000);
  }

  private Counter counter(Maintained table, Count count) {
    return Counter.builder("sinter." + count.key.replace('-', '.'))
        .description(count.description)
        .tags(tags(table))
        .register(registry);
  }

  private void time(Maintained table, String name, String description, Duration time) {
    Timer.builder(name).description(description).tags(tags(table)).register(registry).record(time);
  }

  private static Tags tags(Maintained table) {
    return Tags.of("catalog", table.name().catalog(), "table", table.name().toString());
  }
}
