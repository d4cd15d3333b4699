package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The readable view on a running server, as Iceberg's Java client and an admin see it. */
class ReadableCatalogTest extends ServerFixture {
  private static final String ENABLED = "sinter.readable.enabled";
  private static final String REF = "sinter_readable";

  private RESTCatalog readable;

  @BeforeAll
  void connect() {
    readable = reader("/readable", Map.of());
  }

  @AfterAll
  void disconnect() throws IOException {
    readable.close();
  }

  @Test
  void readerGetsMainsRowsWithoutEqualityDeletesUnderBothPaths() throws IOException {
    Table table = upserted("accounts", ENABLED, "true", "sinter.readable.max-lag", "5s");
    awaitCurrent("accounts");
    Table view = readable.loadTable(name("accounts"));
    assertThat(Rows.ids(view)).containsExactly(0L, 1L, 2L, 3L);

    new TableWriter(table).deleteKeys(List.of(new TableWriter(table).row(2L)), "id");
    awaitCurrent("accounts");

    assertThat(Rows.ids(view)).containsExactly(0L, 1L, 3L);
    assertThat(TableFiles.equalityDeletes(view)).isEmpty();
    assertThat(view.snapshots())
        .allMatch(snapshot -> snapshot.summary().get("total-equality-deletes").equals("0"));
    try (RESTCatalog lazy =
        reader("/readable/catalogs/default", Map.of("snapshot-loading-mode", "refs"))) {
      assertThat(lazy.listTables(Namespace.of(namespace))).containsExactly(name("accounts"));
      assertThat(Rows.ids(lazy.loadTable(name("accounts")))).containsExactly(0L, 1L, 3L);
    }
    assertThat(sinter("health", "--table", name("accounts").toString()).succeeded().out())
        .contains("readable view is 0.0s behind");
  }

  @Test
  void viewFollowsAWriterThatBypassesTheProxy() throws IOException {
    upserted("accounts", ENABLED, "true", "sinter.readable.max-lag", "2s");
    awaitCurrent("accounts");

    try (RESTCatalog direct = upstream.client()) {
      TableWriter writer = new TableWriter(direct.loadTable(name("accounts")));
      writer.deleteKeys(List.of(writer.row(0L)), "id");
    }

    await()
        .ignoreExceptions()
        .until(() -> Rows.ids(readable.loadTable(name("accounts"))).equals(List.of(1L, 2L, 3L)));
  }

  @Test
  void tableThatNeedsNoConversionAppearsAsItIs() {
    create("plain", 2);
    create("empty", 0, ENABLED, "true");
    Table enabled = create("enabled", 2, ENABLED, "true");
    awaitCurrent("enabled");
    SmallFileTables.append(enabled, 1);

    for (String table : List.of("plain", "empty", "enabled")) {
      assertThat(load("/readable", table).expect(200).at("/metadata/snapshots"))
          .isEqualTo(load("", table).expect(200).at("/metadata/snapshots"));
    }
    load("/readable", "missing").refused(404);
  }

  @Test
  void tableWithEqualityDeletesAndNoViewIsRefused() {
    upserted("accounts");

    load("/readable", "accounts").refused(400, "equality deletes", ENABLED + "=true");
  }

  @Test
  void pausedTableGivesErrorsAndNeverOldRows() {
    Table table = upserted("accounts", "sinter.readable.max-lag", "1s");
    pause("pause");
    table.updateProperties().set(ENABLED, "true").commit();
    await().until(() -> view("accounts").path("problem").asText().contains("paused"));
    load("/readable", "accounts").refused(503, "no readable snapshot yet");

    pause("resume");
    awaitCurrent("accounts");
    load("/readable", "accounts").expect(200);
    pause("pause");
    await().until(() -> view("accounts").path("problem").asText().contains("paused"));
    new TableWriter(table).upsert(List.of(new TableWriter(table).row(1L)), "id");

    await().until(() -> load("/readable", "accounts").status() != 200);
    load("/readable", "accounts").refused(503, "more than 1s behind");
    await().until(() -> view("accounts").path("lag-seconds").asDouble() > 1);
    String series =
        "sinter_table_readable_lag_seconds{catalog=\"default\",table=\"" + name("accounts") + "\"}";
    assertThat(Double.parseDouble(admin.metric(series))).isGreaterThan(1);
    pause("resume");
  }

  @Test
  void readerWhoGotMainDoesNotGoBackToAnOlderView() {
    Table table = create("accounts", 3, ENABLED, "true");
    freezeView();
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(100L));
    assertThat(Rows.ids(readable.loadTable(name("accounts")))).contains(100L);

    writer.upsert(List.of(writer.row(200L)), "id");

