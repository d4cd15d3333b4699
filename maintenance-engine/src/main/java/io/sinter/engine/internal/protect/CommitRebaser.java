package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Makes a client's commit anew, for the table as it is after the intervening snapshots. {@code
 * creating} hears of each file before it is written.
 */
record CommitRebaser(
    CommitRequest commit,
    InterveningSnapshots intervening,
    List<CompactReceipt> receipts,
    SnapshotFilesCache fileCache,
    Consumer<String> creating) {
  /** A branch that exists only in memory, and stands wherever the next snapshot is to follow. */
  private static final String SCRATCH = "sinter-rebase";

  /** For a commit that has passed {@link #checkCommit}, or holds only snapshots and their refs. */
  CommitRequest replayOnto(FrozenTable stored, ParsedCommit parsed) throws CommitConflictException {
    parsed.checkPositionDeleteFiles();
    FrozenTable table = commit.applyMetadataUpdates(stored);
    OutputFiles files = new OutputFiles(table, creating);
    DeleteFileWriter deletes = new DeleteFileWriter(files);
    Map<Long, InterveningSnapshots.@Nullable Path> paths = pathsBySnapshot();
    Map<Long, ClientSnapshot> replayed = new HashMap<>();
    for (ParsedCommit.Step step : parsed.steps()) {
      ClientSnapshot snapshot = step.snapshot();
      checkSnapshot(table, step);
      Long parentId = snapshot.parentId();
      InterveningSnapshots.Path path = paths.get(snapshot.id());
      if (path != null) {
        checkAgainstIntervening(table, step.change(), path);
        if (!replayed.containsKey(parentId)) {
          parentId = path.to();
        }
      }
      SnapshotFiles head = filesAt(table, parentId);
      SnapshotEdit edit = new SnapshotReplayer(fileCache, head, step, deletes).replay(receipts);
      if (path != null && path.concurrent()) {
        edit.mergeSmallManifests();
      }
      Snapshot written =
          new SnapshotWriter(snapshot.id(), files)
              .write(head, SCRATCH, snapshot.parse().operation(), edit, Map.of());
      replayed.put(snapshot.id(), snapshot.rebasedAs(written));
      table = table.at(TableMetadata.buildFrom(table.metadata()).addSnapshot(written).build());
    }
    return commit.withSnapshots(replayed, intervening);
  }

  /** How the base of each snapshot has moved. It is null for one whose base stays. */
  private Map<Long, InterveningSnapshots.@Nullable Path> pathsBySnapshot()
      throws CommitConflictException {
    Map<Long, InterveningSnapshots.@Nullable Path> paths = new HashMap<>();
    for (CommitRequest.Tip tip : commit.tips()) {
      InterveningSnapshots.Path path = intervening.bases().get(tip.name());
      for (ClientSnapshot snapshot : tip.snapshots()) {
        if (paths.containsKey(snapshot.id()) && !Objects.equals(paths.get(snapshot.id()), path)) {
          throw new CommitConflictException("it adds one snapshot to branches that have diverged");
        }
        paths.put(snapshot.id(), path);
      }
    }
    return paths;
  }

  private SnapshotFiles filesAt(FrozenTable table, @Nullable Long snapshotId)
      throws CommitConflictException {
    TableMetadata.Builder metadata = TableMetadata.buildFrom(table.metadata()).removeRef(SCRATCH);
    if (snapshotId == null) {
      return fileCache.of(table.at(metadata.removeRef(SnapshotRef.MAIN_BRANCH).build()), null);
    } else if (table.snapshot(snapshotId) == null) {
      throw new CommitConflictException("its parent snapshot has expired");
    }
    return fileCache.of(
        table.at(metadata.setBranchSnapshot(snapshotId, SCRATCH).build()),
        table.snapshot(snapshotId));
  }

  void checkCommit(FrozenTable stored) throws CommitConflictException {
    if (UnsupportedFeatures.whyNotWritable(stored).isPresent()) {
      throw new CommitConflictException("Sinter cannot write to this table");
    }
    Optional<String> update = commit.unrebasableUpdate();
    if (update.isPresent()) {
      throw new CommitConflictException(
          "it has an update that Sinter cannot apply to a newer snapshot");
    }
    // Only its stale sequence number kept such a commit from undoing another writer's.
    if (commit.movesUnassertedRef()) {
      throw new CommitConflictException(
          "it moves a branch or tag without asserting its current snapshot");
    }
    for (CommitRequest.Tip tip : commit.tips()) {
      if (tip.name().equals(SnapshotRef.MAIN_BRANCH)) {
        checkMain(tip);
      }
    }
  }

  /** Main may get new snapshots, or be fast-forwarded to a branch that Sinter has moved. */
  private void checkMain(CommitRequest.Tip tip) throws CommitConflictException {
    InterveningSnapshots.Path path = intervening.bases().get(tip.name());
    Set<Long> allowed = new HashSet<>();
    tip.snapshots().forEach(snapshot -> allowed.add(snapshot.id()));
    if (path != null) {
      allowed.add(path.from());
    }
    if (!commit.mainUpdates().allMatch(allowed::contains)) {
      throw new CommitConflictException("it moves the main branch to an existing snapshot");
    }
    Long asserted = commit.assertedRefs().getOrDefault(tip.name(), Optional.empty()).orElse(null);
    if (path == null && !Objects.equals(tip.baseId(), asserted)) {
      throw new CommitConflictException("it does not build on the snapshot that it asserts");
    }
  }

  private static void checkSnapshot(FrozenTable table, ParsedCommit.Step step)
      throws CommitConflictException {
    ClientSnapshot snapshot = step.snapshot();
    if (!snapshot.hasOperation(DataOperations.APPEND)
        && !snapshot.hasOperation(DataOperations.OVERWRITE)
        && !snapshot.hasOperation(DataOperations.DELETE)) {
      throw new CommitConflictException("it is neither an append, an overwrite nor a delete");
    }
    if ((table.formatVersion() >= 2) != (snapshot.sequenceNumber() > 0)
        || (table.formatVersion() >= 3) != snapshot.json().hasNonNull("first-row-id")) {
      throw new CommitConflictException("it was written for another format version");
    }
    if (step.base() == null && mayRemoveFiles(table, snapshot)) {
      throw new CommitConflictException("its parent snapshot has expired");
    }
  }

  /** A writer can drop a manifest without a trace in the others, so the summary has a say too. */
  private static boolean mayRemoveFiles(FrozenTable table, ClientSnapshot snapshot) {
    boolean append = snapshot.hasOperation(DataOperations.APPEND);
    boolean countsNone =
        snapshot.json().path("summary").has(SnapshotSummary.TOTAL_DATA_FILES_PROP)
            && snapshot.summaryCount(SnapshotSummary.DELETED_FILES_PROP) == 0
            && snapshot.summaryCount(SnapshotSummary.REMOVED_DELETE_FILES_PROP) == 0;
    // Java's appends drop delete files that apply to nothing any more.
    return !(append || countsNone)
        || snapshot.parse().allManifests(table.io()).stream()
            .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.id()))
            .filter(manifest -> !append || manifest.content() == ManifestContent.DATA)
            .anyMatch(ManifestFile::hasDeletedFiles);
  }

  /** Appends and equality deletes do not, and mean the same whatever rows the table holds. */
  private boolean referencesExistingFiles(FrozenTable table, SnapshotDiff change) {
    Set<String> own = change.addedData().keySet();
    return !change.removedData().isEmpty()
        || change.addedPositionDeletes().stream()
            .anyMatch(
                deletes -> !own.containsAll(fileCache.deletedRowsByFile(table, deletes).keySet()));
  }

  private void checkAgainstIntervening(
      FrozenTable table, SnapshotDiff change, InterveningSnapshots.Path path)
      throws CommitConflictException {
    if (path.changesRows() && referencesExistingFiles(table, change)) {
      throw new CommitConflictException(
          path.hasEffect(CommitReceipt.Effect.REMOVES_ROWS)
              ? "row retention has removed rows that it may have read"
              : "an undo has restored rows that it did not read");
    }
    for (DeleteFile deletes : change.addedEqualityDeletes()) {
      if (path.hasEffect(CommitReceipt.Effect.REPARTITIONS)
          && deletes.specId() != table.spec().specId()
          && table.spec(deletes.specId()).isPartitioned()) {
        throw new CommitConflictException(
            "it deletes under an old partition spec, whose rows were moved to the current one");
      }
      if (path.movesRows()
          && deletes.equalityFieldIds().stream()
              .anyMatch(id -> table.schema().findField(id) == null)) {
        throw new CommitConflictException(
            "it deletes by a dropped column, which compacted files lack");
      }
    }
  }
}
