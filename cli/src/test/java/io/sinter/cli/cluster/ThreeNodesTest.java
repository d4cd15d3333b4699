package io.sinter.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.CommandResult;
import io.sinter.cli.CommitInterceptingProxy;
import io.sinter.cli.ServerFixture;
import io.sinter.cli.StaleCommits;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Store;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Ports;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two proxies and a worker in one process, over one SQLite file. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
@Tag("slow")
class ThreeNodesTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final int firstPort = Ports.free();
  private final List<Server> servers = new ArrayList<>();
  private Path folder;
  private ReferenceCatalog upstream;
  private CommitInterceptingProxy between;
  private Server first;
  private Server second;
  private Server worker;
  private int started;

  @BeforeAll
  void start(@TempDir Path temporary) throws IOException {
    folder = temporary;
    upstream = ReferenceCatalog.start(folder);
    between = new CommitInterceptingProxy(upstream.uri());
    first = join(Map.of(Setting.ROLES, "proxy", Setting.CLUSTER_PORT, "" + firstPort));
    second = join(Map.of(Setting.ROLES, "Proxy"));
    worker = join(Map.of(Setting.ROLES, "worker"));
    servers.addAll(List.of(first, second, worker));
  }

  @AfterAll
  void stop() {
    servers.forEach(Server::close);
    between.close();
    upstream.close();
  }

  @Test
  void eachNodeShowsTheMembersAndWhyAProxyDoesNotSchedule() {
    JsonNode seen = admin(second).get("/api/v1/cluster");

    assertThat(seen.path("members"))
        .extracting(
            member ->
                member.path("roles") + " " + member.path("leader") + " " + member.at("/load/slots"))
        .containsExactly("[\"proxy\"] false 0", "[\"proxy\"] false 0", "[\"worker\"] true 4");
    assertThat(worker.servesEngines()).isFalse();
    assertThat(admin(worker).get("/api/v1/cluster").path("warnings")).isEmpty();
    assertThat(
            CommandResult.of(Map.of(), "status", "--data-dir", folder.resolve("node2").toString())
                .succeeded()
                .out())
        .contains("127.0.0.1:" + firstPort, "only the proxy role");
  }

  @Test
  void commitRewriteAndRebaseHappenOnThreeNodes() throws IOException {
    TableIdentifier name = TableIdentifier.of("sales", "orders");
    try (RESTCatalog one = client(first);
        RESTCatalog two = client(second)) {
      Table table =
          SmallFileTables.create(
              one,
              name,
              4,
              "commit.retry.num-retries",
              "0",
              "sinter.enabled",
              "true",
              "sinter.publish.max-hold",
              "1m");
      TableName known = TableName.of("default", name);
      await()
          .atMost(PATIENCE)
          .until(() -> first.node().statuses().maintainedLocally(known).isPresent());
      TableWriter updater = new TableWriter(table);
      updater.delete(row -> row.id() == 0);
      RowDelta inProgress =
          new TableWriter(two.loadTable(name))
              .stageUpdate(row -> row.id() == 1, row -> row.setField("id", 11L));

      String run = admin(first).start(name, "full");
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  admin(second)
                      .get("/api/v1/runs/" + run + "/log")
                      .toString()
                      .contains("row-level writer"));
      inProgress.commit();
      assertSucceeded(run);
      assertThat(Rows.ids(table)).containsExactly(2L, 3L, 11L);

      TableIdentifier other = TableIdentifier.of("sales", "lines");
      Table lines = SmallFileTables.create(one, other, 3, "commit.retry.num-retries", "0");
      Runnable stale = StaleCommits.append(two.loadTable(other), 3);
      assertSucceeded(admin(first).start(other, "full"));
      stale.run();

      assertThat(Rows.ids(lines)).isEqualTo(SmallFileTables.ids(4));
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  admin(first).describe(name).at("/protection/rides").asInt() == 1
                      && admin(worker).describe(other).at("/protection/commits-rebased").asInt()
                          == 1);
    }
  }

  @Test
  void catalogAddedOnOneNodeIsServedAndMaintainedByTheOthers() throws IOException {
    TableIdentifier name = TableIdentifier.of("sales", "added");
    try (ReferenceCatalog lake =
            ReferenceCatalog.start(Files.createDirectory(folder.resolve("lake")));
        RESTCatalog direct = lake.client()) {
      Table table = SmallFileTables.create(direct, name, 12);

      admin(first)
          .post(
              "/api/v1/catalogs",
              Map.of(
                  "name", "lake",
                  "uri", lake.uri(),
                  "properties", Map.of("token", "a-secret"),
                  "policy", Map.of("enabled", "true")))
          .expect(201);

      try (RESTCatalog proxied =
          ReferenceCatalog.client(second.catalogUri().resolve("/catalogs/lake"), Map.of())) {
        assertThat(Rows.ids(proxied.loadTable(name))).isEqualTo(SmallFileTables.ids(12));
      }
      await().atMost(PATIENCE).until(() -> TableFiles.data(table).size() == 1);

      admin(second)
          .post("/api/v1/catalogs/lake", Map.of("set", Map.of("token", "another")))
          .expect(200);
      assertThat(servers)
          .allSatisfy(
              server ->
                  assertThat(server.node().catalogs().settings("lake").properties())
                      .isEqualTo(Map.of("token", "another")));

      admin(second).send("DELETE", "/api/v1/catalogs/lake", "").expect(200);
      await()
          .atMost(PATIENCE)
          .until(
              () -> servers.stream().allMatch(server -> server.catalogs().entries().size() == 1));
    }
  }

  @Test
  void nodeThatDiffersIsRefusedWithEachDifference() {
    Map<Setting, String> differing =
        Map.of(
            Setting.UPSTREAM,
            upstream.uri().toString(),
            Setting.SECRET_KEY,
            "another key of thirty-two letters");

    assertThatThrownBy(() -> join(differing))
        .hasMessageContainingAll(
            "Cannot join the cluster of 127.0.0.1:" + firstPort,
            "at " + upstream.uri() + " here, and at " + between.uri() + " there",
            "the secret-key is")
        .hasMessageNotContaining("thirty-two");
  }

  @Test
  void nodeOnAnotherStoreIsRefusedAndFoundsNoClusterOfItsOwn() {
    assertThatThrownBy(() -> join(Map.of(Setting.STORE, Store.urlIn(folder.resolve("node1")))))
        .hasMessageContainingAll(
            "Cannot join the cluster of 127.0.0.1:" + firstPort, "Give all nodes the same store");
  }

  @Test
  void stoppingNodeTurnsUnreadyAndFinishesItsRequests() throws Exception {
    TableIdentifier name = TableIdentifier.of("sales", "drained");
    Server leaving = join(Map.of(Setting.ROLES, "proxy", Setting.SHUTDOWN_DELAY, "1s"));
    try (RESTCatalog client = client(leaving)) {
      Table table = SmallFileTables.create(client, name, 1);
      CompletableFuture<Runnable> commit = between.holdNextCommit(name.name());
      CompletableFuture<Void> append = inThread(() -> SmallFileTables.append(table, 1));
      commit.get();

      CompletableFuture<Void> stopped = inThread(leaving::close);

      await().until(() -> admin(leaving).send("GET", "/health/ready", "").status() == 503);
      await().atMost(PATIENCE).until(() -> !accepts(leaving.catalogUri()));
      assertThat(stopped).isNotDone();
      commit.get().run();
      append.get();
      stopped.get();
    }
  }

  @Test
  void nodesFindEachOtherByTheNameOfAService() {
    String port = String.valueOf(Ports.free());
    List<Server> found = new ArrayList<>();
    try {
      for (String bind : List.of("127.0.0.1", "127.0.0.2")) {
        found.add(
            start(
                Map.of(
                    Setting.CLUSTER_SERVICE, "localhost",
                    Setting.CLUSTER_BIND, bind,
                    Setting.CLUSTER_PORT, port)));
      }
      assertThat(admin(found.get(1)).get("/api/v1/cluster").findValuesAsText("address"))
          .containsExactly("127.0.0.1:" + port, "127.0.0.2:" + port);
    } finally {
      found.forEach(Server::close);
    }
  }

  private Server join(Map<Setting, String> own) {
    Map<Setting, String> settings = new HashMap<>(own);
    settings.put(Setting.JOIN, "127.0.0.1:" + firstPort);
    settings.putIfAbsent(Setting.CLUSTER_PORT, String.valueOf(Ports.free()));
    settings.putIfAbsent(Setting.STORE, Store.urlIn(folder));
    return start(settings);
  }

  private Server start(Map<Setting, String> own) {
    Map<Setting, String> settings =
        new HashMap<>(ServerFixture.onFreePorts(folder.resolve("node" + ++started)));
    settings.put(Setting.UPSTREAM, between.uri().toString());
    settings.put(Setting.STORE, Store.urlIn(folder.resolve("node3")));
    settings.put(Setting.SECRET_KEY, "0123456789abcdef".repeat(2));
    settings.putAll(own);
    return Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  private void assertSucceeded(String run) {
    assertThat(admin(worker).ended(run).path("status").asText()).isEqualTo("success");
  }

  private static CompletableFuture<Void> inThread(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  private static boolean accepts(URI uri) {
    try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private static TestAdminClient admin(Server server) {
    return new TestAdminClient(server.adminUri(), server.adminToken());
  }

  private static RESTCatalog client(Server server) {
    return ReferenceCatalog.client(server.catalogUri(), Map.of());
  }
}
