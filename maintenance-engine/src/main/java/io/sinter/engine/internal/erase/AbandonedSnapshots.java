package io.sinter.engine.internal.erase;

import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;

/**
 * The snapshots that main has left behind, by a rollback or a replacement of the table. The
 * snapshot log names only heads, and not the earlier snapshots of a transaction or a fast-forward.
 */
final class AbandonedSnapshots {
  private final List<HistoryEntry> log;
  private final Map<Long, Instant> leftAt = new HashMap<>();
  private final Map<Long, Instant> firstLoss = new HashMap<>();

  AbandonedSnapshots(FrozenTable table, Set<Long> onMain) {
    this.log = table.history();
    for (int index = log.size() - 1; index >= 0; index--) {
      // The last entry has no successor if the table was replaced by an empty one.
      Instant left =
          Instant.ofEpochMilli(log.get(Math.min(index + 1, log.size() - 1)).timestampMillis());
      Instant loss = left;
      Snapshot snapshot = table.snapshot(log.get(index).snapshotId());
      while (snapshot != null
          && !onMain.contains(snapshot.snapshotId())
          && leftAt.putIfAbsent(snapshot.snapshotId(), left) == null) {
        loss = mayDeleteRows(snapshot) ? ExposedSnapshots.timeOf(snapshot) : loss;
        firstLoss.put(snapshot.snapshotId(), loss);
        snapshot = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
      }
    }
  }

  /** When main left each of them. */
  Map<Long, Instant> leftAt() {
    return leftAt;
  }

  /** That time, or the time of an earlier deletion by this snapshot or by one that followed it. */
  Optional<Instant> firstLoss(Snapshot snapshot) {
    return Optional.ofNullable(firstLoss.get(snapshot.snapshotId()));
  }

  /**
   * Whether the log would show it if main had ever moved from this parent to this child. Expiry
   * cuts off the log before each snapshot that it removes.
   */
  boolean logCovers(Snapshot parent, Snapshot child) {
    return !log.isEmpty()
        && log.get(0).timestampMillis()
            <= Math.max(parent.timestampMillis(), child.timestampMillis());
  }

  static boolean mayDeleteRows(Snapshot snapshot) {
    return !DataOperations.APPEND.equals(snapshot.operation())
        && !DataOperations.REPLACE.equals(snapshot.operation());
  }
}
