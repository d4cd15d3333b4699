package io.sinter.engine.internal.job;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.ForeignFiles;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.CommitOutcomeResolver;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.publish.UncommittedFileCleaner;
import io.sinter.engine.internal.publish.UnpublishedWorkException;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.Table;

/** The life cycle that all jobs share. One instance serves a whole process. */
public record JobRunner(SnapshotFilesCache fileCache, FileMerger merger) {
  public JobRunner(FileMerger merger) {
    this(new SnapshotFilesCache(), merger);
  }

  /** What {@link #run} would do now. It writes nothing, and throws if anything cannot be read. */
  public JobPlan plan(Table table, JobRequest request, CleanupContext cleanup, Clock clock) {
    return job(request).plan(planningContext(table, request, cleanup, clock));
  }

  /**
   * See {@link Job#findObstacle}. It looks at no other table. What it cannot read would fail a run
   * too, and so is an obstacle.
   */
  public Optional<JobPlan> findObstacle(Table table, JobRequest request, Clock clock) {
    JobContext context = planningContext(table, request, CleanupContext.standalone(), clock);
    try {
      return job(request).findObstacle(context);
    } catch (RuntimeException e) {
      return Optional.of(JobPlan.refused(Causes.describe(e)));
    }
  }

  /**
   * Recovers what an interrupted attempt left, runs the job, and removes the files that no commit
   * took.
   *
   * @throws CancellationException if a checkpoint stopped the run; its staged work stays pending
   */
  public Outcome run(
      Table table, JobRequest request, CleanupContext cleanup, RunContext runContext) {
    Job job = job(request);
    JobContext context = new JobContext(table, request, cleanup, runContext, fileCache, merger);
    RefusalReporter refusals = new RefusalReporter(request.refused());
    boolean recovered = false;
    Outcome outcome = Outcome.success(Map.of());
    try {
      // Any other job may write files, even expiry, for the copy of a streaming marker.
      if (!job.descriptor().effects().equals(Set.of(JobDescriptor.Effect.DELETES_FILES))) {
        recover(context);
        recovered = true;
      }
      outcome = job.run(context);
      context.addCommitted(
          CommitOutcomeResolver.resolveCommitted(FrozenTable.of(table), runContext));
    } catch (CancellationException e) {
      throw e;
    } catch (UnpublishedWorkException e) {
      outcome = Outcome.skipped(ReasonCode.UNPUBLISHED_WORK, requireNonNull(e.getMessage()));
      runContext.progress().log(requireNonNull(e.getMessage()));
      runContext.journal().pending().forEach(runContext.journal()::drop);
    } catch (RuntimeException e) {
      context.fail(e);
      runContext.journal().pending().forEach(runContext.journal()::drop);
    }
    if (recovered) {
      removeUnusedFiles(context);
    }
    return refusals.addTo(context.completeOutcome(outcome), runContext.progress()::log);
  }

  /** The live files that runs leave alone, on the table as it was last loaded. */
  public List<RefusedFile> refusedFiles(Table table, RefusedFiles store) {
    return ActiveRefusals.ofTable(fileCache.ofHead(FrozenTable.of(table)), store).all();
  }

  private JobContext planningContext(
      Table table, JobRequest request, CleanupContext cleanup, Clock clock) {
    RunContext context =
        new RunContext(
                new MemoryRunJournal(), CommitGate.NONE, RunProgress.SILENT, Runnable::run, clock)
            .withOwnership(new ForeignFiles(cleanup.protection()));
    return new JobContext(table, request, cleanup, context, fileCache, merger);
  }

  private static void recover(JobContext context) {
    RunJournal journal = context.runContext().journal();
    FrozenTable head = FrozenTable.reload(context.table());
    context.addCommitted(CommitOutcomeResolver.resolveAll(journal, head, context.now()));
    if (context.request().type().isCompaction() || context.request().type() == RunType.ERASE) {
      UncommittedFileCleaner.dropInvalidWork(head, journal);
    } else {
      // Only the staged work of a compaction or an erasure costs enough to be worth resuming.
      journal.pending().forEach(journal::drop);
    }
    UncommittedFileCleaner.cleanAfterCheckingTable(head, journal);
  }

  private static void removeUnusedFiles(JobContext context) {
    try {
      UncommittedFileCleaner.clean(FrozenTable.of(context.table()), context.runContext().journal());
    } catch (RuntimeException e) {
      context.progress().log("Some unused files could not be removed yet: " + Causes.describe(e));
    }
  }

  private static Job job(JobRequest request) {
    request.policy().requireOnlyArgumentsOf(request.type());
    return (Job) JobRegistry.get(request.type());
  }
}
