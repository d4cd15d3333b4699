package io.sinter.engine.internal.undo;

import static java.util.stream.Collectors.joining;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.columnar.FileColumns;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.publish.UnpublishedWorkException;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/** Restores what a run of row retention or a compaction replaced, exactly or not at all. */
public final class UndoJob implements Job {
  public static final RunType TYPE = RunType.named("undo");

  static final PolicyKey<String> RUN =
      PolicyKey.ofRun("undo.run", String.class, String::strip, null);
  static final PolicyKey<Boolean> DESPITE_DELETES =
      PolicyKey.ofRun("undo.despite-deletes", Boolean.class, Units::parseBoolean, "false");

  /** A commit between planning and publishing can make the restored files useless. */
  private static final int MAX_PASSES = 3;

  /** {@code work} is null unless the preview has work. */
  private record Plan(JobPlan preview, @Nullable Work work) {}

  private record Work(UndoneRun run, Reversal reversal, FrozenTable table) {}

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        TYPE,
        "Undo",
        "Undo the run",
        "Restores what a run of retention or a compaction replaced, and pauses that job.",
        Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS),
        false,
        null,
        List.of(RUN, DESPITE_DELETES),
        List.of(
            new JobDescriptor.Input(RUN.name(), "Run", "The id of the run to undo"),
            new JobDescriptor.Input(
                DESPITE_DELETES.name(),
                "Despite deletes",
                "true restores rows that a later DELETE might have matched")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    return decide(context).preview();
  }

  @Override
  public Outcome run(JobContext context) {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      Plan plan = decide(context);
      plan.preview().warnings().forEach(context.progress()::log);
      Work work = plan.work();
      if (work == null) {
        return plan.preview().outcome();
      }
      List<SizedFile> files = plan.preview().files();
      context.progress().addPlanned(files.size(), Units.totalBytes(files));
      UndoProposal proposal;
      try {
        proposal = new UndoProposal(work.run(), work.reversal(), work.table(), context);
      } catch (UndoRefusedException | RefusedFileException e) {
        return refusal(e).outcome();
      }
      if (publish(proposal, work, context)) {
        return Outcome.success(plan.preview().counts());
      }
    }
    return Outcome.failed(
        ReasonCode.CONFLICT,
        "Nothing was undone, because writers kept changing the files. Try again.");
  }

  /** The pause comes first, so that no crash leaves the job free to repeat the run. */
  private static boolean publish(UndoProposal proposal, Work work, JobContext context) {
    PastRuns pastRuns = context.request().pastRuns();
    List<RunType> jobs = work.reversal().repeatingJobs();
    boolean paused =
        pastRuns.pause(
            jobs,
            "An admin asked to undo run %s. Correct the table's policy, and then resume the table."
                .formatted(work.run().id()));
    try {
      context.publish(proposal);
      context.progress().log("Paused " + names(jobs) + " on this table, until you resume it.");
      return true;
    } catch (UndoRefusedException | UnpublishedWorkException | CatalogRejectionException e) {
      if (paused && context.runContext().journal().openReceipts().isEmpty()) {
        pastRuns.resume(jobs);
      }
      if (!(e instanceof UndoRefusedException)) {
        throw e;
      }
      context.progress().log(e.getMessage() + " The undo is planned again.");
      return false;
    }
  }

  private static Plan decide(JobContext context) {
    String id = context.request().policy().find(RUN).orElse("");
    if (id.isEmpty()) {
      return new Plan(JobPlan.refused("Name the run to undo in " + RUN.name() + "."), null);
    }
    SnapshotFiles head = context.refresh();
    try {
      UndoneRun run = UndoneRun.find(id, head, context);
      Optional<Snapshot> undo = run.undoneBy();
      if (undo.isPresent()) {
        return idle("Snapshot " + undo.get().snapshotId() + " has undone the run already.");
      }
      Optional<String> obstacle = findObstacle(run, head.table(), context);
      if (obstacle.isPresent()) {
        return new Plan(JobPlan.refused(obstacle.get()), null);
      }
      Reversal reversal =
          run.type().isCompaction()
              ? new CompactionReversal(run, head, context)
              : new RetentionReversal(run, head, context);
      if (reversal.inputs().isEmpty()) {
        return idle(
            "There is nothing to restore. The run replaced no data file, or all of their rows have been deleted since.");
      }
      requireRestorable(reversal, head, context);
      return new Plan(preview(run, reversal), new Work(run, reversal, head.table()));
    } catch (UndoRefusedException | RefusedFileException | NotFoundException e) {
      return new Plan(refusal(e), null);
    }
  }

  private static Optional<String> findObstacle(
      UndoneRun run, FrozenTable table, JobContext context) {
    UnpublishedWork branches = UnpublishedWork.of(table);
    Instant activeSince = context.now().minus(context.request().policy().get(PolicyKeys.MAX_WAIT));
    return UnsupportedFeatures.whyNotRewritable(table)
        .or(
            () ->
                run.type().isCompaction()
                    ? branches.whyMainMustStay(activeSince)
                    : branches.whyRowsMustStay());
  }

  private static void requireRestorable(Reversal reversal, SnapshotFiles head, JobContext context) {
    for (Reversal.Sources some : reversal.sources()) {
      some.inputs().forEach(input -> UndoneRun.requireReadable(some.listing(), input.file()));
    }
    List<String> files = reversal.inputs().stream().map(input -> input.file().location()).toList();
    for (DataFile again : head.select(files).dataFiles()) {
      if (files.contains(again.location())) {
        throw new UndoRefusedException(
            "A writer has added %s again, so its rows would be in the table twice."
                .formatted(again.location()));
      }
    }
    FrozenTable table = head.table();
    FileColumns columns = new FileColumns(table, FileRestorer.scanOf(table, context));
    for (Reversal.Sources some : reversal.sources()) {
      Parallel.forEach(
          some.inputs(),
          input -> {
            List<FileColumns.Column> stored = columns.of(input.file());
            if (!reversal.effect().changesRows()) {
              new ColumnIdentity(table, some.schema()).requireUnchanged(input.file(), stored);
            }
          });
    }
  }

  private static JobPlan preview(UndoneRun run, Reversal reversal) {
    List<SizedFile> files =
        reversal.inputs().stream()
            .map(input -> new SizedFile(input.file().location(), input.file().fileSizeInBytes()))
            .toList();
    String rows = Units.plural(reversal.rows(), "row");
    String restored =
        run.type().isCompaction()
            ? "%s in place of %d, with the same %s"
                .formatted(Units.describe(files), reversal.replaced().size(), rows)
            : "%s from %s".formatted(rows, Units.describe(files));
    return new JobPlan(
        null,
        "Would undo %s run %s by restoring %s, and pause %s on this table."
            .formatted(run.type(), run.id(), restored, names(reversal.repeatingJobs())),
        JobPlan.counts(
            "rows",
            reversal.rows(),
            "files",
            files.size(),
            "bytes",
            Units.totalBytes(files),
            "replaced-files",
            reversal.replaced().size()),
        files,
        reversal.warnings());
  }

  private static String names(List<RunType> jobs) {
    return jobs.stream().map(RunType::toString).collect(joining(", "));
  }

  private static JobPlan refusal(RuntimeException cause) {
    return JobPlan.refused(Causes.describe(cause));
  }

  private static Plan idle(String reason) {
    return new Plan(JobPlan.noWork(ReasonCode.NO_WORK, reason), null);
  }
}
