package io.sinter.cluster.run;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.health.Health;
import io.sinter.engine.layout.Totals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The metrics of runs and of tables' health. */
public final class RunMeters {
  private final MeterRegistry registry;
  private final Directory directory;
  private final MultiGauge scores;
  private final MultiGauge files;

  public RunMeters(MeterRegistry registry, Directory directory) {
    this.registry = registry;
    this.directory = directory;
    this.scores =
        MultiGauge.builder("sinter.table.health")
            .description("From 0 to 100; NaN if unknown")
            .register(registry);
    this.files =
        MultiGauge.builder("sinter.table.files")
            .description("Live files, by kind")
            .register(registry);
  }

  public static Tags tags(TableName name) {
    return Tags.of("catalog", name.catalog(), "table", name.toString());
  }

  public void ended(Run run) {
    if (run.startedAt() == null || run.endedAt() == null) {
      return;
    }
    Tags tags = Tags.of("catalog", run.name().catalog(), "type", run.type().toString());
    registry
        .timer("sinter.runs", tags.and("status", run.status().toString()))
        .record(Duration.between(run.startedAt(), run.endedAt()));
    run.result()
        .counts()
        .forEach(
            (unit, count) ->
                registry
                    .counter("sinter.runs.cleanup", tags.and("unit", unit))
                    .increment((double) count));
    Map.of("removed", run.result().removed(), "added", run.result().added())
        .forEach(
            (change, totals) -> {
              registry
                  .counter("sinter.runs.files", tags.and("change", change))
                  .increment((double) (totals.dataFiles() + totals.deleteFiles()));
              registry
                  .counter("sinter.runs.bytes", tags.and("change", change))
                  .increment((double) totals.bytes());
            });
  }

  /** Brings the gauges of tables up to date, for a scrape. */
  public synchronized void refresh() {
    List<MultiGauge.Row<?>> scoreRows = new ArrayList<>();
    List<MultiGauge.Row<?>> fileRows = new ArrayList<>();
    for (TableStatus table : directory.statuses()) {
      Tags tags = tags(table.name());
      Health health = table.health();
      scoreRows.add(MultiGauge.Row.of(tags, health == null ? Double.NaN : health.score().score()));
      if (health != null) {
        Totals totals = health.counts().files();
        fileRows.add(MultiGauge.Row.of(tags.and("kind", "data"), totals.dataFiles()));
        fileRows.add(
            MultiGauge.Row.of(tags.and("kind", "position-deletes"), totals.positionDeleteFiles()));
        fileRows.add(
            MultiGauge.Row.of(tags.and("kind", "equality-deletes"), totals.equalityDeleteFiles()));
      }
    }
    scores.register(scoreRows, true);
    files.register(fileRows, true);
  }
}