    assertThat(Rows.ids(readable.loadTable(name("accounts")))).containsExactly(0L, 1L, 2L, 100L);
  }

  @Test
  void viewIsShownWithAChangedSchemaButNotWithThatOfAReplacement() {
    Table table = upserted("accounts", ENABLED, "true");
    freezeView();
    table.updateSchema().addColumn("more", Types.StringType.get()).commit();
    new TableWriter(table).deleteKeys(List.of(new TableWriter(table).row(2L)), "id");
    load("/readable", "accounts").expect(200);

    Schema other = new Schema(Types.NestedField.optional(1, "name", Types.StringType.get()));
    client.buildTable(name("accounts"), other).replaceTransaction().commitTransaction();
    TableWriter writer = new TableWriter(client.loadTable(name("accounts")));
    writer.upsert(List.of(writer.row("a")), "name");

    load("/readable", "accounts").refused(503, "no readable snapshot yet");
  }

  @Test
  void viewThatIsBehindIsNotShownWhileThePolicyCannotBeRead() {
    Table table = upserted("accounts", ENABLED, "true");
    freezeView();
    table.updateProperties().set("sinter.lite.schedule", "nonsense").commit();
    load("/readable", "accounts").expect(200);

    new TableWriter(table).upsert(List.of(new TableWriter(table).row(1L)), "id");

    load("/readable", "accounts").refused(503, "policy that Sinter cannot read");
  }

  @Test
  void namespacesKeysHoldForATableThatSinterHasNotSeenYet() throws IOException {
    try (RESTCatalog direct = upstream.client()) {
      direct.createNamespace(Namespace.of(namespace), new HashMap<>(Map.of(ENABLED, "true")));
      TableWriter writer = new TableWriter(SmallFileTables.create(direct, name("accounts"), 3));
      writer.upsert(List.of(writer.row(1L)), "id");
    }

    load("/readable", "accounts").refused(503, "no readable snapshot yet");

    awaitCurrent("accounts");
  }

  @Test
  void writesAreRefusedWithAMessage() {
    create("plain", 2);
    Table table = readable.loadTable(name("plain"));

    for (Runnable write :
        List.<Runnable>of(
            () -> SmallFileTables.append(table, 1),
            () -> readable.dropTable(name("plain")),
            () -> readable.renameTable(name("plain"), name("other")),
            () -> readable.createNamespace(Namespace.of("more")),
            () -> readable.createTable(name("more"), table.schema()))) {
      assertThatThrownBy(write::run)
          .isInstanceOf(ForbiddenException.class)
          .hasMessageContaining("read-only");
    }
    assertThat(Rows.ids(client.loadTable(name("plain")))).hasSize(2);
    TestAdminClient engine = new TestAdminClient(server.catalogUri(), null);
    assertThat(engine.get("/v1/config").toString()).contains("{table}/plan");
    assertThat(engine.get("/readable/v1/config").toString())
        .contains("{table}/metrics")
        .doesNotContain("{table}/plan");
  }

  @Test
  void turningTheKeyOffRemovesTheViewAndNothingElseThoughExpiryIsOff() {
    Table table =
        upserted(
            "accounts",
            ENABLED,
            "true",
            "sinter.expire.older-than",
            "0s",
            "sinter.delete-delay",
            "0s",
            "sinter.readable.retain",
            "0s");
    awaitCurrent("accounts");
    table.refresh();
    Path list = Path.of(table.snapshot(REF).manifestListLocation());

    table.updateProperties().remove(ENABLED).commit();

    await().until(() -> !Files.exists(list));
    table.refresh();
    assertThat(table.refs()).containsOnlyKeys("main");
    assertThat(table.snapshots()).hasSize(2);
    assertThat(TableFiles.missing(table)).isEmpty();
    await().until(() -> view("accounts").isMissingNode());
  }

  private Table upserted(String name, String... properties) {
    Table table = create(name, 3, properties);
    TableWriter writer = new TableWriter(table);
    writer.upsert(List.of(writer.row(1L), writer.row(3L)), "id");
    return table;
  }

  private void awaitCurrent(String table) {
    long head = client.loadTable(name(table)).currentSnapshot().snapshotId();
    await().until(() -> view(table).path("source-snapshot-id").asLong() == head);
  }

  /** Leaves the view at the present head of main. */
  private void freezeView() {
    awaitCurrent("accounts");
    pause("pause");
  }

  private void pause(String command) {
    sinter(command, "--table", name("accounts").toString()).succeeded();
  }

  private JsonNode view(String table) {
    return admin.describe(name(table)).path("readable");
  }

  private TestAdminClient.Answer load(String path, String table) {
    return new TestAdminClient(server.catalogUri(), null)
        .send("GET", path + "/v1/namespaces/" + namespace + "/tables/" + table, "");
  }

  private RESTCatalog reader(String path, Map<String, String> properties) {
    return ReferenceCatalog.client(URI.create(server.catalogUri() + path), properties);
  }
}
