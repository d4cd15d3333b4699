package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.cleanup.SnapshotRestorer.Timestamps;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Restores the tags, branches and held snapshots that were set between expiry's last load of a
 * table and its commit. A commit can assert neither that no ref is new nor what a ref retains, so
 * the catalog silently drops such a ref along with its snapshot, or gives it its old settings.
 *
 * @param base the version that expiry decided on, if this process still has it
 * @param before the version that the catalog applied the commit to
 * @param retained what expiry would have kept of {@code before}
 */
record LateRefRestorer(
    Table table,
    @Nullable TableMetadata base,
    TableMetadata before,
    RetainedSnapshots retained,
    Clock clock) {
  private static final int MAX_TRIES = 50;

  /** Failures that no other writer's commit explains. */
  private static final int MAX_REFUSALS = 3;

  /** The catalog will not take the refs back. */
  static final class NotRestoredException extends IllegalStateException {
    NotRestoredException(String message, RuntimeException cause) {
      super(message, cause);
    }
  }

  /** Restores what a commit has lost, and pauses the table's deletions if it cannot. */
  static void restoreAfterCommit(
      JobContext context,
      FrozenTable head,
      @Nullable TableMetadata base,
      TableMetadata before,
      DeletionQueue.PendingExpiry pending) {
    RetainedSnapshots retained =
        RetainedSnapshots.of(
            before, context.request().policy().withHoldsOf(head), Set.of(), context.now());
    try {
      for (String name :
          new LateRefRestorer(context.table(), base, before, retained, context.runContext().clock())
              .restore(head, pending)) {
        context.progress().log("Restored the " + name + ", which was set during the expiry.");
      }
    } catch (NotRestoredException e) {
      context.cleanup().queue().suspend(Causes.describe(e));
      context.cleanup().queue().setPendingExpiry(null);
      throw new IllegalStateException("Deletes for this table are paused until you resume them", e);
    }
  }

  /**
   * It takes no gate and no checkpoint: it disturbs no writer, and a cancel must not leave a ref
   * lost.
   *
   * @return what was put back, such as "ref audit"
   */
  List<String> restore(FrozenTable expired, DeletionQueue.PendingExpiry pending) {
    List<String> names = new ArrayList<>();
    damagedRefs(expired.metadata(), pending).keySet().forEach(name -> names.add("ref " + name));
    Set<Long> lost = lostSnapshots(expired, pending);
    holdPins()
        .filter(hold -> !Collections.disjoint(hold.snapshots(), lost))
        .forEach(hold -> names.add("hold " + hold.name()));
    FrozenTable head = expired;
    Timestamps timestamps = Timestamps.ORIGINAL;
    for (int tries = 1, refusals = 0; ; tries++) {
      Map<String, SnapshotRef> refs = damagedRefs(head.metadata(), pending);
      Set<Long> held = lostSnapshots(head, pending);
      if (refs.isEmpty() && held.isEmpty()) {
        return names;
      }
      try {
        commit(head, refs, held, timestamps);
        return names;
      } catch (RuntimeException e) {
        String tried = head.metadata().metadataFileLocation();
        head = FrozenTable.reload(table);
        boolean unchanged = Objects.equals(tried, head.metadata().metadataFileLocation());
        if (CatalogAnswer.of(e) == CatalogAnswer.BAD_REQUEST
            || (unchanged && !(e instanceof CommitStateUnknownException))) {
          timestamps = Timestamps.FRESH;
        }
        refusals += unchanged ? 1 : 0;
        if (refusals == MAX_REFUSALS || tries == MAX_TRIES) {
          throw new NotRestoredException(
              "The %s was set while its snapshot expired, and cannot be restored. No file was deleted, and %s still has the snapshot."
                  .formatted(String.join(" and the ", names), before.metadataFileLocation()),
              e);
        }
      }
    }
  }

  private Stream<RetainedSnapshots.Pin> holdPins() {
    return retained.pins().stream().filter(pin -> pin.kind() == RetainedSnapshots.Kind.HOLD);
  }

  /**
   * A hold is a property, which a commit cannot assert either. A root is lost too, if the history
   * that was cut from it is needed after all.
   */
  private Set<Long> lostSnapshots(FrozenTable head, DeletionQueue.PendingExpiry pending) {
    Set<Long> lost =
        holdPins()
            .flatMap(hold -> hold.snapshots().stream())
            .filter(id -> pending.snapshots().contains(id) && head.snapshot(id) == null)
            .collect(Collectors.toCollection(HashSet::new));
    Set<Long> expiring = ReachableFiles.ids(retained.expiring(before));
    for (long root : pending.roots()) {
      Long parent = isCut(head.metadata(), root) ? before.snapshot(root).parentId() : null;
      if (parent != null && head.snapshot(parent) != null && !expiring.contains(parent)) {
        lost.add(root);
      }
    }
    return lost;
  }

  private boolean isCut(TableMetadata head, long id) {
    return head.snapshot(id) != null
        && head.snapshot(id).parentId() == null
        && before.snapshot(id) != null
        && before.snapshot(id).parentId() != null;
  }

  /** The refs that the expiry dropped or reset against the rules, as they should be. */
  private SortedMap<String, SnapshotRef> damagedRefs(
      TableMetadata head, DeletionQueue.PendingExpiry pending) {
    SortedMap<String, SnapshotRef> refs = new TreeMap<>();
    for (String name : before.refs().keySet()) {
      SnapshotRef ref = before.ref(name);
      SnapshotRef now = head.ref(name);
      if (now == null) {
        boolean dropped =
            pending.refs().containsKey(name)
                || (pending.snapshots().contains(ref.snapshotId())
                    && head.snapshot(ref.snapshotId()) == null)
                || (pending.roots().contains(ref.snapshotId()) && isCut(head, ref.snapshotId()));
        if (dropped && !retained.agedRefs().containsKey(name)) {
          refs.put(name, ref);
        }
      } else if (base != null
          && base.ref(name) != null
          && !ref.equals(base.ref(name))
          && now.equals(movedTo(base.ref(name), now))) {
        refs.put(name, movedTo(ref, now));
      }
    }
    refs.entrySet().removeIf(ref -> ref.getValue().equals(head.ref(ref.getKey())));
    return refs;
  }

  private void commit(
      FrozenTable head, Map<String, SnapshotRef> refs, Set<Long> held, Timestamps timestamps) {
    Set<Long> needed = new HashSet<>(held);
    for (String name : refs.keySet()) {
      SnapshotRef ref = before.ref(name);
      needed.add(ref.snapshotId());
      if (ref.isBranch()) {
        for (Snapshot ancestor : SnapshotUtil.ancestorsOf(ref.snapshotId(), before::snapshot)) {
          needed.add(ancestor.snapshotId());
        }
      }
    }
    retained.expiring(before).forEach(snapshot -> needed.remove(snapshot.snapshotId()));
    needed.removeIf(id -> head.snapshot(id) != null && !held.contains(id));
    // A snapshot whose files someone else has deleted would break the table's readers.
    needed.forEach(id -> before.snapshot(id).allManifests(head.io()));
    TableMetadata.Builder updated =
        SnapshotRestorer.restore(head.metadata(), before, needed, timestamps, clock.instant());
    refs.forEach(updated::setRef);
    ((HasTableOperations) table).operations().commit(head.metadata(), updated.build());
  }

  /** With the settings of {@code ref}, at the snapshot of {@code place}. */
  private static SnapshotRef movedTo(SnapshotRef ref, SnapshotRef place) {
    return SnapshotRef.builderFrom(ref, place.snapshotId()).build();
  }
}
