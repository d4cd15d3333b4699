package io.sinter.cluster.gate;

import io.micrometer.core.instrument.MeterRegistry;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Marks;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.Maintained;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.protect.Commit;
import io.sinter.engine.protect.Incident;
import io.sinter.engine.protect.MaintainedTable;
import io.sinter.engine.protect.Writers;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The gate of each maintained table, at which clients' commits and maintenance take turns. It only
 * spares them conflicts: every commit is validated whether or not it held the gate.
 */
public final class Gates {
  /** Longer than any commit should take. A holder that dies frees the gate sooner. */
  private static final Duration LEASE = Duration.ofMinutes(1);

  private static final Logger LOG = LoggerFactory.getLogger(Gates.class);

  private static final Duration LOOK_UP = Duration.ofSeconds(2);

  private final Directory directory;
  private final Catalogs catalogs;
  private final Clock clock;
  private final SharedMap<Boolean> locks;
  private final SharedMap<Writers> writers;
  private final SharedMap<Boolean> rebased;
  private final SharedReceipts receipts;
  private final Marks marks;
  private final Rides rides;
  private final GateMeters meters;

  public Gates(
      Cluster cluster,
      Directory directory,
      Catalogs catalogs,
      Store store,
      MeterRegistry registry,
      Clock clock) {
    this.directory = directory;
    this.catalogs = catalogs;
    this.clock = clock;
    this.locks = cluster.map("gates", Boolean.class);
    this.writers = cluster.map("writers", Writers.class);
    this.rebased = cluster.map("rebased-writers", Boolean.class);
    this.receipts = new SharedReceipts(cluster, store.receipts());
    this.marks = new Marks(store.database(), clock);
    this.rides = new Rides(cluster);
    this.meters = new GateMeters(registry, store.counters());
  }

  /** Gives a run the table's gate, and lets every node know of the run's commits. */
  public Surroundings surround(Maintained table, Surroundings plain) {
    return plain
        .with(new SharingJournal(plain.journal(), table, receipts, meters))
        .withGate(new MaintenanceGate(this, rides, table, plain.progress(), clock));
  }

  /** Waits for the gates of those of a commit's tables that are maintained, up to their limit. */
  public Turn enter(String catalog, Collection<Commit> commits) {
    Map<TableIdentifier, Maintained> maintained = new HashMap<>();
    for (Commit commit : commits) {
      TableName name = TableName.of(catalog, commit.table());
      directory
          .maintainedAsKnownHere(name)
          .or(() -> underAnotherName(name, commit))
          .ifPresent(table -> maintained.put(commit.table(), table));
    }
    return new Turn(this, rides, meters, maintained, clock);
  }

  /** The catalog may take other spellings of a name, or the table may have just been renamed. */
  private Optional<Maintained> underAnotherName(TableName name, Commit commit) {
    Optional<String> uuid = commit.assertedUuid();
    return uuid.isPresent()
        ? directory.maintainedAsKnownHere(new TableId(name.catalog(), uuid.get()))
        : directory.maintainedInAnyCase(name).filter(table -> !isOtherTable(name, table.id()));
  }

  private boolean isOtherTable(TableName name, TableId id) {
    try {
      return Brief.call(Brief.ROUND_TRIP, () -> directory.status(name).flatMap(TableStatus::id))
          .filter(known -> !known.equals(id))
          .isPresent();
    } catch (RuntimeException e) {
      // The guard and the rebase go by the table that the client loads, so a wrong gate is
      // harmless.
      return false;
    }
  }

  /**
   * Notes that a client's commit of these snapshots came through the proxy. It never fails.
   *
   * @param landed false if the outcome is unknown, as it also is for a table that does not exist
   */
  public void passed(String catalog, TableIdentifier table, List<Long> snapshots, boolean landed) {
    TableName name = TableName.of(catalog, table);
    try {
      Brief.run(
          Brief.ROUND_TRIP,
          () -> {
            if (!snapshots.isEmpty() && (landed || directory.status(name).isPresent())) {
              directory.noteProxied(name, snapshots);
            }
          });
    } catch (RuntimeException e) {
      LOG.debug(
          "Cannot record that a commit to {} came through the proxy: {}", name, Causes.describe(e));
    }
  }

