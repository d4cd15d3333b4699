package io.sinter.engine.internal.undo;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.files.AddedDeletes;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** The snapshots of main that follow an earlier one, and what their writers deleted. */
final class LaterSnapshots {
  private final FrozenTable table;
  private final SnapshotFilesCache fileCache;
  private final List<Snapshot> snapshots;
  private final Map<Long, List<DeleteFile>> addedDeletes = new HashMap<>();

  private LaterSnapshots(
      FrozenTable table, SnapshotFilesCache fileCache, List<Snapshot> snapshots) {
    this.table = table;
    this.fileCache = fileCache;
    this.snapshots = snapshots;
  }

  /** Empty unless the table has that snapshot, and an unbroken history from it to the head. */
  static Optional<LaterSnapshots> after(
      long snapshotId, FrozenTable table, SnapshotFilesCache fileCache) {
    List<Snapshot> later = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (snapshot.snapshotId() == snapshotId) {
        Collections.reverse(later);
        return Optional.of(new LaterSnapshots(table, fileCache, later));
      }
      later.add(snapshot);
    }
    return Optional.empty();
  }

  /** The oldest first. */
  List<Snapshot> all() {
    return snapshots;
  }

  static @Nullable String note(Snapshot snapshot, String key) {
    return snapshot.summary() == null ? null : snapshot.summary().get(key);
  }

  /** All that were added, whether or not a compaction has converted or dropped them since. */
  List<DeleteFile> equalityDeletes() {
    List<DeleteFile> all = new ArrayList<>();
    for (Snapshot snapshot : snapshots) {
      for (DeleteFile deletes : addedDeletes(snapshot)) {
        if (!DeleteIndex.isEquality(deletes)) {
          continue;
        } else if (deletes.dataSequenceNumber() != snapshot.sequenceNumber()) {
          throw new UndoRefusedException(
              "Snapshot %d has added the equality delete %s under another sequence number than its own, so Sinter cannot tell which restored rows it is meant for."
                  .formatted(snapshot.snapshotId(), deletes.location()));
        }
        all.add(deletes);
      }
    }
    return all;
  }

  /**
   * Whether the snapshot may come from a statement that searched the table's rows. Its condition is
   * recorded nowhere. A statement that found no row counts too, and an upsert by key does not.
   */
  boolean searchedRows(Snapshot snapshot) {
    if (DataOperations.REPLACE.equals(snapshot.operation())) {
      return false;
    }
    List<DeleteFile> deletes = addedDeletes(snapshot);
    if (deletes.isEmpty()) {
      return !DataOperations.APPEND.equals(snapshot.operation());
    }
    ChangedFiles changed = ChangedFiles.of(table, snapshot);
    return !changed.removed().isEmpty()
        || deletes.stream()
            .filter(file -> !DeleteIndex.isEquality(file))
            .map(file -> fileCache.deletedRowsByFile(table, file).keySet())
            .anyMatch(targets -> !changed.added().containsAll(targets));
  }

  private List<DeleteFile> addedDeletes(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    return AddedDeletes.isRuledOutBySummary(snapshot.operation(), summary)
        ? List.of()
        : addedDeletes.computeIfAbsent(
            snapshot.snapshotId(), id -> AddedDeletes.read(table, snapshot, any -> {}, () -> {}));
  }
}
