package io.sinter.cluster.readable;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.gate.CommitGates;
import io.sinter.cluster.schedule.Eligibility;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.schedule.RunQueue;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.ownership.ForeignFiles;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.readable.ReadableView;
import io.sinter.engine.internal.readable.ViewKeeper;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/**
 * One look at a table: it updates or removes the readable view, and has its old snapshots expire.
 */
public record ViewUpdater(
    Catalogs catalogs,
    TableStatusCache statuses,
    CommitGates gates,
    RunQueue queue,
    Store store,
    Jobs jobs,
    Clock clock) {
  private static final Duration BETWEEN_EXPIRIES = Duration.ofSeconds(10);

  /** Gives the table as it is afterwards. */
  FrozenTable update(TableName name, TableId id, ViewKeeper keeper, RunProgress progress) {
    Table table = catalogs.load(name);
    if (!TableId.of(name.catalog(), table).equals(id)) {
      return FrozenTable.of(table);
    }
    Policy policy = catalogs.policy(name, table);
    RunContext context =
        RunContext.standalone()
            .withProgress(progress)
            .withGate(gates.besideMain(MaintainedTable.of(name, id, policy)))
            .withOwnership(
                new ForeignFiles(
                    jobs.contexts(catalogs, store).of(name, id, null).protection(),
                    any -> statuses.hasOtherTableIn(table.location(), id)));
    if (policy.get(PolicyKeys.READABLE)) {
      keeper.update(table, context);
    } else {
      ViewKeeper.remove(table, context);
    }
    FrozenTable after = FrozenTable.of(table);
    try {
      expireOldCopies(name, id, after, policy.get(PolicyKeys.READABLE_RETAIN));
    } catch (RunInProgressException | StoreException e) {
      // The view needs neither a free table nor the store, and the next look tries again.
    }
    return after;
  }

  /**
   * Expiry reads all of a table's manifests, so it waits until it can remove many copies at once.
   */
  private void expireOldCopies(TableName name, TableId id, FrozenTable table, Duration retain) {
    Instant now = clock.instant();
    Instant lately = now.minus(Collections.max(List.of(retain, BETWEEN_EXPIRIES)));
    if (table.isGcEnabled()
        && !ReadableView.copiesReplacedBefore(table.metadata(), lately.minus(retain)).isEmpty()
        && store
            .runs()
            .latest(id, Run.Trigger.READABLE)
            .filter(run -> run.createdAt().isAfter(lately))
            .isEmpty()
        && new Eligibility(store, clock).backoffs(id, RunType.EXPIRE).isEmpty()) {
      queue.submit(name, id, RunType.EXPIRE, Run.Trigger.READABLE, Map.of());
    }
  }
}
