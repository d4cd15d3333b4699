package io.sinter.engine.internal.protect;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Repeats on a newer head the change of rows that a client's snapshot made to its parent. */
final class SnapshotReplayer {
  private final SnapshotFilesCache fileCache;
  private final SnapshotFiles head;
  private final FrozenTable table;
  private final ParsedCommit.Step step;
  private final SnapshotDiff change;
  private final Map<String, DataFile> own;
  private final SnapshotEdit edit = new SnapshotEdit();
  private final PositionDeleteEdit positions;

  /** Deletes on the head's files that cannot stay in the files that the client wrote them to. */
  private final Map<String, RoaringBitmap> rewritten = new HashMap<>();

  SnapshotReplayer(
      SnapshotFilesCache fileCache,
      SnapshotFiles head,
      ParsedCommit.Step step,
      DeleteFileWriter files) {
    this.fileCache = fileCache;
    this.table = head.table();
    this.step = step;
    this.change = step.change();
    this.own = change.addedData();
    this.head = head.select(namedFiles(change.addedPositionDeletes()));
    this.positions = new PositionDeleteEdit(this.head, edit, files);
  }

  SnapshotEdit replay(List<CompactReceipt> receipts) throws CommitConflictException {
    for (ContentFile<?> file : change.added()) {
      if (!Objects.equals(file.dataSequenceNumber(), step.snapshot().sequenceNumber())) {
        throw new CommitConflictException("it sets the sequence number of " + file.location());
      } else if (file instanceof DataFile data) {
        edit.add(withoutRowIds(data));
      } else if (DeleteIndex.isEquality(file)) {
        edit.add(file);
      }
    }
    rejectRestoredRows();
    removeData();
    addPositionDeletes(receipts);
    removeDeletes();
    if (!edit.removed().isEmpty()) {
      positions.moveSharedVectors();
    }
    return edit;
  }

  /** The files that the client removes, and those that these position deletes name. */
  private Set<String> namedFiles(List<DeleteFile> positionDeletes) {
    Set<String> named = new HashSet<>();
    change.removed().forEach(file -> named.add(file.location()));
    positionDeletes.forEach(deletes -> named.addAll(targets(deletes)));
    return named;
  }

  /** A reader numbers the rows from the client's stale first row id. They are numbered anew. */
  private DataFile withoutRowIds(DataFile file) {
    return file.firstRowId() == null
        ? file
        : DataFiles.builder(table.spec(file.specId())).copy(file).withFirstRowId(null).build();
  }

  /** Rows that a removed delete file hid may since have been dropped for good. */
  private void rejectRestoredRows() throws CommitConflictException {
    SnapshotFiles base = step.base();
    if (base == null
        || step.snapshot().hasOperation(DataOperations.APPEND)
        || change.removedDeletes().isEmpty()) {
      return;
    }
    Set<FileId> removed = FileId.of(change.removed());
    Set<String> superseded = new HashSet<>();
    change.addedPositionDeletes().forEach(deletes -> superseded.addAll(targets(deletes)));
    List<DeleteFile> byPosition =
        base.select(namedFiles(List.of())).deletes().all().stream()
            .filter(file -> removed.contains(FileId.of(file)) && !DeleteIndex.isEquality(file))
            .toList();
    DeleteIndex before = base.select(namedFiles(byPosition)).deletes();
    List<DeleteFile> gone =
        before.all().stream().filter(file -> removed.contains(FileId.of(file))).toList();
    Set<DeleteFile> neededElsewhere = before.reachingOutside(gone);
    for (DeleteFile deletes : gone) {
      if (neededElsewhere.contains(deletes)
          || before
              .targets(deletes)
              .filter(target -> !removed.contains(FileId.of(target)))
              .anyMatch(
                  target ->
                      DeleteIndex.isEquality(deletes) || !superseded.contains(target.location()))) {
        throw new CommitConflictException(
            "it restores deleted rows by removing " + deletes.location());
      }
    }
  }

  private void removeData() throws CommitConflictException {
    for (DataFile file : change.removedData()) {
      DataFile live = head.dataFile(file.location()).orElse(null);
      if (live == null) {
        throw new CommitConflictException(
            "it replaces " + file.location() + ", which was compacted");
      } else if (head.isListedTwice(file.location())) {
        throw new CommitConflictException(
            "it removes " + file.location() + ", which the table lists twice");
      }
      edit.remove(live);
      head.deletes().positionDeletesOf(live).stream()
          .filter(ContentFileUtil::isFileScoped)
          .forEach(edit::remove);
    }
  }

