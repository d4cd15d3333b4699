package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.LargeTable;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * A million files and 10,000 snapshots, scored, compacted and expired in a heap of 1 GB while both
 * ports are polled. The scale is the share of 200,000 files that need compacting, so at 5 all do.
 */
final class MillionBenchmark {
  private static final int FILES = 1_000_000;
  private static final int SNAPSHOTS = 10_000;
  private static final int FRAGMENTS_AT_SCALE_ONE = 200_000;

  private final BenchmarkEnvironment env;
  private final Report report =
      new Report(
          "Table", "Step", "Result", "Time", "CPU", "Slowest answer", "Peak resident memory");

  MillionBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    measure("1,000 partitions", "partitioned", FILES / 1000);
    measure("Unpartitioned", "unpartitioned", 0);
  }

  private void measure(String title, String tableName, int filesPerPartition) throws IOException {
    int fragments = (int) Math.max(1000, Math.min(FILES, FRAGMENTS_AT_SCALE_ONE * env.scale));
    TableIdentifier name = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, tableName);
    Table table =
        new LargeTable(FILES)
            .filesPerPartition(filesPerPartition)
            .filesPerManifest(10_000)
            .fragments(fragments)
            .snapshots(SNAPSHOTS)
            .create(env.catalog, name);
    Report.progress("%s is set up", title);
    try (RESTCatalog writer = ReferenceCatalog.client(env.sinter.catalogUri(), Map.of())) {
      step(
          title,
          "Score",
          () -> {
            writer.loadTable(name).updateProperties().set("comment", "Announces it.").commit();
            return "a score of " + awaitScore(name).at("/health/score");
          });
    }
    step(
        title,
        "Lite",
        () -> {
          JsonNode run = env.sinter.compact(name, "lite");
          long saved =
              run.at("/removed/data-files").asLong() - run.at("/added/data-files").asLong();
          long expected = filesPerPartition == 0 ? 1 : 1 + fragments / filesPerPartition;
          require(fragments - saved <= 2 * expected, run);
          return String.format(Locale.ROOT, "%,d files into %,d", fragments, fragments - saved);
        });
    // Expiry is the same whatever the partitions.
    if (filesPerPartition > 0) {
      expire(title, name);
    }
    table.refresh();
    long rows = Long.parseLong(table.currentSnapshot().summary().get("total-records"));
    require(rows == fragments + (FILES - fragments) * LargeTable.LISTED_ROWS, "rows: " + rows);
    env.catalog.dropTable(name, false);
  }

  private void expire(String title, TableIdentifier name) {
    step(
        title,
        "Expiry",
        () -> {
          String request =
              """
              {"type": "expire", "settings": {"expire.older-than": "1d", "delete-delay": "0s"}}""";
          JsonNode run =
              env.sinter.awaitEnd(
                  env.sinter.send("POST", SinterServer.path(name) + "/runs", request), () -> false);
          require(run.at("/counts/snapshots").asLong() >= SNAPSHOTS - 1, run);
          return run.path("counts").toString();
        });
  }

  private JsonNode awaitScore(TableIdentifier name) {
    return await()
        .pollInSameThread()
        .ignoreException(IllegalStateException.class)
        .atMost(Duration.ofMinutes(10))
        .until(() -> env.sinter.describe(name), found -> found.path("data-files").asInt() == FILES);
  }

  private void step(String title, String step, Supplier<String> work) {
    long start = System.nanoTime();
    Duration cpu = Cost.cpu(env.sinter.pid());
    PortWatch ports = new PortWatch(env.sinter);
    String result;
    try (ports) {
      result = work.get();
    }
    report.row(
        title,
        step,
        result,
        Report.seconds((System.nanoTime() - start) / 1e9),
        Report.seconds(Cost.cpu(env.sinter.pid()).minus(cpu).toMillis() / 1000.0),
        Report.seconds(ports.slowestSeconds()),
        Cost.peakMegabytes(env.sinter.pid()) + " MB");
  }

  private static void require(boolean expected, Object found) {
    if (!expected) {
      throw new IllegalStateException("Not as expected: " + found);
    }
  }
}
