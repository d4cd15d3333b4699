package io.sinter.cluster.cleanup;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.ownership.MemoryDeletionQueue;
import io.sinter.engine.internal.ownership.StoredRecords;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives cleanup a table's deletion queue, and all that it must leave alone.
 *
 * @param store null for a preview where no run has ever been made
 */
public record CleanupContexts(
    Catalogs catalogs, TableLocationIndexer indexer, @Nullable Store store) {

  /** Without a run, files can be deleted and none can be entered. */
  public CleanupContext of(TableName name, TableId id, @Nullable Run run) {
    return new CleanupContext(
        queue(name, id, run),
        new CleanupContext.ProtectionSource() {
          @Override
          public DeletionProtection forPlanning() {
            return protectionFor(indexer.recent(catalogs, store, name, id), name, id);
          }

          @Override
          public DeletionProtection forDeleting() {
            return protectionFor(freshIndex(), name, id);
          }
        },
        store == null ? StoredRecords.NONE : store.receipts().recordsOf(id));
  }

  /**
   * For previews of many tables, which share one index, or its failure. Each would otherwise load
   * all the others.
   */
  public BiFunction<TableName, TableId, CleanupContext> forManyPreviews() {
    FutureTask<TableLocationIndex> shared = new FutureTask<>(this::freshIndex);
    return (name, id) ->
        new CleanupContext(
            queue(name, id, null),
            () -> {
              TableLocationIndex index = resultOf(shared);
              return index.covers(catalogs.names(), name, id)
                  ? protectionFor(index, name, id)
                  : of(name, id, null).protection().forPlanning();
            });
  }

  private static TableLocationIndex resultOf(FutureTask<TableLocationIndex> once) {
    once.run();
    try {
      return once.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The preview was interrupted.");
    }
  }

  private DeletionQueue queue(TableName name, TableId id, @Nullable Run run) {
    return store == null ? new MemoryDeletionQueue() : store.deletions().queue(name, id, run);
  }

  /** Asks every catalog about every table now. */
  public TableLocationIndex freshIndex() {
    return indexer.fresh(catalogs, store);
  }

  public DeletionProtection protectionFor(TableLocationIndex index, TableName name, TableId id) {
    return index.protectionFor(
        name, id, store == null ? Set.of() : store.receipts().filesInUse(id), plannedSnapshots(id));
  }

  public Set<Long> plannedSnapshots(TableId id) {
    return store == null ? Set.of() : store.receipts().plannedSnapshots(id);
  }

  public Map<Long, String> runsBySnapshot(TableId id) {
    return store == null ? Map.of() : store.receipts().runsBySnapshot(id);
  }
}
