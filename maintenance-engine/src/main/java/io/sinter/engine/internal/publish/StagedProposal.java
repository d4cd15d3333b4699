package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Staged compaction work as one snapshot: rewrites as a {@code replace}, or else conversions. */
public abstract sealed class StagedProposal implements SnapshotProposal
    permits RewriteProposal, ConversionProposal {
  private final SnapshotFilesCache fileCache;
  private final Map<StagedWork.Origin, RewriteValidator> validators = new HashMap<>();
  private final Map<String, String> refused = new HashMap<>();
  final Map<String, String> notes;

  StagedProposal(SnapshotFilesCache fileCache, Map<String, String> notes) {
    this.fileCache = fileCache;
    this.notes = notes;
  }

  public static StagedProposal ofRewrites(
      List<StagedWork.Rewritten> work, SnapshotFilesCache fileCache, Map<String, String> notes) {
    return new RewriteProposal(work, false, fileCache, notes);
  }

  /** Rewrites that leave live rows out, as a {@code delete} or an {@code overwrite}. */
  public static StagedProposal ofRemovals(
      List<StagedWork.Rewritten> work, SnapshotFilesCache fileCache, Map<String, String> notes) {
    return new RewriteProposal(work, true, fileCache, notes);
  }

  public static StagedProposal ofConversions(
      List<StagedWork.Converted> work, SnapshotFilesCache fileCache, Map<String, String> notes) {
    return new ConversionProposal(work, fileCache, notes);
  }

  @Override
  public final Optional<Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
    validators.clear();
    refused.clear();
    SnapshotEdit edit = new SnapshotEdit();
    return draft(head, writer, edit, new PositionDeleteEdit(head, edit, deletes));
  }

  /** Why the last head did not take this work, in words that follow "because". */
  public Optional<String> whyRejected(StagedWork work) {
    return Optional.ofNullable(refused.get(work.id()));
  }

  abstract Optional<Draft> draft(
      SnapshotFiles head, SnapshotWriter writer, SnapshotEdit edit, PositionDeleteEdit positions);

  RewriteValidator validatorFor(StagedWork work, SnapshotFiles head)
      throws RewriteValidator.StaleWorkException {
    RewriteValidator validator = validators.get(work.origin());
    if (validator == null) {
      validator = RewriteValidator.of(work.origin(), head, fileCache);
      validators.put(work.origin(), validator);
    }
    return validator;
  }

  void reject(StagedWork work, RewriteValidator.StaleWorkException cause) {
    refused.put(work.id(), requireNonNull(cause.getMessage()));
  }
}
