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
import java.util.HashMap;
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
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.SnapshotUtil;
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
    this.cutter = new BranchCutter(context);
  }

  JobPlan plan() {
    DeletionProtection protection = cleanup.protection().forPlanning();
    FrozenTable head = FrozenTable.reload(table);
    JobPlan plan = plan(head, protection, ReachableFiles.empty(head, progress::checkpoint));
    return cutter
        .whyExpiryWaits(retained(head, protection), Set.copyOf(plan.snapshots()))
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
    JobPlan plan = plan(head, protection, live).limitFiles(0);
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
      RetainedSnapshots retained = retained(head, protection);
      copyMarkers(retained, planned.snapshots());
      waiting =
          cutter.cut(
              retained, planned.snapshots(), current -> newRoots(current, planned, protection));
    }
    if (!plan.hasWork()) {
      return counts.isEmpty() || plan.verdict() == Preview.Verdict.REFUSED
          ? plan.outcome()
          : Outcome.success(counts);
    }
    expireInBatches(planned, protection, live);
    if (waiting.isPresent()) {
      return Outcome.failed(ReasonCode.CATALOG_REFUSED, waiting.get()).withCounts(counts);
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
      for (Marker marker : markersToCopy(retained, going)) {
        context.publish(new MarkerProposal(marker, context.snapshotProperties()));
      }
    } catch (UnpublishedWorkException | CatalogRejectionException e) {
      progress.log(
          "Cannot copy a streaming marker, so it keeps its history: " + Causes.describe(e));
    }
  }

  private static List<Marker> markersToCopy(RetainedSnapshots retained, Set<Long> going) {
    return retained.copyable().keySet().stream()
        .filter(marker -> going.contains(marker.snapshotId()))
        .toList();
  }

  private RetainedSnapshots retained(FrozenTable head, DeletionProtection protection) {
    return RetainedSnapshots.of(head.metadata(), policy, protection.plannedOn(), context.now());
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
      ExpiryCommit.Batch batch = commit.commit(current -> revalidate(current, left, protection));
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

  private JobPlan plan(FrozenTable head, DeletionProtection protection, ReachableFiles live) {
    Optional<String> obstacle = DeletionCheck.whyNoDeletion(head);
    if (obstacle.isPresent()) {
      return JobPlan.noWork(ReasonCode.UNSUPPORTED, obstacle.get());
    }
    TableMetadata metadata = head.metadata();
    RetainedSnapshots retained = retained(head, protection).afterCopies();
    if (retained.problem() != null) {
      return JobPlan.refused(retained.problem());
    }
    List<Snapshot> old = retained.expiring(metadata);
    DeletionQueue.PendingExpiry going =
        confirmed == null
            ? new DeletionQueue.PendingExpiry(ReachableFiles.ids(old), retained.agedRefs())
            : limitToPlanned(
                new DeletionQueue.PendingExpiry(confirmed.snapshots(), confirmed.refs()),
                metadata,
                retained);
    List<Snapshot> expiring =
        old.stream().filter(snapshot -> going.snapshots().contains(snapshot.snapshotId())).toList();
    List<JobPlan.PinUsage> keepers = SnapshotHistory.measurePins(head, retained, live);
    List<String> warnings = new ArrayList<>(retained.warnings());
    List<String> unplanned = describeUnconfirmed(old.size() - expiring.size(), retained, going);
    warnings.addAll(unplanned);
    for (Marker marker : markersToCopy(retained, going.snapshots())) {
      warnings.add(
          "The streaming marker of %s is copied to a new snapshot, so that the history behind it can expire."
              .formatted(marker.writer()));
    }
    warnings.addAll(BranchCutter.describe(retained, going.snapshots()));
    boolean work = !expiring.isEmpty() || !going.refs().isEmpty();
    List<SizedFile> files = List.of();
    if (work) {
      Set<Long> ids = ReachableFiles.ids(expiring);
      live.add(
          metadata,
          metadata.snapshots().stream()
              .filter(snapshot -> !ids.contains(snapshot.snapshotId()))
              .toList());
      files =
          freedFiles(metadata, expiring, live, new DeletionCheck(head, protection, live), warnings);
    }
    return new JobPlan(
        work ? null : ReasonCode.NO_WORK,
        work
            ? "Would expire %s of %d, and delete %s."
                .formatted(
                    Units.plural(expiring.size(), "snapshot"),
                    metadata.snapshots().size(),
                    Units.describe(files))
            : unplanned.isEmpty()
                ? "No snapshot can expire. Each is too recent, or is retained by a branch, tag, streaming marker or hold."
                : "The confirmed plan includes nothing that can expire now. Preview again.",
        counts(expiring, files),
        files,
        warnings,
        JobPlan.Rewrites.NONE,
        new JobPlan.Expiring(
            expiring.stream().map(Snapshot::snapshotId).toList(), going.refs(), keepers),
        null);
  }

  /** Names what could go, and stays because the confirmed plan does not have it. */
  private static List<String> describeUnconfirmed(
      int snapshots, RetainedSnapshots retained, DeletionQueue.PendingExpiry going) {
    List<String> lines = new ArrayList<>();
    retained.agedRefs().keySet().stream()
        .filter(name -> !going.refs().containsKey(name))
        .forEach(
            name ->
                lines.add(
                    "Leaving the ref " + name + " in place, because the preview did not show it."));
    if (snapshots > 0) {
      lines.add(
          "Leaving " + Units.plural(snapshots, "old snapshot") + " that the plan does not cover.");
    }
    return lines;
  }

  /** What still holds of the plan at a newer version. It never grows. */
  private DeletionQueue.PendingExpiry revalidate(
      FrozenTable current, DeletionQueue.PendingExpiry planned, DeletionProtection protection) {
    RetainedSnapshots retained = retainedNow(current, protection);
    DeletionQueue.PendingExpiry going = stillPlanned(current, planned, retained);
    Set<Long> ids = new HashSet<>(going.snapshots());
    retained.rooted().stream()
        .filter(branch -> branch.mustWaitForCut(going.snapshots()))
        .forEach(branch -> ids.removeAll(ReachableFiles.ids(branch.history())));
    return new DeletionQueue.PendingExpiry(ids, going.refs());
  }

  /** The snapshots that must lose their parents at a newer version, for what holds of the plan. */
  private Set<Long> newRoots(
      FrozenTable current, DeletionQueue.PendingExpiry planned, DeletionProtection protection) {
    RetainedSnapshots retained = retainedNow(current, protection);
    return BranchCutter.newRoots(retained, stillPlanned(current, planned, retained).snapshots());
  }

  private RetainedSnapshots retainedNow(FrozenTable current, DeletionProtection protection) {
    return RetainedSnapshots.of(
        current.metadata(), policy.withHoldsOf(current), protection.plannedOn(), context.now());
  }

  private static DeletionQueue.PendingExpiry stillPlanned(
      FrozenTable current, DeletionQueue.PendingExpiry planned, RetainedSnapshots retained) {
    return !current.isGcEnabled() || retained.problem() != null
        ? new DeletionQueue.PendingExpiry(Set.of(), Map.of())
        : limitToPlanned(planned, current.metadata(), retained);
  }

  /** What may expire and is planned. An aged ref that is not planned stays, with its snapshots. */
  private static DeletionQueue.PendingExpiry limitToPlanned(
      DeletionQueue.PendingExpiry planned, TableMetadata metadata, RetainedSnapshots retained) {
    Set<Long> ids = ReachableFiles.ids(retained.expiring(metadata));
    ids.retainAll(planned.snapshots());
    Map<String, Long> refs = new HashMap<>();
    retained
        .agedRefs()
        .forEach(
            (name, id) -> {
              if (id.equals(planned.refs().get(name))) {
                refs.put(name, id);
              } else if (metadata.ref(name).isTag()) {
                ids.remove(id);
              } else {
                SnapshotUtil.ancestorsOf(id, metadata::snapshot)
                    .forEach(ancestor -> ids.remove(ancestor.snapshotId()));
              }
            });
    return new DeletionQueue.PendingExpiry(ids, refs);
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
      List<SizedFile> files =
          freedFiles(before, expired, live, new DeletionCheck(head, protection, live), warnings);
      warnings.forEach(warn);
      if (plan != null) {
        files = plan.filterConfirmed(files, progress::log);
      }
      cleanup
          .queue()
          .add(files, runContext.clock().instant().plus(policy.get(PolicyKeys.DELETE_DELAY)));
      progress.log(
          "Expired %s, which frees %s."
              .formatted(Units.plural(expired.size(), "snapshot"), Units.describe(files)));
      done = counts(expired, files);
    }
    MetadataLog.restoreLimit(table, before, progress::log);
    leavePending(landed.open(), landed.pending());
    if (confirmed == null || plan != null) {
      done.forEach((name, count) -> counts.merge(name, count, Long::sum));
    }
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

  private static List<SizedFile> freedFiles(
      TableMetadata metadata,
      List<Snapshot> expired,
      ReachableFiles live,
      DeletionCheck check,
      List<String> warnings) {
    List<SizedFile> files = new ArrayList<>();
    try {
      live.forEachAdditional(metadata, expired, files::add);
    } catch (NotFoundException e) {
      // Expiry is the only way to be rid of a broken snapshot, so it goes on.
      warnings.add(
          e.getMessage() + ". The files of the expired snapshots are left for orphan removal.");
      return List.of();
    }
    DeletionCheck.Verdict verdict = check.check(files);
    warnings.addAll(verdict.warnings());
    return verdict.free();
  }

  private static Map<String, Long> counts(List<Snapshot> snapshots, List<SizedFile> files) {
    return JobPlan.counts(
        "snapshots", snapshots.size(), "files", files.size(), "bytes", Units.totalBytes(files));
  }
}
