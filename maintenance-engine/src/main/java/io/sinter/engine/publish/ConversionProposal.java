package io.sinter.engine.publish;

import io.sinter.engine.layout.DeleteIndex;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.snapshot.Edit;
import io.sinter.engine.snapshot.PositionEdit;
import io.sinter.engine.snapshot.SnapshotWriter;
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
  private final List<Staged.Converted> work;

  ConversionProposal(List<Staged.Converted> work, Layouts layouts, Map<String, String> notes) {
    super(layouts, notes);
    this.work = work;
  }

  @Override
  Optional<Draft> draft(Layout head, SnapshotWriter writer, Edit edit, PositionEdit positions) {
    Map<String, RoaringBitmap> matched = new HashMap<>();
    Map<String, Predicate<DeleteFile>> covered = new HashMap<>();
    List<String> used = new ArrayList<>();
    for (Staged.Converted group : work) {
      try {
        Review review = review(group, head);
        for (String location : group.matched().keySet()) {
          if (isUnchanged(review, location)) {
            matched.put(location, group.positions(location));
            covered.put(location, deletes -> review.wasApplied(deletes, location));
          }
        }
        used.add(group.id());
      } catch (Review.Stale e) {
        refuse(group, e);
      }
    }
    DeleteIndex index = head.deletes();
    List<DeleteFile> replaced =
        index.removable(
            deletes ->
                DeleteIndex.isEquality(deletes)
                    && index
                        .targets(deletes)
                        .allMatch(
                            file ->
                                covered
                                    .getOrDefault(file.location(), other -> false)
                                    .test(deletes)));
    if (covered.isEmpty() || replaced.isEmpty()) {
      return Optional.empty();
    }
    replaced.forEach(edit::remove);
    positions.deleteInLive(matched);
    index
        .removable(
            deletes ->
                !DeleteIndex.isEquality(deletes)
                    && index.targets(deletes).allMatch(positions::givesVector))
        .forEach(edit::remove);
    positions.moveSharedVectors();
    Snapshot snapshot =
        writer.write(head, SnapshotRef.MAIN_BRANCH, DataOperations.OVERWRITE, edit, notes);
    return Optional.of(new Draft(snapshot, edit, Receipt.Effect.KEEPS_ROWS, List.of(), used, 0));
  }

  private static boolean isUnchanged(Review review, String location) {
    try {
      review.unchanged(location);
      return true;
    } catch (Review.Stale e) {
      // The file keeps its equality deletes, and the others in its group still count.
      return false;
    }
  }
}
