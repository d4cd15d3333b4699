package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.ENGINE;
import static io.sinter.cli.catalogs.MultiCatalogServer.SINTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.StaleCommits;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.TestCatalog;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.PartitionStatistics;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.ResourcePaths;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What must hold for every catalog, whether real or simulated. One server stands in front of all
 * that a subclass starts, and each is added to it while it runs.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CatalogContract {
  /** The identity that Sinter is given in place of its first. */
  private static final String SUCCESSOR = "successor";

  static final List<String> USERS = List.of(SINTER, SUCCESSOR, ENGINE);

  private static final String[] MAINTAINED = {
    "commit.retry.num-retries", "0",
    "sinter.enabled", "true",
    "sinter.lite.on-commit", "false",
    "sinter.lite.min-files", "2",
    "sinter.publish.max-wait", "0s",
    "sinter.expire.older-than", "0s",
    // The server's clock is at least a minute ahead of storage's.
    "sinter.orphans.older-than", "30s",
    "sinter.delete-delay", "0s",
    "sinter.retention.column", "id",
    "sinter.retention.epoch-unit", "seconds",
    "sinter.retention.keep", "1d",
    // Nessie's default is false, and an owner may have changed it.
    "gc.enabled", "true"
  };

  /**
   * One catalog, under the name that the server knows it by.
   *
   * @param engine a client that connects through Sinter
   */
  record Upstream(
      String name,
      TestCatalog catalog,
      CommitWatcher wire,
      RESTCatalog engine,
      RESTCatalog inspector) {
    boolean has(Quirk quirk) {
      return catalog.has(quirk);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private final Map<String, Upstream> upstreams = new TreeMap<>();
  private final Map<Upstream, TableIdentifier> created = new HashMap<>();
  MultiCatalogServer lake;

  /** Starts the catalogs, and gives them by name. Each must know the {@link #USERS}. */
  abstract Map<String, TestCatalog> startCatalogs(Path folder) throws Exception;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Map<String, TestCatalog> catalogs = startCatalogs(folder);
    lake = new MultiCatalogServer(folder, Map.of(), Map.of());
    for (Map.Entry<String, TestCatalog> entry : catalogs.entrySet()) {
      String name = entry.getKey();
      TestCatalog catalog = entry.getValue();
      RESTCatalog inspector = catalog.inspector();
      inspector.createNamespace(Namespace.of("sales"));
      SmallFileTables.create(inspector, name(catalog, "earlier"), 3);
      CommitWatcher wire = new CommitWatcher(catalog.uri());
      put(name, catalog, wire, catalog.properties(SINTER), false).expect(201);
      RESTCatalog engine =
          ReferenceCatalog.client(lake.uri(name), catalog.engineProperties(ENGINE));
      upstreams.put(name, new Upstream(name, catalog, wire, engine, inspector));
    }
  }

  /** Cleanup looks at every table of every catalog, so each test would slow down the next. */
  @AfterEach
  void dropCreatedTables() {
    created.forEach((upstream, name) -> upstream.engine().dropTable(name, false));
    created.clear();
  }

  @AfterAll
  void stop() throws IOException {
    lake.close();
    for (Upstream upstream : upstreams.values()) {
      upstream.engine().close();
      upstream.inspector().close();
      upstream.wire().close();
      upstream.catalog().close();
    }
  }

  List<Upstream> upstreams() {
    return List.copyOf(upstreams.values());
  }

  List<Upstream> guardedUpstreams() {
    return upstreams().stream().filter(upstream -> !upstream.has(Quirk.OPEN)).toList();
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void tablesOfAnAddedCatalogAreFoundAndScored(Upstream upstream) {
    await()
        .untilAsserted(
            () -> {
              JsonNode list = lake.admin.get("/api/v1/tables?catalog=" + upstream);
              assertThat(list.path("warnings")).isEmpty();
              assertThat(list.path("tables"))
                  .anySatisfy(
                      table -> {
                        assertThat(table.path("name").asText()).isEqualTo("earlier");
                        assertThat(table.path("data-files").asInt()).isEqualTo(3);
                      });
            });
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void engineGetsTheCatalogsOwnAnswers(Upstream upstream) {
    RESTCatalog engine = upstream.engine();
    TableIdentifier name = name(upstream.catalog(), "forwarded");
    Table table = SmallFileTables.create(engine, name, 1);
    assertThat(engine.properties().get("uri")).startsWith(lake.uri(upstream.name()).toString());
    assertThat(engine.listNamespaces()).isEqualTo(upstream.inspector().listNamespaces());
    assertThat(engine.listTables(name.namespace())).contains(name);

    Runnable overtaken = StaleCommits.append(table, 7);
    SmallFileTables.append(upstream.inspector().loadTable(name), 1);
    assertThatThrownBy(overtaken::run).isInstanceOf(CommitFailedException.class);

    TableIdentifier last = name;
    if (!upstream.has(Quirk.NO_RENAME)) {
      last = name(upstream.catalog(), "renamed");
      engine.renameTable(name, last);
    }
    assertThat(Rows.ids(engine.loadTable(last))).containsExactly(0L, 1L);
    assertThat(engine.dropTable(last, false)).isTrue();
    assertThat(upstream.inspector().tableExists(last)).isFalse();
    assertThatThrownBy(() -> engine.loadTable(name)).isInstanceOf(NoSuchTableException.class);
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void commitThatCompactionMadeStaleLands(Upstream upstream) {
    TableIdentifier name = name(upstream.catalog(), "stale");
    Table table = create(upstream, name);
    Runnable append = StaleCommits.append(table, 4);
    assertThat(run(upstream, name, "full").at("/added/data-files").asInt()).isOne();
    append.run();

    SmallFileTables.append(table, 1);
    Runnable delete =
        StaleCommits.commit(table, new TableWriter(table).stageDelete(row -> row.id() == 4));
    run(upstream, name, "full");
    delete.run();

    assertWhole(upstream, name, List.of(0L, 1L, 2L, 3L, 5L));
    JsonNode described = lake.admin.get(MultiCatalogServer.path(upstream.name(), name));
    assertThat(described.at("/protection/commits-rebased").asInt()).isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void readableViewIsKeptUnlessTheCatalogShowsOneSnapshot(Upstream upstream) throws IOException {
    TableIdentifier name = name(upstream.catalog(), "upserted");
    created.put(upstream, name);
    TableWriter writer =
        new TableWriter(
            SmallFileTables.create(
                upstream.engine(),
                name,
                2,
                "sinter.readable.enabled",
                "true",
                "sinter.readable.max-lag",
                "5s"));
    writer.upsert(List.of(writer.row(1L)), "id");
    long head = upstream.engine().loadTable(name).currentSnapshot().snapshotId();
    String path = MultiCatalogServer.path(upstream.name(), name);

    JsonNode view =
        await()
            .until(
                () -> lake.admin.get(path).path("readable"),
                one ->
                    one.hasNonNull("problem") || one.path("source-snapshot-id").asLong() == head);

    assertWhole(upstream, name, List.of(0L, 1L));
    if (upstream.has(Quirk.ONE_SNAPSHOT)) {
      assertThat(view.path("problem").asText()).contains("only the newest snapshot");
      return;
    }
    assertThat(view.path("problem").textValue()).isNull();
    URI uri =
        URI.create(
            lake.uri(upstream.name()).toString().replace("/catalogs/", "/readable/catalogs/"));
    try (RESTCatalog reader =
        ReferenceCatalog.client(uri, upstream.catalog().engineProperties(ENGINE))) {
      Table table = reader.loadTable(name);
      assertThat(Rows.ids(table)).containsExactly(0L, 1L);
      assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("guardedUpstreams")
  void readableCatalogShowsAStrangerNothing(Upstream upstream) {
    String path =
        "/readable/catalogs/%s/%s"
            .formatted(
                upstream.name(),
                ResourcePaths.forCatalogProperties(upstream.engine().properties())
                    .table(name(upstream.catalog(), "earlier")));

    TestAdminClient.Answer answer =
        new TestAdminClient(lake.server.catalogUri(), null).send("GET", path, "");

    assertThat(answer.status()).isIn(400, 401, 403);
    assertThat(answer.body()).doesNotContain("snapshots");
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void appendThatLostToAnotherLandsIfTheCatalogShowsItsHistory(Upstream upstream) {
    TableIdentifier name = name(upstream.catalog(), "appended");
    created.put(upstream, name);
    Table table =
        SmallFileTables.create(upstream.engine(), name, 1, "sinter.publish.rebase-appends", "true");
    lake.admin.get(MultiCatalogServer.path(upstream.name(), name));
    Runnable overtaken = StaleCommits.append(table, 7);
    SmallFileTables.append(upstream.inspector().loadTable(name), 1);

    if (upstream.has(Quirk.ONE_SNAPSHOT)) {
      assertThatThrownBy(overtaken::run).isInstanceOf(CommitFailedException.class);
    } else {
      overtaken.run();
      assertWhole(upstream, name, List.of(0L, 1L, 7L));
    }
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void rowDeletedDuringARewriteStaysDeleted(Upstream upstream) {
    TableIdentifier name = name(upstream.catalog(), "deleted");
    create(upstream, name);
    TableWriter rival = new TableWriter(upstream.inspector().loadTable(name));
    CompletableFuture<String> deleted =
        upstream.wire().beforeNextCommit(() -> rival.delete(row -> row.id() == 1));

    JsonNode run = run(upstream, name, "full");

    assertThat(deleted).isCompleted();
    assertThat(lake.admin.get("/api/v1/runs/" + run.path("id").asText() + "/log").toString())
        .as("a sign that the work was dropped and done again")
        .doesNotContain("A group was discarded");
    assertWhole(upstream, name, List.of(0L, 2L, 3L));
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void everyJobRunsAndCleanupDeletesOnlyWhatNoHistoryNeeds(Upstream upstream) throws IOException {
    TableIdentifier name = name(upstream.catalog(), "maintained");
    Table table = create(upstream, name);
    TableWriter writer = new TableWriter(table);
    String compacted = TableFiles.data(table).get(0).location();
    String orphan = table.locationProvider().newDataLocation("orphan.parquet");
    try (OutputStream out = table.io().newOutputFile(orphan).create()) {
      out.write(new byte[] {1});
    }
    long today = Instant.now().getEpochSecond();
    writer.append(writer.row(today), writer.row(today + 1));

    run(upstream, name, "manifests");
    table.refresh();
    assertThat(table.currentSnapshot().allManifests(table.io())).hasSize(1);

    writer.upsert(List.of(writer.row(today)), "id");
    run(upstream, name, "lite");
    assertThat(TableFiles.equalityDeletes(table)).isEmpty();

    writer.append(writer.row(today + 2));
    writer.append(writer.row(today + 3));
    run(upstream, name, "medium");
    assertThat(TableFiles.data(table)).hasSize(1);

    run(upstream, name, "retention");

    boolean hidden = upstream.has(Quirk.ONE_SNAPSHOT);
    for (String type : List.of("orphans", "expire")) {
      JsonNode run = lake.run(upstream.name(), name, type, hidden ? "skipped" : "success");
      assertThat(run.path("reason").asText().contains("shows only the newest snapshot"))
          .isEqualTo(hidden);
    }
    assertThat(table.io().newInputFile(orphan).exists()).isEqualTo(hidden);
    assertThat(table.io().newInputFile(compacted).exists()).isEqualTo(hidden);
    assertWhole(upstream, name, List.of(today, today + 1, today + 2, today + 3));
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void statisticsAreComputedCarriedAndKeptFresh(Upstream upstream) throws IOException {
    TableIdentifier name = name(upstream.catalog(), "analyzed");
    Table table = create(upstream, name);
    int rows = Rows.ids(table).size();
    table.updateSpec().addField(Expressions.truncate("id", 100)).commit();

    run(upstream, name, "statistics");
    run(upstream, name, "full");
    assertThat(estimatesOfHead(table)).containsExactly(rows);
    lake.run(upstream.name(), name, "statistics", "skipped");

    SmallFileTables.append(table, 1);
    run(upstream, name, "statistics");
    assertThat(estimatesOfHead(table)).containsExactly(rows + 1);
    try (CloseableIterable<PartitionStatistics> partitions =
        table.newPartitionStatisticsScan().scan()) {
      assertThat(partitions)
          .extracting(PartitionStatistics::dataRecordCount)
          .isEqualTo(upstream.has(Quirk.NO_PARTITION_STATISTICS) ? List.of() : List.of(rows + 1L));
    }
  }

  private static List<Integer> estimatesOfHead(Table table) {
    table.refresh();
    return table.statisticsFiles().stream()
        .filter(file -> file.snapshotId() == table.currentSnapshot().snapshotId())
        .flatMap(file -> file.blobMetadata().stream())
        .map(blob -> Integer.valueOf(blob.properties().get("ndv")))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("upstreams")
  void credentialIsChangedOnlyForOneThatWorks(Upstream upstream) {
    TestCatalog catalog = upstream.catalog();
    TableIdentifier name = name(catalog, "rotated");
    create(upstream, name);
    Map<String, String> wrong = catalog.properties(SUCCESSOR);
    wrong.replaceAll(
        (key, value) -> key.matches("token|credential|.*secret.*") ? "not:" + SUCCESSOR : value);
    if (!upstream.has(Quirk.OPEN)) {
      put(upstream.name(), upstream.catalog(), upstream.wire(), wrong, true)
          .refused(502, "Check the credentials");
    }

    put(upstream.name(), upstream.catalog(), upstream.wire(), catalog.properties(SUCCESSOR), true)
        .expect(201);
    CompletableFuture<String> commit = upstream.wire().beforeNextCommit(() -> {});
    run(upstream, name, "full");

    assertThat(commit).isCompletedWithValueMatching(header -> catalog.isFrom(SUCCESSOR, header));
    assertThat(Rows.ids(upstream.engine().loadTable(name))).isEqualTo(SmallFileTables.ids(4));
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("guardedUpstreams")
  void sintersIdentityIsNotLent(Upstream upstream) {
    Map<String, String> stranger = upstream.catalog().engineProperties(ENGINE);
    stranger.keySet().removeAll(Set.of("token", "credential", "rest.auth.type"));

    assertThatThrownBy(
            () -> {
              try (RESTCatalog client =
                  ReferenceCatalog.client(lake.uri(upstream.name()), stranger)) {
                client.listNamespaces();
              }
            })
        .isInstanceOfAny(ForbiddenException.class, NotAuthorizedException.class);
  }

  /** The doctor's checks of the only catalog, each as its name, its status and its message. */
  List<String> doctorsChecks() {
    Map<String, String> selection = Map.of("catalog", upstreams().get(0).name());
    return await()
        .until(() -> lake.admin.post("/api/v1/doctor", selection), reply -> reply.status() != 202)
        .expect(200)
        .at("/catalogs/0/checks")
        .valueStream()
        .map(
            check ->
                String.join(
                    " ",
                    check.path("name").asText(),
                    check.path("status").asText(),
                    check.path("message").asText()))
        .toList();
  }

  JsonNode run(Upstream upstream, TableIdentifier name, String type) {
    return lake.run(upstream.name(), name, type, "success");
  }

  Table create(Upstream upstream, TableIdentifier name) {
    created.put(upstream, name);
    return SmallFileTables.create(upstream.engine(), name, 4, MAINTAINED);
  }

  static TableIdentifier name(TestCatalog catalog, String table) {
    return catalog.has(Quirk.FLAT)
        ? TableIdentifier.of("sales", table)
        : TableIdentifier.of("sales", "north east", table);
  }

  private TestAdminClient.Answer put(
      String name,
      TestCatalog catalog,
      CommitWatcher wire,
      Map<String, String> own,
      boolean replace) {
    Map<String, String> properties = new HashMap<>(own);
    for (String part : List.of("access-key-id", "secret-access-key")) {
      Optional.ofNullable(catalog.engineProperties(ENGINE).get("rest." + part))
          .ifPresent(value -> properties.put("proxy.sigv4.engine." + part, value));
    }
    return lake.admin.post(
        "/api/v1/catalogs",
        Map.of("name", name, "uri", wire.uri(), "properties", properties, "replace", replace));
  }

  /** Asserts the table's rows, and that every file of the history that can be seen exists. */
  private static void assertWhole(Upstream upstream, TableIdentifier name, List<Long> ids) {
    Table table = upstream.inspector().loadTable(name);
    assertThat(Rows.ids(table)).isEqualTo(ids);
    assertThat(TableFiles.missing(table)).isEmpty();
  }
}
