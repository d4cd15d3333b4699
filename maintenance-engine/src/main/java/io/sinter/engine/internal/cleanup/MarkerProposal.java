package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Repeats a streaming marker in a snapshot that changes no file, so that the history behind it can
 * expire. Nothing in a table proves that a writer is gone for good: it may be a second job that is
 * down, or be restored from an old savepoint. This way it finds what it would have found.
 *
 * @param notes further keys of the summary
 */
record MarkerProposal(StreamingMarkers.Marker marker, Map<String, String> notes)
    implements SnapshotProposal {

  @Override
  public Optional<Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
    // The copy would hide a later commit of that writer, or undo a rollback.
    if (!StreamingMarkers.superseded(SnapshotUtil.currentAncestors(head.table()))
        .contains(marker)) {
      return Optional.empty();
    }
    Map<String, String> summary = new HashMap<>(notes);
    summary.putAll(marker.entriesOfCopy());
    return Optional.of(
        new Draft(
            writer.write(
                head.table(),
                SnapshotRef.MAIN_BRANCH,
                DataOperations.REPLACE,
                head.manifests(),
                summary),
            new SnapshotEdit(),
            CommitReceipt.Effect.KEEPS_ROWS,
            List.of(),
            List.of(),
            0));
  }
}
