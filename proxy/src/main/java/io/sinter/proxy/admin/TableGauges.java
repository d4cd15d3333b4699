package io.sinter.proxy.admin;

import static java.util.stream.Collectors.joining;

import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.health.Health;
import io.sinter.engine.layout.Totals;
import java.util.stream.Stream;

/** The metrics of tables. They are made at each scrape, as a meter for each would fill the heap. */
final class TableGauges {
  private TableGauges() {}

  static void register(PrometheusRegistry registry, Directory directory) {
    GaugeWithCallback.builder()
        .name("sinter_table_health")
        .help("From 0 to 100; NaN if unknown")
        .labelNames("catalog", "table")
        .callback(gauge -> directory.statuses().forEach(table -> health(gauge, table)))
        .register(registry);
    GaugeWithCallback.builder()
        .name("sinter_table_files")
        .help("Live files, by kind")
        .labelNames("catalog", "table", "kind")
        .callback(gauge -> directory.statuses().forEach(table -> files(gauge, table)))
        .register(registry);
  }

  private static void health(GaugeWithCallback.Callback gauge, TableStatus table) {
    Health health = table.health();
    gauge.call(
        health == null ? Double.NaN : health.score().score(),
        table.name().catalog(),
        label(table.name()));
  }

  private static void files(GaugeWithCallback.Callback gauge, TableStatus table) {
    if (table.health() != null) {
      Totals files = table.health().counts().files();
      String catalog = table.name().catalog();
      String name = label(table.name());
      gauge.call((double) files.dataFiles(), catalog, name, "data");
      gauge.call((double) files.positionDeleteFiles(), catalog, name, "position-deletes");
      gauge.call((double) files.equalityDeleteFiles(), catalog, name, "equality-deletes");
    }
  }

  /** Two tables with one label would fail the scrape, so a part with a dot goes in backticks. */
  private static String label(TableName name) {
    return Stream.concat(name.namespace().stream(), Stream.of(name.name()))
        .map(
            part ->
                part.contains(".") || part.contains("`")
                    ? "`" + part.replace("`", "``") + "`"
                    : part)
        .collect(joining("."));
  }
}
