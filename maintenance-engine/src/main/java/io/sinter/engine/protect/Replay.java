package io.sinter.engine.protect;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.deletes.PositionDeleteFiles;
import io.sinter.engine.deletes.PositionDeletes;
import io.sinter.engine.layout.DeleteIndex;
import io.sinter.engine.layout.FileId;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.snapshot.Edit;
import io.sinter.engine.snapshot.PositionEdit;
import io.sinter.engine.storage.FrozenTable;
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

/**
 * Turns what a client's snapshot did to its parent into the same change of rows on a newer head.
 */
final class Replay {
  private final Layouts layouts;
  private final Layout head;
  private final FrozenTable table;
  private final Submission.Step step;
  private final Change change;
  private final Map<String, DataFile> own;
  private final Edit edit = new Edit();
  private final PositionEdit positions;

  /** Deletes on the head's files that cannot stay in the files that the client wrote them to. */
  private final Map<String, RoaringBitmap> rewritten = new HashMap<>();

  Replay(Layouts layouts, Layout head, Submission.Step step, PositionDeleteFiles files) {
    this.layouts = layouts;
    this.head = head;
    this.table = head.table();
    this.step = step;
    this.change = step.change();
    this.own = change.addedData();
    this.positions = new PositionEdit(head, edit, files);
  }

  Edit edit(List<Receipt> receipts) throws Conflict {
    for (ContentFile<?> file : change.added()) {
      if (!Objects.equals(file.dataSequenceNumber(), step.snapshot().sequenceNumber())) {
        throw new Conflict("it sets the sequence number of " + file.location());
      } else if (file instanceof DataFile data) {
        edit.add(withoutRowIds(data));
      } else if (DeleteIndex.isEquality(file)) {
        edit.add(file);
      }
    }
    refuseRestoringRows();
    removeData();
    addPositions(receipts);
    removeDeletes();
    if (!edit.removed().isEmpty()) {
      positions.moveSharedVectors();
    }
    return edit;
  }

  /** A reader numbers the rows from the client's stale first row id. They are numbered anew. */
  private DataFile withoutRowIds(DataFile file) {
    return file.firstRowId() == null
        ? file
        : DataFiles.builder(table.spec(file.specId())).copy(file).withFirstRowId(null).build();
  }

  /** Rows that a removed delete file hid may since have been dropped for good. */
  private void refuseRestoringRows() throws Conflict {
    Layout base = step.base();
    if (base == null
        || step.snapshot().is(DataOperations.APPEND)
        || change.removedDeletes().isEmpty()) {
      return;
    }
    Set<FileId> removed = FileId.of(change.removed());
    Set<String> superseded = new HashSet<>();
    change.addedPositions().forEach(deletes -> superseded.addAll(targets(deletes)));
    for (DeleteFile deletes : base.deletes().all()) {
      if (removed.contains(FileId.of(deletes))
          && base.deletes()
              .targets(deletes)
              .filter(target -> !removed.contains(FileId.of(target)))
              .anyMatch(
                  target ->
                      DeleteIndex.isEquality(deletes) || !superseded.contains(target.location()))) {
        throw new Conflict("it brings rows back by removing " + deletes.location());
      }
    }
  }

  private void removeData() throws Conflict {
    for (DataFile file : change.removedData()) {
      DataFile live = head.dataFile(file.location()).orElse(null);
      if (live == null) {
        throw new Conflict("it replaces " + file.location() + ", which was compacted");
      } else if (head.isRepeated(file.location())) {
        throw new Conflict("it removes " + file.location() + ", which the table lists twice");
      }
      edit.remove(live);
      head.deletes().positions(live).stream()
          .filter(ContentFileUtil::isFileScoped)
          .forEach(edit::remove);
    }
  }

  private void addPositions(List<Receipt> receipts) throws Conflict {
    Set<String> moved = movedTargets(receipts);
    Map<String, RoaringBitmap> inOwn = new HashMap<>();
    List<DeleteFile> untouched = new ArrayList<>();
    Map<String, RoaringBitmap> inMoved = new HashMap<>();
    for (DeleteFile deletes : change.addedPositions()) {
      if (Collections.disjoint(targets(deletes), moved)) {
        untouched.add(deletes);
        continue;
      }
      PositionDeletes.read(table, deletes)
          .forEach(
              (target, rows) -> {
                if (own.containsKey(target)) {
                  unite(inOwn, target, rows);
                } else if (moved.contains(target)) {
                  unite(inMoved, target, rows);
                } else if (head.dataFile(target).isPresent()) {
                  unite(rewritten, target, rows);
                }
              });
    }
    if (!inMoved.isEmpty()) {
      Whereabouts whereabouts = new Whereabouts(head, receipts);
      for (Map.Entry<String, RoaringBitmap> rows : inMoved.entrySet()) {
        whereabouts.follow(rows.getKey(), rows.getValue(), rewritten);
      }
    }
    Set<FileId> removed = FileId.of(change.removed());
    for (DeleteFile deletes : untouched) {
      if (isInOtherPartition(deletes)
          || (ContentFileUtil.isDV(deletes)
              && meetsOtherDeletes(deletes.referencedDataFile(), removed))) {
        PositionDeletes.read(table, deletes)
            .forEach((target, rows) -> unite(rewritten, target, rows));
      } else {
        edit.add(deletes);
      }
    }
    for (String target : rewritten.keySet()) {
      if (edit.removes(head.dataFile(target).orElseThrow())) {
        throw new Conflict(
            "it both replaces " + target + " and deletes rows that were moved there");
      }
    }
    inOwn.forEach((target, rows) -> positions.deleteInNew(requireNonNull(own.get(target)), rows));
    if (!rewritten.isEmpty()) {
      positions.deleteInLive(rewritten);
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
        .filter(target -> !Partition.of(target).equals(Partition.of(deletes)))
        .isPresent();
  }

  /** The files that it deletes from, whose rows are now in others. */
  private Set<String> movedTargets(List<Receipt> receipts) throws Conflict {
    Set<String> gone = new HashSet<>();
    for (DeleteFile deletes : change.addedPositions()) {
      targets(deletes).stream()
          .filter(target -> !own.containsKey(target) && head.dataFile(target).isEmpty())
          .forEach(gone::add);
    }
    Set<String> moved = new HashSet<>();
    if (!gone.isEmpty()) {
      Whereabouts whereabouts = new Whereabouts(head, receipts);
      for (String target : gone) {
        if (whereabouts.moved(target)) {
          moved.add(target);
        }
      }
    }
    return moved;
  }

  /**
   * Whether the client's vector for a file would hide, or stand beside, deletes that it never saw.
   */
  private boolean meetsOtherDeletes(String target, Set<FileId> removed) {
    return !own.containsKey(target)
        && (rewritten.containsKey(target)
            || head.dataFile(target).stream()
                .flatMap(file -> head.deletes().positions(file).stream())
                .anyMatch(deletes -> !removed.contains(FileId.of(deletes))));
  }

  /** Only those that the client's own files replace. Dead ones are left to the next compaction. */
  private void removeDeletes() {
    if (change.addedPositions().isEmpty()) {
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
    return layouts.targets(table, deletes).keySet();
  }

  private static void unite(Map<String, RoaringBitmap> byFile, String file, RoaringBitmap rows) {
    byFile.computeIfAbsent(file, key -> new RoaringBitmap()).or(rows);
  }
}
