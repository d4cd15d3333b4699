package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.publish.GatedCommit;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Removes a batch of snapshots, or {@linkplain RootedBranch cuts} branches, under the gate and with
 * every ref asserted. It deletes no file.
 */
final class ExpiryCommit {
  private static final int MAX_TRIES = 50;
  private static final int MAX_UNEXPLAINED_CONFLICTS = 3;

  /** A snapshot takes 68 bytes of a request. Older Lakekeepers accept 2 MB, and nginx 1 MB. */
  private static final int MAX_BATCH = 10_000;

  /**
   * A batch that has landed.
   *
   * @param base the version that it was decided on
   * @param rest the snapshots that could expire too, and did not fit
   */
  record Batch(TableMetadata base, Set<Long> rest) {}

  private final GatedCommit commit;
  private final DeletionQueue queue;
  private final RunContext context;

  /**
   * An expiry whose outcome is unknown. It can land after this one, so it stays in the deletion
   * queue.
   */
  private DeletionQueue.@Nullable PendingExpiry earlier;

  private DeletionQueue.PendingExpiry sent = new DeletionQueue.PendingExpiry(Set.of(), Map.of());
  private Map<String, String> properties = Map.of();
  private Set<Long> rest = Set.of();
  private boolean mayLengthenLog = true;
  private int unexplainedConflicts;
  private int batchSize = MAX_BATCH;

  ExpiryCommit(Table table, DeletionQueue queue, RunContext context) {
    this.commit = new GatedCommit(table, context);
    this.queue = queue;
    this.context = context;
  }

  /**
   * Commits the first batch of what {@code decide} gives for the newest version, after noting it in
   * the deletion queue.
   */
  Batch commit(Function<FrozenTable, DeletionQueue.PendingExpiry> decide) {
    earlier = queue.pendingExpiry().orElse(null);
    RuntimeException conflict = null;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      context.progress().checkpoint();
      GatedCommit.Result result = commit.attempt(head -> update(head, decide.apply(head)));
      if (isDone(result)) {
        return new Batch(result.base().metadata(), rest);
      }
      conflict = result.cause();
    }
    throw new IllegalStateException(
        "Cannot expire snapshots: other commits got in the way of all " + MAX_TRIES + " attempts",
        conflict);
  }

  private Optional<GatedCommit.Update> update(FrozenTable head, DeletionQueue.PendingExpiry all) {
    Set<Long> batch = oldest(head.metadata(), all.snapshots());
    rest = all.snapshots().stream().filter(id -> !batch.contains(id)).collect(Collectors.toSet());
    DeletionQueue.PendingExpiry pending =
        new DeletionQueue.PendingExpiry(batch, all.refs(), all.roots());
    if (!pending.hasWork()) {
      return Optional.empty();
    }
    sent = pending;
    properties = mayLengthenLog ? MetadataLog.extensionProperties(head.metadata()) : Map.of();
    Set<Long> noted = new HashSet<>(pending.snapshots());
    Optional.ofNullable(earlier).ifPresent(open -> noted.addAll(open.snapshots()));
    Set<Long> roots =
        pending.roots().isEmpty() && earlier != null ? earlier.roots() : pending.roots();
    TableMetadata.Builder updated =
        SnapshotRestorer.cut(
            head.metadata(),
            without(head.metadata(), pending),
            pending.roots(),
            context.clock().instant());
    DeletionQueue.PendingExpiry before = queue.pendingExpiry().orElse(null);
    return Optional.of(
        new GatedCommit.Update(
            updated.setProperties(properties).build(),
            () ->
                queue.setPendingExpiry(
                    new DeletionQueue.PendingExpiry(noted, pending.refs(), roots)),
            () -> queue.setPendingExpiry(before)));
  }

  /** Parents go before their children, so that no batch leaves a gap in a branch's history. */
  private Set<Long> oldest(TableMetadata metadata, Set<Long> ids) {
    return metadata.snapshots().stream()
        .filter(snapshot -> ids.contains(snapshot.snapshotId()))
        .sorted(
            Comparator.comparingLong(Snapshot::sequenceNumber)
                .thenComparingLong(Snapshot::timestampMillis))
        .limit(batchSize)
        .map(Snapshot::snapshotId)
        .collect(Collectors.toSet());
  }

  /** False if the commit is to be tried again. */
  private boolean isDone(GatedCommit.Result result) {
    RuntimeException cause = result.cause();
    if (cause == null) {
      return result.status() != GatedCommit.Status.TOO_LATE;
    }
    // The reply may be lost, or be the refusal of a second sending.
    FrozenTable after = commit.reload();
    if (hasLanded(after)) {
      return true;
    }
    boolean unchanged =
        Objects.equals(
            after.metadata().metadataFileLocation(),
            result.base().metadata().metadataFileLocation());
    CatalogAnswer answer = CatalogAnswer.of(cause);
    if (answer == CatalogAnswer.TOO_LARGE) {
      queue.setPendingExpiry(earlier);
      if (sent.snapshots().size() <= 1) {
        throw new CatalogRejectionException(
            "expire even one snapshot, because the request, which names every branch and tag, is too large for it",
            cause);
      }
      batchSize = sent.snapshots().size() / 2;
    } else if (answer.isDenial()
        || (unchanged && answer == CatalogAnswer.BAD_REQUEST)
        || (unchanged && refusesCutAsConflict(cause))) {
      queue.setPendingExpiry(earlier);
      if (properties.isEmpty()) {
        throw new CatalogRejectionException(
            sent.roots().isEmpty() ? "expire snapshots" : "take the parent from a snapshot", cause);
      }
      // A catalog may let Sinter remove snapshots, and not set properties.
      mayLengthenLog = false;
    } else if (!(cause instanceof CommitFailedException)) {
      throw cause;
    }
    return false;
  }

  /** A single conflict that the table does not explain may be a lagging replica's. */
  private boolean refusesCutAsConflict(RuntimeException cause) {
    return !sent.roots().isEmpty()
        && cause instanceof CommitFailedException
        && ++unexplainedConflicts >= MAX_UNEXPLAINED_CONFLICTS;
  }

  private boolean hasLanded(FrozenTable after) {
    return sent.roots().isEmpty()
        ? !sent.snapshots().isEmpty()
            && sent.snapshots().stream().allMatch(id -> after.snapshot(id) == null)
        : sent.roots().stream()
            .map(after::snapshot)
            .allMatch(root -> root != null && root.parentId() == null);
  }

  private static TableMetadata.Builder without(
      TableMetadata base, DeletionQueue.PendingExpiry pending) {
    TableMetadata.Builder updated = GatedCommit.asserting(base, base.refs().keySet());
    pending.refs().keySet().forEach(updated::removeRef);
    return updated.removeSnapshots(pending.snapshots());
  }
}
