package io.sinter.engine.internal.undo;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.policy.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The commits that the undo of a compaction reverses: the run's own, and those of Sinter's that
 * have rewritten their output since.
 *
 * <p>The row map of an undo leads back to the inputs of the commits that it reversed, and not to
 * the files that it removed. An undo is therefore reversed only together with all those commits.
 */
final class ReversedCommits {
  private final UndoneRun run;
  private final SnapshotFiles head;
  private final Map<Long, ChangedFiles> changes = new HashMap<>();
  private final List<ChangedFiles> newestFirst = new ArrayList<>();
  private final Set<String> outputs = new HashSet<>();

  /** The runs whose commits are reversed whether or not they rewrote another's output. */
  private final Set<String> wholeRuns = new HashSet<>();

  /** The snapshots whose output the undo of an earlier run has replaced. */
  private final Set<Long> superseded = new HashSet<>();

  private final List<String> warnings = new ArrayList<>();

  ReversedCommits(UndoneRun run, SnapshotFiles head) {
    this.run = run;
    this.head = head;
    do {
      followOutputs();
    } while (leaveOutEarlierUndo() || takeInUndoneRuns());
    if (outputs.isEmpty() && !warnings.isEmpty()) {
      throw new UndoRefusedException(warnings.get(0));
    }
    warnOfLaterRuns();
  }

  List<ChangedFiles> newestFirst() {
    return newestFirst;
  }

  /** The files that the commits have left in the table. */
  Set<String> outputs() {
    return outputs;
  }

  List<String> warnings() {
    return warnings;
  }

  private void followOutputs() {
    newestFirst.clear();
    outputs.clear();
    Set<String> gone = Set.of();
    for (Snapshot snapshot : run.history().all()) {
      PastRuns.Commit record = run.recordOf(snapshot).orElse(null);
      // A conversion of equality deletes is an overwrite, and moves no row.
      if (record == null
          || !DataOperations.REPLACE.equals(snapshot.operation())
          || superseded.contains(snapshot.snapshotId())) {
        continue;
      }
      boolean wanted = record.runId().equals(run.id()) || wholeRuns.contains(record.runId());
      boolean movesRows = record.type().isCompaction() || record.type() == UndoJob.TYPE;
      if (!wanted && (gone.isEmpty() || !movesRows)) {
        continue;
      }
      ChangedFiles commit =
          changes.computeIfAbsent(
              snapshot.snapshotId(), id -> ChangedFiles.of(head.table(), snapshot));
      if (wanted || !Collections.disjoint(commit.removed(), gone)) {
        newestFirst.add(0, commit);
        UndoneRun.requireFitsInMemory(newestFirst.stream().map(ChangedFiles::snapshot), head);
        outputs.removeAll(commit.removed());
        outputs.addAll(commit.added());
        SnapshotFiles now = head.select(outputs);
        gone = outputs.stream().filter(file -> now.dataFile(file).isEmpty()).collect(toSet());
      } else {
        changes.remove(snapshot.snapshotId());
      }
    }
  }

  /** To reverse the undo of an earlier run would bring that run's output back. */
  private boolean leaveOutEarlierUndo() {
    Set<String> sinceRun = run.history().all().stream().map(this::runOf).collect(toSet());
    for (ChangedFiles undo : newestFirst) {
      String undone = undoneBy(undo);
      if (undone != null && !sinceRun.contains(undone)) {
        Set<String> replaced = new HashSet<>();
        for (ChangedFiles commit : newestFirst) {
          if (commit.equals(undo) || !Collections.disjoint(commit.added(), replaced)) {
            superseded.add(commit.snapshot().snapshotId());
            replaced.addAll(commit.removed());
          }
        }
        wholeRuns.clear();
        warnings.add(
            "Snapshot %d, which undid the earlier run %s, has replaced output of this run already. Those rows stay where they are now."
                .formatted(undo.snapshot().snapshotId(), undone));
        return true;
      }
    }
    return false;
  }

  private boolean takeInUndoneRuns() {
    return wholeRuns.addAll(
        newestFirst.stream().map(this::undoneBy).filter(Objects::nonNull).toList());
  }

  private @Nullable String undoneBy(ChangedFiles commit) {
    return LaterSnapshots.note(commit.snapshot(), UndoneRun.UNDOES);
  }

  /** Empty for a writer's snapshot. */
  private String runOf(Snapshot snapshot) {
    return run.recordOf(snapshot).map(PastRuns.Commit::runId).orElse("");
  }

  private void warnOfLaterRuns() {
    List<String> later =
        newestFirst.stream()
            .map(ChangedFiles::snapshot)
            .sorted(Comparator.comparingLong(Snapshot::timestampMillis))
            .map(this::runOf)
            .filter(id -> !id.equals(run.id()))
            .distinct()
            .toList();
    if (!later.isEmpty()) {
      warnings.add(
          "The run's output has been rewritten since, so this also reverses those commits of %s: %s."
              .formatted(
                  Units.plural(later.size(), "later run"),
                  later.stream().limit(5).collect(joining(", "))
                      + (later.size() > 5 ? " and others" : "")));
    }
  }
}
