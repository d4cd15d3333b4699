package io.sinter.engine.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.plan.UpsertSpecs;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.RewriteValidator;
import io.sinter.engine.internal.rewrite.FormerSpecs;
import io.sinter.engine.internal.rewrite.RowMap;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.exceptions.NotFoundException;
import org.roaringbitmap.RoaringBitmap;

/**
 * Swaps a compaction's outputs for its inputs, less the rows that have been deleted since. Where a
 * later compaction of Sinter's has merged those outputs, that commit is reversed with it.
 */
final class CompactionReversal implements Reversal {
  private final UndoneRun run;
  private final FrozenTable table;
  private final PastRuns pastRuns;
  private final List<ChangedFiles> newestFirst;
  private final List<Sources> sources = new ArrayList<>();
  private final List<String> warnings;

  /** The outputs, as the planning head has them. */
  private final SnapshotFiles outputs;

  /** Whether rows go back to another partition spec. */
  private final boolean repartitions;

  CompactionReversal(UndoneRun run, SnapshotFiles head, JobContext context) {
    this.run = run;
    this.table = head.table();
    this.pastRuns = context.request().pastRuns();
    ReversedCommits commits = new ReversedCommits(run, head);
    this.newestFirst = commits.newestFirst();
    this.warnings = commits.warnings();
    this.outputs = head.select(commits.outputs());
    requireLive(commits.outputs());
    DeletedRows deleted = new DeletedRows(context, run.history().equalityDeletes());
    findSources(head, deleted);

    Set<Integer> specs = inputs().stream().map(input -> input.file().specId()).collect(toSet());
    this.repartitions = replaced().stream().anyMatch(file -> wasMovedFrom(specs, file));
    requireUpsertsReachRows(deleted.later(), specs);
    requireSameRowIds();
    long now = new DeletedRows(context, List.of()).countLive(outputs);
    if (now != rows()) {
      throw new UndoRefusedException(
          "The run's output files now hold %s, and the restored files would hold %d, because a writer has changed deletes in a way that does not apply to both alike."
              .formatted(Units.plural(now, "row"), rows()));
    }
  }

  @Override
  public List<Sources> sources() {
    return sources;
  }

  @Override
  public CommitReceipt.Effect effect() {
    return repartitions ? CommitReceipt.Effect.REPARTITIONS : CommitReceipt.Effect.KEEPS_ROWS;
  }

  /** Each of them would merge the restored files again. */
  @Override
  public List<RunType> repeatingJobs() {
    return List.of(RunType.LITE, RunType.MEDIUM, RunType.FULL);
  }

  @Override
  public List<DataFile> replaced() {
    return outputs.dataFiles();
  }

  @Override
  public List<String> warnings() {
    return warnings;
  }

  @Override
  public Map<String, RoaringBitmap> catchUp(SnapshotFiles head, LaterSnapshots sincePlanning) {
    if (repartitions && sincePlanning.equalityDeletes().stream().anyMatch(this::isScoped)) {
      throw new UndoRefusedException("A writer has added equality deletes for single partitions.");
    }
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    try {
      RewriteValidator validator =
          RewriteValidator.of(
              StagedWork.Origin.of(table, requireNonNull(outputs.snapshot())), head);
      for (DataFile output : replaced()) {
        validator.requireUnchangedInput(output.location());
      }
      deleted.putAll(validator.newlyDeletedPositions(replaced()));
    } catch (RewriteValidator.StaleWorkException e) {
      throw new UndoRefusedException("The plan no longer holds, because " + e.getMessage() + ".");
    }
    for (ChangedFiles commit : newestFirst) {
      traceBack(commit, take(deleted, commit.added()), deleted);
    }
    Map<String, RoaringBitmap> inInputs =
        take(deleted, inputs().stream().map(input -> input.file().location()).collect(toSet()));
    if (count(deleted) > 0) {
      throw new UndoRefusedException("A writer has deleted rows that lead to no restored file.");
    }
    return inInputs;
  }

  private void requireLive(Set<String> locations) {
    for (String location : locations) {
      if (outputs.dataFile(location).isEmpty()) {
        throw new UndoRefusedException(
            "%s has removed or rewritten %s, which holds rows of the run's output, and Sinter cannot make the same change to the earlier files. To change the layout, run a Full compaction."
                .formatted(describeRemoval(location), location));
      }
      UndoneRun.requireReadable(outputs, outputs.dataFile(location).orElseThrow());
    }
  }

  private String describeRemoval(String location) {
    return run.history().all().stream()
        .filter(snapshot -> !DataOperations.APPEND.equals(snapshot.operation()))
        .filter(snapshot -> ChangedFiles.of(table, snapshot).removed().contains(location))
        .findFirst()
        .map(snapshot -> "Snapshot %d (%s)".formatted(snapshot.snapshotId(), snapshot.operation()))
        .orElse("A later commit");
  }

