package io.sinter.cluster.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.protect.ClientCommitProcessor;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ManualClock;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gate with a real cluster member and store, and commits that stand still when told to. */
class CommitGatesTest {
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static Cluster cluster;

  private final ManualClock clock = new ManualClock(Instant.parse("2025-01-01T00:00:00Z"));
  private final CountDownLatch sending = new CountDownLatch(1);
  private final CompletableFuture<Boolean> sent = new CompletableFuture<>();
  private final AtomicInteger checkpoints = new AtomicInteger();
  private final List<String> log = new CopyOnWriteArrayList<>();
  private Store store;
  private TableStatusCache statuses;
  private CommitGates gates;
  private volatile boolean cancelled;

  @BeforeAll
  static void startMember() {
    cluster = Cluster.standalone();
  }

  @AfterAll
  static void stopMember() {
    THREADS.shutdownNow();
    cluster.close();
  }

  @BeforeEach
  void open(@TempDir Path folder) {
    store = Store.open(TestStores.urlIn(folder), null, "", clock);
    statuses = new TableStatusCache(cluster);
    gates =
        new CommitGates(
            cluster,
            statuses,
            new Catalogs(new PolicyLayer("the test", Map.of())),
            store,
            new SimpleMeterRegistry(),
            clock);
  }

  @AfterEach
  void close() {
    sent.complete(false);
    store.close();
  }

  @Test
  void clientGoesOnWhenMaintenanceKeepsTheGatePastTheLimit() throws Exception {
    MaintainedTable table = table("publish.max-hold", "50ms");
    CompletableFuture<Void> run = publish(table);
    sending.await();

    try (CommitGateLease lease = enter(table)) {
      assertThat(lease.tables()).containsOnlyKeys(table.name().identifier());
    }

    assertThat(run).isNotDone();
    assertThat(gates.counts(table.id()).heldMillis()).isPositive();
  }

  @Test
  void maintenanceWaitsForAClientAtTheGateAndThenForItsNextCommit() {
    MaintainedTable table = table();
    CompletableFuture<Void> run;
    try (CommitGateLease lease = enter(table)) {
      run = publish(table);
      lease.offerPiggyback(rowLevel(table, "updater"), "host", false);
    }
    await().until(() -> !log.isEmpty());
    assertThat(sending.getCount()).isOne();
    sent.complete(true);

    assertThat(commit(table, "updater")).isTrue();

    run.join();
    assertThat(gates.counts(table.id()).rides()).isOne();
  }

  @Test
  void piggybackCommitThatTakesTooLongLetsTheClientGo() throws Exception {
    MaintainedTable table = table("publish.max-hold", "200ms");
    CompletableFuture<Void> run = waitingRun(table);

    assertThat(commit(table, "updater")).isFalse();

    sending.await();
    assertThat(run).isNotDone();
  }

  @Test
  void rewritePiggybacksOnNeitherAStrayWriterNorACommitThatCannotCarryIt() {
    MaintainedTable table = table();
    CompletableFuture<Void> run = waitingRun(table);

    assertThat(commit(table, "stray")).isFalse();
    assertThat(commit(table, "updater")).isFalse();
    try (CommitGateLease lease = enter(table)) {
      assertThat(
              lease.offerPiggyback(
                  new ClientCommitProcessor.RowLevelCommit(
                      table.name().identifier(), "updater", false),
                  "host",
                  true))
          .isFalse();
      assertThat(lease.offerPiggyback(rowLevel(table, "updater"), "host", false)).isFalse();
    }

    assertThat(sending.getCount()).isOne();
    assertThat(run).isNotDone();
  }

  @Test
  void waitingEndsAtItsLimit() {
    sent.complete(true);

    // The writer still counts as active after this time, so only the limit can end the wait.
    CompletableFuture<Void> run = waitingRun(table("publish.max-wait", "10s"));
    clock.advance(Duration.ofSeconds(10).minusMillis(1));
    int before = checkpoints.get();
    await().until(() -> checkpoints.get() > before + 1);
    assertThat(sending.getCount()).isOne();

    clock.advance(Duration.ofMillis(1));

    assertThat(run).succeedsWithin(Duration.ofSeconds(20));
    assertThat(sending.getCount()).isZero();
  }

  @Test
  @Tag("slow")
  void longQueueOfSlowCommitsDoesNotStarveMaintenance() {
    MaintainedTable table = table("publish.max-hold", "10s");
    AtomicInteger commits = new AtomicInteger();
    Runnable client =
        () -> {
          while (sending.getCount() > 0 && !cancelled) {
            try (CommitGateLease lease = enter(table)) {
              // Hazelcast times the wait for a lock itself, so a slow commit takes real time.
              LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
              commits.incrementAndGet();
            }
          }
        };
    CompletableFuture<Void> clients =
        CompletableFuture.allOf(
            Stream.generate(() -> CompletableFuture.runAsync(client, THREADS))
                .limit(8)
                .toArray(CompletableFuture<?>[]::new));
    await().until(() -> commits.get() > 0);
    sent.complete(true);

    try {
      assertThat(publish(table)).succeedsWithin(Duration.ofSeconds(30));
    } finally {
      cancelled = true;
      clients.join();
    }
  }

