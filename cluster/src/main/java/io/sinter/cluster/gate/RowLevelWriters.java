package io.sinter.cluster.gate;

import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.store.WriterActivityStore;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.protect.WriterActivity;
import io.sinter.engine.internal.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all nodes know of each table's row-level writers. Its calls wait for the cluster. */
final class RowLevelWriters {
  private static final Logger LOG = LoggerFactory.getLogger(RowLevelWriters.class);

  private final SharedMap<WriterActivity> writers;
  private final SharedMap<Instant> lastMaintenance;
  private final WriterActivityStore store;
  private final Clock clock;

  RowLevelWriters(Cluster cluster, WriterActivityStore store, Clock clock) {
    this.writers = cluster.map("row-level-writers", WriterActivity.class);
    this.lastMaintenance = cluster.map("last-maintenance", Instant.class);
    this.store = store;
    this.clock = clock;
  }

  /** Whether a row-level writer is at work, also one whose proxy is cut off from this node. */
  boolean isAnyActive(MaintainedTable table) {
    try {
      return of(table).isBusy(clock.instant()) || store.isSet(writingKey(table));
    } catch (StoreException e) {
      // Nothing can be published meanwhile anyway.
      return true;
    }
  }

  WriterActivity recordCommit(MaintainedTable table, WriterActivity.Change change) {
    Duration maxWait = table.policy().get(PolicyKeys.MAX_WAIT);
    // Before any call to the cluster, which may stand still.
    store.set(writingKey(table), WriterActivity.NONE.withCommit(change, maxWait).quietAt());
    WriterActivity noted = update(table, known -> known.withCommit(change, maxWait));
    store.set(writingKey(table), noted.quietAt());
    return noted;
  }

  WriterActivity update(MaintainedTable table, UnaryOperator<WriterActivity> change) {
    WriterActivity known = of(table);
    // Most signals are a reader's, and change nothing.
    return change.apply(known).equals(known)
        ? known
        : writers.compute(
            table.id(),
            old -> change.apply(old.orElse(WriterActivity.NONE)),
            WriterActivity.MEMORY);
  }

  /** It never fails, because its caller has yet to record the commit's outcome. */
  void recordMaintenanceCommit(MaintainedTable table) {
    Instant now = clock.instant();
    Duration life = table.policy().get(PolicyKeys.MAX_WAIT);
    try {
      BoundedCalls.run(BoundedCalls.ROUND_TRIP, () -> lastMaintenance.put(table.id(), now, life));
    } catch (RuntimeException e) {
      LOG.debug(
          "Cannot tell the other nodes of a commit to {}: {}", table.name(), Causes.describe(e));
    }
  }

  /** It looks back no further than {@code publish.max-wait}. */
  boolean hasMaintenanceCommittedSince(MaintainedTable table, Instant time) {
    return lastMaintenance.get(table.id()).filter(time::isBefore).isPresent();
  }

  private WriterActivity of(MaintainedTable table) {
    return writers.get(table.id()).orElse(WriterActivity.NONE);
  }

  private static String writingKey(MaintainedTable table) {
    return "writing " + table.id();
  }
}
