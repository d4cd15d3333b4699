package io.sinter.cluster.gate;

import io.micrometer.core.instrument.MeterRegistry;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.store.CounterStore;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Counts each event in this process's metrics, and in the table's lifetime counters. */
final class GateMeters {
  private static final String HELD = "held-micros";
  private static final String REBASING = "rebase-micros";

  private final GateSeries series;
  private final CounterStore counters;

  GateMeters(MeterRegistry registry, CounterStore counters) {
    this.series = new GateSeries(registry);
    this.counters = counters;
  }

  void count(MaintainedTable table, CommitCounter count, long amount) {
    series.count(table.name(), count, amount);
    counters.add(table.id(), count.key, amount);
  }

  void recordDelay(MaintainedTable table, Duration time) {
    series.recordDelay(table.name(), time);
    counters.add(table.id(), HELD, TimeUnit.MICROSECONDS.convert(time));
  }

  void recordRebase(MaintainedTable table, Duration time) {
    series.recordRebase(table.name(), time);
    counters.add(table.id(), REBASING, TimeUnit.MICROSECONDS.convert(time));
  }

  void retain(Predicate<TableName> tables, Set<String> catalogs) {
    series.retain(tables, catalogs);
  }

  ProtectionCounts counts(TableId table) {
    Map<String, Long> stored = counters.of(table);
    ToLongFunction<CommitCounter> of = count -> stored.getOrDefault(count.key, 0L);
    return new ProtectionCounts(
        of.applyAsLong(CommitCounter.REBASED),
        of.applyAsLong(CommitCounter.FOUND_LANDED),
        of.applyAsLong(CommitCounter.REFUSED),
        of.applyAsLong(CommitCounter.UNCHECKED),
        of.applyAsLong(CommitCounter.CONFLICTS),
        of.applyAsLong(CommitCounter.RIDES),
        of.applyAsLong(CommitCounter.CARRIED_OVER),
        stored.getOrDefault(HELD, 0L) / 1000,
        stored.getOrDefault(REBASING, 0L) / 1000);
  }
}
