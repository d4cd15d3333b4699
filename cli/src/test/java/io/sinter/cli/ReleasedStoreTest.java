package io.sinter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.cluster.store.Store;
import io.sinter.testing.ManualClock;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.awaitility.Awaitility;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server starts on the data that the first release wrote: see the resources in "released". */
class ReleasedStoreTest {
  /** The table, type, status and code of each run, the oldest first. */
  private static final String RUNS =
      """
      compacted lite success null
      compacted lite skipped no-work
      empty full skipped no-work
      empty expire skipped no-work
      empty manifests skipped no-work
      empty orphans skipped no-work
      empty retention failed other
      few_files lite skipped below-min-files
      young lite skipped below-min-age
      disabled lite skipped disabled
      job_disabled expire skipped disabled
      no_gc expire skipped other
      closed_window lite skipped deferred
      closed_window lite skipped deferred
      spent_budget lite success null
      spent_budget lite skipped deferred
      cut_short full success null
      refused_commit lite failed catalog-refused
      refused_expiry expire failed catalog-refused
      failing lite failed error
      failing lite failed error
      expired expire success null
      cancelled lite cancelled cancelled
      dropped lite skipped table-unavailable
      paused lite skipped paused
      queued lite queued null
      """;

  private static final String EVERY_MINUTE = "* * * * *";

  static {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
    Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
  }

  /** Half a minute after the release stopped. */
  private final ManualClock clock = new ManualClock(Instant.parse("2027-01-04T00:06:00Z"));

  @TempDir Path folder;
  private Path data;
  private String url;
  private String release;
  private List<Map<String, Object>> storedRuns;
  private ReferenceCatalog upstream;
  private RESTCatalog client;
  private Server server;
  private TestAdminClient admin;

