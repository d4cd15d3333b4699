package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogAliasesTest extends AddedCatalogFixture {
  @Test
  void catalogIsKnownByItsTablesEvenBeforeTheyArePolled() {
    addLake("lake", Map.of());
    SmallFileTables.create(inLake, TableIdentifier.of("deep", "down", "orders"), 1);

    add("again", lake.uri(), Map.of()).refused(409, "catalog lake", "UUIDs");
    assertThat(sinter("catalog", "test", "again", "--uri", lake.uri().toString()).succeeded().err())
        .contains("same tables as catalog lake");
  }

  @Test
  void failingCatalogIsKnownByTheTablesLastSeen() {
    SmallFileTables.create(inLake, name("orders"), 1);
    addLake("lake", Map.of());
    await().until(() -> admin.get("/api/v1/tables?catalog=lake").findValue("uuid") != null);
    gateway.script = request -> new FaultyGateway.Answer(403, "{}");

    add("again", lake.uri(), Map.of()).refused(409, "catalog lake");
  }

  @Test
  void emptyCatalogOfTheConfigurationIsKnownByItsLoopbackAddress() {
    add("again", "http://LocalHost:" + upstream.uri().getPort(), Map.of())
        .refused(409, "catalog default");
  }

  @Test
  void tableThatIsRegisteredInTwoCatalogsOnlyGivesAWarning(@TempDir Path home) throws IOException {
    Table orders = SmallFileTables.create(inLake, name("orders"), 1);
    SmallFileTables.create(inLake, name("returns"), 1);
    addLake("lake", Map.of());
    try (ReferenceCatalog pond = ReferenceCatalog.start(home);
        RESTCatalog owner = pond.client()) {
      owner.createNamespace(Namespace.of(namespace));
      owner.registerTable(
          name("orders"),
          ((HasTableOperations) orders).operations().current().metadataFileLocation());

      add("pond", pond.uri(), Map.of()).expect(201);

      await()
          .until(
              () ->
                  listed("pond").path("warnings").toString().contains("1 table with catalog lake"));
    }
  }

  @Test
  void throttledCatalogIsKnownByTheTablesLastSeen() {
    SmallFileTables.create(inLake, name("orders"), 1);
    addLake("lake", Map.of());
    await().until(() -> admin.get("/api/v1/tables?catalog=lake").findValue("uuid") != null);
    gateway.script = request -> new FaultyGateway.Answer(429, "{}", Map.of("Retry-After", "30"));

    add("again", lake.uri(), Map.of()).refused(409, "catalog lake");
  }

  @Test
  void catalogWithCopiesOfAllTablesAndOneOfItsOwnIsAnother(@TempDir Path home) throws IOException {
    try (ReferenceCatalog pond = ReferenceCatalog.start(home);
        RESTCatalog owner = pond.client()) {
      inLake.createNamespace(Namespace.of(namespace));
      owner.createNamespace(Namespace.of(namespace));
      for (int index = 0; index < 5; index++) {
        Table table = inLake.createTable(name("copy" + index), new Schema());
        owner.registerTable(
            name("copy" + index),
            ((HasTableOperations) table).operations().current().metadataFileLocation());
      }
      owner.createNamespace(Namespace.of("own"));
      owner.createTable(TableIdentifier.of("own", "events"), new Schema());
      addLake("lake", Map.of());

      add("pond", pond.uri(), Map.of()).expect(201);
    }
  }

  /** Release 0.1.0 accepted both. */
  @Test
  void serverThatHasOneCatalogUnderTwoLoopbackNamesStartsAndWarns(@TempDir Path home)
      throws IOException {
    SmallFileTables.create(inLake, name("orders"), 1);
    Function<String, MultiCatalogServer.Entry> at =
        host ->
            new MultiCatalogServer.Entry(
                "http://" + host + ":" + lake.uri().getPort(), Map.of(), Map.of());
    var twins = Map.of("one", at.apply("localhost"), "two", at.apply("127.0.0.1"));

    try (MultiCatalogServer both = new MultiCatalogServer(home, twins, Map.of())) {
      await().until(() -> both.admin.get(CATALOGS).toString().contains("1 table with catalog one"));
    }
  }

  @Test
  void storedCatalogWithALoopbackTwinIsMaintainedAndTakesANewCredential() {
    URI twin = URI.create("http://localhost:" + upstream.uri().getPort());
    Registration stored = new Registration("twin", twin, Map.of(), "", List.of(), Map.of());
    server.node().store().catalogs().save(stored, false);
    server.catalogs().syncFromStore();

    admin.send("POST", CATALOGS + "/twin/test", "").expect(200);
    admin.post(CATALOGS + "/twin", Map.of("set", Map.of("token", "anew"))).expect(200);
  }

  @Test
  void largeCatalogCostsFewRequests() {
    addLake("lake", Map.of());
    for (int index = 0; index < 30; index++) {
      inLake.createNamespace(Namespace.of("n" + index));
      inLake.createTable(TableIdentifier.of("n" + index, "events"), new Schema());
    }
    AtomicInteger requests = new AtomicInteger();
    gateway.script =
        request -> {
          requests.incrementAndGet();
          return request.pass();
        };

    add("again", lake.uri(), Map.of()).refused(409, "catalog lake");
    assertThat(requests).hasValueLessThan(10);
  }
}
