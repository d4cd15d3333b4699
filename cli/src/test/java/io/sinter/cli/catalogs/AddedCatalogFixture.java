package io.sinter.cli.catalogs;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.ServerFixture;
import io.sinter.cli.TestAdminClient;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server, and for each test a second catalog that can be added to it through a gateway. */
abstract class AddedCatalogFixture extends ServerFixture {
  static final String CATALOGS = "/api/v1/catalogs";

  ReferenceCatalog lake;
  RESTCatalog inLake;
  FaultyGateway gateway;

  @BeforeEach
  void startLake(@TempDir Path home) throws IOException {
    lake = ReferenceCatalog.start(home);
    inLake = lake.client();
    gateway = new FaultyGateway(lake.uri());
  }

  @AfterEach
  void stopLake() throws IOException {
    gateway.close();
    server.catalogs().entries().stream()
        .filter(CatalogRegistry.Entry::added)
        .forEach(entry -> server.catalogs().remove(entry.settings().name()));
    inLake.close();
    lake.close();
  }

  TestAdminClient.Answer add(String catalog, Object uri, Map<String, String> properties) {
    return admin.post(CATALOGS, Map.of("name", catalog, "uri", uri, "properties", properties));
  }

  /** Returns once the catalog has been polled. */
  JsonNode addLake(String catalog, Map<String, String> properties) {
    JsonNode added = add(catalog, gateway.uri(), properties).expect(201);
    await().until(() -> server.node().poller().lastRound(catalog).isPresent());
    return added;
  }

  JsonNode listed(String catalog) {
    return admin.get(CATALOGS + "?search=" + catalog).at("/catalogs/0");
  }
}
