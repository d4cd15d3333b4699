package io.sinter.cluster.gate;

import io.micrometer.core.instrument.MeterRegistry;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.ThrottleRetries;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.store.WriterActivityStore;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.engine.internal.protect.CommitEvent;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.engine.internal.protect.ProtectedTable;
import io.sinter.engine.internal.protect.WriterActivity;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The gate, or commit lock, of each maintained table, which orders clients' commits and Sinter's.
 * It only spares them conflicts: every commit is validated whether or not it held the gate.
 */
public final class CommitGates {
  /** Longer than any commit should take. A holder that dies frees the gate sooner. */
  private static final Duration LEASE = Duration.ofMinutes(1);

  private static final Logger LOG = LoggerFactory.getLogger(CommitGates.class);

  private static final Duration LOOK_UP = Duration.ofSeconds(2);

  /**
   * Longer than a client goes on sending one request again. Each rebase leaves a mark for so long.
   */
  private static final Duration SECOND_SENDING = Duration.ofHours(1);

  private final TableStatusCache statuses;
  private final Catalogs catalogs;
  private final Clock clock;
  private final SharedMap<Boolean> locks;
  private final RowLevelWriters writers;
  private final StatementDetector statements;
  private final SharedMap<Boolean> rebased;
  private final SharedReceipts receipts;
  private final WriterActivityStore activity;
  private final PiggybackCommits piggybacks;
  private final GateMeters meters;

  public CommitGates(
      Cluster cluster,
      TableStatusCache statuses,
      Catalogs catalogs,
      Store store,
      MeterRegistry registry,
      Clock clock) {
    this.statuses = statuses;
    this.catalogs = catalogs;
    this.clock = clock;
    this.locks = cluster.map("gates", Boolean.class);
    this.rebased = cluster.map("rebased-writers", Boolean.class);
    this.receipts = new SharedReceipts(cluster, store.receipts());
    this.activity = new WriterActivityStore(store.database(), clock);
    this.writers = new RowLevelWriters(cluster, activity, clock);
    this.statements =
        new StatementDetector(
            writers,
            statuses::proxiedSnapshots,
            statuses::expectsRowLevelWrites,
            StatementDetector.newThread());
    this.piggybacks = new PiggybackCommits(cluster);
    this.meters = new GateMeters(registry, store.counters());
  }

  /** Gives a run the table's gate, and lets every node know of the run's commits. */
  public RunContext attachTo(MaintainedTable table, RunContext plain) {
    return plain
        .withJournal(new ClusterRunJournal(plain.journal(), table, receipts, meters))
        .withGate(new MaintenanceGate(this, writers, piggybacks, table, plain.progress(), clock));
  }

  /** The table's gate, for a commit that leaves main alone and so need not wait for any writer. */
  public CommitGate besideMain(MaintainedTable table) {
    return attempt -> {
      try (SharedMap.Lock held =
          lock(table, table.policy().get(PolicyKeys.MAX_HOLD)).orElse(null)) {
        // Writers are waiting, so a 429 must not be waited out here.
        ThrottleRetries.leftToCaller(() -> attempt.send(Instant.MAX), retryAfter -> {});
      }
    };
  }

  /** Waits for the gates of those of a commit's tables that are maintained, up to their limit. */
  public CommitGateLease acquire(String catalog, Collection<CommitRequest> commits) {
    Map<TableIdentifier, MaintainedTable> maintained = new HashMap<>();
    for (CommitRequest commit : commits) {
      find(catalog, commit).ifPresent(table -> maintained.put(commit.table(), table));
    }
    return new CommitGateLease(this, piggybacks, meters, maintained, clock);
  }

  /** The commit's table, if it is maintained. */
  public Optional<MaintainedTable> find(String catalog, CommitRequest commit) {
    TableName name = TableName.of(catalog, commit.table());
    return statuses.maintainedLocally(name).or(() -> findUnderOtherName(name, commit));
  }

  /** The catalog may take other spellings of a name, or the table may have just been renamed. */
  private Optional<MaintainedTable> findUnderOtherName(TableName name, CommitRequest commit) {
    Optional<String> uuid = commit.assertedUuid();
    return uuid.isPresent()
        ? statuses.maintainedLocally(new TableId(name.catalog(), uuid.get()))
        : statuses.maintainedInAnyCase(name).filter(table -> !isOtherTable(name, table.id()));
  }

  private boolean isOtherTable(TableName name, TableId id) {
    try {
      return BoundedCalls.call(
              BoundedCalls.ROUND_TRIP, () -> statuses.status(name).flatMap(TableStatus::id))
          .filter(known -> !known.equals(id))
          .isPresent();
    } catch (RuntimeException e) {
      // The delete check and the rebase go by the table that the client loads, so a wrong gate is
      // harmless.
      return false;
    }
  }

