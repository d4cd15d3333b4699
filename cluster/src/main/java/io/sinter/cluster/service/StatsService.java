package io.sinter.cluster.service;

import io.sinter.cluster.api.HealthHistory;
import io.sinter.cluster.api.Histogram;
import io.sinter.cluster.api.Selection;
import io.sinter.cluster.api.Stats;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.insight.BriefRun;
import io.sinter.cluster.store.HealthSamples;
import io.sinter.cluster.store.History;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.Window;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.PolicyException;
import io.sinter.engine.storage.FrozenTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/** Reports lifetime counters, file sizes and health over time. */
public record StatsService(
    TableFinder finder, Catalogs catalogs, Layouts layouts, Store store, Clock clock) {
  private static final int MAX_RUNS = 500;

  public Stats of(Selection selection) {
    return Stats.of(counters(selection), finder.inheritedPolicy(selection));
  }

  public Stats of(TableName name) {
    Table table = catalogs.load(name);
    store.tallies().catchUp();
    return Stats.of(store.counters().of(TableId.of(name.catalog(), table)), policy(name, table));
  }

  public Histogram fileSizes(TableName name) {
    Table table = catalogs.load(name);
    return Histogram.of(
        name, layouts.ofHead(FrozenTable.of(table)), policy(name, table).fileSizes());
  }

  /** The last point is the table's present health. */
  public HealthHistory healthHistory(TableName name, Duration age) {
    TableStatus table = finder.status(name);
    TableId id = finder.id(table);
    Instant now = clock.instant();
    Instant start = now.minus(age);
    List<HealthSamples.Sample> points = new ArrayList<>(store.healthSamples().since(id, start));
    if (table.health() != null) {
      points.removeIf(point -> !point.time().isBefore(now));
      points.add(HealthSamples.Sample.of(now, table.health()));
    }
    History.Filter worked =
        History.Filter.of(
            id, Run.Status.RUNNING, Run.Status.SUCCESS, Run.Status.FAILED, Run.Status.CANCELLED);
    return new HealthHistory(
        table.name(),
        points,
        store.history().list(worked, new Window(false, 0, MAX_RUNS)).runs().stream()
            .map(BriefRun::of)
            .filter(run -> !run.time().isBefore(start))
            .sorted(Comparator.comparing(BriefRun::time))
            .toList());
  }

  /** The sums of the selected tables' counters. A whole catalog includes its dropped tables. */
  Map<String, Long> counters(Selection selection) {
    store.tallies().catchUp();
    if (selection.namespace() == null) {
      return store.counters().sum(selection.catalog());
    }
    return store
        .counters()
        .sum(finder.tables(selection).stream().flatMap(table -> table.id().stream()).toList());
  }

  /** The defaults replace a policy that cannot be read, as they do for the health score. */
  private Policy policy(TableName name, Table table) {
    try {
      return catalogs.policy(name, table, List.of());
    } catch (PolicyException e) {
      return Policy.of(List.of());
    }
  }
}
