package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client tags through the proxy while expiry's commit is on its way to the catalog. */
class TagDuringExpiryTest {
  @TempDir static Path folder;
  private static ReferenceCatalog upstream;
  private static CommitInterceptingProxy between;
  private static Server server;
  private static TestAdminClient admin;
  private static RESTCatalog client;

  @BeforeAll
  static void start() throws IOException {
    upstream = ReferenceCatalog.start(folder);
    between = new CommitInterceptingProxy(upstream.uri());
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(folder.resolve("s")));
    settings.put(Setting.UPSTREAM, between.uri().toString());
    server = Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
    admin = new TestAdminClient(server.adminUri(), server.adminToken());
    client = ReferenceCatalog.client(server.catalogUri(), Map.of());
  }

  @AfterAll
  static void stop() throws IOException {
    client.close();
    server.close();
    between.close();
    upstream.close();
  }

  @Test
  @Tag("slow")
  void tagThatIsForwardedAfterTheLongestHoldIsKept() throws Exception {
    Table table = CleanupTable.create(client, "forwarded");
    long oldest = table.history().get(0).snapshotId();
    CompletableFuture<Runnable> held = between.holdNextCommit("events");
    String run = expire("forwarded");
    Runnable expiry = held.get(1, TimeUnit.MINUTES);

    table.manageSnapshots().createTag("late", oldest).commit();
    expiry.run();

    assertKept(table, run);
  }

  @Test
  void tagThatSetOutBeforeTheTableHadAGateIsKept() throws Exception {
    Table table = CleanupTable.create(client, "early");
    long oldest = table.history().get(0).snapshotId();
    CompletableFuture<Runnable> heldTag = between.holdNextCommit("events");
    CompletableFuture<Void> tagged =
        CompletableFuture.runAsync(
            () -> table.manageSnapshots().createTag("late", oldest).commit());
    Runnable tag = heldTag.get(1, TimeUnit.MINUTES);
    CompletableFuture<Runnable> heldExpiry = between.holdNextCommit("events");
    String run = expire("early");
    Runnable expiry = heldExpiry.get(1, TimeUnit.MINUTES);

    tag.run();
    tagged.get(1, TimeUnit.MINUTES);
    expiry.run();

    assertKept(table, run);
  }

  @Test
  @Tag("slow")
  void tagThatWaitsAtTheGateOfADisabledTableIsToldThatItsSnapshotIsGone() throws Exception {
    Table table = CleanupTable.create(client, "waiting");
    table.updateProperties().set("sinter.publish.max-hold", "1m").commit();
    long oldest = table.history().get(0).snapshotId();
    CompletableFuture<Runnable> held = between.holdNextCommit("events");
    String run = expire("waiting");
    Runnable expiry = held.get(1, TimeUnit.MINUTES);
    server.node().refresher().refresh(server.node().store().runs().find(run).orElseThrow().name());

    CompletableFuture<Void> tagged =
        CompletableFuture.runAsync(
            () -> table.manageSnapshots().createTag("late", oldest).commit());
    await().during(Duration.ofSeconds(1)).until(() -> !tagged.isDone());
    expiry.run();

    assertThatThrownBy(() -> tagged.get(1, TimeUnit.MINUTES)).hasMessageContaining("" + oldest);
    assertThat(admin.ended(run).path("counts").path("snapshots").asInt()).isEqualTo(2);
  }

  private static String expire(String namespace) {
    return admin
        .post(
            TestAdminClient.table(TableIdentifier.of(namespace, "events")) + "/runs",
            Map.of(
                "type",
                "expire",
                "settings",
                Map.of("expire.older-than", "0s", "delete-delay", "0s")))
        .expect(202)
        .path("id")
        .asText();
  }

  private static void assertKept(Table table, String run) {
    assertThat(admin.ended(run).path("status").asText()).isEqualTo("success");
    table.refresh();
    assertThat(Rows.at(table, table.refs().get("late").snapshotId()))
        .extracting(row -> row.get("id"))
        .containsExactly(0L);
    assertThat(table.snapshots()).hasSize(2);
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(admin.get("/api/v1/pauses").path("pauses")).isEmpty();
  }
}
