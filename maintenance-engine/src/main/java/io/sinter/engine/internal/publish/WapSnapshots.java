package io.sinter.engine.internal.publish;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.util.WapUtil;

/** Finds write-audit-publish work, which could no longer be fast-forwarded if main moved. */
final class WapSnapshots {
  private WapSnapshots() {}

  /**
   * The newest unpublished snapshot that descends from the head and was written after {@code time}.
   */
  static Optional<Snapshot> pendingSince(FrozenTable table, Instant time) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return Optional.empty();
    }
    Set<Long> branches =
        table.refs().values().stream()
            .filter(SnapshotRef::isBranch)
            .map(SnapshotRef::snapshotId)
            .collect(toSet());
    return table.metadata().snapshots().stream()
        .filter(one -> one.timestampMillis() > time.toEpochMilli())
        .filter(one -> one.snapshotId() != head.snapshotId())
        .filter(one -> branches.contains(one.snapshotId()) || WapUtil.stagedWapId(one) != null)
        .filter(
            one -> SnapshotUtil.isAncestorOf(one.snapshotId(), head.snapshotId(), table::snapshot))
        .max(Comparator.comparingLong(Snapshot::timestampMillis));
  }
}
