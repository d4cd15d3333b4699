package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Finds the partitions that {@code min-age} protects. */
final class RecentWrites {
  private RecentWrites() {}

  /** The partitions with a live file that a writer added after {@code time}. */
  static Set<PartitionId> partitionsWrittenSince(SnapshotFiles files, Instant time) {
    Table table = files.table();
    Set<PartitionId> partitions = new HashSet<>();
    for (ManifestFile manifest : files.manifests()) {
      // A manifest is no older than any of its entries.
      if (manifest.snapshotId() != null && isAfter(table.snapshot(manifest.snapshotId()), time)) {
        LiveManifestEntries.forEachLiveEntry(
            table,
            manifest,
            (file, snapshotId) -> {
              Snapshot added = table.snapshot(snapshotId);
              if (isAfter(added, time) && !DataOperations.REPLACE.equals(added.operation())) {
                partitions.add(PartitionId.of(file));
              }
            });
      }
    }
    return partitions;
  }

  private static boolean isAfter(@Nullable Snapshot snapshot, Instant time) {
    return snapshot != null && snapshot.timestampMillis() > time.toEpochMilli();
  }
}
