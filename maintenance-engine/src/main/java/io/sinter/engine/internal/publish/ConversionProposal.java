package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.roaringbitmap.RoaringBitmap;

/**
 * Swaps equality deletes for position deletes. It is an {@code overwrite}, because another
 * compactor's validation ignores deletes that a {@code replace} adds, and would bring the rows
 * back.
 */
final class ConversionProposal extends StagedProposal {
  private final List<StagedWork.Converted> work;

  ConversionProposal(List<StagedWork.Converted> work, Map<String, String> notes) {
    super(notes);
    this.work = work;
  }

  @Override
  SnapshotFiles select(SnapshotFiles head) {
    return head.select(work.stream().flatMap(group -> group.matched().keySet().stream()).toList());
  }

  @Override
  Optional<Draft> draft(
      SnapshotFiles head, SnapshotWriter writer, SnapshotEdit edit, PositionDeleteEdit positions) {
    Map<String, RoaringBitmap> matched = new HashMap<>();
    Map<String, Predicate<DeleteFile>> covered = new HashMap<>();
    List<String> used = new ArrayList<>();
    for (StagedWork.Converted group : work) {
      try {
        RewriteValidator validator = validatorFor(group, head);
        for (String location : group.matched().keySet()) {
          if (isUnchanged(validator, location)) {
            matched.put(location, group.positions(location));
            covered.put(location, deletes -> validator.wasApplied(deletes, location));
          }
        }
        used.add(group.id());
      } catch (RewriteValidator.StaleWorkException e) {
        reject(group, e);
      }
    }
    DeleteIndex index = head.deletes();
    Predicate<DeleteFile> isConverted =
        deletes ->
            index
                .targets(deletes)
                .allMatch(
                    file -> covered.getOrDefault(file.location(), other -> false).test(deletes));
    List<DeleteFile> replaced =
        index.removable(
            deletes ->
                DeleteIndex.isEquality(deletes) && wasKnown(deletes) && isConverted.test(deletes));
    if (covered.isEmpty() || replaced.isEmpty()) {
      return Optional.empty();
    }
    replaced.forEach(edit::remove);
    positions.deleteFromLiveFiles(matched);
    index
        .removable(
            deletes ->
                !DeleteIndex.isEquality(deletes)
                    && index.targets(deletes).allMatch(positions::writesVectorFor))
        .forEach(edit::remove);
    positions.moveSharedVectors();
    Snapshot snapshot =
        writer.write(head, SnapshotRef.MAIN_BRANCH, DataOperations.OVERWRITE, edit, notes);
    return Optional.of(
        new Draft(snapshot, edit, CommitReceipt.Effect.KEEPS_ROWS, List.of(), used, 0));
  }

  private static boolean isUnchanged(RewriteValidator validator, String location) {
    try {
      validator.requireUnchanged(location);
      return true;
    } catch (RewriteValidator.StaleWorkException e) {
      // The file keeps its equality deletes, and the others in its group still count.
      return false;
    }
  }
}
