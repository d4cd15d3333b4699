package io.sinter.engine.internal.compaction;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.BatchPlan;
import io.sinter.engine.internal.plan.CompactionPlanner;
import io.sinter.engine.internal.plan.FileGroup;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.ReplanScope;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.publish.StagedProposal;
import io.sinter.engine.internal.publish.WorkProgress;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.OutputFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run. For each batch of the table: plan, do the groups side by side, publish in slices, and
 * plan what that left.
 */
final class CompactionRun {
  /** Leftover files, dropped groups and newly converted deletes can each need another pass. */
  private static final int MAX_PASSES = 4;

  private static final Duration SLICE = Duration.ofMinutes(1);

  private record Done(GroupBatch batch, List<StagedWork> staged, @Nullable Throwable failure) {}

  private final JobContext context;
  private final JobRequest request;
  private final RunContext runContext;
  private final RunJournal journal;
  private final RunProgress progress;
  private final CompactionPlanner planner;

  /** What earlier tries and batches have published. */
  private final Set<String> written = new HashSet<>();

  private final Set<String> warned = new HashSet<>();
  private Set<String> leavingDeletes = Set.of();
  private boolean hadWork;
  private @Nullable ReplanScope scope;
  private Outcome ifNothingLands =
      Outcome.skipped(ReasonCode.NO_WORK, "Merging would not reduce the number of files.");
  private volatile boolean abandoned;

  CompactionRun(JobContext context, JobRequest request) {
    this.context = context;
    this.request = request;
    this.runContext = context.runContext();
    this.journal = runContext.journal();
    this.progress = runContext.progress();
    this.planner = new CompactionPlanner(request.withPublished(written));
  }

  /** The result is the outcome if no commit lands. Any commit makes the run a success. */
  Outcome run() {
    // An interrupted attempt may have left staged work.
    publish(true);
    journal.committedReceipts().forEach(receipt -> written.addAll(receipt.files()));
    ActiveRefusals.dropOutdated(context.head(), request);
    do {
      scope = null;
      for (int pass = 0; pass < MAX_PASSES && runPass(); pass++) {
        publish(true);
      }
    } while (scope != null && planner.endBatch());
    return ifNothingLands;
  }

  /** Plans and stages; false if there is nothing to do. */
  private boolean runPass() {
    BatchPlan planned = plan();
    SnapshotFiles files = planned.files();
    JobPlan plan = planned.plan();
    if (!plan.hasWork()) {
      if (!hadWork) {
        ifNothingLands = plan.outcome();
      } else if (scope == null && plan.code() != ReasonCode.NO_WORK) {
        progress.log("The other batches are left. " + plan.summary());
      }
      return false;
    }
    if (scope == null) {
      scope = planner.begin(planned);
      hadWork = true;
      plan.warnings().stream().filter(warned::add).forEach(progress::log);
    }
    leavingDeletes = planned.leavingDeletes();
    long bytes = plan.groups().stream().mapToLong(FileGroup::bytes).sum();
    progress.addPlanned(plan.groups().size(), bytes);
    progress.log(
        "Planned %s over %s in %s."
            .formatted(
                Units.plural(plan.groups().size(), "group"),
                Units.describe(plan.counts().getOrDefault("files", 0L), bytes),
                Units.plural(plan.partitions().size(), "partition")));
    stage(files, plan.groups(), scope);
    return true;
  }

  private BatchPlan plan() {
    SnapshotFiles head = context.head();
    BatchPlan planned = planner.plan(head, context.now());
    if (refuseForeign(planned.files(), planned.plan())) {
      planned = planner.plan(head, context.now());
      // The new plan can take in other files. Its groups leave out what is refused now.
      refuseForeign(planned.files(), planned.plan());
    }
    return planned;
  }

  private boolean refuseForeign(SnapshotFiles files, JobPlan plan) {
    return plan.hasWork()
        && new ActiveRefusals(files, request.refused())
            .refuseForeign(
                plan.groups().stream()
                    .flatMap(group -> group.files().stream())
                    .map(file -> files.dataFile(file).orElseThrow())
                    .toList(),
                runContext.ownership());
  }

