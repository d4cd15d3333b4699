package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.StreamingMarkers.Marker;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.publish.UnpublishedWorkException;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Removes old snapshots, and queues for deletion the files that only they needed. */
final class SnapshotExpiry {
  /**
   * An expiry that has landed, and whose late refs are back.
   *
   * @param before the version that it replaced, unless that is gone
   * @param open the snapshots of an earlier commit whose outcome is unknown, and that may yet land
   */
  private record Committed(
      DeletionQueue.PendingExpiry pending, @Nullable TableMetadata before, Set<Long> open) {}

  private final JobContext context;
  private final Table table;
  private final Policy policy;
  private final @Nullable PlannedRemovals confirmed;
  private final CleanupContext cleanup;
  private final RunContext runContext;
  private final RunProgress progress;
  private final MetadataExpiry unusedMetadata;
  private final ExpiryPlanner planner;
  private final BranchCutter cutter;
  private final Map<String, Long> counts = new LinkedHashMap<>();

  SnapshotExpiry(JobContext context) {
    this.context = context;
    this.table = context.table();
    this.policy = context.request().policy();
    this.confirmed = context.request().confirmed();
    this.cleanup = context.cleanup();
    this.runContext = context.runContext();
    this.progress = context.progress();
    this.unusedMetadata = new MetadataExpiry(context);
    this.planner = new ExpiryPlanner(context, unusedMetadata);
    this.cutter = new BranchCutter(context);
  }

  JobPlan plan() {
    DeletionProtection protection = cleanup.protection().forPlanning();
    FrozenTable head = FrozenTable.reload(table);
    RetainedSnapshots retained = planner.retained(head, protection);
    JobPlan plan =
        planner.plan(head, protection, retained, ReachableFiles.empty(head, progress::checkpoint));
    return cutter
        .whyExpiryWaits(retained, Set.copyOf(plan.snapshots()))
        .map(reason -> JobPlan.noWork(ReasonCode.CATALOG_REFUSED, reason))
        .orElse(plan);
  }

  /** Finishes an expiry that was cut off, whose check for lost refs must precede any deletion. */
  void finishInterrupted() {
    cutter.finishInterrupted();
    Committed landed =
        cleanup.queue().pendingExpiry().isPresent()
            ? restoreLateRefs(FrozenTable.reload(table), null)
            : null;
    if (landed != null) {
      DeletionProtection protection = cleanup.protection().forPlanning();
      FrozenTable head = FrozenTable.reload(table);
      enqueueFreedFiles(
          head,
          landed,
          progress::log,
          protection,
          ReachableFiles.empty(head, progress::checkpoint));
    }
  }

  Outcome run() {
    finishInterrupted();
    DeletionProtection protection = cleanup.protection().forPlanning();
    FrozenTable head = FrozenTable.reload(table);

    ReachableFiles live = ReachableFiles.empty(head, progress::checkpoint);
    RetainedSnapshots retained = planner.retained(head, protection);
    JobPlan plan = planner.plan(head, protection, retained, live).limitFiles(0);
    plan.warnings().forEach(progress::log);
    for (JobPlan.PinUsage pin : plan.expiring().kept()) {
      if (pin.snapshots() > 0) {
        String kept =
            Units.plural(pin.snapshots(), "snapshot") + " (" + Units.formatSize(pin.bytes()) + ")";
        progress.log("The %s %s keeps %s.".formatted(pin.kind(), pin.name(), kept));
      }
    }
    DeletionQueue.PendingExpiry planned =
        new DeletionQueue.PendingExpiry(Set.copyOf(plan.snapshots()), plan.expiring().refs());
    Optional<String> waiting = Optional.empty();
    if (plan.hasWork() || plan.code() == ReasonCode.NO_WORK) {
      copyMarkers(retained, planned.snapshots());
      waiting =
          cutter.cut(
              retained,
              planned.snapshots(),
              current -> planner.newRoots(current, planned, protection));
    }
    if (!plan.hasWork()) {
      return counts.isEmpty() || plan.verdict() == Preview.Verdict.REFUSED
          ? plan.outcome()
          : Outcome.success(counts);
    }
    if (planned.hasWork()) {
      expireInBatches(planned, protection, live);
    }
    counts.putAll(unusedMetadata.drop(plan.expiring().metadata(), head.metadata()).counts());
    if (waiting.isPresent()) {
      return Outcome.failed(ReasonCode.CATALOG_REFUSED, waiting.get()).withCounts(counts);
    }
    if (counts.isEmpty() && !planned.hasWork()) {
      return Outcome.skipped(
          ReasonCode.NO_WORK,
          "No snapshot can expire, and the unused schemas and partition specs could not be dropped. See the run's log.");
    }
    return counts.isEmpty()
        ? Outcome.skipped(
            ReasonCode.CONFLICT,
            "Nothing expired, because the table changed during the run and needs its old snapshots again.")
        : Outcome.success(counts);
  }

