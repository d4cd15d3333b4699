package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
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
