package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.StaleCommits;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.catalogs.FaultyGateway.Answer;
import io.sinter.cli.catalogs.FaultyGateway.Request;
import io.sinter.cli.config.Setting;
import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server with two slots, in front of a catalog that throttles, hangs or answers nonsense. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class FaultyCatalogTest {
  private static final String CATALOG = "default";

  private final AtomicInteger tables = new AtomicInteger();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private ReferenceCatalog upstream;
  private FaultyGateway gateway;
  private MultiCatalogServer lake;
  private TestAdminClient admin;
  private RESTCatalog direct;
  private RESTCatalog client;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    upstream = ReferenceCatalog.start(folder);
    gateway = new FaultyGateway(upstream.uri());
    MultiCatalogServer.Entry entry =
        new MultiCatalogServer.Entry(
            gateway.uri().toString(), Map.of("token", FaultyGateway.SINTERS_TOKEN), Map.of());
    lake = new MultiCatalogServer(folder, Map.of(CATALOG, entry), Map.of(Setting.SLOTS, "2"));
    admin = lake.admin;
    direct = upstream.client();
    client = ReferenceCatalog.client(lake.uri(CATALOG), Map.of());
  }

  @AfterEach
  void mend() {
    gateway.script = Request::pass;
  }

  @AfterAll
  void stop() throws IOException {
    threads.shutdownNow();
    client.close();
    direct.close();
    lake.close();
    gateway.close();
    upstream.close();
  }

  /** The clients repeat their own 429s, as they would without Sinter. */
  @Test
  void everyFifthRequestThrottledFailsNoWriterAndRepeatsNoRewrite() throws Exception {
    TableIdentifier appended = create(4);
    TableIdentifier overtaken = create(4);
    TableIdentifier updated = create(40);
    AtomicLong nextId = new AtomicLong(4);
    AtomicLong deleted = new AtomicLong(1);
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger requests = new AtomicInteger();
    Set<String> throttled = ConcurrentHashMap.newKeySet();
    List<String> runs = new ArrayList<>();
    Table forAppends = client.loadTable(appended);
    Table forStaleAppends = client.loadTable(overtaken);
    Table forUpdates = client.loadTable(updated);
    new TableWriter(forUpdates).delete(row -> row.id() == 0);
    gateway.script =
        request -> {
          if (requests.incrementAndGet() % 5 > 0) {
            return request.pass();
          }
          throttled.add(request.isSinters() ? "Sinter's" : "a writer's");
          return Answer.THROTTLED;
        };

    // No table lets a client retry a conflict.
    List<Future<?>> writers =
        List.of(
            repeat(done, () -> StaleCommits.append(forAppends, nextId.getAndIncrement()).run()),
            repeat(
                done,
                () -> {
                  TableWriter writer = new TableWriter(forUpdates);
                  long id = deleted.getAndIncrement();
                  writer.update(row -> row.id() == id, row -> row.setField("id", id + 39));
                }));
    runs.addAll(List.of(admin.start(appended, "full"), admin.start(updated, "full")));
    for (int id = 4; id < 7; id++) {
      Runnable stale = StaleCommits.append(forStaleAppends, id);
      runs.add(admin.ended(admin.start(overtaken, "full")).path("id").asText());
      stale.run();
    }
    await()
        .until(
            () ->
                runs.stream().allMatch(this::hasEnded)
                    || writers.stream().anyMatch(Future::isDone));
    done.set(true);
    for (Future<?> writer : writers) {
      writer.get();
    }

    assertThat(throttled).hasSize(2);
    runs.forEach(run -> assertThat(status(run)).as(log(run)).isEqualTo("success"));
    assertThat(Rows.ids(direct.loadTable(appended)))
        .isEqualTo(SmallFileTables.ids((int) nextId.get()));
    assertThat(Rows.ids(direct.loadTable(updated)))
        .isEqualTo(
            SmallFileTables.ids((int) deleted.get() + 39)
                .subList((int) deleted.get(), (int) deleted.get() + 39));
    assertWhole(overtaken, 7);
    assertThat(admin.describe(overtaken).at("/protection/commits-rebased").asInt()).isEqualTo(3);
    assertThat(admin.describe(updated).at("/protection/rides").asInt()).isPositive();
    runs.forEach(this::assertEachRewriteWasPublished);
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "expire"})
  void runOutlastsThree429sInARowOnItsLoadsAndCommits(String type) {
    TableIdentifier name = create(3);
    SmallFileTables.append(direct.loadTable(name), 1);
    await().until(lake.server.node().refresher()::isIdle);
    AtomicInteger loads = new AtomicInteger();
    AtomicInteger commits = new AtomicInteger();
    AtomicInteger left = new AtomicInteger();
    gateway.script =
        request -> {
          if (request.isCommit() && commits.incrementAndGet() <= 3) {
            left.set(commits.get() == 1 ? 3 : 0);
            return Answer.THROTTLED;
          }
          // The first load is that of the request which starts the run.
          int load = request.isLoad() ? loads.getAndIncrement() : 0;
          boolean refused = load > 0 && (load <= 3 || left.getAndDecrement() > 0);
          return refused ? Answer.THROTTLED : request.pass();
        };

    String run = lake.run(CATALOG, name, type, "success").path("id").asText();

    assertThat(commits).hasValue(4);
    assertThat(log(run)).containsOnlyOnce("answers 429");
    assertWhole(name, 4);
    assertThat(dataFilesOnDisk(name)).hasSize(type.equals("full") ? 5 : 4);
  }

  @ParameterizedTest
  @CsvSource({"429, 600", "503, 1"})
  void rebaseOutlastsABusyCatalogWhenItAsksForStorage(int status, String retryAfter) {
    TableIdentifier name = create(4);
    Runnable stale = StaleCommits.append(client.loadTable(name), 4);
    lake.run(CATALOG, name, "full", "success");
    await().until(lake.server.node().refresher()::isIdle);
    AtomicInteger loads = new AtomicInteger();
    gateway.script =
        request ->
            request.isSinters() && request.isLoad() && loads.incrementAndGet() <= 2
                ? new Answer(status, "", Map.of("Retry-After", retryAfter))
                : request.pass();

    assertThat(threads.submit(stale)).succeedsWithin(Duration.ofMinutes(1));

    assertWhole(name, 5);
  }

  @Test
  void throttledPiggybackCommitWaitsForTheNextOneAndIsNotSentInBetween() {
    TableIdentifier name = create(4);
    Table table = client.loadTable(name);
    TableWriter writer = new TableWriter(table);
    writer.delete(row -> row.id() == 0);
    RowDelta next = writer.stageDelete(row -> row.id() == 1);
    AtomicInteger commits = new AtomicInteger();
    gateway.script =
        request ->
            request.isSinters() && request.isCommit() && commits.incrementAndGet() == 1
                ? new Answer(429, "", Map.of("Retry-After", "1"))
                : request.pass();
    String run = admin.start(name, "full");
    await().until(() -> log(run).contains("row-level writer"));

    next.commit();

    assertThat(commits).hasValue(1);
    assertThat(table.currentSnapshot().operation()).isNotEqualTo("replace");
    await()
        .pollInterval(Duration.ofMillis(300))
        .until(
            () -> {
              writer.update(row -> row.id() == 2, row -> {});
              return hasEnded(run);
            });
    assertThat(admin.ended(run).path("status").asText()).isEqualTo("success");
    assertThat(Rows.ids(direct.loadTable(name))).containsExactly(2L, 3L);
    assertEachRewriteWasPublished(run);
  }

  /** Each status is an answer to one sending, and only the first is applied. */
  @ParameterizedTest
  @ValueSource(strings = {"429", "503 429", "200"})
  void commitThatLandedBehindAMisleadingAnswerKeepsItsFiles(String statuses) {
    TableIdentifier name = create(4);
    List<String> answers = List.of(statuses.split(" "));
    AtomicInteger commits = new AtomicInteger();
    gateway.script =
        request -> {
          int sending = request.isCommit() ? commits.getAndIncrement() : answers.size();
          if (sending >= answers.size()) {
            return request.pass();
          } else if (sending == 0) {
            request.pass();
          }
          return new Answer(
              Integer.parseInt(answers.get(sending)), "{}", Map.of("Retry-After", "1"));
        };

    lake.run(CATALOG, name, "full", "success");

    assertThat(commits).hasValue(answers.size());
    assertThat(TableFiles.data(direct.loadTable(name))).hasSize(1);
    assertWhole(name, 4);
  }

  @Test
  void commitsThatHangHoldUpNeitherOtherTablesNorCancellingAndAreSettledLater() {
    List<TableIdentifier> stuck = List.of(create(4), create(4));
    TableIdentifier other = create(4);
    CompletableFuture<Void> released = new CompletableFuture<>();
    List<Request> held = new CopyOnWriteArrayList<>();
    gateway.script =
        hang(
            request -> request.isCommit() && !request.path().endsWith(other.name()),
            held,
            released);
    try {
      List<String> runs = stuck.stream().map(name -> admin.start(name, "lite")).toList();
      await().until(() -> held.size() == 2);

      String next = admin.start(other, "lite");
      await().until(() -> status(next).equals("success"));
      runs.forEach(this::cancel);

      // One lands after all, and a writer overtakes the other.
      stuck.forEach(name -> assertThat(dataFilesOnDisk(name)).hasSize(5));
      SmallFileTables.append(direct.loadTable(stuck.get(1)), 1);
      assertThat(held).map(request -> request.pass().status()).containsExactlyInAnyOrder(200, 409);
      await().until(() -> lake.server.node().store().runs().needingCleanup().isEmpty());
      assertThat(admin.ended(runs.get(0)).at("/added/data-files").asInt()).isOne();
      assertThat(TableFiles.data(direct.loadTable(stuck.get(0)))).hasSize(1);
      assertWhole(stuck.get(0), 4);
      assertWhole(stuck.get(1), 5);
      assertThat(dataFilesOnDisk(stuck.get(1))).hasSize(5);
    } finally {
      released.complete(null);
    }
  }

  @ParameterizedTest
  @CsvSource({"full, /tables/, 1", "full, /tables/, 2", "orphans, /tables$, 1"})
  void runWhoseReadHangsIsCancelled(String type, String path, int nth) {
    TableIdentifier name = create(4);
    await().until(lake.server.node().refresher()::isIdle);
    CompletableFuture<Void> released = new CompletableFuture<>();
    List<Request> held = new CopyOnWriteArrayList<>();
    AtomicInteger reads = new AtomicInteger();
    Predicate<String> wanted = Pattern.compile(path).asPredicate();
    // Starting a run loads the table too.
    int skipped = type.equals("full") ? nth : 0;
    gateway.script =
        hang(
            request -> wanted.test(request.path()) && reads.incrementAndGet() > skipped,
            held,
            released);
    try {
      String run = admin.start(name, type);
      await().until(() -> !held.isEmpty() && status(run).equals("running"));

      cancel(run);
    } finally {
      released.complete(null);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "404, <html>Not found</html>",
    "404, ''",
    "200, {}",
    "200, <html>Hello</html>",
    "204, ''"
  })
  void nonsenseIsAnUpstreamFaultAndHidesNoTable(int status, String body) {
    TableIdentifier name = create(2);
    String table = MultiCatalogServer.path(CATALOG, name);
    String namespace = "/api/v1/catalogs/default/namespaces/sales/policy";
    Map<String, Object> change =
        Map.of(
            "tables",
            List.of(Map.of("namespace", List.of("sales"), "name", name.name())),
            "set",
            Map.of("sinter.lite.min-files", "7"));
    Answer nonsense = new Answer(status, body);

    gateway.script = request -> request.isCommit() ? nonsense : request.pass();
    admin.post("/api/v1/policy", change).refused(502);

    gateway.script = request -> nonsense;
    admin.send("POST", table + "/runs", "{\"type\": \"full\"}").refused(502);
    admin.send("GET", table + "/snapshots", "").refused(502);
    admin.send("GET", table + "-unseen", "").refused(502);
    admin.send("GET", namespace, "").refused(502);
    lake.server.node().poller().catalogChanged(CATALOG);
    JsonNode list =
        await()
            .until(
                () -> admin.get("/api/v1/tables"),
                tables -> tables.path("warnings").toString().contains("Cannot list all tables"));
    assertThat(list.path("tables").findValuesAsText("name")).contains(name.name());

    gateway.script = Request::pass;
    lake.server.node().poller().catalogChanged(CATALOG);
    await().until(() -> admin.get("/api/v1/tables").path("warnings").isEmpty());
  }

  private static Function<Request, Answer> hang(
      Predicate<Request> which, List<Request> held, CompletableFuture<Void> released) {
    return request -> {
      if (!request.isSinters() || !which.test(request)) {
        return request.pass();
      }
      held.add(request);
      released.join();
      return new Answer(500, "");
    };
  }

  /** Sinter's own client would wait two minutes for the answer, and the test waits one. */
  private void cancel(String run) {
    assertThat(status(run)).isEqualTo("running");
    admin.send("POST", "/api/v1/runs/" + run + "/cancel", "");
    await().atMost(Duration.ofMinutes(1)).until(() -> status(run).equals("cancelled"));
  }

  private Future<?> repeat(AtomicBoolean done, Runnable statement) {
    return threads.submit(
        () -> {
          while (!done.get()) {
            statement.run();
          }
        });
  }

  private TableIdentifier create(int files) {
    TableIdentifier name = TableIdentifier.of("sales", "t" + tables.incrementAndGet());
    SmallFileTables.create(
        direct,
        name,
        files,
        "commit.retry.num-retries",
        "0",
        "sinter.enabled",
        "true",
        "sinter.lite.on-commit",
        "false",
        "sinter.lite.min-files",
        "1",
        "sinter.expire.older-than",
        "0s",
        "sinter.publish.max-hold",
        "1m");
    lake.server.node().refresher().refresh(TableName.of(CATALOG, name));
    return name;
  }

  /** A further pass may take up the deletes that were carried over, and has one group too. */
  private void assertEachRewriteWasPublished(String run) {
    List<String> lines = admin.get("/api/v1/runs/" + run + "/log").findValuesAsText("message");
    assertThat(lines)
        .filteredOn(line -> line.startsWith("Published"))
        .as(lines.toString())
        .isNotEmpty()
        .hasSameSizeAs(lines.stream().filter(line -> line.contains("Rewriting")).toList());
  }

  private void assertWhole(TableIdentifier name, int rows) {
    Table table = direct.loadTable(name);
    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(rows));
    assertThat(TableFiles.onDisk(table)).containsAll(TableFiles.reachable(table));
  }

  private List<String> dataFilesOnDisk(TableIdentifier name) {
    return TableFiles.onDisk(direct.loadTable(name)).stream()
        .filter(file -> file.endsWith(".parquet"))
        .toList();
  }

  private boolean hasEnded(String run) {
    return admin.get("/api/v1/runs/" + run).hasNonNull("ended-at");
  }

  private String status(String run) {
    return admin.get("/api/v1/runs/" + run).path("status").asText();
  }

  private String log(String run) {
    return admin.get("/api/v1/runs/" + run + "/log").toString();
  }
}
