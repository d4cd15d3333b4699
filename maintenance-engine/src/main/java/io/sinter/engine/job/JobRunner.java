package io.sinter.engine.job;

import io.sinter.engine.Outcome;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.cleanup.ForeignFiles;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.JobDescriptor;
import io.sinter.engine.policy.JobRegistry;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Leftovers;
import io.sinter.engine.publish.MemoryJournal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Settlement;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.refusal.NewRefusals;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.refusal.RefusedFiles;
import io.sinter.engine.rewrite.Merger;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.Table;

/** The life cycle that all jobs share. One instance serves a whole process. */
public record JobRunner(Layouts layouts, Merger merger) {
  public JobRunner(Merger merger) {
    this(new Layouts(), merger);
  }

  /** What {@link #run} would do now. It writes nothing, and throws if anything cannot be read. */
  public JobPlan plan(Table table, Request request, Custody custody, Clock clock) {
    Surroundings around =
        new Surroundings(new MemoryJournal(), Gate.NONE, Progress.SILENT, Runnable::run, clock)
            .withOwnership(new ForeignFiles(custody.protection()));
    return job(request).plan(new JobContext(table, request, custody, around, layouts, merger));
  }

  /**
   * Recovers what an interrupted attempt left, runs the job, and removes the files that no commit
   * took.
   *
   * @throws CancellationException if a checkpoint stopped the run; its staged work stays pending
   */
  public Outcome run(Table table, Request request, Custody custody, Surroundings around) {
    Job job = job(request);
    JobContext context = new JobContext(table, request, custody, around, layouts, merger);
    NewRefusals refusals = new NewRefusals(request.refused());
    boolean recovered = false;
    Outcome outcome = Outcome.success(Map.of());
    try {
      if (job.descriptor().has(JobDescriptor.Effect.ADDS_SNAPSHOTS)) {
        recover(context);
        recovered = true;
      }
      outcome = job.run(context);
      context.addLanded(Settlement.settleLanded(FrozenTable.of(table), around));
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      context.fail(e);
      around.journal().pending().forEach(around.journal()::drop);
    }
    if (recovered) {
      removeUnusedFiles(context);
    }
    return refusals.addTo(context.conclude(outcome), around.progress()::log);
  }

  /** The live files that runs leave alone, on the table as it was last loaded. */
  public List<RefusedFile> refusedFiles(Table table, RefusedFiles store) {
    return new Refusals(layouts.ofHead(FrozenTable.of(table)), store).all();
  }

  private static void recover(JobContext context) {
    Journal journal = context.around().journal();
    FrozenTable head = FrozenTable.reload(context.table());
    context.addLanded(Settlement.settle(journal, head, context.now()));
    if (context.request().type().isCompaction()) {
      Leftovers.dropUnsound(head, journal);
    } else {
      // Only a compaction's staged work costs enough to be worth resuming.
      journal.pending().forEach(journal::drop);
    }
    Leftovers.removeAfterChecking(head, journal);
  }

  private static void removeUnusedFiles(JobContext context) {
    try {
      Leftovers.remove(FrozenTable.of(context.table()), context.around().journal());
    } catch (RuntimeException e) {
      context.progress().log("Some unused files could not be removed yet: " + Causes.describe(e));
    }
  }

  private static Job job(Request request) {
    return (Job) JobRegistry.get(request.type());
  }
}