  @BeforeEach
  void restore() throws IOException, SQLException {
    data = Files.createDirectory(folder.resolve("data"));
    url = TestStores.urlIn(data);
    release = isSqlite() ? "/released/sqlite/" : "/released/postgresql/";
    for (String file : List.of("admin-token", "secret-key")) {
      Files.writeString(data.resolve(file), released(file));
    }
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          released("store.sql").replace("${warehouse}", folder.resolve("warehouse").toString()));
    }
    storedRuns = rows("* FROM runs ORDER BY created_at");
    upstream = ReferenceCatalog.start(folder);
    client = upstream.client();
  }

  @AfterEach
  void stop() throws IOException {
    if (server != null) {
      server.close();
    }
    client.close();
    upstream.close();
  }

  @Test
  void migrationKeepsEveryValue() throws IOException {
    Map<String, List<Map<String, Object>>> before = new HashMap<>();
    Pattern.compile("INSERT INTO (?:public\\.|\")(\\w+)")
        .matcher(released("store.sql"))
        .results()
        .map(insert -> insert.group(1))
        .filter(table -> !table.equals("flyway_schema_history"))
        .distinct()
        .forEach(table -> before.put(table, rows("* FROM " + table)));

    Store.open(url, null, "", clock).close();

    assertThat(before).containsKeys("runs", "run_logs", "receipts", "deletions", "spending");
    before.forEach(
        (table, rows) ->
            assertThat(rows(String.join(", ", rows.get(0).keySet()) + " FROM " + table))
                .as(table)
                .containsExactlyInAnyOrderElementsOf(rows));
  }

  @Test
  void historyPauseAndSecretAreServedAsTheyWereWritten() throws IOException {
    start("proxy");

    JsonNode runs = admin.get("/api/v1/runs?order=asc").path("runs");
    assertThat(runs)
        .extracting(run -> run.path("reason").textValue())
        .isEqualTo(storedRuns.stream().map(run -> run.get("reason")).toList());
    assertThat(runs)
        .extracting(run -> fields(run, "name", "type", "status", "code"))
        .isEqualTo(RUNS.lines().toList());
    assertThat(history("cut_short").get(0).at("/counts/groups-put-off").asInt()).isOne();
    assertThat(runs.valueStream().flatMap(run -> run.path("snapshots").valueStream()))
        .extracting(JsonNode::asLong)
        .hasSize(3)
        .containsExactlyInAnyOrderElementsOf(
            rows("snapshot_id FROM receipts").stream()
                .map(row -> ((Number) row.get("snapshot_id")).longValue())
                .toList());
    assertThat(admin.get("/api/v1/pauses").toString()).contains("An audit is in progress.");
    assertThat(admin.get("/api/v1/changes").path("total").asInt()).isEqualTo(19);
    assertThat(server.catalogs().entry("added").settings().properties())
        .containsEntry("rest.auth.basic.password", "password-of-the-added-catalog");
  }

  @Test
  void failuresStillBackOffAndRefusalsStillWaitADay() throws IOException {
    create("failing", "lite.schedule=" + EVERY_MINUTE);
    create("refused_commit", "lite.schedule=" + EVERY_MINUTE);
    create("refused_expiry", "expire.enabled=true", "expire.schedule=" + EVERY_MINUTE);
    start("proxy,worker");
    Instant failed = endOfLastRun("failing");
    Instant commitRefused = endOfLastRun("refused_commit");
    Instant expiryRefused = endOfLastRun("refused_expiry");

    scheduleAt(failed.plus(Duration.ofMinutes(5)).minusSeconds(1));
    assertThat(history("failing")).hasSize(2);
    scheduleAt(failed.plus(Duration.ofMinutes(6)));
    assertThat(history("failing")).hasSize(3);

    assertLimit(
        "refused_commit", commitRefused, "lite", "medium", "full", "manifests", "retention");
    assertLimit("refused_expiry", expiryRefused, "expire");
    scheduleAt(commitRefused.plus(Duration.ofDays(1)).minusSeconds(1));
    assertThat(history("refused_commit")).hasSize(1);
    assertThat(history("refused_expiry")).hasSize(1);
    scheduleAt(expiryRefused.plus(Duration.ofDays(1).plusMinutes(1)));
    assertThat(history("refused_commit")).hasSize(2);
    assertThat(history("refused_expiry")).hasSize(2);
  }

  @Test
  void eachDeferredRunStillMovesItsTableUpTheQueue() throws IOException {
    // They were deferred never, once and twice.
    List<String> tables = List.of("few_files", "spent_budget", "closed_window");
    tables.forEach(table -> create(table, "budget.table=1TB"));
    start("proxy");
    admin.send("POST", "/api/v1/runs/" + stored("queued").get("id") + "/cancel", "").expect(202);

    for (String table : tables) {
      clock.advance(Duration.ofMinutes(10));
      admin.start(name(table), "lite");
    }

    assertThat(admin.get("/api/v1/cluster").path("queue"))
        .extracting(id -> admin.get("/api/v1/runs/" + id.asText()).path("name").asText())
        .containsExactly("closed_window", "spent_budget", "few_files");
  }

  @Test
  void queuedRunIsDoneAndTheBudgetAndThePauseStillHold() throws IOException {
    create("queued");
    create("paused", "lite.schedule=" + EVERY_MINUTE);
    create("spent_budget", "lite.schedule=" + EVERY_MINUTE, "budget.table=1KB");
    start("proxy,worker");

    assertThat(admin.ended((String) stored("queued").get("id")).path("status").asText())
        .isEqualTo("success");
    scheduleAt(Instant.parse("2027-01-04T23:59:59Z"));
    assertThat(history("spent_budget")).hasSize(2);
    scheduleAt(Instant.parse("2027-01-05T00:00:00Z"));
    assertThat(history("spent_budget")).hasSize(3);
    assertThat(history("paused")).hasSize(1);
  }

  private void start(String roles) throws IOException {
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(data));
    settings.put(Setting.UPSTREAM, upstream.uri().toString());
    settings.put(Setting.POLL_INTERVAL, "1000d");
    settings.put(Setting.ROLES, roles);
    if (!isSqlite()) {
      settings.put(Setting.STORE, url);
    }
    server = Server.start(Configuration.of(settings, Map.of()), clock);
    admin = new TestAdminClient(server.adminUri(), released("admin-token").strip());
    client.listNamespaces().stream()
        .flatMap(namespace -> client.listTables(namespace).stream())
        .forEach(table -> await().until(() -> admin.describe(table).hasNonNull("health")));
  }

  /** Makes a table of three small files, with the UUID under which the release knew it. */
  private void create(String table, String... keys) {
    Table created = SmallFileTables.create(client, name(table), 3);
    UpdateProperties update = created.updateProperties();
    Stream.concat(
            Stream.of(
                "enabled=true",
                "lite.on-commit=false",
                "lite.min-files=1",
                "lite.schedule=never",
                "medium.schedule=never",
                "full.schedule=never",
                "manifests.enabled=false"),
            Stream.of(keys))
        .map(key -> key.split("="))
        .forEach(key -> update.set("sinter." + key[0], key[1]));
    update.commit();
    TableMetadata metadata =
        TableMetadata.buildFrom(((HasTableOperations) created).operations().current())
            .assignUUID((String) stored(table).get("table_uuid"))
            .build();
    String location = created.location() + "/metadata/00009-released.metadata.json";
    TableMetadataParser.write(metadata, created.io().newOutputFile(location));
    client.dropTable(name(table), false);
    client.registerTable(name(table), location);
  }

  /** Returns once the scheduler has started all that is due at that time, and it has ended. */
  private void scheduleAt(Instant time) {
    // The first turn only notes from when on schedules count.
    server.node().scheduler().tick();
    clock.advance(Duration.between(clock.instant(), time));
    server.node().scheduler().tick();
    await()
        .until(() -> admin.get("/api/v1/runs?status=queued&status=running").path("runs").isEmpty());
  }

  private void assertLimit(String table, Instant refused, String... types) {
    JsonNode limits = admin.describe(name(table)).path("catalog-limits");
    assertThat(limits).hasSize(1);
    assertThat(limits.at("/0/types")).extracting(JsonNode::asText).containsExactlyInAnyOrder(types);
    assertThat(limits.at("/0/reason").asText()).isEqualTo(stored(table).get("reason"));
    assertThat(Instant.parse(limits.at("/0/until").asText()))
        .isEqualTo(refused.plus(Duration.ofDays(1)));
  }

  private List<JsonNode> history(String table) {
    return admin
        .get("/api/v1/runs")
        .path("runs")
        .valueStream()
        .filter(run -> run.path("name").asText().equals(table))
        .toList();
  }

  private Instant endOfLastRun(String table) {
    return Instant.ofEpochMilli(((Number) stored(table).get("ended_at")).longValue());
  }

  /** The table's last run, as the release stored it. */
  private Map<String, Object> stored(String table) {
    return storedRuns.stream()
        .filter(run -> run.get("table_name").equals(table))
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  private List<Map<String, Object>> rows(String query) {
    return Jdbi.create(url)
        .withHandle(handle -> handle.select("SELECT " + query).mapToMap().list());
  }

  private boolean isSqlite() {
    return url.startsWith("jdbc:sqlite:");
  }

  private String released(String file) throws IOException {
    try (InputStream in = ReleasedStoreTest.class.getResourceAsStream(release + file)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static String fields(JsonNode run, String... names) {
    return String.join(" ", Stream.of(names).map(name -> run.path(name).asText("null")).toList());
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of("sales", table);
  }
}
