package io.sinter.engine.internal.undo;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The run to undo, as the history of main shows it.
 *
 * @param snapshots its own, the oldest first
 * @param history all from its first snapshot on
 * @param records Sinter's commits to the table, by snapshot id
 */
record UndoneRun(
    String id,
    RunType type,
    List<Snapshot> snapshots,
    LaterSnapshots history,
    Map<Long, PastRuns.Commit> records) {
  /** Names the undone run in the summary of an undo's snapshot. */
  static final String UNDOES = "sinter.undoes";

  /** One commit must list all files, and a batch of them takes about a tenth of the heap. */
  private static final int MAX_BATCHES = 3;

  /** Throws {@link UndoRefusedException} unless the table still has all that an undo needs. */
  static UndoneRun find(String id, SnapshotFiles head, JobContext context) {
    FrozenTable table = head.table();
    PastRuns pastRuns = context.request().pastRuns();
    RunType type = pastRuns.typeOf(id).orElse(null);
    if (type == null) {
      throw new UndoRefusedException("The state store has no run " + id + " on this table.");
    } else if (type != RunType.RETENTION && !type.isCompaction()) {
      throw new UndoRefusedException(whyFinal(type));
    }
    Map<Long, PastRuns.Commit> records = pastRuns.commits();
    Set<Long> own =
        records.values().stream()
            .filter(commit -> commit.runId().equals(id))
            .filter(commit -> commit.landed() || table.snapshot(commit.snapshotId()) != null)
            .map(PastRuns.Commit::snapshotId)
            .collect(toSet());
    if (own.isEmpty()) {
      throw new UndoRefusedException("The run has committed nothing, so there is nothing to undo.");
    } else if (VisibleHistory.of(table) == VisibleHistory.HEAD_ONLY) {
      throw new UndoRefusedException(
          "The catalog shows only the newest snapshot, so Sinter cannot see what the run replaced or what writers have done since. Use the catalog's own history.");
    }
    List<Snapshot> snapshots = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (own.remove(snapshot.snapshotId())) {
        snapshots.add(0, snapshot);
      }
    }
    for (long missing : own) {
      if (table.snapshot(missing) != null) {
        throw new UndoRefusedException(
            "The run's snapshot %d is no longer in the history of main. The table was rolled back, or later snapshots have expired."
                .formatted(missing));
      }
    }
    Long parent = own.isEmpty() ? snapshots.get(0).parentId() : null;
    LaterSnapshots history =
        Optional.ofNullable(parent)
            .flatMap(before -> LaterSnapshots.after(before, table, context.fileCache()))
            .orElseThrow(
                () ->
                    new UndoRefusedException(
                        "The snapshot from before the run has expired, so the files that the run replaced are deleted or wait in the deletion queue."));
    requireFitsInMemory(snapshots.stream(), head);
    return new UndoneRun(id, type, snapshots, history, records);
  }

  /** Empty if a writer made the snapshot. */
  Optional<PastRuns.Commit> recordOf(Snapshot snapshot) {
    return Optional.ofNullable(records.get(snapshot.snapshotId()));
  }

  /** Anyone can write the summary key, but all that it gains them is that nothing is restored. */
  Optional<Snapshot> undoneBy() {
    return history.all().stream()
        .filter(snapshot -> id.equals(LaterSnapshots.note(snapshot, UNDOES)))
        .findFirst();
  }

  static void requireFitsInMemory(Stream<Snapshot> commits, SnapshotFiles head) {
    long files =
        commits
            .mapToLong(
                snapshot ->
                    PropertyUtil.propertyAsLong(
                        snapshot.summary(), SnapshotSummary.DELETED_FILES_PROP, 0))
            .sum();
    long limit = (long) MAX_BATCHES * head.batchFiles();
    if (files > limit) {
      throw new UndoRefusedException(
          "The undo would restore %d files or more in one commit, and this heap holds %d. Give Sinter a larger heap."
              .formatted(files, limit));
    }
  }

  static void requireReadable(SnapshotFiles listing, DataFile file) {
    Optional<String> problem = UnsupportedFeatures.whyNotRewritable(listing, file);
    if (problem.isPresent()) {
      throw new UndoRefusedException(problem.get());
    }
  }

  private static String whyFinal(RunType type) {
    return switch (type.toString()) {
      case "expire", "orphans" ->
          "Expired snapshots and deleted files are gone for good, so this run cannot be undone. To keep files that still wait in the deletion queue, pause deletes.";
      case "erase" -> "An erasure is never undone, because that would bring the erased data back.";
      case "undo" ->
          "An undo cannot be undone. To repeat the run that it undid, resume the table and run that job again.";
      default ->
          "Only row retention and compactions can be undone, and this is a run of " + type + ".";
    };
  }
}
