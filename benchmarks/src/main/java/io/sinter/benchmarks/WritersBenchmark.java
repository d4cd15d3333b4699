package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.BusyTable;
import io.sinter.testing.outside.Spark;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** One writer at work, while first Spark and then Sinter rewrites its whole table in a loop. */
final class WritersBenchmark {
  private static final int APPENDS = 150;
  private static final int UPDATES = 25;

  /** With no mode, the writer is PyIceberg. */
  private record Scenario(String title, @Nullable String mode, int version, boolean partitioned) {
    int statements() {
      return mode == null ? APPENDS : UPDATES;
    }
  }

  private static final List<Scenario> SCENARIOS =
      List.of(
          new Scenario("PyIceberg appends", null, 2, false),
          new Scenario("Spark `UPDATE`, merge-on-read, v2", "merge-on-read", 2, false),
          new Scenario("The same on v3", "merge-on-read", 3, false),
          new Scenario("Spark `UPDATE`, copy-on-write", "copy-on-write", 2, false),
          new Scenario("The same, partitioned", "copy-on-write", 2, true));

  /** Spark's default, which its driver for tests turns off. */
  private static final Map<String, String> CACHING = Map.of("cache-enabled", "true");

  private final BenchmarkEnvironment env;
  private int tables;

  WritersBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    try (Spark direct = env.newSpark(env.upstream.uri(), CACHING);
        Spark proxied = env.newSpark(env.sinter.catalogUri(), CACHING);
        RESTCatalog client = ReferenceCatalog.client(env.sinter.catalogUri(), Map.of())) {
      Report.progress("Warming up");
      besideSpark(SCENARIOS.get(1), direct);
      besideSinter(SCENARIOS.get(1), proxied, client);

      Report report =
          new Report(
              "Writer",
              "Statements",
              "Failed beside Spark",
              "Spark's rewrites",
              "Failed beside Sinter",
              "Sinter's rewrites",
              "Held per commit",
              "Rebasing per commit");
      for (Scenario scenario : SCENARIOS) {
        BusyTable spark = besideSpark(scenario, direct);
        BusyTable sinter = besideSinter(scenario, proxied, client);
        JsonNode counts = env.sinter.describe(sinter.name()).path("protection");
        spark.failures().stream()
            .map(WritersBenchmark::summarize)
            .distinct()
            .forEach(failure -> Report.progress("Beside Spark: %s", failure));
        sinter.failures().forEach(failure -> Report.progress("Beside Sinter: %s", failure));
        report.row(
            scenario.title(),
            scenario.statements(),
            spark.failures().size(),
            rewrites(spark),
            sinter.failures().size(),
            rewrites(sinter),
            Report.millis(counts.path("held-millis").asDouble() / scenario.statements()),
            Report.millis(counts.path("rebase-millis").asDouble() / scenario.statements()));
      }
    }
  }

  private long rewrites(BusyTable table) {
    return StreamSupport.stream(
            env.catalog.loadTable(table.name()).snapshots().spliterator(), false)
        .filter(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()))
        .count();
  }

  private static String summarize(String failure) {
    return failure.replaceAll("\\S*[/\\d]\\S*", "_");
  }

  private BusyTable besideSpark(Scenario scenario, Spark writer) {
    BusyTable table = create(scenario, env.catalog, Map.of());
    race(
        scenario,
        table,
        writer,
        env.upstream.uri(),
        written -> {
          try {
            env.spark().sql(SampleTable.rewrite(table.name(), "'rewrite-all', 'true'"));
          } catch (Spark.StatementException e) {
            // A rewrite that loses to the writer is what is being counted.
            if (!String.valueOf(e.getMessage())
                .matches("(?s).*(Validation|CommitFailed)Exception.*")) {
              throw e;
            }
          }
        });
    return table;
  }

  private BusyTable besideSinter(Scenario scenario, Spark writer, RESTCatalog client) {
    BusyTable table =
        create(
            scenario,
            client,
            Map.of(
                "sinter.enabled",
                "true",
                "sinter.lite.on-commit",
                "false",
                "sinter.lite.schedule",
                "never",
                "sinter.medium.schedule",
                "never",
                "sinter.manifests.enabled",
                "false"));
    await().until(() -> env.sinter.describe(table.name()).path("enabled").asBoolean());
    race(
        scenario,
        table,
        writer,
        env.sinter.catalogUri(),
        written -> env.sinter.awaitEnd(env.sinter.start(table.name(), "full"), written));
    return table;
  }

  private BusyTable create(Scenario scenario, RESTCatalog catalog, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    if (scenario.mode() != null) {
      properties.putAll(BusyTable.sparkWrites(scenario.mode(), scenario.version()));
    }
    return new BusyTable(
        catalog,
        TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "busy" + ++tables),
        scenario.partitioned(),
        properties);
  }

  /** {@code rewrite} is given a way to tell that the writer has finished. */
  private void race(
      Scenario scenario,
      BusyTable table,
      Spark spark,
      URI catalog,
      Consumer<BooleanSupplier> rewrite) {
    Runnable update = () -> table.changeWithSpark(spark, BusyTable.Statement.UPDATE);
    Runnable statements;
    if (scenario.mode() == null) {
      statements = () -> table.appendWithPyIceberg(env.folder, catalog, APPENDS);
    } else {
      // Nothing protects a row-level writer's first statement, so both rewriters start after it.
      update.run();
      statements = () -> IntStream.range(0, UPDATES).forEach(each -> update.run());
    }
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(statements, task -> new Thread(task).start());
    while (!writer.isDone()) {
      rewrite.accept(writer::isDone);
    }
    writer.join();
    if (!table.wrongRows().isEmpty()) {
      throw new IllegalStateException(table.name() + " has wrong rows: " + table.wrongRows());
    }
  }
}
