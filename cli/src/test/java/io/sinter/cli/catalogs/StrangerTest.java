package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.ENGINE;
import static io.sinter.cli.catalogs.MultiCatalogServer.SINTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.DiskIO;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client with no valid token, sending what would make Sinter work if it had one. */
class StrangerTest {
  private static final String CATALOG = "guarded";
  private static final TableIdentifier NAME = TableIdentifier.of("sales", "orders");
  private static final String TABLE = "/v1/namespaces/sales/tables/orders";

  /** Sinter's storage. */
  public static final class WatchedIO extends DiskIO {
    static final Queue<String> TOUCHED = new ConcurrentLinkedQueue<>();

    @Override
    public InputFile newInputFile(String location) {
      TOUCHED.add(location);
      return super.newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      TOUCHED.add(location);
      return super.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      TOUCHED.add(location);
      super.deleteFile(location);
    }
  }

  @Test
  void getsNothingReadOrWritten(@TempDir Path folder) throws Exception {
    try (SimulatedCatalog catalog =
            new SimulatedCatalog(Dialect.GRAVITINO, folder.resolve("catalog"), null);
        MultiCatalogServer lake =
            new MultiCatalogServer(
                folder,
                Map.of(
                    CATALOG,
                    MultiCatalogServer.Entry.of(
                        catalog, Map.of("io-impl", WatchedIO.class.getName()))),
                Map.of());
        RESTCatalog behind = catalog.reference().client()) {
      await().until(() -> lake.admin.get("/api/v1/tables").path("warnings").isEmpty());
      Table table = SmallFileTables.create(behind, NAME, 4);
      TableWriter writer = new TableWriter(table);
      String delete = commit(table, writer.stageDelete(row -> row.id() == 1).apply());
      String upsert = commit(table, writer.stageUpsert(List.of(writer.row(9L)), "id").apply());
      lake.run(CATALOG, NAME, "full", "success");
      TestAdminClient client =
          new TestAdminClient(lake.uri(CATALOG), catalog.issuer().tokenFor(ENGINE));
      String revoked = catalog.issuer().tokenFor("former");
      catalog.issuer().revoke("former");
      awaitIdle(lake);
      catalog.reset();
      WatchedIO.TOUCHED.clear();
      JsonNode protection = counts(lake);
      List<String> files = List.copyOf(TableFiles.onDisk(table));

      for (String token : Arrays.asList(null, "guessed", revoked, lake.server.adminToken())) {
        TestAdminClient stranger = client.as(token);
        stranger.send("POST", TABLE, delete).refused(401);
        stranger.send("POST", TABLE, upsert).refused(401);
        stranger
            .send("POST", "/v1/transactions/commit", "{\"table-changes\": [" + delete + "]}")
            .refused(401);
        stranger
            .send(
                "POST",
                "/v1/tables/rename",
                "{\"source\": {\"namespace\": [\"sales\"], \"name\": \"orders\"}, \"destination\": {\"namespace\": [\"sales\"], \"name\": \"mine\"}}")
            .refused(401);
        stranger
            .send(
                "POST",
                "/v1/namespaces/sales/properties",
                "{\"updates\": {\"sinter.enabled\": \"true\"}}")
            .refused(401);
        stranger.send("DELETE", TABLE + "?purgeRequested=true", "").refused(401);
        stranger.send("GET", TABLE, "").refused(401);
        stranger.send("GET", "/v1/config", "").refused(401);
      }
      for (String token : Arrays.asList(null, "guessed", client.token())) {
        lake.admin
            .as(token)
            .send("GET", MultiCatalogServer.path(CATALOG, NAME) + "/preview", "")
            .refused(401);
        lake.admin
            .as(token)
            .send("POST", MultiCatalogServer.path(CATALOG, NAME) + "/runs", "{\"type\": \"full\"}")
            .refused(401);
      }

      awaitIdle(lake);
      // Work on any other thread would give no sign to wait for.
      await()
          .during(Duration.ofMillis(400))
          .atMost(Duration.ofSeconds(5))
          .untilAsserted(
              () -> {
                assertThat(WatchedIO.TOUCHED).isEmpty();
                assertThat(catalog.requests()).isNotEmpty().allMatch(seen -> seen.user().isEmpty());
              });
      assertThat(TableFiles.onDisk(table)).containsExactlyInAnyOrderElementsOf(files);
      assertThat(counts(lake)).isEqualTo(protection);

      client.send("POST", TABLE, delete).expect(200);
      assertThat(WatchedIO.TOUCHED).isNotEmpty();
      assertThat(catalog.requests())
          .noneMatch(seen -> seen.user().equals(SINTER) && seen.method().equals("POST"));
      MultiCatalogServer.assertWhole(catalog, NAME, List.of(0L, 2L, 3L));
    }
  }

  /** Any commit waits at the gate, whoever sends it. */
  private static JsonNode counts(MultiCatalogServer lake) {
    return lake.admin
        .get(MultiCatalogServer.path(CATALOG, NAME))
        .withObjectProperty("protection")
        .without("held-millis");
  }

  /** A run asks for a refresh of its table before it gives up its slot. */
  private static void awaitIdle(MultiCatalogServer lake) {
    await()
        .until(() -> lake.admin.get("/api/v1/cluster").at("/members/0/load/runs").asInt(-1) == 0);
    await().until(lake.server.node().refresher()::isIdle);
  }

  private static String commit(Table table, Snapshot next) {
    TableMetadata base = ((HasTableOperations) table).operations().current();
    List<MetadataUpdate> updates =
        TableMetadata.buildFrom(base).setBranchSnapshot(next, "main").build().changes();
    return UpdateTableRequestParser.toJson(
        UpdateTableRequest.create(NAME, UpdateRequirements.forUpdateTable(base, updates), updates));
  }
}
