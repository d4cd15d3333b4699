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
    Set<ManifestFile> allNew = new HashSet<>();
    for (ManifestFile manifest : files.manifests()) {
      Snapshot writer =
          manifest.snapshotId() == null ? null : table.snapshot(manifest.snapshotId());
      // A manifest is no older than any of its entries.
      if (!isAfter(writer, time)) {
        continue;
      }
      if (manifest.hasExistingFiles()) {
        LiveManifestEntries.forEachLiveEntry(
            table,
            manifest,
            (file, snapshotId) -> {
              if (isWriteAfter(table.snapshot(snapshotId), time)) {
                partitions.add(PartitionId.of(file));
              }
            });
      } else if (isWriteAfter(writer, time)) {
        allNew.add(manifest);
      }
    }
    files.index().forEachFileOf(allNew, file -> partitions.add(file.partition()));
    return partitions;
  }

  private static boolean isWriteAfter(@Nullable Snapshot snapshot, Instant time) {
    return snapshot != null
        && isAfter(snapshot, time)
        && !DataOperations.REPLACE.equals(snapshot.operation());
  }

  private static boolean isAfter(@Nullable Snapshot snapshot, Instant time) {
    return snapshot != null && snapshot.timestampMillis() > time.toEpochMilli();
  }
}
