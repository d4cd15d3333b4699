package io.sinter.engine.internal.undo;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.rewrite.MergeInput;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.roaringbitmap.RoaringBitmap;

/** What it takes to undo one run, as planned on one head. */
sealed interface Reversal permits CompactionReversal, RetentionReversal {
  /**
   * Files that one commit removed from the snapshot {@code listing}, and the rows not to restore.
   *
   * @param schema the table's at that commit
   */
  record Sources(SnapshotFiles listing, Schema schema, List<MergeInput> inputs) {
    public Sources {
      inputs = inputs.stream().filter(input -> input.liveRows() > 0).toList();
    }
  }

  List<Sources> sources();

  CommitReceipt.Effect effect();

  /** The jobs that would do the run's work again. */
  List<RunType> repeatingJobs();

  /** The data files of the head whose place the restored ones take. */
  List<DataFile> replaced();

  List<String> warnings();

  /**
   * Holds the plan against a newer head.
   *
   * @param head a selection of the {@link #replaced} files
   * @return the rows of the sources that were deleted by position since the planning
   * @throws UndoRefusedException if the plan no longer holds
   */
  Map<String, RoaringBitmap> catchUp(SnapshotFiles head, LaterSnapshots sincePlanning);

  default List<MergeInput> inputs() {
    return sources().stream().flatMap(some -> some.inputs().stream()).toList();
  }

  default long rows() {
    return inputs().stream().mapToLong(MergeInput::liveRows).sum();
  }
}
