package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.cleanup.StreamingMarkers.Marker;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.GatedCommit;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Drops the schemas and partition specs that no snapshot uses and no running writer can have. It
 * commits after the snapshots have expired and late refs are back, and apart from them, so a
 * catalog that does not know these updates still expires snapshots.
 */
final class MetadataExpiry {
  static final PolicyKey<Boolean> ENABLED = PolicyKey.flag("expire.clean-metadata", true);
  static final PolicyKey<Duration> AGE = PolicyKey.duration("expire.metadata-age", "1d");
  static final PolicyKey<Boolean> KEEP_FLINK_SCHEMAS =
      PolicyKey.flag("expire.keep-flink-schemas", true);

  private static final int MAX_TRIES = 20;

  private final JobContext context;
  private final Policy policy;
  private final MetadataUsage usage;
  private final RecentMetadata recent = new RecentMetadata();

  MetadataExpiry(JobContext context) {
    this.context = context;
    this.policy = context.request().policy();
    this.usage = new MetadataUsage(context.progress());
  }

  /** What can go once these snapshots have. {@code warn} is told why others stay. */
  MetadataIds plan(FrozenTable head, Set<Long> expiring, Consumer<String> warn) {
    if (!policy.get(ENABLED) || context.request().scope() != JobRequest.Scope.TABLE) {
      return MetadataIds.NONE;
    }
    List<Snapshot> retained =
        head.metadata().snapshots().stream()
            .filter(snapshot -> !expiring.contains(snapshot.snapshotId()))
            .toList();
    PlannedRemovals confirmed = context.request().confirmed();
    try {
      MetadataIds unused =
          usage.unused(
              head,
              retained,
              confirmed == null ? MetadataIds.allOf(head.metadata()) : confirmed.metadata());
      // A spec that stays for a writer can need a schema.
      return usage.unused(head, retained, outOfWritersReach(head, unused, warn));
    } catch (NotFoundException | UncheckedIOException e) {
      warn.accept("All schemas and partition specs stay: " + Causes.describe(e));
      return MetadataIds.NONE;
    }
  }

  private MetadataIds outOfWritersReach(
      FrozenTable head, MetadataIds unused, Consumer<String> warn) {
    if (unused.size() == 0) {
      return unused;
    }
    TableMetadata table = head.metadata();
    long now = context.now().toEpochMilli();
    List<Marker> streams =
        StreamingMarkers.newestOfStreams(table).stream()
            .filter(marker -> now - marker.time() < policy.get(PolicyKeys.MARKER_LIMIT).toMillis())
            .toList();
    MetadataIds free = notFlinks(unused, streams, warn);

    long history = now - RetainedSnapshots.maxAge(policy.withIcebergHistory(table.properties()));
    long age = policy.get(AGE).toMillis();
    // A stream that is down commits what it had written when it resumes.
    long stopped = streams.stream().mapToLong(Marker::time).min().orElse(now);
    // A writer's files name their spec for good. Its snapshot names a schema only until another
    // writer has committed, since it must then load the table again.
    long schemasBy = Math.min(history, Math.max(now - age, lastWriteOfIdlestBranch(table)));
    long specsBy = Math.min(history, Math.min(now, stopped) - age);
    MetadataIds retired =
        new MetadataIds(
            recent.schemasRetiredBy(head, free.schemas(), schemasBy),
            recent.specsRetiredBy(head, free.specs(), specsBy));
    if (!retired.equals(free)) {
      warn.accept(
          "Keeping %s that no snapshot uses, because a writer that loaded the table within %s (%s) or %s may still commit with them."
              .formatted(
                  free.without(retired).describe(),
                  AGE.name(),
                  Units.formatDuration(policy.get(AGE)),
                  PolicyKeys.EXPIRE_OLDER_THAN.name()));
    }
    return retired;
  }

  /**
   * A Flink sink keeps the spec that it started with for as long as it runs. The dynamic sink,
   * whose commits look the same, picks whichever of the table's schemas and specs fits a record,
   * and its tasks look those up by id.
   */
  private MetadataIds notFlinks(MetadataIds unused, List<Marker> streams, Consumer<String> warn) {
    Optional<Marker> flink =
        streams.stream()
            .filter(marker -> marker.engine() == StreamingMarkers.Engine.FLINK)
            .findAny();
    if (flink.isEmpty()) {
      return unused;
    }
    MetadataIds kept =
        policy.get(KEEP_FLINK_SCHEMAS) ? unused : new MetadataIds(List.of(), unused.specs());
    if (kept.size() > 0) {
      warn.accept(
          "Keeping %s that no snapshot uses, because %s may still write with them.%s"
              .formatted(
                  kept.describe(),
                  flink.get().writer(),
                  kept.schemas().isEmpty()
                      ? ""
                      : " If no job uses Flink's dynamic sink, set %s to false."
                          .formatted(KEEP_FLINK_SCHEMAS.name())));
    }
    return unused.without(kept);
  }

