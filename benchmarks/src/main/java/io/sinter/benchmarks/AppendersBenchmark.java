package io.sinter.benchmarks;

import io.sinter.engine.internal.storage.Parallel;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Many Java clients append to one table at once: directly with Iceberg's retry, and through Sinter.
 */
final class AppendersBenchmark {
  private static final int APPENDS = 10;
  private static final Duration DISTANT = Duration.ofMillis(30);
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  /** With {@code ownTokens}, Sinter cannot send two clients' appends as one commit. */
  private record Scenario(int writers, Duration delay, boolean ownTokens) {}

  private record Result(double perSecond, int failed) {}

  private final BenchmarkEnvironment env;
  private int tables;

  AppendersBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    SinterServer sinter = env.sinter;
    Report.progress("Warming up");
    for (int round = 0; round < 6; round++) {
      race(new Scenario(32, Duration.ZERO, false), sinter.catalogUri(), sinter);
    }
    Report report =
        new Report(
            "Writers",
            "Added to each request",
            "Credentials",
            "Directly",
            "Failed",
            "Through Sinter",
            "Failed",
            "Ratio");
    for (Scenario scenario :
        List.of(
            new Scenario(1, DISTANT, false),
            new Scenario(8, DISTANT, false),
            new Scenario(32, DISTANT, false),
            new Scenario(32, DISTANT, true),
            new Scenario(32, Duration.ZERO, false))) {
      env.upstream.delayRequests(scenario.delay());
      List<Result> direct = new ArrayList<>();
      List<Result> proxied = new ArrayList<>();
      for (int round = 0; round < env.rounds; round++) {
        direct.add(race(scenario, env.upstream.uri(), null));
        proxied.add(race(scenario, sinter.catalogUri(), sinter));
      }
      double without = Cost.median(direct, Result::perSecond);
      double with = Cost.median(proxied, Result::perSecond);
      report.row(
          scenario.writers(),
          scenario.delay().toMillis() + " ms",
          scenario.ownTokens() ? "their own" : "shared",
          perSecond(without),
          failed(direct, scenario),
          perSecond(with),
          failed(proxied, scenario),
          Report.ratio(with, without));
    }
  }

  private Result race(Scenario scenario, URI uri, @Nullable SinterServer sinter)
      throws IOException {
    TableIdentifier name =
        TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "appended" + ++tables);
    Table table =
        env.catalog.createTable(
            name,
            SCHEMA,
            PartitionSpec.unpartitioned(),
            Map.of("sinter.publish.rebase-appends", String.valueOf(sinter != null)));
    if (sinter != null) {
      sinter.describe(name);
    }
    AtomicInteger failed = new AtomicInteger();
    double seconds;
    try (CloseableGroup clients = new CloseableGroup()) {
      List<Table> handles = new ArrayList<>();
      for (int writer = 0; writer < scenario.writers(); writer++) {
        RESTCatalog client =
            ReferenceCatalog.client(
                uri,
                scenario.ownTokens()
                    ? Map.of("header.Authorization", "Bearer " + writer)
                    : Map.of());
        clients.addCloseable(client);
        handles.add(client.loadTable(name));
      }
      seconds =
          Cost.of(
                  ProcessHandle.current().pid(),
                  () -> Parallel.map(handles, handles.size(), own -> append(own, failed)))
              .seconds();
    }
    int landed = scenario.writers() * APPENDS - failed.get();
    table.refresh();
    if (TableFiles.data(table).size() != landed) {
      throw new IllegalStateException(
          name + " does not have one file for each of " + landed + " appends.");
    }
    return new Result(landed / seconds, failed.get());
  }

  /** The files are only entries, so that commits are all that is measured. */
  private static Table append(Table table, AtomicInteger failed) {
    for (int append = 0; append < APPENDS; append++) {
      DataFile file =
          DataFiles.builder(table.spec())
              .withPath(table.location() + "/data/" + UUID.randomUUID() + ".parquet")
              .withFileSizeInBytes(1 << 20)
              .withRecordCount(1000)
              .build();
      try {
        table.newAppend().appendFile(file).commit();
      } catch (CommitFailedException e) {
        failed.incrementAndGet();
      }
    }
    return table;
  }

  private static String perSecond(double rate) {
    return String.format(Locale.ROOT, "%.1f/s", rate);
  }

  private static String failed(List<Result> results, Scenario scenario) {
    return results.stream().mapToInt(Result::failed).sum()
        + " of "
        + results.size() * scenario.writers() * APPENDS;
  }
}
