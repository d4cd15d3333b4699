package io.sinter.engine.internal.readable;

import io.sinter.engine.internal.snapshot.SummaryKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A table's readable view, as its metadata shows it. The tag names either a snapshot of main that
 * has no equality deletes, or a <i>copy</i> of one that has position deletes in their place.
 *
 * @param sourceId the snapshot of main whose rows it has
 * @param behindSince when main left that snapshot; null while it is there
 */
public record ReadableView(Snapshot snapshot, long sourceId, @Nullable Instant behindSince) {
  public static final String REF = "sinter_readable";

  /** Empty if the table has no such tag. */
  public static Optional<ReadableView> of(TableMetadata table) {
    SnapshotRef ref = table.ref(REF);
    if (ref == null || !ref.isTag()) {
      return Optional.empty();
    }
    Snapshot snapshot = table.snapshot(ref.snapshotId());
    Snapshot head = table.currentSnapshot();
    // A user can set main to a copy.
    long source = snapshot.equals(head) ? head.snapshotId() : sourceOf(snapshot);
    if (head != null && head.snapshotId() == source) {
      return Optional.of(new ReadableView(snapshot, source, null));
    }
    long left = Math.max(leftAt(table, source), leftAt(table, snapshot.snapshotId()));
    // A copy lands only while main is at its source, whatever a writer's clock says.
    long since = Math.max(snapshot.timestampMillis(), firstVersionSince(table, left));
    return Optional.of(new ReadableView(snapshot, source, Instant.ofEpochMilli(since)));
  }

  public boolean isCopy() {
    return sourceId != snapshot.snapshotId();
  }

  /** The age of the oldest commit to main that the view lacks. */
  public static Duration lag(@Nullable Instant behindSince, Instant now) {
    return behindSince == null || now.isBefore(behindSince)
        ? Duration.ZERO
        : Duration.between(behindSince, now);
  }

  /** The copies that no ref names and that a newer one replaced before this time. */
  public static Set<Long> copiesReplacedBefore(TableMetadata table, Instant time) {
    List<Snapshot> copies =
        table.snapshots().stream()
            .filter(SummaryKeys::isReadableCopy)
            .sorted(Comparator.comparingLong(Snapshot::timestampMillis))
            .toList();
    Set<Long> replaced = new HashSet<>();
    for (int index = 0; index < copies.size(); index++) {
      // Nothing records when the tag left the last of them, so that one goes by its own time.
      if (copies.get(Math.min(index + 1, copies.size() - 1)).timestampMillis()
          < time.toEpochMilli()) {
        replaced.add(copies.get(index).snapshotId());
      }
    }
    table.refs().values().forEach(ref -> replaced.remove(ref.snapshotId()));
    return replaced;
  }

  /** Anyone can write a summary, so it may name no snapshot. */
  private static long sourceOf(Snapshot snapshot) {
    try {
      return SummaryKeys.isReadableCopy(snapshot)
          ? Long.parseLong(snapshot.summary().get(SummaryKeys.READABLE_SOURCE))
          : snapshot.snapshotId();
    } catch (NumberFormatException e) {
      return snapshot.snapshotId();
    }
  }

  /**
   * A snapshot has the time at which it was made, and a transaction may commit it much later. The
   * time is unchanged if the metadata log does not reach back to it.
   */
  private static long firstVersionSince(TableMetadata table, long time) {
    List<TableMetadata.MetadataLogEntry> log = table.previousFiles();
    return log.isEmpty() || log.get(0).timestampMillis() > time
        ? time
        : LongStream.concat(
                log.stream().mapToLong(TableMetadata.MetadataLogEntry::timestampMillis),
                LongStream.of(table.lastUpdatedMillis()))
            .filter(written -> written >= time)
            .min()
            .orElse(time);
  }

  /** Zero if expiry has removed every trace of that. */
  private static long leftAt(TableMetadata table, long source) {
    List<HistoryEntry> log = table.snapshotLog();
    for (int index = log.size() - 2; index >= 0; index--) {
      if (log.get(index).snapshotId() == source) {
        return log.get(index + 1).timestampMillis();
      }
    }
    Snapshot oldest = log.isEmpty() ? null : table.snapshot(log.get(0).snapshotId());
    return oldest != null && Objects.equals(oldest.parentId(), source)
        ? log.get(0).timestampMillis()
        : 0;
  }
}
