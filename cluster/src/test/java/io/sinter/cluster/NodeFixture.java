package io.sinter.cluster;

import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.ManualClock;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A node beside the reference catalog. It is not started, so a test gives each chore its turn. */
abstract class NodeFixture {
  public static final NodeSettings SETTINGS =
      new NodeSettings(4, Duration.ofMinutes(1), 50, Duration.ofDays(90));
  static final FileMerger MERGER = new ColumnarMerger(2, 64 << 20);
  static final String CATALOG = "default";
  static final String[] ENABLED = {"sinter.enabled", "true", "sinter.lite.min-files", "1"};

  static {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
    Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
  }

  @TempDir Path folder;

  /** Five past a midnight that is later than any snapshot of a test. */
  final ManualClock clock =
      new ManualClock(
          Instant.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(2).plusMinutes(5)));

  final Semaphore merges = new Semaphore(0);
  volatile boolean holding;
  ReferenceCatalog upstream;
  RESTCatalog client;
  Catalogs catalogs;
  Store store;
  Jobs jobs;
  Node node;

  @BeforeEach
  void open() {
    upstream = ReferenceCatalog.start(folder);
    client = upstream.client();
    catalogs = new Catalogs(new PolicyLayer("the configuration", Map.of()));
    catalogs.add(CatalogSettings.of(CATALOG, upstream.uri()), properties -> {});
    store = Store.open(TestStores.urlIn(folder), null, "", clock);
    jobs = new Jobs(new InterceptedMerger(this::merge), List.of());
    node = newNode();
  }

  @AfterEach
  void close() throws IOException {
    holding = false;
    node.close();
    store.close();
    catalogs.close();
    client.close();
    upstream.close();
  }

  Node newNode() {
    return new Node(NodeFixture.SETTINGS, catalogs, store, jobs, new SimpleMeterRegistry(), clock);
  }

  static TableName name(String table) {
    return new TableName(CATALOG, List.of("sales"), table);
  }

  Table create(String table, int files, String... properties) {
    return SmallFileTables.create(client, name(table).identifier(), files, properties);
  }

  Run trigger(String table, RunType type) {
    return node.runs().start(name(table), type, Run.Trigger.MANUAL, Map.of());
  }

  /** A whole round through the catalog, once the interval has passed. */
  void poll() {
    clock.advance(NodeFixture.SETTINGS.pollInterval());
    await()
        .until(
            () -> {
              node.poller().poll();
              return node.poller()
                  .lastRound(CATALOG)
                  .filter(round -> round.endedAt().equals(clock.instant()))
                  .isPresent();
            });
    await()
        .until(
            () ->
                node.statuses().statuses().stream()
                    .noneMatch(table -> "It is still being read.".equals(table.problem())));
  }

  /** Lets time pass, gives the scheduler a turn, and waits for the runs that it starts. */
  void tickAfter(Duration time) {
    clock.advance(time);
    node.scheduler().tick();
    await().until(() -> store.runs().active().isEmpty());
  }

  Run ended(Run run) {
    return await()
        .until(() -> store.runs().find(run.id()).orElseThrow(), now -> now.status().hasEnded());
  }

  /** Its compactions, the newest first. */
  List<Run> runs(Table table) {
    return store.runs().of(TableId.of(CATALOG, table), 100).stream()
        .filter(run -> run.type().isCompaction())
        .toList();
  }

  /** Such as "lite commit success", the newest first. */
  List<String> history(Table table) {
    return runs(table).stream()
        .map(run -> run.type() + " " + run.trigger() + " " + run.status())
        .toList();
  }

  static List<String> strayDataFiles(Table table) {
    Set<String> needed = TableFiles.reachable(table);
    return TableFiles.onDisk(table).stream()
        .filter(file -> file.endsWith(".parquet") && !needed.contains(file))
        .toList();
  }

  /** While {@link #holding}, a merge writes its files and then stands still. */
  private MergeResult merge(MergeTask task) {
    MergeResult merged = MERGER.merge(task);
    merges.release();
    while (holding) {
      task.checkpoint().run();
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    }
    return merged;
  }
}
