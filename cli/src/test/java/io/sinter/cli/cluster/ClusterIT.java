package io.sinter.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.CommitInterceptingProxy;
import io.sinter.cli.StaleCommits;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.server.Release;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunStore;
import io.sinter.cluster.store.Store;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Ports;
import io.sinter.testing.outside.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Three processes over PostgreSQL, with writers at work through all that befalls them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(600)
class ClusterIT {
  private static final Duration GOING_ON = Duration.ofSeconds(15);
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<NodeProcess> nodes = new ArrayList<>();
  private RESTCatalog direct;
  private CommitInterceptingProxy between;
  private Postgres postgres;
  private Store store;
  private ConcurrentWriters traffic;

  @BeforeAll
  void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
    ReferenceCatalog upstream = own(ReferenceCatalog.start(folder));
    direct = own(upstream.client());
    between = own(new CommitInterceptingProxy(upstream.uri()));
    postgres = own(new Postgres(folder.resolve("postgres")));
    String url = postgres.newDatabase();
    traffic = new ConcurrentWriters(direct);
    PackagedSinter sinter = PackagedSinter.shared();
    List<String> addresses =
        Stream.generate(() -> "127.0.0.1:" + Ports.free()).distinct().limit(3).toList();
    Map<String, String> settings =
        Map.of(
            "SINTER_UPSTREAM",
            between.uri().toString(),
            "SINTER_STORE",
            url,
            "SINTER_STORE_PASSWORD",
            Postgres.PASSWORD,
            "SINTER_JOIN",
            String.join(",", addresses));
    for (String address : addresses) {
      Path home = folder.resolve("node" + nodes.size());
      nodes.add(own(new NodeProcess(sinter, home, address, settings, traffic)));
    }
    NodeProcess.startTogether(nodes);
    store = own(Store.open(url, Postgres.PASSWORD, Release.VERSION, Clock.systemUTC()));
    own(traffic).start();
    traffic.awaitRewrites();
  }

  @AfterEach
  void allIsWell() {
    NodeProcess.awaitWhole(nodes);
    traffic.awaitRewrites();
    traffic.awaitStatements();
    traffic.verify();
  }

  @AfterAll
  void stop() throws Exception {
    while (!parts.isEmpty()) {
      parts.pop().close();
    }
  }

  @Test
  void leaderIsKilled() {
    NodeProcess leader = NodeProcess.find(nodes, "leader", "true");
    List<TableId> tables =
        traffic.tables().stream()
            .map(name -> TableId.of("default", direct.loadTable(name)))
            .toList();

    leader.kill();

    Instant killed = Instant.now();
    await("a run that the next leader has scheduled")
        .atMost(GOING_ON)
        .until(
            () ->
                tables.stream()
                    .flatMap(table -> store.runs().of(table, 3).stream())
                    .anyMatch(run -> run.createdAt().isAfter(killed) && run.startedAt() != null));
    leader.start();
  }

  @Test
  void workerIsKilledInMidGroup() {
    TableIdentifier name = TableIdentifier.of("still", "wide");
    Table wide = SmallFileTables.partitioned(direct, name, 100);
    Victim victim =
        traffic.betweenStatements(() -> freezeInMidGroup(nodes.get(0).admin().start(name, "full")));
    String run = victim.run();
    NodeProcess worker = victim.worker();

    worker.kill();

    await().atMost(GOING_ON).until(() -> log(run).contains("Not done on " + worker.address()));
    assertSucceeded(run, 1);
    assertThat(TableFiles.data(wide)).hasSize(100);
    assertWhole(wide, 200);
    worker.start();
  }

  @Test
  void nodeIsKilledBetweenReceiptAndCommit() throws Exception {
    TableIdentifier name = TableIdentifier.of("still", "receipted");
    Table table = SmallFileTables.create(direct, name, 5);
    CompletableFuture<Runnable> commit = between.holdNextCommit(name.name());
    String run = nodes.get(0).admin().start(name, "full");
    commit.get();
    NodeProcess owner = ownerOf(run);

    owner.kill();

    await().atMost(GOING_ON).until(() -> run(run).attempt() == 2);
    assertSucceeded(run, 2);
    commit.get().run();
    assertThat(ConcurrentWriters.rewrites(table)).hasSize(1);
    assertWhole(table, 5);
    owner.start();
  }

  @Test
  void nodeWakesPastItsLeaseAndItsCommitGoesOut() throws Exception {
    TableIdentifier name = TableIdentifier.of("still", "frozen");
    Table table = SmallFileTables.create(direct, name, 5);
    CompletableFuture<Runnable> commit = between.holdNextCommit(name.name());
    String run = nodes.get(0).admin().start(name, "full");
    commit.get();
    NodeProcess owner = ownerOf(run);

    owner.freeze();
    Instant leaseEnd = Instant.now().plus(RunStore.LEASE);
    assertSucceeded(run, 2);
    new TableWriter(table).delete(row -> row.id() == 4);
    writeUntil(leaseEnd);
    owner.wake();
    commit.get().run();

    NodeProcess.awaitWhole(nodes);
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                owner
                    .members()
                    .valueStream()
                    .anyMatch(
                        member ->
                            member.path("local").asBoolean()
                                && member.at("/load/runs").asInt(-1) == 0));
    assertSucceeded(run, 2);
    assertThat(ConcurrentWriters.rewrites(table)).hasSize(1);
    assertWhole(table, 4);
  }

  @Test
  void postgresStopsForAMinute() {
    postgres.stop();
    try {
      writeUntil(Instant.now().plus(Duration.ofMinutes(1)));
      for (NodeProcess node : nodes) {
        assertThat(node.admin().get("/health/ready").path("status").asText()).isEqualTo("up");
      }
    } finally {
      postgres.start();
    }
  }

  @Test
  void nodesRestartInTurnAndThenTogether() {
    TableIdentifier name = TableIdentifier.of("still", "remembered");
    Table table = SmallFileTables.create(direct, name, 4, "commit.retry.num-retries", "0");
    RESTCatalog early = own(ReferenceCatalog.client(nodes.get(0).catalogUri(), Map.of()));
    Runnable stale = StaleCommits.append(early.loadTable(name), 4);
    String run = nodes.get(0).admin().start(name, "full");
    assertSucceeded(run, 1);
    Map<String, Object> order =
        Map.of("catalog", "default", "namespace", List.of("still"), "name", name.name());
    nodes.get(1).admin().post("/api/v1/pause", order).expect(200);

    for (NodeProcess node : nodes) {
      node.terminate();
      node.start();
      NodeProcess.awaitWhole(nodes);
    }
    traffic.awaitRewrites();
    traffic.verify();
    nodes.forEach(NodeProcess::terminate);
    NodeProcess.startTogether(nodes);

    TestAdminClient admin = nodes.get(2).admin();
    assertThat(admin.get("/api/v1/runs/" + run).path("status").asText()).isEqualTo("success");
    assertThat(admin.get("/api/v1/pauses").path("pauses")).hasSize(1);
    // Only the receipt lets a commit from before the rewrite land.
    stale.run();
    assertWhole(table, 5);
  }

  private record Victim(String run, NodeProcess worker) {}

  /** Once it is frozen, a worker cannot finish the group that it is then seen to have. */
  private Victim freezeInMidGroup(String run) {
    NodeProcess worker = otherThan(ownerOf(run));
    while (true) {
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(10))
          .until(() -> hasGroupOpen(run, worker));
      worker.freeze();
      if (hasGroupOpen(run, worker)) {
        return new Victim(run, worker);
      }
      worker.wake();
    }
  }

  private void writeUntil(Instant end) {
    while (Instant.now().isBefore(end)) {
      traffic.awaitStatements();
    }
  }

  private NodeProcess ownerOf(String run) {
    String owner =
        await()
            .atMost(PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .until(
                () ->
                    store.runs().claims().stream()
                        .filter(claim -> claim.run().id().equals(run))
                        .findAny(),
                Optional::isPresent)
            .orElseThrow()
            .owner();
    return NodeProcess.find(nodes, "id", owner.replace("member:", ""));
  }

  private NodeProcess otherThan(NodeProcess node) {
    return nodes.get((nodes.indexOf(node) + 1) % nodes.size());
  }

  /** Whether the last line on some group is that it went to this worker. */
  private boolean hasGroupOpen(String run, NodeProcess worker) {
    Map<Integer, String> last = new HashMap<>();
    store.logs().after(run, 0, 1000).forEach(line -> last.put(line.group(), line.message()));
    return last.values().stream().anyMatch(line -> line.endsWith(" on " + worker.address() + "."));
  }

  private Run run(String id) {
    return store.runs().find(id).orElseThrow();
  }

  private String log(String run) {
    return store.logs().after(run, 0, 1000).toString();
  }

  private void assertSucceeded(String id, int attempt) {
    Run run = await().atMost(PATIENCE).until(() -> run(id), now -> now.status().hasEnded());
    assertThat(run.status()).as(log(id)).isEqualTo(Run.Status.SUCCESS);
    assertThat(run.attempt()).as(log(id)).isEqualTo(attempt);
  }

  private static void assertWhole(Table table, int rows) {
    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(rows));
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }
}