  public ProtectionCounts counts(TableId table) {
    return meters.counts(table);
  }

  public Marks marks() {
    return marks;
  }

  /** Whether a row-level writer is at work, also one whose proxy is cut off from this node. */
  boolean hasActiveWriter(Maintained table) {
    try {
      return clock.instant().isBefore(writers(table).quietAt()) || marks.holds(writing(table));
    } catch (StoreException e) {
      // Nothing can be published meanwhile anyway.
      return true;
    }
  }

  Optional<SharedMap.Held> lock(Maintained table, Duration wait) {
    return locks.lock(table.id(), wait, LEASE);
  }

  private static String writing(Maintained table) {
    return "writing " + table.id();
  }

  private Writers writers(Maintained table) {
    return writers.get(table.id()).orElse(Writers.NONE);
  }

  /** A note that is lost to a race, which takes a commit outside the gate, costs one conflict. */
  Writers note(Maintained table, String writer) {
    Instant now = clock.instant();
    Duration maxWait = table.policy().get(Keys.MAX_WAIT);
    // Before any call to the cluster, which may stand still.
    marks.set(writing(table), Writers.NONE.after(writer, now, maxWait).quietAt());
    Writers noted = writers(table).after(writer, now, maxWait);
    marks.set(writing(table), noted.quietAt());
    writers.put(table.id(), noted, Duration.between(now, noted.quietAt()).plus(maxWait));
    return noted;
  }

  MaintainedTable view(Maintained table) {
    return new MaintainedTable() {
      @Override
      public FileIO io() {
        return catalogs.storage(table.name());
      }

      @Override
      public boolean protectsWriters() {
        return table.policy().get(Keys.PROTECT_WRITERS);
      }

      @Override
      public List<Receipt> receipts() {
        return receipts.live(table.id());
      }

      @Override
      public boolean wasRebased(String writer) {
        return recall(table, "rebased " + table.id() + " " + writer).orElse(true);
      }

      @Override
      public void markRebased(String writer) {
        remember(table, "rebased " + table.id() + " " + writer);
      }

      @Override
      public boolean isInDoubt(long snapshotId) {
        // Every ordinary conflict asks, and must stay one while the cluster stands still.
        return recall(table, "in doubt " + table.id() + " " + snapshotId).orElse(false);
      }

      @Override
      public void markInDoubt(long snapshotId) {
        remember(table, "in doubt " + table.id() + " " + snapshotId);
      }

      @Override
      public void count(Incident incident) {
        meters.count(table, Count.of(incident), 1);
      }
    };
  }

  private void remember(Maintained table, String fact) {
    Duration age = table.policy().get(Keys.ROW_MAP_AGE);
    marks.set(fact, clock.instant().plus(age));
    try {
      Brief.run(Brief.ROUND_TRIP, () -> rebased.put(fact, true, age));
    } catch (RuntimeException e) {
      LOG.debug(
          "Cannot tell the other nodes of a rebase on {}, so only the store records it: {}",
          table.name(),
          Causes.describe(e));
    }
  }

  /** Empty if no answer comes in time. */
  private Optional<Boolean> recall(Maintained table, String fact) {
    try {
      return Brief.call(LOOK_UP, () -> Optional.of(rebased.contains(fact) || isMarked(fact)));
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot look up which commits to {} were rebased: {}", table.name(), Causes.describe(e));
      return Optional.empty();
    }
  }

  private boolean isMarked(String fact) {
    try {
      return marks.holds(fact);
    } catch (StoreException e) {
      // The guard runs without the store too, on what the cluster remembers.
      return false;
    }
  }
}