  @Test
  void unprotectedTableIsPublishedAtOnce() {
    MaintainedTable table = table("publish.protect-writers", "false");
    commit(table, "updater");

    sent.complete(true);

    assertThat(publish(table)).succeedsWithin(Duration.ofSeconds(20));
    assertThat(log).isEmpty();
  }

  @Test
  void waitingRunCanBeCancelled() {
    MaintainedTable table = table();
    CompletableFuture<Void> run = waitingRun(table);

    cancelled = true;

    assertThatThrownBy(run::join).hasRootCauseMessage("Cancelled.");
    assertThat(commit(table, "updater")).isFalse();
  }

  @Test
  void transactionsThatNameTablesInOppositeOrderDoNotWaitForEachOther() {
    MaintainedTable one = table("publish.max-hold", "1h");
    MaintainedTable other = table("publish.max-hold", "1h");

    Stream<CompletableFuture<Void>> clients =
        Stream.of(List.of(one, other), List.of(other, one))
            .map(
                tables ->
                    CompletableFuture.runAsync(
                        () ->
                            IntStream.range(0, 100)
                                .forEach(
                                    round -> enter(tables.toArray(MaintainedTable[]::new)).close()),
                        THREADS));

    assertThat(CompletableFuture.allOf(clients.toArray(CompletableFuture<?>[]::new)))
        .succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void withTheStoreDownTheLatestReceiptsAreStillKnownAndNothingIsPublished() {
    MaintainedTable table = table();
    Run run =
        store
            .runs()
            .create(table.name(), table.id(), RunType.FULL, Run.Trigger.MANUAL, Map.of(), "worker");
    RunJournal journal =
        gates
            .attachTo(
                table,
                RunContext.standalone()
                    .withJournal(store.receipts().journal(run, Duration.ofDays(1))))
            .journal();
    journal.openReceipt(receipt(table, 1));
    journal.resolve(receipt(table, 1), true);
    journal.openReceipt(receipt(table, 2));
    journal.resolve(receipt(table, 2), false);

    store.close();

    assertThatThrownBy(() -> journal.openReceipt(receipt(table, 3)))
        .isInstanceOf(RunInterruptedException.class)
        .hasMessageStartingWith("The store failed: ");
    try (CommitGateLease lease = enter(table)) {
      assertThat(lease.tables().get(table.name().identifier()).receipts())
          .usingRecursiveFieldByFieldElementComparator()
          .containsExactly(CompactReceipt.of(receipt(table, 1)));
    }
  }

  private MaintainedTable table(String... setting) {
    String uuid = UUID.randomUUID().toString();
    Map<String, String> settings = new HashMap<>(Map.of("publish.max-hold", "1m"));
    if (setting.length > 0) {
      settings.put(setting[0], setting[1]);
    }
    MaintainedTable table =
        new MaintainedTable(
            new TableName("default", List.of("sales"), uuid),
            new TableId("default", uuid),
            settings);
    statuses.markMaintained(table);
    return table;
  }

  private CompletableFuture<Void> waitingRun(MaintainedTable table) {
    commit(table, "updater");
    CompletableFuture<Void> run = publish(table);
    await().until(() -> !log.isEmpty());
    return run;
  }

  private CompletableFuture<Void> publish(MaintainedTable table) {
    RunProgress progress =
        new RunProgress() {
          @Override
          public void log(String line) {
            log.add(line);
          }

          @Override
          public void checkpoint() {
            checkpoints.incrementAndGet();
            if (cancelled) {
              throw new CancellationException("Cancelled.");
            }
          }
        };
    CommitGate gate = gates.attachTo(table, RunContext.standalone().withProgress(progress)).gate();
    return CompletableFuture.runAsync(
        () ->
            gate.commit(
                deadline -> {
                  sending.countDown();
                  return sent.join();
                }),
        THREADS);
  }

  /** Whether maintenance rode behind it. */
  private boolean commit(MaintainedTable table, String writer) {
    try (CommitGateLease lease = enter(table)) {
      return lease.offerPiggyback(rowLevel(table, writer), "host", true);
    }
  }

  private CommitGateLease enter(MaintainedTable... tables) {
    return gates.acquire(
        "default",
        Stream.of(tables)
            .map(
                table ->
                    new CommitRequest(table.name().identifier(), Json.MAPPER.createObjectNode()))
            .toList());
  }

  private static ClientCommitProcessor.RowLevelCommit rowLevel(
      MaintainedTable table, String writer) {
    return new ClientCommitProcessor.RowLevelCommit(table.name().identifier(), writer, true);
  }

  private static CommitReceipt receipt(MaintainedTable table, long id) {
    return new CommitReceipt(
        table.id().uuid(),
        id,
        null,
        id,
        Instant.EPOCH,
        CommitReceipt.Effect.KEEPS_ROWS,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        Totals.NONE,
        Totals.NONE,
        0);
  }
}
