package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * A branch whose history must end in a <i>root</i>, which is a snapshot without a parent.
 *
 * <p>Before Iceberg's Java library commits a deletion vector, it looks for rival vectors in all
 * snapshots back to the one that the writer started from. An upserting writer such as Flink names
 * none, because its vectors are for its own new files. The library then goes back to the root, and
 * fails if it meets a parent that has expired. So expiry first <i>cuts</i> such a branch: it takes
 * the parent from the oldest snapshot that stays.
 *
 * @param history from the head back
 * @param upserts whether such a writer is known to be at work. If not, the cut is a precaution
 */
record RootedBranch(String name, List<Snapshot> history, boolean upserts) {
  private static final int FIRST_VERSION_WITH_VECTORS = 3;

  /** {@code isRecent} says whether the writer of a snapshot may still be at work. */
  static Optional<RootedBranch> of(
      TableMetadata table, String name, List<Snapshot> history, Predicate<Snapshot> isRecent) {
    if (table.formatVersion() < FIRST_VERSION_WITH_VECTORS) {
      return Optional.empty();
    }
    List<Snapshot> recent = history.stream().filter(isRecent).toList();
    boolean upserts = recent.stream().anyMatch(RootedBranch::isUpsert);
    // A writer whose very first commit fails leaves no trace, and an earlier cut may have removed
    // all traces of one.
    boolean mayUpsert =
        recent.stream().anyMatch(StreamingMarkers::isFlinks)
            || !table.schema().identifierFieldIds().isEmpty()
            || table.propertyAsBoolean(TableProperties.UPSERT_ENABLED, false)
            || wasCut(history.get(history.size() - 1));
    return upserts || mayUpsert
        ? Optional.of(new RootedBranch(name, history, upserts))
        : Optional.empty();
  }

  /** The snapshot that must lose its parent before those that are {@code going} expire. */
  Optional<Snapshot> newRoot(Set<Long> going) {
    int depth = 0;
    while (depth + 1 < history.size() && !going.contains(history.get(depth + 1).snapshotId())) {
      depth++;
    }
    return Optional.of(history.get(depth)).filter(oldest -> oldest.parentId() != null);
  }

  /** Whether expiry without a cut would stop a writer that can commit now. */
  boolean mustWaitForCut(Set<Long> going) {
    return upserts
        && history.get(history.size() - 1).parentId() == null
        && newRoot(going).isPresent();
  }

  private static boolean wasCut(Snapshot oldest) {
    return oldest.parentId() == null && oldest.sequenceNumber() > 1;
  }

  private static boolean isUpsert(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    return summary.containsKey(SnapshotSummary.ADD_EQ_DELETE_FILES_PROP)
        || (summary.containsKey(SnapshotSummary.ADDED_DVS_PROP)
            && !StreamingMarkers.of(snapshot).isEmpty());
  }
}
