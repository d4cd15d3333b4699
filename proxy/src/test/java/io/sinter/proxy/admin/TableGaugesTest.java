package io.sinter.proxy.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.health.HealthCounts;
import io.sinter.engine.internal.health.HealthScore;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.testing.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableGaugesTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<TableStatus> tables = new ArrayList<>();

  @Test
  void ofTwentyThousandTablesTheWorstAreNamedAndAllAreCounted() {
    IntStream.range(0, 20_000).forEach(i -> tables.add(scored("t" + i, 100 - i % 100)));
    report(() -> tables);

    List<String> series = series();

    assertThat(series).hasSize(250 * 5 + 15);
    assertThat(series)
        .filteredOn(line -> line.startsWith("sinter_table_health"))
        .allMatch(line -> line.matches(".* [12]\\.0"))
        .filteredOn(line -> line.endsWith(" 1.0"))
        .hasSize(200);
    assertThat(series)
        .contains(
            "sinter_catalog_tables{catalog=\"lake\",enabled=\"true\",health=\"healthy\"} 2200.0",
            "sinter_catalog_tables{catalog=\"lake\",enabled=\"true\",health=\"degraded\"} 4000.0",
            "sinter_catalog_tables{catalog=\"lake\",enabled=\"true\",health=\"sick\"} 13800.0",
            "sinter_catalog_tables{catalog=\"lake\",enabled=\"false\",health=\"sick\"} 0.0",
            "sinter_catalog_files{catalog=\"lake\",kind=\"data\"} 60000.0",
            "sinter_catalog_bytes{catalog=\"lake\"} 2220000.0");
  }

  @Test
  void fewTablesAreAllNamedAndAlwaysCurrent() {
    report(() -> tables);
    assertThat(series()).isEmpty();
    tables.add(scored("a.b", 100));
    TableName broken = new TableName("pond", List.of("ns", "a"), "b\"\n");
    tables.add(
        new TableStatus(broken, null, false, null, 0, "It cannot be loaded.", Instant.EPOCH));

    assertThat(series())
        .contains(
            "sinter_table_health{catalog=\"lake\",table=\"ns.`a.b`\"} 100.0",
            "sinter_table_files{catalog=\"lake\",kind=\"position-deletes\",table=\"ns.`a.b`\"} 2.0",
            "sinter_table_health{catalog=\"pond\",table=\"ns.a.b\\\"\\n\"} NaN",
            "sinter_catalog_tables{catalog=\"pond\",enabled=\"false\",health=\"unknown\"} 1.0",
            "sinter_catalog_problem_tables{catalog=\"lake\"} 0.0",
            "sinter_catalog_problem_tables{catalog=\"pond\"} 1.0");
  }

  @Test
  void tablesWithTheMostRefusedFilesAreNamedHoweverHealthy() {
    IntStream.range(0, 300).forEach(i -> tables.add(scored("sick" + i, 10, 1)));
    tables.add(scored("healthy", 100, 7));
    report(() -> tables);

    assertThat(series())
        .contains("sinter_catalog_refused_files{catalog=\"lake\"} 307.0")
        .filteredOn(line -> line.startsWith("sinter_table_refused_files"))
        .hasSize(250)
        .contains("sinter_table_refused_files{catalog=\"lake\",table=\"ns.healthy\"} 7.0");
  }

  @Test
  void manyTablesAreReadOnceAMinute() {
    IntStream.range(0, 1001).forEach(i -> tables.add(scored("t" + i, 80)));
    report(() -> tables);
    List<String> before = series();
    tables.add(scored("worst", 5));

    clock.advance(Duration.ofSeconds(59));
    assertThat(series()).isEqualTo(before);
    clock.advance(Duration.ofSeconds(1));
    assertThat(series()).contains("sinter_table_health{catalog=\"lake\",table=\"ns.worst\"} 5.0");
  }

  @Test
  void otherMetricsOutliveAClusterThatCannotBeRead() {
    registry.counter("other").increment();
    report(
        () -> {
          throw new IllegalStateException("A member has left.");
        });

    assertThat(series()).containsExactly("other_total 1.0");
  }

  private void report(Supplier<List<TableStatus>> statuses) {
    registry.getPrometheusRegistry().register(new TableGauges(statuses, clock));
  }

  private List<String> series() {
    return registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
  }

  private static TableStatus scored(String name, int score) {
    return scored(name, score, 0);
  }

  private static TableStatus scored(String name, int score, int refusedFiles) {
    HealthCounts counts = new HealthCounts(new Totals(3, 100, 2, 10, 1, 1), 0, 0, 0, 0, 0, 0, 0);
    TableHealth health = new TableHealth(new HealthScore(score, 0, 0, 0), counts, 1, List.of());
    return new TableStatus(
        new TableName("lake", List.of("ns"), name),
        null,
        true,
        health,
        refusedFiles,
        null,
        Instant.EPOCH);
  }
}
