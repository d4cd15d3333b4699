package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.snapshot.PartitionStatisticsWriter;
import io.sinter.engine.internal.snapshot.SketchKeys;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;

/**
 * Gives a commit that changes no row the statistics of the snapshots that it succeeds, since Spark
 * looks only at those of the very snapshot that it reads. Those of an older ancestor stay where
 * they are, because Spark would take them for current.
 *
 * @param files those that were written for the updates
 */
record CarriedStatistics(List<MetadataUpdate> updates, List<String> files) {
  static final CarriedStatistics NONE = new CarriedStatistics(List.of(), List.of());

  /** Which statistics to carry. */
  enum Kinds {
    ALL,
    COLUMNS,
    NONE
  }

  /** What {@code commit}, which is for {@code head}, should carry. */
  static CarriedStatistics of(
      FrozenTable head,
      PreparedCommit commit,
      Kinds kinds,
      SnapshotFilesCache fileCache,
      RunContext context) {
    CommitReceipt receipt = commit.receipt();
    Long parentId = receipt.parentId();
    if (kinds == Kinds.NONE
        || parentId == null
        || receipt.effect().changesRows()
        || (head.statisticsFiles().isEmpty() && head.partitionStatisticsFiles().isEmpty())) {
      return NONE;
    }
    FrozenTable after = head.at(commit.applyTo(head.metadata()));
    Map<Long, Long> successors = new HashMap<>(Map.of(parentId, receipt.snapshotId()));
    receipt.branchMoves().forEach(move -> successors.put(move.from(), move.to()));

    boolean appliesDeletes = receipt.removed().deleteFiles() > 0;
    List<MetadataUpdate> updates = new ArrayList<>();
    List<String> files = new ArrayList<>();
    for (StatisticsFile file : head.statisticsFiles()) {
      Long successor = successors.get(file.snapshotId());
      if (successor != null) {
        updates.add(
            new MetadataUpdate.SetStatistics(
                share(
                    file,
                    head.snapshot(file.snapshotId()),
                    after.snapshot(successor),
                    appliesDeletes)));
      }
    }
    successors.forEach(
        (from, to) ->
            PartitionStatisticsWriter.fileOf(head, from)
                .filter(outdated -> kinds == Kinds.ALL)
                .flatMap(outdated -> recount(after, to, fileCache, context))
                .ifPresent(
                    file -> {
                      updates.add(new MetadataUpdate.SetPartitionStatistics(file));
                      files.add(file.path());
                    }));
    return new CarriedStatistics(updates, files);
  }

  /**
   * The same file under another snapshot, so that Sinter reads and copies nothing that a client has
   * named. Expiry, Sinter's and Iceberg's alike, keeps a file while any snapshot has it.
   */
  private static StatisticsFile share(
      StatisticsFile file, Snapshot from, Snapshot to, boolean appliesDeletes) {
    return new GenericStatisticsFile(
        to.snapshotId(),
        file.path(),
        file.fileSizeInBytes(),
        file.fileFooterSizeInBytes(),
        file.blobMetadata().stream()
            // Erasure must still see that another engine's sketch may have the deleted rows.
            .map(
                blob ->
                    appliesDeletes && !SketchKeys.countsRemovedRows(blob)
                        ? blob
                        : moveIfCurrent(blob, from, to))
            .toList());
  }

  /** A blob of an older snapshot, as Trino passes them on, goes on saying so. */
  private static BlobMetadata moveIfCurrent(BlobMetadata blob, Snapshot from, Snapshot to) {
    return blob.sourceSnapshotId() == from.snapshotId()
            && blob.sourceSnapshotSequenceNumber() == from.sequenceNumber()
        ? new GenericBlobMetadata(
            blob.type(), to.snapshotId(), to.sequenceNumber(), blob.fields(), blob.properties())
        : blob;
  }

  /** They count files, and Iceberg adds later changes to them, so the old file would be wrong. */
  private static Optional<PartitionStatisticsFile> recount(
      FrozenTable table, long snapshotId, SnapshotFilesCache fileCache, RunContext context) {
    try {
      return PartitionStatisticsWriter.appliesTo(table)
          ? Optional.of(
              PartitionStatisticsWriter.write(
                  fileCache.of(table, table.snapshot(snapshotId)),
                  new OutputFiles(table, context.journal()::recordNewFile),
                  context.ownership()))
          : Optional.empty();
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      context
          .progress()
          .log("The new snapshot gets no partition statistics: " + Causes.describe(e));
      return Optional.empty();
    }
  }
}
