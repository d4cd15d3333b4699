package io.sinter.engine.compaction;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.plan.Group;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Planner;
import io.sinter.engine.plan.Request;
import io.sinter.engine.plan.Scope;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Crew;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.StagedProposal;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.publish.VisibleHistory;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.rewrite.Stager;
import io.sinter.engine.storage.NewFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One run: plan, do the groups side by side, publish in slices, and plan what that left. */
final class CompactionRun {
  /**
   * Remainders of groups, dropped groups and newly converted deletes can each need a further pass.
   */
  private static final int MAX_PASSES = 4;

  private static final Duration SLICE = Duration.ofMinutes(1);

  private record Done(Group group, Optional<Staged> staged, @Nullable Throwable failure) {}

  private final JobContext context;
  private final Request request;
  private final Surroundings around;
  private final Journal journal;
  private final Progress progress;
  private final Set<String> fromEarlierTries = new HashSet<>();
  private @Nullable Scope scope;
  private Outcome ifNothingLands =
      Outcome.skipped(ReasonCode.NO_WORK, "Merging gave no fewer files.");
  private volatile boolean abandoned;

  CompactionRun(JobContext context) {
    this.context = context;
    this.request = context.request();
    this.around = context.around();
    this.journal = around.journal();
    this.progress = around.progress();
  }

  /** The result is the outcome if no commit lands. Any commit makes the run a success. */
  Outcome run() {
    // An interrupted attempt may have left staged work.
    publish(true);
    journal.landedReceipts().forEach(receipt -> fromEarlierTries.addAll(receipt.files()));
    Refusals.review(context.head(), request);
    for (int pass = 0; pass < MAX_PASSES && pass(); pass++) {
      publish(true);
    }
    return ifNothingLands;
  }

  /** Plans and stages; false if there is nothing to do. */
  private boolean pass() {
    Layout layout = context.head();
    JobPlan plan = plan(layout);
    if (refuseForeign(layout, plan)) {
      plan = plan(layout);
      // The new plan can take in other files. Its groups leave out what is refused now.
      refuseForeign(layout, plan);
    }
    if (!plan.hasWork()) {
      if (scope == null) {
        ifNothingLands = plan.outcome();
      }
      return false;
    }
    if (scope == null) {
      scope = new Scope(layout, plan, request);
      plan.warnings().forEach(progress::log);
    }
    long bytes = plan.groups().stream().mapToLong(Group::bytes).sum();
    progress.planned(plan.groups().size(), bytes);
    progress.log(
        "Planned %s over %s in %s."
            .formatted(
                Values.counted(plan.groups().size(), "group"),
                SizedFile.describe(plan.counts().getOrDefault("files", 0L), bytes),
                Values.counted(plan.partitions().size(), "partition")));
    stage(layout, plan.groups(), scope);
    return true;
  }

  private JobPlan plan(Layout layout) {
    return Planner.plan(layout, request.after(fromEarlierTries), scope, context.now());
  }

  private boolean refuseForeign(Layout layout, JobPlan plan) {
    return plan.hasWork()
        && new Refusals(layout, request.refused())
            .refuseForeign(
                plan.groups().stream()
                    .flatMap(group -> group.files().stream())
                    .map(file -> layout.dataFile(file).orElseThrow())
                    .toList(),
                around.ownership());
  }

  private void stage(Layout layout, List<Group> groups, Scope scope) {
    Stager stager =
        new Stager(
            layout,
            groups,
            request,
            context.merger(),
            new NewFiles(layout.table(), journal::creating),
            this::checkpoint);
    Crew.Basis basis =
        Crew.Basis.of(layout.table(), requireNonNull(layout.snapshot()).snapshotId());
    Queue<Done> finished = new ConcurrentLinkedQueue<>();
    Semaphore ended = new Semaphore(0);
    int running = 0;
    boolean unpublished = false;
    Queue<Group> waiting = new ArrayDeque<>(groups);
    Instant sliceEnd = context.now().plus(SLICE);
    try {
      while (running > 0 || !waiting.isEmpty()) {
        // Results come first: an executor may do a group on this thread, or block until it has
        // room.
        if (unpublished && finished.isEmpty() && context.now().isAfter(sliceEnd)) {
          // Otherwise one slice would leave the others with nothing to be validated against.
          if (VisibleHistory.of(layout.table()).showsEarlierSnapshots()) {
            publish(false);
          }
          unpublished = false;
          sliceEnd = context.now().plus(SLICE);
        } else if (finished.isEmpty() && !waiting.isEmpty()) {
          Group group = waiting.remove();
          around
              .groups()
              .execute(
                  () -> {
                    finished.add(attempt(stager, basis, group));
                    ended.release();
                  });
          running++;
        } else {
          ended.acquireUninterruptibly();
          running--;
          take(finished.remove(), scope);
          unpublished = true;
        }
      }
    } finally {
      // No group may still be writing when the unused files are removed.
      abandoned = running > 0;
      ended.acquireUninterruptibly(running);
    }
  }

  private Done attempt(Stager stager, Crew.Basis basis, Group group) {
    try {
      Optional<Staged> staged =
          around.crew().stage(basis, group, () -> stager.stage(group), this::checkpoint);
      staged.ifPresent(journal::stage);
      progress.finished(1, group.bytes());
      return new Done(group, staged, null);
    } catch (RuntimeException | Error e) {
      return new Done(group, Optional.empty(), e);
    }
  }

  private void take(Done done, Scope scope) {
    if (done.failure() instanceof CancellationException cancelled) {
      throw cancelled;
    } else if (done.failure() != null) {
      context.fail(done.failure());
    }
    if (done.staged().isEmpty()) {
      scope.giveUp(done.group());
    }
  }

  /** Conversions go last: they remove equality deletes that rewrites still in progress applied. */
  private void publish(boolean withConversions) {
    List<Staged> pending = journal.pending();
    Map<String, String> notes = context.snapshotProperties();
    List<Staged.Rewritten> rewrites = only(Staged.Rewritten.class, pending);
    publish(rewrites, StagedProposal.ofRewrites(rewrites, context.layouts(), notes));
    if (withConversions) {
      List<Staged.Converted> conversions = only(Staged.Converted.class, pending);
      publish(conversions, StagedProposal.ofConversions(conversions, context.layouts(), notes));
    }
  }

  private void publish(List<? extends Staged> work, StagedProposal proposal) {
    if (work.isEmpty()) {
      return;
    }
    Optional<Receipt> receipt = context.publish(proposal);
    Set<String> published = Set.copyOf(receipt.map(Receipt::staged).orElse(List.of()));
    for (Staged group : work) {
      if (!published.contains(group.id())) {
        journal.drop(group);
        String reason =
            "A group was dropped because "
                + proposal.whyRefused(group).orElse("nothing is left for it to change")
                + ".";
        progress.log(reason);
        ifNothingLands = Outcome.skipped(ReasonCode.CONFLICT, reason);
      } else if (group instanceof Staged.Rewritten rewritten) {
        context.countRewritten(rewritten.inputBytesByPath());
        if (scope != null) {
          scope.rewritten(rewritten.inputs(), rewritten.outputLocations());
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

  private static <T> List<T> only(Class<T> type, List<Staged> work) {
    return work.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
