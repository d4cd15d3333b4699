package io.sinter.engine.internal.undo;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeRowMap;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.io.OutputFile;
import org.roaringbitmap.RoaringBitmap;

/** The restored files as one snapshot, which takes all of them or none. */
final class UndoProposal implements SnapshotProposal {
  private final Reversal reversal;
  private final FrozenTable planned;
  private final SnapshotFilesCache fileCache;
  private final Map<String, String> notes;
  private final List<DataFile> restored;
  private final MergeRowMap rowMap;
  private final List<CommitReceipt.Move> moves;

  /** Writes the restored files. */
  UndoProposal(UndoneRun run, Reversal reversal, FrozenTable planned, JobContext context) {
    this.reversal = reversal;
    this.planned = planned;
    this.fileCache = context.fileCache();
    this.notes = new HashMap<>(context.snapshotProperties());
    notes.put(UndoneRun.UNDOES, run.id());

    OutputFiles files = new OutputFiles(planned, context.runContext().journal()::recordNewFile);
    FileRestorer restorer = new FileRestorer(context, planned, files);
    this.restored =
        reversal.sources().stream().flatMap(some -> restorer.restore(some).stream()).toList();
    this.rowMap = MergeRowMap.inOrder(reversal.inputs(), restored);
    if (reversal.effect().changesRows()) {
      // The map would say that the rows which retention had kept are gone.
      this.moves = List.of();
    } else {
      OutputFile stored = files.newRowMap();
      rowMap.write(stored);
      List<String> sources = reversal.inputs().stream().map(one -> one.file().location()).toList();
      this.moves = List.of(new CommitReceipt.Move(sources, stored.location()));
    }
  }

  /** Throws {@link UndoRefusedException} if the table has changed so that the files are wrong. */
  @Override
  public Optional<Draft> draftOn(
      SnapshotFiles whole, SnapshotWriter writer, DeleteFileWriter deletes) {
    SnapshotFiles head =
        whole.select(reversal.replaced().stream().map(DataFile::location).toList());
    Map<String, RoaringBitmap> deleted = reversal.catchUp(head, sincePlanning(head));
    Map<String, RoaringBitmap> carried = new HashMap<>();
    for (MergeInput input : reversal.inputs()) {
      RoaringBitmap rows = deleted.get(input.file().location());
      if (rows != null) {
        rowMap.remap(input.file().location(), rows, carried);
      }
    }

    SnapshotEdit edit = new SnapshotEdit();
    PositionDeleteEdit positions = new PositionDeleteEdit(head, edit, deletes);
    for (DataFile file : restored) {
      // The equality deletes up to this number have been applied, and later ones are to apply.
      edit.add(file, planned.currentSnapshot().sequenceNumber());
      RoaringBitmap rows = carried.get(file.location());
      if (rows != null) {
        positions.deleteFromAddedFile(file, rows);
      }
    }
    head.dataFiles().forEach(edit::remove);
    DeleteIndex staying = head.deletes().forDataFiles(file -> !edit.removes(file));
    staying
        .removable(file -> !DeleteIndex.isEquality(file) && !staying.hasTargets(file))
        .forEach(edit::remove);
    positions.moveSharedVectors();

    // Not an append, whose rows an incremental reader would get a second time.
    String operation =
        reversal.effect().changesRows() ? DataOperations.OVERWRITE : DataOperations.REPLACE;
    return Optional.of(
        new Draft(
            writer.write(head, SnapshotRef.MAIN_BRANCH, operation, edit, notes),
            edit,
            reversal.effect(),
            moves,
            List.of(),
            carried.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum()));
  }

  private LaterSnapshots sincePlanning(SnapshotFiles head) {
    FrozenTable table = head.table();
    LaterSnapshots later =
        LaterSnapshots.after(planned.currentSnapshot().snapshotId(), table, fileCache)
            .orElseThrow(
                () -> new UndoRefusedException("The table was rolled back, or has been expired."));
    if (table.formatVersion() != planned.formatVersion()) {
      throw new UndoRefusedException("The table's format version has changed.");
    } else if (later.all().stream()
        .anyMatch(snapshot -> LaterSnapshots.note(snapshot, SummaryKeys.RUN_TYPE) != null)) {
      throw new UndoRefusedException("Another run, or an earlier attempt, has committed.");
    }
    List<DeleteFile> equalities = later.equalityDeletes();
    Set<FileId> live =
        FileId.of(
            head.select(equalities.stream().map(DeleteFile::location).toList()).deletes().all());
    for (DeleteFile deletes : equalities) {
      if (!live.contains(FileId.of(deletes))
          || deletes.equalityFieldIds().stream()
              .anyMatch(id -> planned.schema().findField(id) == null)) {
        throw new UndoRefusedException(
            "The equality delete " + deletes.location() + " would miss the restored files.");
      }
    }
    return later;
  }
}
