package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.ENGINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Engines fold names in different ways, and Lakekeeper takes them all. */
@Tag("slow")
class LetterCaseTest {
  private static final String CATALOG = "lake";
  private static final TableIdentifier STORED = TableIdentifier.of("Sales", "Orders");
  private static final TableIdentifier LOWER = TableIdentifier.of("sales", "orders");
  private static final TableIdentifier UPPER = TableIdentifier.of("SALES", "ORDERS");
  private static final String[] MAINTAINED = {
    "commit.retry.num-retries", "0",
    "sinter.enabled", "true",
    "sinter.lite.on-commit", "false",
    "sinter.publish.max-wait", "0s"
  };

  @TempDir Path folder;
  private SimulatedCatalog catalog;
  private MultiCatalogServer lake;
  private RESTCatalog engine;

  @AfterEach
  void stop() throws IOException {
    engine.close();
    lake.close();
    catalog.close();
  }

  @Test
  void staleAppendUnderAnotherSpellingIsRebased() throws Exception {
    start(Dialect.LAKEKEEPER);
    Runnable append = MultiCatalogServer.staleAppend(engine.loadTable(LOWER), 4);
    lake.run(CATALOG, STORED, "full", "success");

    append.run();

    MultiCatalogServer.assertWhole(catalog, STORED, SmallFileTables.ids(5));
    assertThat(describe(STORED).at("/protection/commits-rebased").asInt()).isOne();
    await().until(() -> describe(STORED).path("commit-path").asText().equals("proxy"));
  }

  @Test
  void deleteOnARetiredFileUnderAnotherSpellingIsTranslated() throws Exception {
    start(Dialect.LAKEKEEPER);

    deleteOnRetiredFile(UPPER).commit();

    MultiCatalogServer.assertWhole(catalog, STORED, List.of(0L, 2L, 3L));
  }

