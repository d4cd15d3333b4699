package io.sinter.engine.internal.repair;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;

/** Removes lost files or manifests, as far as the confirmed plan covers them on each head. */
final class LossProposal implements SnapshotProposal {
  /** A later draft may be made while writers are held. */
  private static final int MAX_ASKED_AGAIN = 256;

  private final JobContext context;
  private FaultSurvey survey;
  private boolean drafted;
  private Losses losses = Losses.NONE;

  LossProposal(FaultSurvey survey, JobContext context) {
    this.survey = survey;
    this.context = context;
  }

  Map<String, Long> counts() {
    return losses.counts();
  }

  @Override
  public Optional<Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
    if (head.snapshot() == null) {
      return Optional.empty();
    }
    // The commit may have waited for a writer, and expiry would delete a file that is back by now.
    if (!drafted || survey.faults().size() <= MAX_ASKED_AGAIN) {
      survey = survey.withoutReturned(head.table());
    }
    drafted = true;
    losses = RepairPlan.of(head, survey, context.request()).losses();
    if (losses.isEmpty()) {
      return Optional.empty();
    }
    SnapshotEdit edit = new SnapshotEdit();
    Snapshot snapshot =
        losses.manifests().isEmpty()
            ? withoutFiles(head, writer, edit, deletes)
            : withoutManifests(head, writer, edit);
    return Optional.of(
        new Draft(
            SnapshotTotals.recount(head, snapshot),
            edit,
            CommitReceipt.Effect.REMOVES_ROWS,
            List.of(),
            List.of(),
            0));
  }

  private Snapshot withoutFiles(
      SnapshotFiles head, SnapshotWriter writer, SnapshotEdit edit, DeleteFileWriter deletes) {
    losses.files().forEach(edit::remove);
    losses.unneeded().forEach(edit::remove);
    new PositionDeleteEdit(head, edit, deletes).moveSharedVectors();
    return writer.write(
        head, SnapshotRef.MAIN_BRANCH, operation(edit), edit, context.snapshotProperties());
  }

  private Snapshot withoutManifests(SnapshotFiles head, SnapshotWriter writer, SnapshotEdit edit) {
    List<ManifestFile> rest =
        head.manifests().stream()
            .filter(one -> !survey.manifests().containsKey(one.path()))
            .toList();
    return writer.write(
        head.table(), SnapshotRef.MAIN_BRANCH, operation(edit), rest, context.snapshotProperties());
  }

  /**
   * Readers that skip a {@code delete} rely on its adding no row, and writers on its adding no
   * file.
   */
  private String operation(SnapshotEdit edit) {
    return losses.deletes() == 0 && edit.added().isEmpty()
        ? DataOperations.DELETE
        : DataOperations.OVERWRITE;
  }
}
