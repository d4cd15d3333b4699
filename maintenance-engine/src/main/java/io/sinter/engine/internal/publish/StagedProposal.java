package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DeleteFile;

/** Staged compaction work as one snapshot: rewrites as a {@code replace}, or else conversions. */
public abstract sealed class StagedProposal implements SnapshotProposal
    permits RewriteProposal, ConversionProposal {
  private final Map<StagedWork.Origin, RewriteValidator> validators = new HashMap<>();
  private final Map<String, String> refused = new HashMap<>();
  final Map<String, String> notes;

  StagedProposal(Map<String, String> notes) {
    this.notes = notes;
  }

  /** It drops dead delete files among those of the inputs, and among {@code suspectDeletes}. */
  public static StagedProposal ofRewrites(
      List<StagedWork.Rewritten> work, Set<String> suspectDeletes, Map<String, String> notes) {
    return new RewriteProposal(work, false, suspectDeletes, notes);
  }

  /** Rewrites that leave live rows out, as a {@code delete} or an {@code overwrite}. */
  public static StagedProposal ofRemovals(
      List<StagedWork.Rewritten> work, Map<String, String> notes) {
    return new RewriteProposal(work, true, Set.of(), notes);
  }

  public static StagedProposal ofConversions(
      List<StagedWork.Converted> work, Map<String, String> notes) {
    return new ConversionProposal(work, notes);
  }

  @Override
  public final Optional<Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
    validators.clear();
    refused.clear();
    SnapshotEdit edit = new SnapshotEdit();
    SnapshotFiles files = select(head);
    return draft(files, writer, edit, new PositionDeleteEdit(files, edit, deletes));
  }

  /** Why the last head did not take this work, in words that follow "because". */
  public Optional<String> whyRejected(StagedWork work) {
    return Optional.ofNullable(refused.get(work.id()));
  }

  /** The files of the head that bear on the work. */
  abstract SnapshotFiles select(SnapshotFiles head);

  abstract Optional<Draft> draft(
      SnapshotFiles head, SnapshotWriter writer, SnapshotEdit edit, PositionDeleteEdit positions);

  RewriteValidator validatorFor(StagedWork work, SnapshotFiles head)
      throws RewriteValidator.StaleWorkException {
    RewriteValidator validator = validators.get(work.origin());
    if (validator == null) {
      validator = RewriteValidator.of(work.origin(), head);
      validators.put(work.origin(), validator);
    }
    return validator;
  }

  /**
   * Whether some work was planned with this delete in sight. To find out what a newer one applies
   * to could take all manifests, while clients wait, so that is left to a later run.
   */
  boolean wasKnown(DeleteFile deletes) {
    return validators.values().stream()
        .anyMatch(validator -> deletes.dataSequenceNumber() <= validator.sequenceNumber());
  }

  void reject(StagedWork work, RewriteValidator.StaleWorkException cause) {
    refused.put(work.id(), requireNonNull(cause.getMessage()));
  }
}