  /** A marker that is not copied keeps its history, since each commit checks its plan again. */
  private void copyMarkers(RetainedSnapshots retained, Set<Long> going) {
    try {
      for (Marker marker : ExpiryPlanner.markersToCopy(retained, going)) {
        context.publish(new MarkerProposal(marker, context.snapshotProperties()));
      }
    } catch (UnpublishedWorkException | CatalogRejectionException e) {
      progress.log(
          "Cannot copy a streaming marker, so it keeps its history: " + Causes.describe(e));
    }
  }

  /**
   * Each batch is a whole expiry, with its check for late refs and its files in the queue, so a
   * crash between two leaves only a table that has more to expire.
   *
   * @param retainedFiles what the snapshots outside the plan need
   */
  private void expireInBatches(
      DeletionQueue.PendingExpiry planned,
      DeletionProtection protection,
      ReachableFiles retainedFiles) {
    ExpiryCommit commit = new ExpiryCommit(table, cleanup.queue(), runContext);
    Set<Long> rest = planned.snapshots();
    do {
      DeletionQueue.PendingExpiry left = new DeletionQueue.PendingExpiry(rest, planned.refs());
      ExpiryCommit.Batch batch =
          commit.commit(current -> planner.revalidate(current, left, protection));
      // The commit's own answer shows it even where loads come from a replica.
      Committed landed = restoreLateRefs(FrozenTable.of(table), batch.base());
      if (landed == null) {
        return;
      }
      rest = batch.rest();
      FrozenTable head = FrozenTable.reload(table);
      // The set only grows, so it must not learn of the files that a later batch frees.
      ReachableFiles live =
          rest.isEmpty() ? retainedFiles : ReachableFiles.empty(head, progress::checkpoint);
      enqueueFreedFiles(head, landed, loggedAbove -> {}, protection, live);
    } while (!rest.isEmpty());
  }

  /** Null if the deletion queue has no pending expiry, or its commit has not landed. */
  private @Nullable Committed restoreLateRefs(FrozenTable head, @Nullable TableMetadata base) {
    DeletionQueue queue = cleanup.queue();
    DeletionQueue.PendingExpiry pending = queue.pendingExpiry().orElse(null);
    if (pending == null) {
      return null;
    }
    Set<Long> gone = removedSnapshots(pending, head);
    Set<String> goneRefs = removedRefs(pending, head);
    if (gone.isEmpty() && !pending.snapshots().isEmpty()) {
      // A commit whose outcome is unknown may yet land, so its intent stays.
      return null;
    } else if (gone.isEmpty() && goneRefs.isEmpty()) {
      leavePending(Set.of(), pending);
      return null;
    }
    Predicate<TableMetadata> stillHasThem =
        version ->
            gone.isEmpty()
                ? goneRefs.stream().anyMatch(version.refs()::containsKey)
                : gone.stream().anyMatch(id -> version.snapshot(id) != null);
    TableMetadata before = MetadataLog.findNewest(head, base, stillHasThem).orElse(null);
    if (before != null) {
      LateRefRestorer.restoreAfterCommit(context, head, base, before, pending);
    }
    Set<Long> open = new HashSet<>(pending.snapshots());
    open.removeAll(gone);
    return new Committed(pending, before, open);
  }

