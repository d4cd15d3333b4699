package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Snapshot;

/** Work that is ready to be committed, and that is validated anew against each head. */
@FunctionalInterface
public interface SnapshotProposal {
  /**
   * Writes the snapshot that would follow {@code head} on the main branch.
   *
   * @return empty if none of the work is still valid
   */
  Optional<Draft> draftOn(SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes);

  /** A snapshot that is written and not committed, with what its receipt must say. */
  record Draft(
      Snapshot snapshot,
      SnapshotEdit edit,
      CommitReceipt.Effect effect,
      List<CommitReceipt.Move> moves,
      List<String> staged,
      long carriedOver) {}
}
