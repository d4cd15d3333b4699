package io.sinter.engine.internal.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.SelectiveExpiry;
import io.sinter.engine.internal.cleanup.SelectiveExpiry.Keeper;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.ownership.StoredRecords;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.readable.ReadableView;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.util.WapUtil;

/**
 * What an erasure with a deadline may remove now. Its preview and its run both decide by this.
 *
 * @param context with the policy's {@code delete-delay} shortened to fit the deadline
 */
record ErasureScope(JobContext context, ErasureDeadline deadline) {
  private static final int PAGE = 10_000;

  /** Empty without a deadline, and on a table where nothing may be deleted. */
  static Optional<ErasureScope> of(JobContext context, FrozenTable head) {
    JobRequest request = context.request();
    Policy policy = request.policy();
    return ErasureDeadline.of(policy)
        .filter(deadline -> SelectiveExpiry.whyImpossible(head).isEmpty())
        .map(
            deadline -> {
              String grace = deadline.grace(policy).toMillis() + "ms";
              Policy hurried = policy.withValues(Map.of(PolicyKeys.DELETE_DELAY, grace));
              return new ErasureScope(context.withRequest(request.withPolicy(hurried)), deadline);
            });
  }

  /**
   * Why an automatic run must leave out the work of a job. A table's owner cannot overrule the
   * catalog by setting a deadline.
   */
  static Optional<String> whyFixedOff(JobContext context, RunType job) {
    Policy policy = context.request().policy();
    PolicyKey<Boolean> enabled = PolicyKeys.enabled(job);
    return context.request().manual()
            || policy.fixedValue(enabled).orElse(true)
            || policy.fixedValue(PolicyKeys.ERASE_WITHIN).isPresent()
        ? Optional.empty()
        : Optional.of(
            "The catalog's fixed-policy sets %s to false. An admin can start an erasure by hand."
                .formatted(enabled.name()));
  }

  /** All that keeps snapshots from an erasure, which also leaves unpublished work alone. */
  static List<Keeper> keepers(JobContext context, ExposedSnapshots exposed) {
    FrozenTable table = exposed.table();
    List<Keeper> keepers = new ArrayList<>(new SelectiveExpiry(context).keepers(table));
    List<Snapshot> snapshots = table.metadata().snapshots();
    Set<String> published =
        snapshots.stream()
            .flatMap(one -> Stream.ofNullable(WapUtil.publishedWapId(one)))
            .collect(toSet());
    for (Snapshot snapshot : snapshots) {
      String staged = WapUtil.stagedWapId(snapshot);
      long id = snapshot.snapshotId();
      // A snapshot that is published by a fast-forward leaves no published-wap-id.
      boolean reachedMain = exposed.isOnMain(id) || exposed.abandonedAt().containsKey(id);
      if (staged != null && !published.contains(staged) && !reachedMain) {
        keepers.add(new Keeper(Kind.STAGED_SNAPSHOT, String.valueOf(id), Set.of(id)));
      }
    }
    return keepers;
  }

  /** Visits the files of the deletion queue a page at a time, whenever they are due. */
  static void forEachQueued(DeletionQueue queue, Consumer<List<SizedFile>> visitor) {
    Instant ever = Instant.ofEpochMilli(Long.MAX_VALUE);
    for (List<SizedFile> page = queue.due(ever, "", PAGE);
        !page.isEmpty();
        page = queue.due(ever, page.get(page.size() - 1).location(), PAGE)) {
      visitor.accept(page);
    }
  }

  SelectiveExpiry expiry() {
    return new SelectiveExpiry(context);
  }

  /** When files that are queued now are due. */
  Instant deletionTime() {
    return context.now().plus(context.request().policy().get(PolicyKeys.DELETE_DELAY));
  }

