package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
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

  private final Table table;
  private final Policy policy;
  private final @Nullable PlannedRemovals confirmed;
  private final CleanupContext cleanup;
  private final RunContext runContext;
  private final RunProgress progress;
  private final Map<String, Long> counts = new LinkedHashMap<>();

  SnapshotExpiry(JobContext context) {
    this.table = context.table();
    this.policy = context.request().policy();
    this.confirmed = context.request().confirmed();
    this.cleanup = context.cleanup();
    this.runContext = context.runContext();
    this.progress = context.progress();
  }

  JobPlan plan() {
    DeletionProtection protection = cleanup.protection().forPlanning();
    FrozenTable head = FrozenTable.reload(table);
    return plan(head, protection, ReachableFiles.empty(head, progress::checkpoint));
  }

  /** Finishes an expiry that was cut off, whose check for lost refs must precede any deletion. */
  void finishInterrupted() {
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
    if (!plan.hasWork()) {
      return counts.isEmpty() || plan.verdict() == Preview.Verdict.REFUSED
          ? plan.outcome()
          : Outcome.success(counts);
    }
    DeletionQueue.PendingExpiry planned =
        new DeletionQueue.PendingExpiry(Set.copyOf(plan.snapshots()), plan.expiring().refs());
    expireInBatches(planned, protection, live);
    return counts.isEmpty()
        ? Outcome.skipped(
            ReasonCode.CONFLICT,
            "Nothing expired, because the table changed during the run and needs its old snapshots again.")
        : Outcome.success(counts);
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
    RetainedSnapshots retained =
        RetainedSnapshots.of(
            metadata, policy, protection.plannedOn(), runContext.clock().instant());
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
    RetainedSnapshots retained =
        RetainedSnapshots.of(
            current.metadata(),
            policy.withHoldsOf(current),
            protection.plannedOn(),
            runContext.clock().instant());
    if (!current.isGcEnabled() || retained.problem() != null) {
      return new DeletionQueue.PendingExpiry(Set.of(), Map.of());
    }
    return limitToPlanned(planned, current.metadata(), retained);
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
      queue.setPendingExpiry(null);
      return null;
    }
    Predicate<TableMetadata> stillHasThem =
        version ->
            gone.isEmpty()
                ? goneRefs.stream().anyMatch(version.refs()::containsKey)
                : gone.stream().anyMatch(id -> version.snapshot(id) != null);
    TableMetadata before = MetadataLog.findNewest(head, base, stillHasThem).orElse(null);
    if (before != null) {
      RetainedSnapshots retained =
          RetainedSnapshots.of(
              before, policy.withHoldsOf(head), Set.of(), runContext.clock().instant());
      try {
        new LateRefRestorer(table, base, before, retained, runContext.clock())
            .restore(head, pending)
            .forEach(
                name ->
                    progress.log("Restored the " + name + ", which was set during the expiry."));
      } catch (LateRefRestorer.NotRestoredException e) {
        queue.suspend(Causes.describe(e));
        queue.setPendingExpiry(null);
        throw new IllegalStateException(
            "Deletes for this table are paused until you resume them", e);
      }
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
    restoreLogLimit(before);
    DeletionQueue.PendingExpiry open =
        landed.open().isEmpty() ? null : new DeletionQueue.PendingExpiry(landed.open(), Map.of());
    cleanup.queue().setPendingExpiry(open);
    if (confirmed == null || plan != null) {
      done.forEach((name, count) -> counts.merge(name, count, Long::sum));
    }
  }

  private void restoreLogLimit(@Nullable TableMetadata before) {
    try {
      MetadataLog.restoreLimit(table, before);
    } catch (RuntimeException e) {
      progress.log(
          "Cannot restore the limit on the metadata log, so it keeps all versions until the next expiry: "
              + Causes.describe(e));
    }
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