  /** Enters the files of the snapshots that the intent names and that are gone. */
  private void enqueueFreedFiles(
      FrozenTable head,
      Committed landed,
      Consumer<String> warn,
      DeletionProtection protection,
      ReachableFiles live) {
    Set<Long> gone = removedSnapshots(landed.pending(), head);
    // What an earlier run began is finished as that run decided, and is no part of a plan.
    PlannedRemovals plan =
        confirmed != null && confirmed.snapshots().containsAll(gone) ? confirmed : null;
    TableMetadata before = landed.before();
    Map<String, Long> done = Map.of();
    if (gone.isEmpty()) {
      int refs = removedRefs(landed.pending(), head).size();
      done = refs == 0 ? done : JobPlan.counts("refs", refs);
    } else if (before == null) {
      progress.log(
          "Expired "
              + Units.plural(gone.size(), "snapshot")
              + ". The metadata file from before the expiry no longer exists, so their files are left for orphan removal.");
      done = JobPlan.counts("snapshots", gone.size());
    } else {
      List<Snapshot> expired =
          gone.stream().map(before::snapshot).filter(Objects::nonNull).toList();
      List<String> warnings = new ArrayList<>();
      live.add(head.metadata());
      DeletionCheck.Verdict freed =
          ExpiryPlanner.freedFiles(
              before, expired, live, new DeletionCheck(head, protection, live), warnings);
      warnings.forEach(warn);
      if (policy.find(PolicyKeys.ERASE_WITHIN).isPresent()) {
        freed.spared().forEach(this::recordSpared);
      }
      List<SizedFile> files = freed.free();
      if (plan != null) {
        files = plan.filterConfirmed(files, progress::log);
      }
      cleanup
          .queue()
          .add(files, runContext.clock().instant().plus(policy.get(PolicyKeys.DELETE_DELAY)));
      progress.log(
          "Expired %s, which frees %s."
              .formatted(Units.plural(expired.size(), "snapshot"), Units.describe(files)));
      done = ExpiryPlanner.counts(expired, files);
    }
    MetadataLog.restoreLimit(table, before, progress::log);
    leavePending(landed.open(), landed.pending());
    if (confirmed == null || plan != null) {
      done.forEach((name, count) -> counts.merge(name, count, Long::sum));
    }
  }

  /** Once their snapshots are gone, only such records tell an erasure that the files are there. */
  private void recordSpared(String reason, List<SizedFile> files) {
    cleanup
        .queue()
        .add(files, runContext.clock().instant().plus(policy.get(PolicyKeys.DELETE_DELAY)));
    cleanup.queue().markSpared(files, reason);
  }

  /** Keeps of an intent only the snapshots that may yet go, and the cuts that may yet land. */
  private void leavePending(Set<Long> snapshots, DeletionQueue.PendingExpiry pending) {
    DeletionQueue.PendingExpiry open =
        new DeletionQueue.PendingExpiry(snapshots, Map.of(), pending.roots());
    cleanup.queue().setPendingExpiry(open.hasWork() ? open : null);
  }

  private static Set<Long> removedSnapshots(DeletionQueue.PendingExpiry pending, FrozenTable head) {
    return pending.snapshots().stream()
        .filter(id -> head.snapshot(id) == null)
        .collect(Collectors.toSet());
  }

  private static Set<String> removedRefs(DeletionQueue.PendingExpiry pending, FrozenTable head) {
    Set<String> names = new HashSet<>(pending.refs().keySet());
    names.removeAll(head.refs().keySet());
    return names;
  }
}
