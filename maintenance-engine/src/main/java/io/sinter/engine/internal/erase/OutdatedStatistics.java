package io.sinter.engine.internal.erase;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.snapshot.PartitionStatisticsWriter;
import io.sinter.engine.internal.snapshot.SketchKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.StatisticsFile;

/** The statistics files that may hold deleted rows, although their snapshots are not exposed. */
final class OutdatedStatistics {
  private final ExposedSnapshots exposed;
  private final FrozenTable table;

  /** With the time of the oldest snapshot that has the file. */
  private final Map<SizedFile, Instant> files = new HashMap<>();

  OutdatedStatistics(JobContext context, ExposedSnapshots exposed) {
    this.exposed = exposed;
    this.table = exposed.table();
    for (StatisticsFile file : table.statisticsFiles()) {
      if (!isExposed(file.snapshotId())
          && file.blobMetadata().stream().anyMatch(this::mayCountDeletedRows)) {
        add(new SizedFile(file.path(), file.fileSizeInBytes()), file.snapshotId(), context.now());
      }
    }
    for (PartitionStatisticsFile file : table.partitionStatisticsFiles()) {
      context.progress().checkpoint();
      if (!isExposed(file.snapshotId())
          && PartitionStatisticsWriter.mayListRemovedPartitions(
              table, file, context.runContext().ownership())) {
        add(new SizedFile(file.path(), file.fileSizeInBytes()), file.snapshotId(), context.now());
      }
    }
  }

  Set<SizedFile> files() {
    return files.keySet();
  }

  /** Empty if there are none. */
  Optional<Instant> since() {
    return files.values().stream().min(Comparator.naturalOrder());
  }

  private void add(SizedFile file, long snapshotId, Instant now) {
    files.merge(
        file,
        Optional.ofNullable(table.snapshot(snapshotId)).map(ExposedSnapshots::timeOf).orElse(now),
        BinaryOperator.minBy(Instant::compareTo));
  }

  private boolean mayCountDeletedRows(BlobMetadata blob) {
    return SketchKeys.hasRemovedRows(blob)
        || table.snapshot(blob.sourceSnapshotId()) == null
        || isExposed(blob.sourceSnapshotId());
  }

  private boolean isExposed(long snapshotId) {
    return exposed.all().containsKey(snapshotId);
  }
}
