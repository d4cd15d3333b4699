package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.FileDigests;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Expiry of chosen snapshots, whatever their age. All else is as in an ordinary expiry: pins, a
 * branch's own settings and a catalog's fixed policy keep what they keep. It removes no ref.
 */
public final class SelectiveExpiry {
  /** Something that keeps snapshots from such an expiry. The head of main needs none. */
  public record Keeper(Kind kind, @Nullable String name, Set<Long> snapshots) {}

  private final JobContext context;
  private final Policy ageless;

  public SelectiveExpiry(JobContext context) {
    this.context = context;
    this.ageless =
        context
            .request()
            .policy()
            .withValues(
                Map.of(PolicyKeys.EXPIRE_OLDER_THAN, "0s", PolicyKeys.EXPIRE_RETAIN_LAST, "1"));
  }

  /** Why none of the table's snapshots may expire, and none of its files be deleted. */
  public static Optional<String> whyImpossible(FrozenTable head) {
    return DeletionCheck.whyNoDeletion(head);
  }

  /** Why nothing expires until a setting is corrected. */
  public Optional<String> problem(FrozenTable head) {
    return Optional.ofNullable(retained(head).problem());
  }

  public List<Keeper> keepers(FrozenTable head) {
    RetainedSnapshots retained = retained(head);
    List<Keeper> keepers = new ArrayList<>();
    Set<Long> required = new HashSet<>(retained.byAge());
    new TreeMap<>(head.refs())
        .forEach(
            (name, ref) -> {
              if (ref.isTag()) {
                keepers.add(new Keeper(Kind.TAG, name, Set.of(ref.snapshotId())));
              } else if (name.equals(SnapshotRef.MAIN_BRANCH)) {
                required.remove(ref.snapshotId());
              } else {
                Set<Long> kept = keptByBranch(head, name, ref, retained);
                keepers.add(new Keeper(Kind.BRANCH, name, kept));
                required.removeAll(kept);
              }
            });
    keepers.add(new Keeper(Kind.REQUIRED_HISTORY, null, required));
    for (RetainedSnapshots.Pin pin : retained.pins()) {
      if (pin.kind() == RetainedSnapshots.Kind.HOLD) {
        keepers.add(new Keeper(Kind.HOLD, pin.name(), pin.snapshots()));
      } else if (pin.kind() == RetainedSnapshots.Kind.MARKER) {
        keepers.add(new Keeper(Kind.MARKER, pin.name(), pin.snapshots()));
      }
    }
    return keepers;
  }

  /** Finishes an expiry that was cut off, under the table's own rules. */
  public void finishInterrupted() {
    new SnapshotExpiry(context).finishInterrupted();
  }

  /** The files that only these snapshots need, and that Sinter may delete. */
  public List<SizedFile> freedBy(FrozenTable head, Set<Long> ids) {
    Map<Boolean, List<Snapshot>> going =
        head.metadata().snapshots().stream()
            .collect(Collectors.partitioningBy(snapshot -> ids.contains(snapshot.snapshotId())));
    ReachableFiles live =
        ReachableFiles.empty(head, context.progress()::checkpoint)
            .add(head.metadata(), requireNonNull(going.get(false)));
    DeletionCheck check =
        new DeletionCheck(head, context.cleanup().protection().forPlanning(), live);
    return ExpiryPlanner.freedFiles(
            head.metadata(), requireNonNull(going.get(true)), live, check, new ArrayList<>())
        .free();
  }

  /** Expires those of the snapshots that nothing keeps, and queues no more than these files. */
  public Outcome expire(Set<Long> ids, List<SizedFile> files) {
    PlannedRemovals most =
        new PlannedRemovals(
            ids,
            Map.of(),
            MetadataIds.NONE,
            FileDigests.of(files.stream().map(SizedFile::location)),
            null);
    JobRequest request = context.request().withPolicy(ageless).withConfirmed(most);
    return new SnapshotExpiry(context.withRequest(request)).run();
  }

  /** Deletes the files of the deletion queue that are due, within a confirmed plan. */
  public Outcome deleteDue() {
    return FileDeleter.deleteAfterJob(Outcome.success(Map.of()), context);
  }

  private RetainedSnapshots retained(FrozenTable head) {
    return RetainedSnapshots.of(head.metadata(), ageless.withHoldsOf(head), Set.of(), context.now())
        .afterCopies();
  }

  private static Set<Long> keptByBranch(
      FrozenTable head, String name, SnapshotRef ref, RetainedSnapshots retained) {
    Set<Long> kept = new HashSet<>();
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(ref.snapshotId(), head::snapshot)) {
      if (retained.byAge().contains(snapshot.snapshotId())
          || retained.agedRefs().containsKey(name)) {
        kept.add(snapshot.snapshotId());
      }
    }

    retained.pins().stream()
        .filter(pin -> pin.kind() == RetainedSnapshots.Kind.BRANCH && pin.name().equals(name))
        .forEach(pin -> kept.addAll(pin.snapshots()));
    return kept;
  }
}
