package io.sinter.cluster.service;

import io.sinter.cluster.api.Activity;
import io.sinter.cluster.api.HealthOverview;
import io.sinter.cluster.api.Overview;
import io.sinter.cluster.api.PauseInfo;
import io.sinter.cluster.api.SchedulerStatus;
import io.sinter.cluster.api.Selection;
import io.sinter.cluster.api.Stats;
import io.sinter.cluster.insight.Band;
import io.sinter.cluster.insight.Timetable;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.Maintained;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.storage.Causes;
import java.time.Clock;
import java.util.EnumMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sums up the health of many tables, and what the scheduler is doing for them. */
public record StatusService(
    TableFinder finder,
    Directory directory,
    TableService tables,
    RunService runs,
    PauseService pauses,
    StatsService stats,
    Supplier<Overview> cluster,
    Supplier<Optional<String>> gated,
    Clock clock) {
  private static final int WORST_SHOWN = 10;

  public HealthOverview overview(Selection selection) {
    List<TableStatus> all = finder.tables(selection);
    Map<Band, Integer> bands = new EnumMap<>(Band.class);
    Stream.of(Band.values()).forEach(band -> bands.put(band, 0));
    all.forEach(table -> bands.merge(Band.of(table), 1, Integer::sum));
    IntSummaryStatistics scores =
        all.stream()
            .flatMap(table -> Stream.ofNullable(table.health()))
            .mapToInt(health -> health.score().score())
            .summaryStatistics();
    Totals files = all.stream().map(TableService::files).reduce(Totals.NONE, Totals::plus);
    List<TableStatus> worst =
        all.stream()
            .filter(table -> Band.of(table) != Band.HEALTHY)
            .sorted(Band.WORST_FIRST)
            .limit(WORST_SHOWN)
            .toList();
    return new HealthOverview(
        all.size(),
        all.stream().filter(TableStatus::enabled).count(),
        scores.getCount() == 0 ? null : scores.getSum() / scores.getCount(),
        bands,
        files.dataFiles(),
        files.deleteFiles(),
        files.bytes(),
        tables.summarize(worst),
        runs.activity(selection),
        Stats.Savings.of(stats.counters(selection)),
        pauses.overlapping(selection),
        finder.warnings(selection));
  }

  public SchedulerStatus scheduler(Selection selection) {
    List<Maintained> maintained =
        directory.maintained().stream().filter(table -> selection.covers(table.name())).toList();
    List<String> warnings = finder.warnings(selection);
    Activity activity = new Activity(0, 0, List.of());
    List<PauseInfo> inForce = List.of();
    try {
      activity = runs.activity(selection);
      inForce = pauses.overlapping(selection);
    } catch (StoreException e) {
      // An admin needs the rest of the status most when the store is down.
      warnings.add("Cannot show runs and pauses: " + Causes.describe(e));
    }
    List<Timetable> types =
        Timetable.of(maintained, finder.inheritedPolicy(selection), gated.get(), clock.instant());
    return new SchedulerStatus(types, activity, inForce, cluster.get(), warnings);
  }
}
