package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.StreamingMarkers.Marker;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.DamagedManifestException;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Decides which snapshots and refs expire, and what still holds of that at a newer version. */
final class ExpiryPlanner {
  private final JobContext context;
  private final Policy policy;
  private final MetadataExpiry unusedMetadata;
  private final @Nullable PlannedRemovals confirmed;

  ExpiryPlanner(JobContext context, MetadataExpiry unusedMetadata) {
    this.unusedMetadata = unusedMetadata;
    this.context = context;
    this.policy = context.request().policy();
    this.confirmed = context.request().confirmed();
  }

  /** {@code live} learns of the files that the other snapshots need. */
  JobPlan plan(
      FrozenTable head,
      DeletionProtection protection,
      RetainedSnapshots beforeCopies,
      ReachableFiles live) {
    Optional<JobPlan> obstacle = findObstacle(head, beforeCopies);
    if (obstacle.isPresent()) {
      return obstacle.get();
    }
    TableMetadata metadata = head.metadata();
    RetainedSnapshots retained = beforeCopies.afterCopies();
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
    TableWarnings.lastStatistics(head, going.snapshots()).ifPresent(warnings::add);
    Set<Long> ids = ReachableFiles.ids(expiring);
    MetadataIds dropping = unusedMetadata.plan(head, ids, warnings::add);
    boolean work = !expiring.isEmpty() || !going.refs().isEmpty() || dropping.size() > 0;
    List<SizedFile> files = List.of();
    if (work) {
      live.add(
          metadata,
          metadata.snapshots().stream()
              .filter(snapshot -> !ids.contains(snapshot.snapshotId()))
              .toList());
      files =
          freedFiles(metadata, expiring, live, new DeletionCheck(head, protection, live), warnings)
              .free();
    }
    Map<String, Long> counts = counts(expiring, files);
    counts.putAll(dropping.counts());
    return new JobPlan(
        work ? null : ReasonCode.NO_WORK,
        work
            ? "Would expire %s of %d, and delete %s.%s"
                .formatted(
                    Units.plural(expiring.size(), "snapshot"),
                    metadata.snapshots().size(),
                    Units.describe(files),
                    dropping.size() == 0
                        ? ""
                        : " Would drop " + dropping.describe() + " that no snapshot uses.")
            : unplanned.isEmpty()
                ? "No snapshot can expire. Each is too recent, or is retained by a branch, tag, streaming marker or hold."
                : "The confirmed plan includes nothing that can expire now. Preview again.",
        counts,
        files,
        warnings,
        JobPlan.Rewrites.NONE,
        new JobPlan.Expiring(
            expiring.stream().map(Snapshot::snapshotId).toList(), going.refs(), dropping, keepers),
        null);
  }

  static Optional<JobPlan> findObstacle(FrozenTable head, RetainedSnapshots retained) {
    return DeletionCheck.whyNoDeletion(head)
        .map(reason -> JobPlan.noWork(ReasonCode.UNSUPPORTED, reason))
        .or(() -> Optional.ofNullable(retained.problem()).map(JobPlan::refused));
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
  DeletionQueue.PendingExpiry revalidate(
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
  Set<Long> newRoots(
      FrozenTable current, DeletionQueue.PendingExpiry planned, DeletionProtection protection) {
    RetainedSnapshots retained = retainedNow(current, protection);
    return BranchCutter.newRoots(retained, stillPlanned(current, planned, retained).snapshots());
  }

  private RetainedSnapshots retainedNow(FrozenTable current, DeletionProtection protection) {
    return retained(current, policy.withHoldsOf(current), protection);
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

  static List<Marker> markersToCopy(RetainedSnapshots retained, Set<Long> going) {
    return retained.copyable().keySet().stream()
        .filter(marker -> going.contains(marker.snapshotId()))
        .toList();
  }

  RetainedSnapshots retained(FrozenTable head, DeletionProtection protection) {
    return retained(head, policy, protection);
  }

  private RetainedSnapshots retained(
      FrozenTable head, Policy rules, DeletionProtection protection) {
    RetainedSnapshots retained =
        RetainedSnapshots.of(head.metadata(), rules, protection.plannedOn(), context.now());
    return context.request().scope() == JobRequest.Scope.READABLE_VIEW
        ? retained.beyondReadableView(head.metadata())
        : retained;
  }

  static DeletionCheck.Verdict freedFiles(
      TableMetadata metadata,
      List<Snapshot> expired,
      ReachableFiles live,
      DeletionCheck check,
      List<String> warnings) {
    List<SizedFile> files = new ArrayList<>();
    try {
      live.forEachAdditional(metadata, expired, files::add);
    } catch (NotFoundException | DamagedManifestException e) {
      // Expiry is the only way to be rid of a broken snapshot, so it goes on.
      warnings.add(
          e.getMessage() + ". The files of the expired snapshots are left for orphan removal.");
      return check.check(List.of());
    }
    DeletionCheck.Verdict verdict = check.check(files);
    warnings.addAll(verdict.warnings());
    return verdict;
  }

  static Map<String, Long> counts(List<Snapshot> snapshots, List<SizedFile> files) {
    return JobPlan.counts(
        "snapshots", snapshots.size(), "files", files.size(), "bytes", Units.totalBytes(files));
  }
}