  @Test
  void commitThatAssertsNoUuidIsGuardedUnderAnotherSpelling() throws Exception {
    start(Dialect.GRAVITINO, Quirk.IGNORES_CASE);
    Snapshot snapshot = deleteOnRetiredFile(UPPER).apply();
    ObjectNode commit = Json.MAPPER.createObjectNode();
    commit
        .putArray("requirements")
        .addObject()
        .put("type", "assert-ref-snapshot-id")
        .put("ref", "main")
        .put("snapshot-id", snapshot.parentId());
    commit
        .putArray("updates")
        .add(
            Json.read(
                MetadataUpdateParser.toJson(new MetadataUpdate.AddSnapshot(snapshot)),
                JsonNode.class))
        .addObject()
        .put("action", "set-snapshot-ref")
        .put("ref-name", "main")
        .put("type", "branch")
        .put("snapshot-id", snapshot.snapshotId());

    HttpResponse<String> reply =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(
                        URI.create(lake.uri(CATALOG) + "/v1/namespaces/SALES/tables/ORDERS"))
                    .header("Authorization", "Bearer " + catalog.issuer().tokenFor(ENGINE))
                    .POST(HttpRequest.BodyPublishers.ofString(commit.toString()))
                    .build(),
                HttpResponse.BodyHandlers.ofString());

    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    MultiCatalogServer.assertWhole(catalog, STORED, List.of(0L, 2L, 3L));
  }

  @Test
  void tableIsNotItsOwnTwin() throws Exception {
    start(Dialect.LAKEKEEPER);

    SmallFileTables.append(engine.loadTable(LOWER), 1);

    await().until(() -> describe(LOWER).path("data-files").asInt() == 5);
    assertThat(describe(UPPER).path("problem").textValue()).isNull();
    assertThat(names()).containsExactly("Sales.Orders");
    lake.run(CATALOG, UPPER, "full", "success");
    lake.run(CATALOG, STORED, "full", "success");
    assertThat(names()).containsExactly("Sales.Orders");
  }

  @Test
  void renameOfTheCaseAloneLeavesOneName() throws Exception {
    start(Dialect.LAKEKEEPER);

    engine.renameTable(LOWER, TableIdentifier.of("sales", "ORDERS"));

    await().until(() -> names().equals(List.of("Sales.ORDERS")));
    lake.run(CATALOG, LOWER, "full", "success");
  }

  @Test
  void pauseOfANamespaceHoldsUnderEverySpelling() throws Exception {
    start(Dialect.LAKEKEEPER);

    lake.admin
        .post("/api/v1/pause", Map.of("catalog", CATALOG, "namespace", List.of("sales")))
        .expect(200);

    for (TableIdentifier name : List.of(STORED, UPPER)) {
      assertThat(lake.run(CATALOG, name, "full", "skipped").path("reason").asText())
          .contains("paused");
    }
  }

  @Test
  void namespacePolicyHoldsUnderEverySpelling() throws Exception {
    start(Dialect.LAKEKEEPER);

    engine.setProperties(
        Namespace.of("SALES"), new HashMap<>(Map.of("sinter.max-input-files", "2")));

    await()
        .until(
            () ->
                lake.server.node().statuses().maintained().stream()
                    .anyMatch(table -> table.settings().containsKey("max-input-files")));
    assertThat(lake.run(CATALOG, LOWER, "full", "success").at("/removed/data-files").asInt())
        .isEqualTo(2);
  }

  @Test
  void namesThatDifferInCaseAreTwoTablesWhereTheCatalogSaysSo() throws Exception {
    start(Dialect.GRAVITINO);
    TableIdentifier other = TableIdentifier.of("Sales", "orders");
    Runnable append =
        MultiCatalogServer.staleAppend(SmallFileTables.create(engine, other, 2, MAINTAINED), 2);
    lake.run(CATALOG, other, "full", "success");

    append.run();
    deleteOnRetiredFile(STORED).commit();

    MultiCatalogServer.assertWhole(catalog, other, SmallFileTables.ids(3));
    MultiCatalogServer.assertWhole(catalog, STORED, List.of(0L, 2L, 3L));
    assertThat(describe(other).at("/protection/commits-rebased").asInt()).isOne();
    assertThat(names()).containsExactly("Sales.Orders", "Sales.orders");
  }

  @Test
  void copyThatDiffersInCaseIsATwinWhereBothAreListed() throws Exception {
    start(Dialect.GRAVITINO);
    TableIdentifier copy = TableIdentifier.of("Sales", "orders");

    engine.registerTable(copy, TableUtil.metadataFileLocation(engine.loadTable(STORED)));

    await().until(() -> describe(STORED).path("problem").asText().contains("same UUID"));
    assertThat(lake.run(CATALOG, copy, "full", "skipped").path("reason").asText())
        .contains("same UUID", "purgeRequested=false", "DROP TABLE may delete");
  }

  private void start(Dialect dialect, Quirk... quirks) throws Exception {
    catalog = new SimulatedCatalog(dialect, folder.resolve("catalog"), null);
    List.of(quirks).forEach(catalog::add);
    try (RESTCatalog direct = ReferenceCatalog.client(catalog.uri(), catalog.properties(ENGINE))) {
      SmallFileTables.create(direct, STORED, 4, MAINTAINED);
    }
    lake =
        new MultiCatalogServer(
            folder, Map.of(CATALOG, MultiCatalogServer.Entry.of(catalog, Map.of())), Map.of());
    engine = ReferenceCatalog.client(lake.uri(CATALOG), catalog.properties(ENGINE));
    await().until(() -> names().equals(List.of("Sales.Orders")));
    describe(STORED);
  }

  /** Compacts the table, and deletes id 1 from where it was before. */
  private RowDelta deleteOnRetiredFile(TableIdentifier name) {
    Table table = engine.loadTable(name);
    Position row =
        Rows.located(table).stream()
            .filter(one -> one.id() == 1)
            .findAny()
            .orElseThrow()
            .position();
    lake.run(CATALOG, STORED, "full", "success");
    table.refresh();
    RowDelta delete =
        table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    new ContentWriter(table).positionDeletes(List.of(row)).forEach(delete::addDeletes);
    return delete;
  }

  private JsonNode describe(TableIdentifier name) {
    return lake.admin.get(MultiCatalogServer.path(CATALOG, name));
  }

  private List<String> names() {
    return lake.admin
        .get("/api/v1/tables")
        .path("tables")
        .valueStream()
        .map(table -> table.at("/namespace/0").asText() + "." + table.path("name").asText())
        .toList();
  }
}
