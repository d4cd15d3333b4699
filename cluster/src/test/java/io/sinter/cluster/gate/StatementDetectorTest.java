package io.sinter.cluster.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.WriterActivityStore;
import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.testing.ManualClock;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When maintenance stands back, given what clients were seen to do. */
class StatementDetectorTest {
  private static final ClientIdentity CLIENT = new ClientIdentity("host", "host:1");
  private static final ClientIdentity NEIGHBOUR = new ClientIdentity("host", "host:2");
  private static final ManualClock CLOCK = new ManualClock(Instant.parse("2025-01-01T00:00:00Z"));
  private static final ClientSignal LOAD = new ClientSignal.Load();
  private static final ClientSignal REFRESH = new ClientSignal.Refresh();
  private static Cluster cluster;
  private static Store store;

  private final String uuid = UUID.randomUUID().toString();
  private final MaintainedTable table =
      new MaintainedTable(
          new TableName("default", List.of("sales"), uuid), new TableId("default", uuid), Map.of());
  private TableStatusCache statuses;
  private RowLevelWriters writers;
  private StatementDetector detector;
  private boolean expectsRowLevelWrites = true;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = Cluster.standalone();
    store = Store.open(TestStores.urlIn(folder), null, "", CLOCK);
  }

  @AfterAll
  static void stop() {
    store.close();
    cluster.close();
  }

  @BeforeEach
  void open() {
    statuses = new TableStatusCache(cluster);
    writers = new RowLevelWriters(cluster, new WriterActivityStore(store.database(), CLOCK), CLOCK);
    detector =
        new StatementDetector(
            writers, statuses::proxiedSnapshots, name -> expectsRowLevelWrites, Runnable::run);
  }

  @Test
  void readersAndAppendersHoldNothingBack() {
    for (int number = 0; number < 20; number++) {
      ClientIdentity query = new ClientIdentity("python" + number, "python:" + number);
      see(query, LOAD);
      see(CLIENT, REFRESH);
      see(CLIENT, new ClientSignal.OtherReport());
      see(NEIGHBOUR, LOAD);
      maintenanceCommitsWithin(5);
      see(query, LOAD);
      see(CLIENT, REFRESH);
      see(NEIGHBOUR, REFRESH);
      see(NEIGHBOUR, new ClientSignal.Commit(null, true));

      assertThat(writers.isAnyActive(table)).isFalse();
    }
  }

  @Test
  void plannedStatementOutlastsItsApplicationsAppendsAndEndsWithItsCommit() {
    see(CLIENT, new ClientSignal.RowLevelScan("job"));
    pass(300);
    see(CLIENT, new ClientSignal.Commit("job", true));
    see(CLIENT, new ClientSignal.Commit("other", false));
    assertThat(writers.isAnyActive(table)).isTrue();

    see(NEIGHBOUR, new ClientSignal.Commit("job", false));

    assertThat(writers.isAnyActive(table)).isFalse();
  }

  @Test
  void transactionThatFailsInTheClientGetsTimeForItsRetryAndForItsRunNextDay() {
    see(CLIENT, LOAD);
    pass(100);
    see(CLIENT, new ClientSignal.RowLevelSnapshot(null, 7));
    see(CLIENT, REFRESH);
    assertActiveFor(300);

    pass(86_400);
    see(NEIGHBOUR, LOAD);
    assertActiveFor(300);
  }

  @Test
  void reportOfACommitThatWasSeenSaysNothingNew() {
    statuses.recordProxied(table.name(), List.of(7L));

    see(CLIENT, new ClientSignal.RowLevelSnapshot(null, 7));

    assertThat(writers.isAnyActive(table)).isFalse();
  }

  @Test
  void clientWithoutReportsGetsOneChanceAfterARewriteMayHaveBrokenItsStatement() {
    see(CLIENT, LOAD);
    maintenanceCommitsWithin(20);
    see(CLIENT, REFRESH);
    see(NEIGHBOUR, new ClientSignal.Commit(null, true));
    assertActiveFor(60);

    maintenanceCommitsWithin(20);
    see(CLIENT, REFRESH);
    assertThat(writers.isAnyActive(table)).isFalse();
  }

  @Test
  void streamingReaderHoldsNothingBackWithoutARewriteOrAWriteMode() {
    see(CLIENT, LOAD);
    pass(20);
    see(CLIENT, REFRESH);
    assertThat(writers.isAnyActive(table)).isFalse();

    expectsRowLevelWrites = false;
    maintenanceCommitsWithin(20);
    see(CLIENT, REFRESH);
    assertThat(writers.isAnyActive(table)).isFalse();
  }

  @Test
  void formerWriterWhoseQueriesGoToTwoNodesByTurnsLeavesGaps() {
    StatementDetector other =
        new StatementDetector(writers, statuses::proxiedSnapshots, name -> true, Runnable::run);
    see(CLIENT, new ClientSignal.RowLevelSnapshot(null, 7));
    pass(3600);
    see(CLIENT, LOAD);
    pass(10);

    for (StatementDetector node : List.of(other, detector, other, detector)) {
      node.observe(table, CLIENT, LOAD, CLOCK.instant());
      pass(10);
    }
    other.observe(table, CLIENT, LOAD, CLOCK.instant());

    assertActiveFor(5);
  }

  @Test
  void formerWriterIsAReaderAfterEightDaysThoughItKeepsLoading() {
    see(CLIENT, new ClientSignal.RowLevelSnapshot(null, 7));

    for (int day = 1; day <= 9; day++) {
      pass(86_400);
      see(CLIENT, LOAD);

      assertThat(writers.isAnyActive(table)).as("day %d", day).isEqualTo(day <= 8);
    }
  }

  private void see(ClientIdentity client, ClientSignal signal) {
    detector.observe(table, client, signal, CLOCK.instant());
  }

  private void maintenanceCommitsWithin(int seconds) {
    Instant before = CLOCK.instant();
    pass(seconds);
    writers.recordMaintenanceCommit(table);
    await()
        .pollDelay(Duration.ZERO)
        .until(() -> writers.hasMaintenanceCommittedSince(table, before));
  }

  private void assertActiveFor(int seconds) {
    pass(seconds - 1);
    assertThat(writers.isAnyActive(table)).isTrue();
    pass(1);
    assertThat(writers.isAnyActive(table)).isFalse();
  }

  private static void pass(int seconds) {
    CLOCK.advance(Duration.ofSeconds(seconds));
  }
}
