package io.sinter.engine.plan;

import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Manifests;
import io.sinter.engine.layout.Partition;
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
  static Set<Partition> since(Layout layout, Instant time) {
    Table table = layout.table();
    Set<Partition> partitions = new HashSet<>();
    for (ManifestFile manifest : layout.manifests()) {
      // A manifest is no older than any of its entries.
      if (manifest.snapshotId() != null && isAfter(table.snapshot(manifest.snapshotId()), time)) {
        Manifests.forEachLiveEntry(
            table,
            manifest,
            (file, snapshotId) -> {
              Snapshot added = table.snapshot(snapshotId);
              if (isAfter(added, time) && !DataOperations.REPLACE.equals(added.operation())) {
                partitions.add(Partition.of(file));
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
