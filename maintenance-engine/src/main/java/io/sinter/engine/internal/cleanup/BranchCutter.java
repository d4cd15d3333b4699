package io.sinter.engine.internal.cleanup;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.ownership.DeletionQueue.PendingExpiry;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Gives each {@link RootedBranch} its new root. That is a commit of its own, before the one that
 * removes snapshots, so that a catalog which ignores it has broken nothing.
 */
final class BranchCutter {
  private final JobContext context;
  private final DeletionQueue queue;

  BranchCutter(JobContext context) {
    this.context = context;
    this.queue = context.cleanup().queue();
  }

  static Set<Long> newRoots(RetainedSnapshots retained, Set<Long> going) {
    return retained.rooted().stream()
        .flatMap(branch -> branch.newRoot(going).stream())
        .map(Snapshot::snapshotId)
        .collect(toSet());
  }

  static List<String> describe(RetainedSnapshots retained, Set<Long> going) {
    return newRoots(retained, going).stream()
        .map(
            "Snapshot %d loses its parent, because upserting writers need a history that ends in a snapshot without one."
                ::formatted)
        .toList();
  }

  /**
   * Cuts the branches, where the catalog allows it.
   *
   * @param decide gives the new roots for the version that is loaded under the gate
   * @return why expiry must leave a branch as it is
   */
  Optional<String> cut(
      RetainedSnapshots retained, Set<Long> going, Function<FrozenTable, Set<Long>> decide) {
    Set<Long> roots = newRoots(retained, going);
    if (roots.isEmpty()) {
      return Optional.empty();
    }
    TableMetadata base;
    try {
      base =
          new ExpiryCommit(context.table(), queue, context.runContext())
              .commit(current -> PendingExpiry.ofRoots(decide.apply(current)))
              .base();
    } catch (CancellationException e) {
      throw e;
    } catch (CatalogRejectionException e) {
      context.progress().log(Causes.describe(e));
      setPendingRoots(roots);
      return whyExpiryWaits(retained, going);
    } catch (RuntimeException e) {
      if (retained.rooted().stream().anyMatch(branch -> branch.mustWaitForCut(going))) {
        throw e;
      }
      context.progress().log("Expiry goes on without a new first snapshot: " + Causes.describe(e));
      return Optional.empty();
    }
    // The commit's own answer shows it even where loads come from a replica, but only a load shows
    // that the catalog has stored it.
    FrozenTable answer = FrozenTable.of(context.table());
    TableMetadata stored = FrozenTable.reload(context.table()).metadata();
    Set<Long> ignored =
        pendingRoots().stream().filter(id -> hasParent(stored, id)).collect(toSet());
    finish(answer, base);
    setPendingRoots(ignored);
    return whyExpiryWaits(retained, going);
  }

  /** Goes by the last attempt, whose roots stay pending until the table shows them. */
  Optional<String> whyExpiryWaits(RetainedSnapshots retained, Set<Long> going) {
    Set<Long> tried = pendingRoots();
    return retained.rooted().stream()
        .filter(branch -> branch.mustWaitForCut(going))
        .filter(
            branch ->
                branch.history().stream()
                    .anyMatch(
                        snapshot ->
                            snapshot.parentId() != null && tried.contains(snapshot.snapshotId())))
        .findFirst()
        .map(
            branch ->
                "Expiry waits, because it would stop the upserts on the branch %s. Their writer needs a history that ends in a snapshot without a parent, and the catalog has not let Sinter take the parent from one."
                    .formatted(branch.name()));
  }

  void finishInterrupted() {
    if (!pendingRoots().isEmpty()) {
      finish(FrozenTable.reload(context.table()), null);
    }
  }

  /**
   * The catalog drops a ref that was set on a root at the last moment, as it would in an expiry.
   */
  private void finish(FrozenTable head, @Nullable TableMetadata base) {
    Set<Long> roots = pendingRoots();
    Set<Long> open = roots.stream().filter(id -> hasParent(head.metadata(), id)).collect(toSet());
    Set<Long> cut =
        roots.stream()
            .filter(id -> head.snapshot(id) != null && !open.contains(id))
            .collect(toSet());
    TableMetadata before =
        cut.isEmpty()
            ? null
            : MetadataLog.findNewest(
                    head, base, version -> cut.stream().anyMatch(id -> hasParent(version, id)))
                .orElse(null);
    if (before != null) {
      LateRefRestorer.restoreAfterCommit(context, head, base, before, PendingExpiry.ofRoots(cut));
    }
    // An expiry whose outcome is unknown still needs the longer log.
    if (queue.pendingExpiry().filter(pending -> !pending.snapshots().isEmpty()).isEmpty()) {
      MetadataLog.restoreLimit(context.table(), before, context.progress()::log);
    }
    setPendingRoots(open);
  }

  private Set<Long> pendingRoots() {
    return queue.pendingExpiry().map(PendingExpiry::roots).orElse(Set.of());
  }

  private void setPendingRoots(Set<Long> roots) {
    PendingExpiry pending =
        queue.pendingExpiry().orElse(PendingExpiry.ofRoots(roots)).withRoots(roots);
    queue.setPendingExpiry(pending.hasWork() ? pending : null);
  }

  private static boolean hasParent(TableMetadata version, long id) {
    return version.snapshot(id) != null && version.snapshot(id).parentId() != null;
  }
}