  /**
   * Notes that a client's commit of these snapshots came through the proxy. It never fails.
   *
   * @param landed false if the outcome is unknown, as it also is for a table that does not exist
   */
  public void recordProxied(
      String catalog, TableIdentifier table, List<Long> snapshots, boolean landed) {
    TableName name = TableName.of(catalog, table);
    try {
      BoundedCalls.run(
          BoundedCalls.ROUND_TRIP,
          () -> {
            if (!snapshots.isEmpty() && (landed || statuses.status(name).isPresent())) {
              statuses.recordProxied(name, snapshots);
            }
          });
    } catch (RuntimeException e) {
      LOG.debug(
          "Cannot record that a commit to {} came through the proxy: {}", name, Causes.describe(e));
    }
  }

  /** Notes what a load or a report of this age shows of its client. It waits for nothing. */
  public void observe(TableName name, ClientIdentity client, ClientSignal signal, Duration age) {
    statuses
        .maintainedLocally(name)
        .or(() -> statuses.maintainedInAnyCase(name))
        .ifPresent(table -> observe(table, client, signal, age));
  }

  void observe(MaintainedTable table, ClientIdentity client, ClientSignal signal, Duration age) {
    statements.observe(table, client, signal, clock.instant().minus(age));
  }

  /** Those of tables that are no longer maintained under their names, and of other catalogs. */
  public void removeOutdatedMetrics(Set<String> currentCatalogs) {
    meters.retain(name -> statuses.maintainedLocally(name).isPresent(), currentCatalogs);
  }

  public ProtectionCounts counts(TableId table) {
    return meters.counts(table);
  }

  public WriterActivityStore writerActivity() {
    return activity;
  }

  Optional<SharedMap.Lock> lock(MaintainedTable table, Duration wait) {
    return locks.lock(table.id(), wait, LEASE);
  }

  WriterActivity recordWriter(MaintainedTable table, String writer, String sender) {
    return writers.recordCommit(table, statements.changeOf(table, writer, sender, clock.instant()));
  }

  ProtectedTable protectedTable(MaintainedTable table) {
    return new ProtectedTable() {
      @Override
      public FileIO io() {
        return catalogs.storage(table.name());
      }

      @Override
      public boolean protectsWriters() {
        return table.policy().get(PolicyKeys.PROTECT_WRITERS);
      }

      @Override
      public boolean rebasesAppends() {
        return table.rebasesAppends();
      }

      @Override
      public List<CompactReceipt> receipts() {
        return receipts.live(table.id());
      }

      @Override
      public boolean wasRebased(String writer) {
        return readMark(table, "rebased " + table.id() + " " + writer).orElse(true);
      }

      @Override
      public void markRebased(String writer) {
        setMark(table, "rebased " + table.id() + " " + writer, rowMapAge());
      }

      @Override
      public boolean wasRebased(long snapshotId) {
        return readMark(table, "rebased snapshot " + table.id() + " " + snapshotId).orElse(true);
      }

      @Override
      public void markRebased(long snapshotId) {
        setMark(table, "rebased snapshot " + table.id() + " " + snapshotId, SECOND_SENDING);
      }

      @Override
      public boolean isInDoubt(long snapshotId) {
        // Every ordinary conflict asks, and must stay one while the cluster stands still.
        return readMark(table, "in doubt " + table.id() + " " + snapshotId).orElse(false);
      }

      @Override
      public void markInDoubt(long snapshotId) {
        setMark(table, "in doubt " + table.id() + " " + snapshotId, rowMapAge());
      }

      private Duration rowMapAge() {
        return table.policy().get(PolicyKeys.ROW_MAP_AGE);
      }

      @Override
      public void count(CommitEvent event) {
        meters.count(table, CommitCounter.of(event), 1);
      }
    };
  }

  private void setMark(MaintainedTable table, String fact, Duration age) {
    activity.set(fact, clock.instant().plus(age));
    try {
      BoundedCalls.run(BoundedCalls.ROUND_TRIP, () -> rebased.put(fact, true, age));
    } catch (RuntimeException e) {
      LOG.debug(
          "Cannot tell the other nodes of a rebase on {}, so only the store records it: {}",
          table.name(),
          Causes.describe(e));
    }
  }

  /** Empty if no answer comes in time. */
  private Optional<Boolean> readMark(MaintainedTable table, String fact) {
    try {
      return BoundedCalls.call(
          LOOK_UP, () -> Optional.of(rebased.contains(fact) || isMarked(fact)));
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot look up which commits to {} were rebased: {}", table.name(), Causes.describe(e));
      return Optional.empty();
    }
  }

  private boolean isMarked(String fact) {
    try {
      return activity.isSet(fact);
    } catch (StoreException e) {
      // The delete check runs without the store too, on what the cluster remembers.
      return false;
    }
  }
}
