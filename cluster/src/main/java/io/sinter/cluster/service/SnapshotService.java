package io.sinter.cluster.service;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.api.DeletionPage;
import io.sinter.cluster.api.SnapshotPage;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.cleanup.CleanupContexts;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.store.DeletionStore;
import io.sinter.cluster.store.PageRequest;
import io.sinter.cluster.store.Store;
import io.sinter.engine.internal.cleanup.SnapshotHistory;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Shows a table's snapshots and its deletion queue. It changes nothing.
 *
 * @param store null for a standalone command that has never made a run
 */
public record SnapshotService(Catalogs catalogs, Jobs jobs, @Nullable Store store, Clock clock) {
  public SnapshotPage list(TableName name, PageRequest window) {
    Table table = catalogs.load(name);
    TableId id = TableId.of(name.catalog(), table);
    CleanupContexts contexts = jobs.contexts(catalogs, store);
    SnapshotHistory all =
        SnapshotHistory.of(
            FrozenTable.of(table),
            catalogs.storedPolicy(name, table),
            contexts.plannedSnapshots(id),
            contexts.runsBySnapshot(id),
            clock.instant());
    List<SnapshotHistory.Entry> oldestFirst = new ArrayList<>(all.snapshots());
    Collections.reverse(oldestFirst);
    return new SnapshotPage(
        name,
        new SnapshotHistory(window.slice(oldestFirst), all.kept(), all.warnings()),
        oldestFirst.size());
  }

  /** This needs a store. */
  public DeletionPage deletions(TableName name, DeletionStore.State state, int offset, int limit) {
    TableId id = catalogs.idOf(name);
    DeletionStore deletions = requireNonNull(store).deletions();
    return new DeletionPage(deletions.backlog(id), deletions.entries(id, state, offset, limit));
  }
}
