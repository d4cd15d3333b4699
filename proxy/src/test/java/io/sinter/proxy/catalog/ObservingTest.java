package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.proxy.catalog.CatalogEvent.Changed;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObservingTest extends PortFixture {
  @ParameterizedTest
  @CsvSource({
    "lake, lake",
    "main%7Cwarehouse, main|warehouse",
    "catalogs/unity, catalogs/unity",
    "projects/7/catalogs/v1, projects/7/catalogs/v1",
    "arn%3Aaws%3As3tables%3Abucket%2Fb, arn%3Aaws%3As3tables%3Abucket%2Fb",
    "namespaces, namespaces",
    "namespaces/x/tables, namespaces/x/tables"
  })
  void tablesWithAwkwardNamesAreFoundUnderAnyPrefix(String given, String used) {
    configure("/v1/config", "{'defaults':{'prefix':'" + given + "'}}");
    List<CatalogEvent> expected = new ArrayList<>();

    for (String namespace : List.of("tables", "namespaces")) {
      String tables = "/v1/" + used + "/namespaces/" + namespace + "/tables";
      for (String name : List.of("metrics", "tables", "config", "rename", "unregister")) {
        proxy.post(tables, "{\"name\":\"" + name + "\"}");
        proxy.post(tables + "/" + name, COMMIT);
        proxy.post(tables + "/" + name + "/metrics", "{}");
        expected.addAll(Collections.nCopies(2, new Changed(TableIdentifier.of(namespace, name))));
      }
    }

    assertThat(proxy.allEvents()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "'', a%1Fb.c/tables/x+y, a|b.c|x y",
    "'', a%1fb/tables/x%20y%2Bz%2F%C3%A9, a|b|x y+z/é",
    "'', a.b/tables/t, a.b|t",
    "%2E, a%2Eb/tables/t.u, a|b|t.u",
    "%2E, a.b/tables/t, a|b|t",
    "%2E, a%1Fb/tables/t, a|b|t"
  })
  void namesAreReadWithTheCatalogsSeparator(String separator, String path, String levels) {
    configure("/v1/config", "{'overrides':{'namespace-separator':'" + separator + "'}}");

    proxy.post("/v1/namespaces/" + path, COMMIT);

    assertThat(proxy.allEvents())
        .containsExactly(new Changed(TableIdentifier.of(levels.split("\\|"))));
  }

  @Test
  void clientConfiguredBeforeThePortStartedIsStillUnderstood() {
    proxy.post("/v1/catalogs/unseen/namespaces/a%2Eb/tables/t", COMMIT);
    proxy.port.setMaintainedWarehouse(
        "default", Map.of("prefix", "own", "namespace-separator", "%2E"));
    proxy.post("/v1/own/namespaces/a.b/tables/t", COMMIT);

    assertThat(proxy.allEvents())
        .hasSize(2)
        .containsOnly(new Changed(TableIdentifier.of("a", "b", "t")));
  }

  @Test
  void commitToAnotherWarehousePassesUnobserved() {
    proxy.port.setMaintainedWarehouse("default", Map.of("prefix", "p1", "warehouse", "own"));
    configure("/v1/config?warehouse=other", "{'overrides':{'prefix':'p2'}}");
    proxy.handler = commit -> Reply.empty(409);

    assertThat(proxy.post("/v1/p2/namespaces/sales/tables/other", COMMIT).status()).isEqualTo(200);
    assertThat(proxy.post("/v1/p1/namespaces/sales/tables/orders", COMMIT).status()).isEqualTo(409);
    assertThat(proxy.allEvents()).isEmpty();
  }

  @Test
  void stuckOrFailingObserverChangesNoAnswer() {
    CompletableFuture<Void> released = new CompletableFuture<>();
    CatalogObserver broken =
        event -> {
          released.join();
          throw new IllegalStateException();
        };
    proxy.port.mount("default", upstream.uri(""), null, broken, CommitExchange::forward);

    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);
    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);

    released.complete(null);
    await().until(() -> proxy.count("events.lost") == 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "[]",
        "{\"name\":1,\"source\":2,\"table-changes\":[3]}",
        "{\"name\":\"\",\"table-changes\":[{\"identifier\":{\"namespace\":[\"\\u0000\"],\"name\":\"t\"}}]}"
      })
  void bodyOfTheWrongShapeIsForwardedUnobserved(String body) {
    for (String route : List.of("transactions/commit", "tables/rename", "namespaces/a/tables")) {
      assertThat(proxy.post("/v1/" + route, body).status()).isEqualTo(200);
    }

    assertThat(upstream.received).hasSize(3);
    assertThat(proxy.allEvents()).isEmpty();
  }

  @Test
  void everyChangeByIcebergsClientIsObservedOnce(@TempDir Path folder) throws IOException {
    Namespace nested = Namespace.of("a", "b c");
    TableIdentifier first = TableIdentifier.of(nested, "first one");
    TableIdentifier staged = TableIdentifier.of(nested, "staged");
    TableIdentifier copy = TableIdentifier.of(nested, "copy");
    TableIdentifier renamed = TableIdentifier.of(nested, "renamed");
    Schema schema = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

    try (ReferenceCatalog reference = ReferenceCatalog.start(folder);
        ProxiedCatalog real = new ProxiedCatalog(reference.uri());
        RESTCatalog client = ReferenceCatalog.client(real.uri(), Map.of())) {
      client.createNamespace(nested);
      client.createTable(first, schema).updateProperties().set("k", "v").commit();
      client.newCreateTableTransaction(staged, schema).commitTransaction();
      client.registerTable(copy, metadata(client, first).metadataFileLocation());
      client.commitTransaction(setting(client, first), setting(client, staged));
      client.renameTable(first, renamed);
      client.dropTable(copy, false);
      client.dropTable(copy, false);
      client.setProperties(nested, new HashMap<>(Map.of("k", "v")));

      assertThat(real.allEvents())
          .containsExactly(
              new Changed(first),
              new Changed(first),
              new Changed(staged),
              new Changed(copy),
              new Changed(first),
              new Changed(staged),
              new CatalogEvent.Renamed(first, renamed),
              new CatalogEvent.Dropped(copy),
              new CatalogEvent.NamespaceChanged(nested));
    }
  }

  private static TableMetadata metadata(RESTCatalog client, TableIdentifier table) {
    return ((BaseTable) client.loadTable(table)).operations().current();
  }

  private static org.apache.iceberg.catalog.TableCommit setting(
      RESTCatalog client, TableIdentifier table) {
    TableMetadata base = metadata(client, table);
    return org.apache.iceberg.catalog.TableCommit.create(
        table, base, TableMetadata.buildFrom(base).setProperties(Map.of("both", "yes")).build());
  }
}