  private void addPositionDeletes(List<CompactReceipt> receipts) throws CommitConflictException {
    Set<String> moved = movedTargets(receipts);
    Map<String, RoaringBitmap> inOwn = new HashMap<>();
    List<DeleteFile> untouched = new ArrayList<>();
    Map<String, RoaringBitmap> inMoved = new HashMap<>();
    for (DeleteFile deletes : change.addedPositionDeletes()) {
      if (Collections.disjoint(targets(deletes), moved)) {
        untouched.add(deletes);
        continue;
      }
      PositionDeleteReader.read(table, deletes)
          .forEach(
              (target, rows) -> {
                if (own.containsKey(target)) {
                  addRows(inOwn, target, rows);
                } else if (moved.contains(target)) {
                  addRows(inMoved, target, rows);
                } else if (head.isLive(target)) {
                  addRows(rewritten, target, rows);
                }
              });
    }
    if (!inMoved.isEmpty()) {
      new RowPositionResolver(head, receipts).resolve(inMoved, rewritten);
    }
    Set<FileId> removed = FileId.of(change.removed());
    for (DeleteFile deletes : untouched) {
      if (isInOtherPartition(deletes)
          || (ContentFileUtil.isDV(deletes)
              && conflictsWithOtherDeletes(deletes.referencedDataFile(), removed))) {
        PositionDeleteReader.read(table, deletes)
            .forEach((target, rows) -> addRows(rewritten, target, rows));
      } else {
        edit.add(deletes);
      }
    }
    SnapshotFiles holders = head.covering(rewritten.keySet());
    for (String target : rewritten.keySet()) {
      if (edit.removes(holders.dataFile(target).orElseThrow())) {
        throw new CommitConflictException(
            "it both replaces " + target + " and deletes rows that were moved there");
      }
    }
    inOwn.forEach(
        (target, rows) -> positions.deleteFromAddedFile(requireNonNull(own.get(target)), rows));
    if (!rewritten.isEmpty()) {
      positions.deleteFromLiveFiles(rewritten);
    }
  }

  /**
   * Java clients write null for the partition value of a dropped column, and Java readers then
   * refuse the table, since the deletes are not in the partition of their file.
   */
  private boolean isInOtherPartition(DeleteFile deletes) {
    return Optional.ofNullable(ContentFileUtil.referencedDataFileLocation(deletes))
        .flatMap(head::dataFile)
        .filter(target -> !edit.removes(target))
        .filter(target -> !PartitionId.of(target).equals(PartitionId.of(deletes)))
        .isPresent();
  }

  /** The files that it deletes from, whose rows are now in others. */
  private Set<String> movedTargets(List<CompactReceipt> receipts) throws CommitConflictException {
    Set<String> gone = new HashSet<>();
    for (DeleteFile deletes : change.addedPositionDeletes()) {
      targets(deletes).stream()
          .filter(target -> !own.containsKey(target) && head.dataFile(target).isEmpty())
          .forEach(gone::add);
    }
    Set<String> moved = new HashSet<>();
    if (!gone.isEmpty()) {
      RowPositionResolver resolver = new RowPositionResolver(head, receipts);
      for (String target : gone) {
        if (resolver.needsRemapping(target)) {
          moved.add(target);
        }
      }
    }
    return moved;
  }

  /**
   * Whether the client's vector for a file would hide, or stand beside, deletes that it never saw.
   */
  private boolean conflictsWithOtherDeletes(String target, Set<FileId> removed) {
    return !own.containsKey(target)
        && (rewritten.containsKey(target)
            || head.dataFile(target).stream()
                .flatMap(file -> head.deletes().positionDeletesOf(file).stream())
                .anyMatch(deletes -> !removed.contains(FileId.of(deletes))));
  }

  /** Only those that the client's own files replace. Dead ones are left to the next compaction. */
  private void removeDeletes() {
    if (change.addedPositionDeletes().isEmpty()) {
      return;
    }
    Set<FileId> removed = FileId.of(change.removedDeletes());
    for (DeleteFile deletes : removed.isEmpty() ? List.<DeleteFile>of() : head.deletes().all()) {
      if (removed.contains(FileId.of(deletes))
          && !DeleteIndex.isEquality(deletes)
          && Collections.disjoint(targets(deletes), rewritten.keySet())) {
        edit.remove(deletes);
      }
    }
  }

  private Set<String> targets(DeleteFile deletes) {
    return fileCache.deletedRowsByFile(table, deletes).keySet();
  }

  private static void addRows(Map<String, RoaringBitmap> byFile, String file, RoaringBitmap rows) {
    byFile.computeIfAbsent(file, key -> new RoaringBitmap()).or(rows);
  }
}
