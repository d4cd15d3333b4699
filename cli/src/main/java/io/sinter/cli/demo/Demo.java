package io.sinter.cli.demo;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cli.server.Server;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Failure;
import io.sinter.cli.terminal.Terminal;
import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.store.History;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Window;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.health.Health;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.StorageIO;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.console.Console;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** Two streams of small commits through the proxy, and what becomes of their tables. */
public final class Demo {
  /** The property that marks a table as a demo's. */
  static final String MARK = "made-by-sinter-demo";

  private static final Namespace NAMESPACE = Namespace.of("demo");
  private static final Duration BETWEEN_COMMITS = Duration.ofMillis(250);
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(1);
  private static final Duration UNATTENDED = Duration.ofSeconds(12);
  private static final Duration LONGEST_WRITING = Duration.ofMinutes(10);
  private static final String ROW = "%6s  %-38s  %s";
  private static final Map<String, String> PROPERTIES =
      Map.of(
          MARK,
          "true",
          Keys.LITE_MIN_INTERVAL.property(),
          "5s",
          Keys.minFiles(RunType.LITE).property(),
          "2",
          TableProperties.COMMIT_NUM_RETRIES,
          "20",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true");

  private final Stage stage;
  private final Server server;
  private final Terminal terminal;
  private final RESTCatalog catalog = new RESTCatalog();
  private final ScheduledExecutorService writers =
      Executors.newScheduledThreadPool(2, Chores.threads("demo"));
  private final List<Feed> feeds;
  private final Set<String> told = new HashSet<>();
  private Instant start = Instant.now();

  public Demo(Stage stage, Terminal terminal) {
    this.stage = stage;
    this.server = stage.server();
    this.terminal = terminal;
    catalog.initialize(
        "demo",
        Map.of(
            CatalogProperties.URI,
            server.catalogUri().toString(),
            CatalogProperties.FILE_IO_IMPL,
            StorageIO.class.getName()));
    stage.onClose(this::stopWriting);
    if (!catalog.namespaceExists(NAMESPACE)) {
      catalog.createNamespace(NAMESPACE);
    }
    this.feeds =
        List.of(
            new Feed(catalog, TableIdentifier.of(NAMESPACE, "events"), false, PROPERTIES),
            new Feed(catalog, TableIdentifier.of(NAMESPACE, "accounts"), true, PROPERTIES));
  }

  /** With no duration it ends only with the process. */
  public Exit play(@Nullable Duration duration) {
    try (catalog) {
      introduce();
      write(requireNonNullElse(duration, LONGEST_WRITING));
      settle();
      for (Feed feed : feeds) {
        terminal.print(feed.name() + ": all " + feed.check() + " rows match what was written.");
      }
      if (duration == null) {
        terminal.print("The server stays up. Stop it with Ctrl-C.");
        new CountDownLatch(1).await();
      }
    } catch (IOException | InterruptedException | ExecutionException | RuntimeException e) {
      if (!stage.isClosing()) {
        throw new Failure(Exit.FAILED, "The demo failed: " + Causes.describe(e));
      }
    }
    return Exit.OK;
  }

  private void introduce() {
    """
    Sinter is up, with an embedded catalog. Connect to it:

      Console    %4$s
      PyIceberg  load_catalog("sinter", uri="%1$s")
      Spark      --conf spark.sql.catalog.sinter=org.apache.iceberg.spark.SparkCatalog
                 --conf spark.sql.catalog.sinter.type=rest
                 --conf spark.sql.catalog.sinter.uri=%1$s
      Commands   sinter tables --data-dir %2$s
      Metrics    %3$s/metrics

    Two writers commit through it several times a second. Maintenance is disabled at first.
    """
        .formatted(
            server.catalogUri(),
            stage.folder(),
            server.adminUri(),
            Console.link(server.adminUri(), server.adminToken()))
        .lines()
        .forEach(terminal::print);
    terminal.print("");
    terminal.print(
        ROW.formatted("", feeds.get(0).name() + " (appends)", feeds.get(1).name() + " (upserts)"));
    String columns = "%-14s %10s %12s".formatted("health", "data files", "delete files");
    terminal.print(ROW.formatted("time", columns, columns));
  }

  private void write(Duration duration) throws InterruptedException, ExecutionException {
    feeds.forEach(Feed::commit);
    start = Instant.now();
    List<Future<?>> streams = new ArrayList<>();
    for (Feed feed : feeds) {
      streams.add(
          writers.scheduleWithFixedDelay(
              feed::commit, 0, BETWEEN_COMMITS.toMillis(), TimeUnit.MILLISECONDS));
    }
    watchUntil(start.plus(Collections.min(List.of(UNATTENDED, duration.dividedBy(2)))), streams);
    terminal.print("Setting " + Keys.ENABLED.property() + "=true on both tables.");
    feeds.forEach(Feed::enable);
    watchUntil(start.plus(duration), streams);
    stopWriting();
    requireNoFailure(streams);
    terminal.print("The writers have stopped.");
  }

  private void watchUntil(Instant end, List<Future<?>> streams)
      throws InterruptedException, ExecutionException {
    while (Instant.now().isBefore(end)) {
      Thread.sleep(BETWEEN_LINES.toMillis());
      requireNoFailure(streams);
      show();
    }
  }

  /** Waits until Sinter has done, by itself, all that the last commits call for. */
  private void settle() throws InterruptedException {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    boolean busy;
    do {
      Thread.sleep(BETWEEN_LINES.toMillis());
      busy = server.isBusy();
      feeds.forEach(feed -> server.tables().refresh(nameOf(feed)));
      busy |= server.isBusy();
      show();
    } while (busy && Instant.now().isBefore(deadline));
  }

  private void show() {
    List<TableStatus> tables =
        feeds.stream().map(feed -> server.tables().status(nameOf(feed))).toList();
    for (TableStatus table : tables) {
      History.Filter filter = History.Filter.of(table.id().orElseThrow());
      for (RunInfo run : server.services().runs().list(filter, new Window(false, 0, 5)).runs()) {
        if (run.status().hasEnded() && told.add(run.id())) {
          String what =
              run.status() == Run.Status.SUCCESS
                  ? run.result().removed().describe() + " became " + run.result().added().describe()
                  : run.status() + ". " + run.reason();
          terminal.print("        " + run.type() + " on " + run.table() + ": " + what);
        }
      }
    }
    terminal.print(
        ROW.formatted(
            Duration.between(start, Instant.now()).toSeconds() + "s",
            cells(tables.get(0)),
            cells(tables.get(1))));
  }

  private void stopWriting() {
    writers.shutdown();
    Chores.await(writers, Duration.ofSeconds(30));
  }

  private static void requireNoFailure(List<Future<?>> streams)
      throws InterruptedException, ExecutionException {
    for (Future<?> stream : streams) {
      if (stream.isDone() && !stream.isCancelled()) {
        stream.get();
      }
    }
  }

  private static TableName nameOf(Feed feed) {
    return TableName.of(CatalogPort.DEFAULT_CATALOG, feed.name());
  }

  private static String cells(TableStatus table) {
    Health health = table.health();
    if (health == null) {
      return "unknown";
    }
    int score = health.score().score();
    Totals files = health.counts().files();
    return "%3d %s%s %10d %12d"
        .formatted(
            score,
            "#".repeat(score / 10),
            ".".repeat(10 - score / 10),
            files.dataFiles(),
            files.deleteFiles());
  }
}
