package io.sinter.engine.publish;

import io.sinter.engine.deletes.PositionDeleteFiles;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.snapshot.Edit;
import io.sinter.engine.snapshot.SnapshotWriter;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Snapshot;

/** Work that is ready to be committed, and that is validated anew against each head. */
@FunctionalInterface
public interface Proposal {
  /**
   * Writes the snapshot that would follow {@code head} on the main branch.
   *
   * @return empty if none of the work is still valid
   */
  Optional<Draft> against(Layout head, SnapshotWriter writer, PositionDeleteFiles deletes);

  /** A snapshot that is written and not committed, with what its receipt must say. */
  record Draft(
      Snapshot snapshot,
      Edit edit,
      Receipt.Effect effect,
      List<Receipt.Move> moves,
      List<String> staged,
      long carriedOver) {}
}