  /** {@code replacesHead} says that a commit is about to follow the head of main. */
  Set<Long> snapshots(ExposedSnapshots exposed, boolean replacesHead) {
    if (whyFixedOff(context, RunType.EXPIRE).isPresent()) {
      return new HashSet<>();
    }
    FrozenTable table = exposed.table();
    Map<Long, Instant> replacedAt = new HashMap<>(exposed.abandonedAt());
    for (Snapshot snapshot : table.snapshots()) {
      Stream.of(snapshot.snapshotId(), snapshot.parentId())
          .filter(Objects::nonNull)
          .forEach(
              id ->
                  replacedAt.merge(
                      id,
                      ExposedSnapshots.timeOf(snapshot),
                      BinaryOperator.maxBy(Instant::compareTo)));
    }
    Instant settled = settled();
    Set<Long> unreadCopies = ReadableView.copiesReplacedBefore(table.metadata(), settled);
    Set<Long> going = new HashSet<>();
    exposed
        .all()
        .forEach(
            (id, since) -> {
              Snapshot snapshot = table.snapshot(id);
              boolean unused;
              if (snapshot.equals(table.currentSnapshot())) {
                unused = replacesHead && deadline.grace(context.request().policy()).isZero();
              } else if (SummaryKeys.isReadableCopy(snapshot)) {
                unused = unreadCopies.contains(id);
              } else {
                unused = !requireNonNull(replacedAt.get(id)).isAfter(settled);
              }
              if (unused && isDue(since)) {
                going.add(id);
              }
            });
    Set<Long> kept = new HashSet<>();
    keepers(context, exposed).forEach(keeper -> kept.addAll(keeper.snapshots()));
    going.removeAll(kept);
    // Iceberg's expiry up to 1.9 takes a snapshot behind a gap in main's history for one that was
    // rolled back, and deletes the files that it added, although they are live.
    SnapshotUtil.currentAncestorIds(table).stream()
        .dropWhile(id -> !going.contains(id))
        .filter(id -> !kept.contains(id))
        .forEach(going::add);
    return going;
  }

  /** The same, without those that a confirmed plan lacks, and all that follow them on main. */
  Set<Long> confirmedSnapshots(ExposedSnapshots exposed) {
    Set<Long> going = snapshots(exposed, false);
    PlannedRemovals confirmed = context.request().confirmed();
    if (confirmed != null && !confirmed.snapshots().containsAll(going)) {
      context.progress().log("Leaving the snapshots that the preview did not show.");
      List<Long> main = new ArrayList<>(SnapshotUtil.currentAncestorIds(exposed.table()));
      Collections.reverse(main);
      main.stream()
          .dropWhile(id -> !going.contains(id) || confirmed.snapshots().contains(id))
          .toList()
          .forEach(going::remove);
      going.retainAll(confirmed.snapshots());
    }
    return going;
  }

  /** The commits whose records and row maps can go. */
  List<StoredRecords.Commit> commits(ExposedSnapshots exposed) {
    Duration fixedAge =
        context.request().policy().fixedValue(PolicyKeys.ROW_MAP_AGE).orElse(Duration.ZERO);
    return context.cleanup().records().commits().stream()
        .filter(commit -> !commit.time().plus(fixedAge).isAfter(context.now()))
        .filter(commit -> !commit.time().isAfter(settled()))
        .filter(commit -> exposureOf(commit, exposed).filter(this::isDue).isPresent())
        .toList();
  }

  /** Since when the files that a commit replaced may have held deleted rows. */
  static Optional<Instant> exposureOf(StoredRecords.Commit commit, ExposedSnapshots exposed) {
    Long parent = commit.parentId();
    return parent == null || exposed.table().snapshot(parent) == null
        ? Optional.of(commit.time())
        : Optional.ofNullable(exposed.all().get(parent));
  }

  private Instant settled() {
    return context.now().minus(deadline.grace(context.request().policy()));
  }

  /** A person who starts a run does not wait for half of the deadline. */
  private boolean isDue(Instant since) {
    return context.request().manual() || deadline.isDue(since, context.now());
  }
}