  /** Sinter's own snapshots do not count, because it rebases a stale commit over them. */
  private static long lastWriteOfIdlestBranch(TableMetadata table) {
    return table.refs().values().stream()
        .filter(SnapshotRef::isBranch)
        .mapToLong(branch -> lastWrite(table, branch))
        .min()
        .orElse(Long.MIN_VALUE);
  }

  private static long lastWrite(TableMetadata table, SnapshotRef branch) {
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(branch.snapshotId(), table::snapshot)) {
      if (snapshot.summary() == null || !snapshot.summary().containsKey(SummaryKeys.RUN_TYPE)) {
        return snapshot.timestampMillis();
      }
    }
    return Long.MIN_VALUE;
  }

  /**
   * Drops what is still unused of a plan, and gives what is gone. A catalog's refusal is only
   * logged.
   *
   * @param plannedOn the version that the plan was made on
   */
  MetadataIds drop(MetadataIds planned, TableMetadata plannedOn) {
    // Catalogs learned the two updates in different releases. A spec can need a schema.
    if (!planned.specs().isEmpty()) {
      commit(new MetadataIds(List.of(), planned.specs()), plannedOn);
    }
    if (!planned.schemas().isEmpty()) {
      commit(new MetadataIds(planned.schemas(), List.of()), plannedOn);
    }
    MetadataIds gone =
        planned.without(MetadataIds.allOf(FrozenTable.of(context.table()).metadata()));
    if (gone.size() > 0) {
      context.progress().log("Dropped " + gone.describe() + ".");
    }
    return gone;
  }

  private void commit(MetadataIds planned, TableMetadata plannedOn) {
    GatedCommit commit = new GatedCommit(context.table(), context.runContext());
    FrozenTable head = commit.reload();
    String why = "other commits got in the way of all " + MAX_TRIES + " attempts";
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      // What this reads is not read again while the gate holds writers.
      stillUnused(head, planned, plannedOn);
      GatedCommit.Result result =
          commit.attempt(current -> update(current, stillUnused(current, planned, plannedOn)));
      head = commit.reload();
      if (result.status() == GatedCommit.Status.NO_CHANGE
          || planned.alsoIn(MetadataIds.allOf(head.metadata())).size()
              < planned.alsoIn(MetadataIds.allOf(result.base().metadata())).size()) {
        return;
      }
      boolean overtaken =
          result.cause() instanceof CommitFailedException
              && !Objects.equals(
                  head.metadata().metadataFileLocation(),
                  result.base().metadata().metadataFileLocation());
      if (!overtaken && result.status() != GatedCommit.Status.TOO_LATE) {
        why =
            result.cause() == null
                ? "the catalog ignored the update"
                : "the catalog answered: " + Causes.describe(result.failure());
        break;
      }
    }
    context.progress().log("Cannot drop %s, because %s".formatted(planned.describe(), why));
  }

  private MetadataIds stillUnused(FrozenTable head, MetadataIds planned, TableMetadata plannedOn) {
    // An expiry that has landed late may have taken a ref, whose snapshot is yet to be restored.
    if (context.cleanup().queue().pendingExpiry().stream()
        .flatMap(pending -> pending.snapshots().stream())
        .anyMatch(id -> head.snapshot(id) == null)) {
      return MetadataIds.NONE;
    }
    return usage.unused(
        head, head.metadata().snapshots(), planned.without(recent.currentSince(head, plannedOn)));
  }

  /** Iceberg's client asserts the current schema and the default spec for these updates. */
  private static Optional<GatedCommit.Update> update(FrozenTable head, MetadataIds going) {
    if (going.size() == 0) {
      return Optional.empty();
    }
    TableMetadata.Builder updated = GatedCommit.asserting(head.metadata(), head.refs().keySet());
    new MetadataUpdate.RemovePartitionSpecs(Set.copyOf(going.specs())).applyTo(updated);
    new MetadataUpdate.RemoveSchemas(Set.copyOf(going.schemas())).applyTo(updated);
    return Optional.of(new GatedCommit.Update(updated.build(), () -> {}, () -> {}));
  }
}
