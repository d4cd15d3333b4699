package io.sinter.engine.internal.plan;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotIndex;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.util.WapUtil;

/**
 * The write-audit-publish work that builds on the head of main. Its owner publishes it with a
 * fast-forward, which a client refuses once main has moved elsewhere. Any writer's commit to main
 * ends that, so a table gets no worse while maintenance holds back for such work.
 *
 * @param branches each branch that is at the head or descends from it, with the snapshots that it
 *     adds, the oldest first
 */
public record UnpublishedWork(FrozenTable table, SortedMap<String, List<Snapshot>> branches) {
  /** A longer branch takes so long to move that its active writer would always get there first. */
  private static final int MAX_SNAPSHOTS_WHILE_ACTIVE = 100;

  public static UnpublishedWork of(FrozenTable table) {
    SortedMap<String, List<Snapshot>> branches = new TreeMap<>();
    table
        .refs()
        .forEach(
            (name, ref) -> {
              if (ref.isBranch() && !name.equals(SnapshotRef.MAIN_BRANCH)) {
                snapshotsAfterHead(table.metadata(), ref.snapshotId())
                    .ifPresent(own -> branches.put(name, own));
              }
            });
    return new UnpublishedWork(table, branches);
  }

  /** The snapshots from the head of main, exclusive, to this one. Empty if no such path is kept. */
  public static Optional<List<Snapshot>> snapshotsAfterHead(TableMetadata table, long tip) {
    Snapshot head = table.currentSnapshot();
    List<Snapshot> after = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(tip, table::snapshot)) {
      if (head != null && snapshot.snapshotId() == head.snapshotId()) {
        Collections.reverse(after);
        return Optional.of(after);
      }
      after.add(snapshot);
    }
    return Optional.empty();
  }

  /**
   * Whether somebody may have worked on one of the branches since that time. A ref has no time of
   * its own, so any change of the table counts, unless it is the one that last moved main.
   */
  public boolean isActiveSince(Instant time) {
    TableMetadata metadata = table.metadata();
    List<TableMetadata.MetadataLogEntry> versions = metadata.previousFiles();
    List<HistoryEntry> heads = metadata.snapshotLog();
    boolean mainMovedLast =
        !versions.isEmpty()
            && !heads.isEmpty()
            && versions.get(versions.size() - 1).timestampMillis()
                < heads.get(heads.size() - 1).timestampMillis();
    return !branches.isEmpty()
        && !mainMovedLast
        && metadata.lastUpdatedMillis() > time.toEpochMilli();
  }

  /**
   * Why no snapshot may follow the head, though it keeps every row and takes the branches along.
   */
  public Optional<String> whyMainMustStay(Instant activeSince) {
    for (Map.Entry<String, List<Snapshot>> branch : branches.entrySet()) {
      List<Snapshot> own = branch.getValue();
      if (own.stream().anyMatch(one -> DataOperations.REPLACE.equals(one.operation()))) {
        return Optional.of(cannotMove(branch.getKey(), "one of its own snapshots is a compaction"));
      } else if (own.size() > MAX_SNAPSHOTS_WHILE_ACTIVE && isActiveSince(activeSince)) {
        return Optional.of(
            cannotMove(
                branch.getKey(),
                "it is in use and has more than " + MAX_SNAPSHOTS_WHILE_ACTIVE + " snapshots"));
      }
    }
    return stagedProblem();
  }

  /** Why no snapshot that changes rows may follow the head. */
  public Optional<String> whyRowsMustStay() {
    return branches.isEmpty()
        ? stagedProblem()
        : Optional.of(cannotMove(branches.firstKey(), "its rows would change too"));
  }

  /** {@code cause} completes "because". */
  public static String cannotMove(String branch, String cause) {
    return ("The branch %s builds on main and could no longer be fast-forwarded. Sinter cannot move"
            + " it along, because %s. Publish or drop the branch, or keep its rows with a tag.")
        .formatted(branch, cause);
  }

  /** The plan, unless its commit could not be sent. */
  public JobPlan holdBack(JobPlan plan, JobRequest request, Instant now) {
    Optional<String> obstacle =
        JobRegistry.get(request.type()).descriptor().has(JobDescriptor.Effect.REMOVES_ROWS)
            ? whyRowsMustStay()
            : whyMainMustStay(now.minus(request.policy().get(PolicyKeys.MAX_WAIT)));
    return plan.hasWork() && obstacle.isPresent()
        ? JobPlan.noWork(ReasonCode.UNPUBLISHED_WORK, obstacle.get())
        : plan;
  }

  /** A note on the values of {@link #removedFiles}. */
  static Optional<String> describe(Collection<String> removed) {
    return removed.stream()
        .sorted()
        .findFirst()
        .map(
            branch ->
                "Leaving %s alone, which the unpublished branch %s replaces."
                    .formatted(Units.plural(removed.size(), "file"), branch));
  }

  /**
   * The hashes of the head's data files that a branch has removed, each with that branch. The
   * removal could not be repeated once they were merged with others.
   */
  Long2ObjectMap<String> removedFiles(SnapshotFiles head) {
    Long2ObjectMap<String> removed = new Long2ObjectOpenHashMap<>();
    branches.forEach(
        (name, own) -> {
          if (!own.stream().allMatch(one -> DataOperations.APPEND.equals(one.operation()))) {
            SnapshotIndex tip = head.at(own.get(own.size() - 1)).index();
            LongSet gone = new LongOpenHashSet();
            head.index().forEachDataFileOfManifestsNotIn(tip, file -> gone.add(file.hash()));
            tip.forEachDataFile(new LongOpenHashSet(gone), file -> gone.remove(file.hash()));
            gone.forEach(hash -> removed.putIfAbsent(hash, name));
          }
        });
    return removed;
  }

  /**
   * A staged snapshot is published by its id, so it cannot be moved. Only an append needs no move.
   */
  private Optional<String> stagedProblem() {
    Snapshot head = table.currentSnapshot();
    return table.metadata().snapshots().stream()
        .filter(one -> head != null && Objects.equals(one.parentId(), head.snapshotId()))
        .filter(one -> WapUtil.stagedWapId(one) != null)
        .filter(one -> !DataOperations.APPEND.equals(one.operation()))
        .findFirst()
        .map(
            one ->
                "The staged snapshot %d builds on main and could no longer be published. Publish or expire it."
                    .formatted(one.snapshotId()));
  }
}