  private void stage(SnapshotFiles files, List<FileGroup> groups, ReplanScope scope) {
    Queue<GroupBatch> waiting = new ArrayDeque<>(GroupBatch.pack(groups, files));
    BiFunction<GroupBatch, Checkpoint, List<StagedWork>> rewriter = rewriterOf(files, waiting);
    GroupExecutor.TableVersion version =
        GroupExecutor.TableVersion.of(files.table(), requireNonNull(files.snapshot()).snapshotId());
    DividedSorts sorts =
        new DividedSorts(
            files, groups, request, runContext, context.merger().memory(), this::checkpoint);
    BiFunction<GroupBatch, WorkProgress, List<StagedWork>> execute =
        (batch, whole) -> {
          Checkpoint own =
              whole.ofPart(batch.part().map(SortPart::count).orElse(1), this::checkpoint);
          return runContext
              .executor()
              .execute(version, batch, () -> rewriter.apply(batch, own), own);
        };
    Queue<Done> finished = new ConcurrentLinkedQueue<>();
    Semaphore ended = new Semaphore(0);
    int running = 0;
    boolean unpublished = false;
    Instant sliceEnd = context.now().plus(SLICE);
    try {
      while (running > 0 || !waiting.isEmpty()) {
        // Results come first: an executor may do a group on this thread, or block until it has
        // room.
        if (unpublished && finished.isEmpty() && context.now().isAfter(sliceEnd)) {
          publish(false);
          unpublished = false;
          sliceEnd = context.now().plus(SLICE);
        } else if (finished.isEmpty() && !waiting.isEmpty()) {
          GroupBatch batch = waiting.remove();
          Runnable task =
              () -> {
                finished.add(
                    tryBatch(batch, whole -> sorts.run(batch, part -> execute.apply(part, whole))));
                ended.release();
              };
          runContext.groupThreads().execute(task);
          running++;
        } else {
          ended.acquireUninterruptibly();
          running--;
          collect(finished.remove(), scope, waiting);
          unpublished = true;
        }
      }
    } finally {
      // No group may still be writing when the unused files are removed.
      abandoned = running > 0;
      ended.acquireUninterruptibly(running);
    }
  }

  /** The groups that go alone share one search for their partition's equality deletes. */
  private BiFunction<GroupBatch, Checkpoint, List<StagedWork>> rewriterOf(
      SnapshotFiles files, Collection<GroupBatch> batches) {
    OutputFiles outputs = new OutputFiles(files.table(), journal::recordNewFile);
    List<FileGroup> alone =
        batches.stream()
            .filter(batch -> batch.groups().size() == 1)
            .map(batch -> batch.groups().get(0))
            .toList();
    Set<FileGroup> known = Set.copyOf(alone);
    GroupRewriter ofPlan =
        new GroupRewriter(files, alone, request, context.merger(), outputs, this::checkpoint);
    BatchRewriter ofBatches = new BatchRewriter(files, context.merger(), outputs);
    return (batch, own) ->
        known.contains(batch.groups().get(0))
            ? ofPlan.rewriteGroup(batch.groups().get(0), own::reached).stream().toList()
            : ofBatches.rewrite(batch, request, journal::recordNewFiles, own);
  }

  private Done tryBatch(GroupBatch batch, Function<WorkProgress, List<StagedWork>> work) {
    WorkProgress whole = new WorkProgress(progress, batch.bytes());
    try {
      List<StagedWork> staged = work.apply(whole);
      if (!staged.isEmpty()) {
        journal.stageAll(staged);
      }
      whole.finish(batch.groups().size());
      return new Done(batch, staged, null);
    } catch (RuntimeException | Error e) {
      return new Done(batch, List.of(), e);
    }
  }

  private void collect(Done done, ReplanScope scope, Queue<GroupBatch> waiting) {
    if (done.failure() instanceof CancellationException cancelled) {
      throw cancelled;
    } else if (done.failure() instanceof BatchRewriter.GroupFailedException) {
      done.batch().groups().forEach(group -> waiting.add(GroupBatch.of(group)));
      return;
    } else if (done.failure() != null) {
      context.fail(done.failure());
    }
    done.batch().without(done.staged()).groups().forEach(scope::exclude);
  }

  /** Conversions go last: they remove equality deletes that rewrites still in progress applied. */
  private void publish(boolean withConversions) {
    List<StagedWork> pending = journal.pending();
    Map<String, String> notes = context.snapshotProperties();
    List<StagedWork.Rewritten> rewrites = filter(StagedWork.Rewritten.class, pending);
    publish(rewrites, StagedProposal.ofRewrites(rewrites, leavingDeletes, notes));
    if (withConversions) {
      List<StagedWork.Converted> conversions = filter(StagedWork.Converted.class, pending);
      publish(conversions, StagedProposal.ofConversions(conversions, notes));
    }
  }

  private void publish(List<? extends StagedWork> work, StagedProposal proposal) {
    if (work.isEmpty()) {
      return;
    }
    Optional<CommitReceipt> receipt = context.publish(proposal);
    Set<String> published = Set.copyOf(receipt.map(CommitReceipt::staged).orElse(List.of()));
    for (StagedWork group : work) {
      if (!published.contains(group.id())) {
        journal.drop(group);
        String cause = proposal.whyRejected(group).orElse("the table no longer needs its changes");
        String reason = "A group was discarded because " + cause + ".";
        progress.log(reason);
        ifNothingLands = Outcome.skipped(ReasonCode.CONFLICT, reason);
      } else if (group instanceof StagedWork.Rewritten rewritten) {
        context.countRewritten(rewritten.inputBytesByPath());
        written.addAll(rewritten.outputLocations());
        if (scope != null) {
          scope.recordRewrite(rewritten.inputs(), rewritten.outputLocations());
        }
      }
    }
  }

  private void checkpoint() {
    if (abandoned) {
      throw new CancellationException("The run has stopped.");
    }
    progress.checkpoint();
  }

  private static <T> List<T> filter(Class<T> type, List<StagedWork> work) {
    return work.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