  /** Goes back one commit at a time, and takes the deleted positions along. */
  private void findSources(SnapshotFiles head, DeletedRows reader) {
    Set<String> written = new HashSet<>();
    newestFirst.forEach(commit -> written.addAll(commit.added()));
    Map<String, RoaringBitmap> deleted = reader.byPosition(outputs);
    for (ChangedFiles commit : newestFirst) {
      reader.context().progress().checkpoint();
      SnapshotFiles after = commit.after(head);
      Map<String, RoaringBitmap> since = take(deleted, commit.added());
      if (!since.isEmpty()) {
        // What the commit carried over is deleted in its inputs too.
        subtract(since, reader.byPosition(after));
      }
      if (!since.isEmpty() && rowMapsOf(commit).isEmpty()) {
        // Converted equality deletes reach the inputs by their keys.
        List<DataFile> files =
            since.keySet().stream().map(file -> after.dataFile(file).orElseThrow()).toList();
        subtract(since, reader.byKey(after, files));
      }
      traceBack(commit, since, deleted);

      SnapshotFiles before = commit.before(head);
      reader
          .byPosition(before)
          .forEach((file, rows) -> deleted.merge(file, rows, CompactionReversal::union));
      List<DataFile> inputs =
          before.dataFiles().stream().filter(file -> !written.contains(file.location())).toList();
      sources.add(0, new Sources(before, commit.schema(table), reader.of(before, inputs, deleted)));
    }
  }

  private void traceBack(
      ChangedFiles commit,
      Map<String, RoaringBitmap> byOutput,
      Map<String, RoaringBitmap> byInput) {
    if (byOutput.isEmpty()) {
      return;
    }
    Map<String, RoaringBitmap> traced = new HashMap<>();
    try {
      for (String location : rowMapsOf(commit)) {
        RowMap.read(table.io().newInputFile(location)).traceBack(byOutput, traced);
      }
    } catch (NotFoundException e) {
      traced.clear();
    }
    if (count(traced) != count(byOutput)) {
      throw new UndoRefusedException(
          "Writers have deleted %s by position from the files that snapshot %d wrote. Its row maps, which say where those rows came from, were kept only for %s. To change the layout, run a Full compaction."
              .formatted(
                  Units.plural(count(byOutput), "row"),
                  commit.snapshot().snapshotId(),
                  PolicyKeys.ROW_MAP_AGE.property()));
    }
    traced.forEach((file, rows) -> byInput.merge(file, rows, CompactionReversal::union));
  }

  private List<String> rowMapsOf(ChangedFiles commit) {
    return pastRuns.rowMapsOf(run.recordOf(commit.snapshot()).orElseThrow());
  }

  /** An upsert job's deletes reach only the spec that it writes, and so would miss the rows. */
  private void requireUpsertsReachRows(List<DeleteFile> later, Set<Integer> specs) {
    boolean leavesPartitions =
        replaced().stream()
            .anyMatch(
                file -> wasMovedFrom(specs, file) && table.spec(file.specId()).isPartitioned());
    if (leavesPartitions
        && (later.stream().anyMatch(this::isScoped) || UpsertSpecs.isSetUpForUpserts(table))) {
      throw new UndoRefusedException(
          "The run moved rows to another partition spec, and the table is used for upserts, whose deletes would miss those rows in their former spec. Change the spec back, and run a Full compaction.");
    }
  }

  private void requireSameRowIds() {
    if (replaced().stream().anyMatch(file -> file.firstRowId() != null)
        && inputs().stream().anyMatch(input -> input.file().firstRowId() == null)) {
      throw new UndoRefusedException(
          "The rows got their row ids only in the run's output files, after an upgrade to format version 3, and would get others in the restored files. To change the layout, run a Full compaction.");
    }
  }

  private boolean isScoped(DeleteFile equality) {
    return !DeleteIndex.isGlobal(table, equality.specId());
  }

  private static boolean wasMovedFrom(Set<Integer> specs, DataFile file) {
    return !Collections.disjoint(FormerSpecs.of(file), specs);
  }

  /** Moves the positions of some files to a map of their own, which has no empty entry. */
  private static Map<String, RoaringBitmap> take(
      Map<String, RoaringBitmap> positions, Set<String> files) {
    Map<String, RoaringBitmap> taken = new HashMap<>();
    for (String file : files) {
      RoaringBitmap rows = positions.remove(file);
      if (rows != null && !rows.isEmpty()) {
        taken.put(file, rows);
      }
    }
    return taken;
  }

  private static void subtract(Map<String, RoaringBitmap> from, Map<String, RoaringBitmap> other) {
    from.forEach((file, rows) -> rows.andNot(requireNonNull(other.get(file))));
    from.values().removeIf(RoaringBitmap::isEmpty);
  }

  private static RoaringBitmap union(RoaringBitmap one, RoaringBitmap other) {
    return RoaringBitmap.or(one, other);
  }

  private static long count(Map<String, RoaringBitmap> positions) {
    return positions.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }
}
