package io.sinter.cli.catalogs;

import io.sinter.cli.TestAdminClient;
import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A server to which the stand-ins for Glue and S3 Tables were added, with two clients' keys. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SignedClientsFixture {
  static final String WRITER = "writer";
  static final String READER = "reader";

  final Map<Dialect, SimulatedCatalog> catalogs = new EnumMap<>(Dialect.class);
  MultiCatalogServer lake;
  Path folder;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    lake = new MultiCatalogServer(folder, Map.of(), Map.of());
    for (Dialect dialect : List.of(Dialect.GLUE, Dialect.S3_TABLES)) {
      catalogs.put(dialect, new SimulatedCatalog(dialect, folder.resolve(dialect.label()), null));
      add(dialect, keysOf(dialect, WRITER, READER)).expect(201);
    }
  }

  @AfterAll
  void stop() {
    lake.close();
    catalogs.values().forEach(SimulatedCatalog::close);
  }

  Map<String, String> keysOf(Dialect dialect, String... users) {
    Map<String, String> keys = new HashMap<>();
    for (int index = 0; index < users.length; index++) {
      Map<String, String> own = catalogs.get(dialect).properties(users[index]);
      for (String part : List.of("access-key-id", "secret-access-key")) {
        keys.put("proxy.sigv4.client-" + index + "." + part, own.get("rest." + part));
      }
    }
    return keys;
  }

  TestAdminClient.Answer add(Dialect dialect, Map<String, String> keys) {
    SimulatedCatalog catalog = catalogs.get(dialect);
    Map<String, String> properties = catalog.properties(MultiCatalogServer.SINTER);
    properties.putAll(keys);
    return lake.admin.post(
        "/api/v1/catalogs",
        Map.of(
            "name",
            dialect.label(),
            "uri",
            catalog.uri(),
            "properties",
            properties,
            "replace",
            true));
  }

  /** The client's only change is its URI. */
  RESTCatalog client(Dialect dialect, String user) {
    return ReferenceCatalog.client(
        lake.uri(dialect.label()), catalogs.get(dialect).engineProperties(user));
  }

  /** A maintained table of four files, whose writers never retry. */
  TableIdentifier create(Dialect dialect, String table) throws IOException {
    TableIdentifier name = TableIdentifier.of("sales", table);
    try (RESTCatalog client = client(dialect, WRITER)) {
      SmallFileTables.create(
          client,
          name,
          4,
          "commit.retry.num-retries",
          "0",
          "sinter.enabled",
          "true",
          "sinter.lite.on-commit",
          "false",
          "sinter.publish.max-hold",
          "1m");
    }
    lake.server.node().refresher().refresh(TableName.of(dialect.label(), name));
    return name;
  }

  int counter(Dialect dialect, TableIdentifier name, String field) {
    return lake.admin
        .get(MultiCatalogServer.path(dialect.label(), name))
        .at("/protection/" + field)
        .asInt();
  }

  /** Who sent the changes that the catalog took for this table, in their order. */
  List<String> committers(Dialect dialect, TableIdentifier name) {
    return catalogs.get(dialect).requests().stream()
        .filter(request -> request.method().equals("POST") && request.status() == 200)
        .filter(request -> request.path().endsWith("/" + name.name()))
        .map(SimulatedCatalog.RecordedRequest::user)
        .toList();
  }
}
