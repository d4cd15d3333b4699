package io.sinter.engine.internal.undo;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.RecordedCutoff;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.roaringbitmap.RoaringBitmap;

/**
 * Brings back the rows that a retention removed, and only those. The rows that it kept stay where
 * they are now, so it does not matter what has become of the files that it wrote.
 */
final class RetentionReversal implements Reversal {
  private final UndoneRun run;
  private final FrozenTable table;
  private final PastRuns pastRuns;
  private final boolean despiteDeletes;
  private final List<String> warnings = new ArrayList<>();
  private final List<Sources> sources = new ArrayList<>();

  RetentionReversal(UndoneRun run, SnapshotFiles head, JobContext context) {
    this.run = run;
    this.table = head.table();
    this.pastRuns = context.request().pastRuns();
    this.despiteDeletes = context.request().policy().get(UndoJob.DESPITE_DELETES);
    // The runs of a deadline come by themselves, and expire the run's snapshots when it is time.
    if (pastRuns.hasManualRunSince(RunType.ERASE, run.id())) {
      throw new UndoRefusedException(
          "An admin has started erase on this table since. That covers the rows which retention removed, and an undo never brings back what was meant for erasure.");
    }
    findStatement(run.history()).map(this::requireConsent).ifPresent(warnings::add);
    DeletedRows deleted = new DeletedRows(context, run.history().equalityDeletes());
    for (Snapshot snapshot : run.snapshots()) {
      sources.add(removedRows(ChangedFiles.of(head.table(), snapshot), head, deleted));
    }
    findDeleteInOtherSpec(run.history()).map(this::requireConsent).ifPresent(warnings::add);
  }

  @Override
  public List<Sources> sources() {
    return sources;
  }

  @Override
  public CommitReceipt.Effect effect() {
    return CommitReceipt.Effect.RESTORES_ROWS;
  }

  @Override
  public List<RunType> repeatingJobs() {
    return List.of(RunType.RETENTION);
  }

  @Override
  public List<DataFile> replaced() {
    return List.of();
  }

  @Override
  public List<String> warnings() {
    return warnings;
  }

  @Override
  public Map<String, RoaringBitmap> catchUp(SnapshotFiles head, LaterSnapshots sincePlanning) {
    findStatement(sincePlanning)
        .or(() -> findDeleteInOtherSpec(sincePlanning))
        .ifPresent(this::requireConsent);
    return Map.of();
  }

  private Optional<String> findStatement(LaterSnapshots later) {
    return later.all().stream()
        .filter(snapshot -> run.recordOf(snapshot).isEmpty() && later.searchedRows(snapshot))
        .findFirst()
        .map(
            snapshot ->
                "Snapshot %d (%s) deleted or changed rows after the run, and might have matched some of the removed rows if they had still been there."
                    .formatted(snapshot.snapshotId(), snapshot.operation()));
  }

  /** A Full could have moved the removed rows into that spec, within the delete's reach. */
  private Optional<String> findDeleteInOtherSpec(LaterSnapshots later) {
    Set<Integer> specs = inputs().stream().map(input -> input.file().specId()).collect(toSet());
    return later.equalityDeletes().stream()
        .filter(deletes -> !DeleteIndex.isGlobal(table, deletes.specId()))
        .filter(deletes -> specs.stream().anyMatch(spec -> spec != deletes.specId()))
        .findFirst()
        .map(
            deletes ->
                "The equality delete %s came after the run, and does not reach the removed rows that are in another partition spec."
                    .formatted(deletes.location()));
  }

  /** Refuses for a delete that cannot be applied to the removed rows, or gives a warning. */
  private String requireConsent(String problem) {
    if (wasErasedSince()) {
      throw new UndoRefusedException(
          problem
              + " The table has had an erase run since, and an undo never brings back what may have been meant for erasure.");
    }
    if (!despiteDeletes) {
      throw new UndoRefusedException(
          "%s To restore them all the same, set %s to true, and then repeat the statements since the run."
              .formatted(problem, UndoJob.DESPITE_DELETES.name()));
    }
    return problem + " Repeat the statements since the run after the undo.";
  }

  /** The summary tells of a standalone command that had another state store. */
  private boolean wasErasedSince() {
    return pastRuns.hasRunSince(RunType.ERASE, run.id())
        || run.history().all().stream()
            .map(snapshot -> LaterSnapshots.note(snapshot, SummaryKeys.RUN_TYPE))
            .anyMatch(RunType.ERASE.toString()::equals);
  }

  private static Sources removedRows(ChangedFiles commit, SnapshotFiles head, DeletedRows deleted) {
    SnapshotFiles before = commit.before(head);
    SnapshotFiles after = commit.after(head);
    Set<PartitionId> rewritten = after.dataFiles().stream().map(PartitionId::of).collect(toSet());
    List<MergeInput> live = deleted.of(before);
    List<MergeInput> removed =
        Parallel.map(
            live,
            input -> {
              deleted.context().progress().checkpoint();
              DataFile file = input.file();
              if (!rewritten.contains(PartitionId.of(file))) {
                return input;
              }
              RoaringBitmap old = cutoffOf(commit, head.table()).oldRows(head.table(), file);
              RoaringBitmap kept = RoaringBitmap.flip(old, 0L, file.recordCount());
              return new MergeInput(file, RoaringBitmap.or(input.deleted(), kept));
            });
    long kept =
        live.stream().mapToLong(MergeInput::liveRows).sum()
            - removed.stream().mapToLong(MergeInput::liveRows).sum();
    long written = deleted.countLive(after);
    if (kept != written) {
      throw new UndoRefusedException(
          "Snapshot %d kept %s of the files that it rewrote, but its cut-off now selects %d, so Sinter cannot tell which rows it removed. The column's type may have changed."
              .formatted(commit.snapshot().snapshotId(), Units.plural(written, "row"), kept));
    }
    return new Sources(before, commit.schema(head.table()), removed);
  }

  private static RecordedCutoff cutoffOf(ChangedFiles commit, FrozenTable table) {
    RecordedCutoff cutoff = RecordedCutoff.of(commit.snapshot()).orElse(null);
    if (cutoff == null || table.schema().findField(cutoff.fieldId()) == null) {
      throw new UndoRefusedException(
          "Sinter cannot tell which rows snapshot %d removed from the files that it rewrote, because %s. An engine can still read them in snapshot %d."
              .formatted(
                  commit.snapshot().snapshotId(),
                  cutoff == null
                      ? "an earlier release made it and recorded no cut-off"
                      : "the retention column has been dropped",
                  commit.snapshot().parentId()));
    }
    return cutoff;
  }
}
