package io.sinter.engine.internal.statistics;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.publish.GatedCommit;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Gives a snapshot its statistics. It moves no ref, so it is in no writer's way, and it means the
 * same if it lands twice.
 */
record StatisticsCommit(
    long snapshotId,
    @Nullable StatisticsFile columns,
    @Nullable PartitionStatisticsFile partitions) {
  private static final int MAX_TRIES = 10;

  /** False if the table no longer shows the snapshot. */
  boolean send(JobContext job) {
    Table table = job.table();
    RunContext context = job.runContext();
    GatedCommit commit = new GatedCommit(table, context);
    RuntimeException failure = null;
    for (int tries = 0; tries < MAX_TRIES; ) {
      context.progress().checkpoint();
      GatedCommit.Result result = commit.attempt(head -> update(head, context));
      if (result.status() == GatedCommit.Status.TOO_LATE) {
        continue;
      }
      failure = result.cause();
      // The commit's own answer shows it even where loads come from a replica.
      FrozenTable after = failure == null ? FrozenTable.of(table) : commit.reload();
      if (hasLanded(after)) {
        return true;
      } else if (after.snapshot(snapshotId) == null) {
        return false;
      } else if (failure == null) {
        throw new IllegalStateException(
            "The catalog accepted the statistics, but it does not keep them.");
      } else if (result.status() == GatedCommit.Status.REJECTED
          && !(failure instanceof CommitFailedException)) {
        // After an earlier try with no clear answer, they could still be needed.
        if (tries == 0) {
          context.journal().recordNewFiles(files());
        }
        throw new CatalogRejectionException("set statistics", failure);
      }
      tries++;
    }
    throw new IllegalStateException(
        "The catalog did not take the statistics in " + MAX_TRIES + " attempts", failure);
  }

  /**
   * Nothing can rule out that a commit which was sent lands later, so the run gives up its right to
   * delete the files. If it never lands, they are orphans.
   */
  private Optional<GatedCommit.Update> update(FrozenTable head, RunContext context) {
    if (head.snapshot(snapshotId) == null) {
      return Optional.empty();
    }
    TableMetadata.Builder updated = TableMetadata.buildFrom(head.metadata());
    Optional.ofNullable(columns).ifPresent(updated::setStatistics);
    Optional.ofNullable(partitions).ifPresent(updated::setPartitionStatistics);
    return Optional.of(
        new GatedCommit.Update(
            updated.build(), () -> context.journal().forgetFiles(files()), () -> {}));
  }

  private boolean hasLanded(FrozenTable table) {
    return ReachableFiles.statisticsFiles(table.metadata(), id -> id == snapshotId).stream()
        .map(SizedFile::location)
        .toList()
        .containsAll(files());
  }

  private List<String> files() {
    return Stream.concat(
            Stream.ofNullable(columns).map(StatisticsFile::path),
            Stream.ofNullable(partitions).map(PartitionStatisticsFile::path))
        .toList();
  }
}
