package io.sinter.engine.internal.compaction;

import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Rewrites groups for a run in another process, on the table as that run planned on it. */
public final class RemoteGroupRewriter {
  private final Table table;
  private final SnapshotFiles snapshotFiles;
  private final FileMerger merger;
  private final OutputFiles outputs;

  /** Throws {@link IllegalStateException} if the table, as last loaded, does not fit the basis. */
  public RemoteGroupRewriter(Table table, GroupExecutor.TableVersion version, JobRunner runner) {
    FrozenTable frozen = FrozenTable.of(table);
    Snapshot snapshot = frozen.snapshot(version.snapshotId());
    if (snapshot == null
        || !GroupExecutor.TableVersion.of(frozen, version.snapshotId()).equals(version)) {
      throw new IllegalStateException(
          "The table's snapshot, format version, schema, partition spec or sort order differs from the one that the run was planned on.");
    }
    this.table = table;
    this.snapshotFiles = runner.fileCache().of(frozen, snapshot);
    this.merger = runner.merger();
    this.outputs = new OutputFiles(frozen, location -> {});
  }

  /**
   * Writes the batch's files, and commits nothing.
   *
   * @param creating told of each file before it exists
   */
  public List<StagedWork> rewrite(
      GroupBatch batch,
      JobRequest request,
      Consumer<List<String>> creating,
      Checkpoint checkpoint) {
    try {
      SnapshotFiles inputs =
          snapshotFiles.select(
              batch.groups().stream().flatMap(group -> group.files().stream()).toList());
      return new BatchRewriter(inputs, merger, outputs)
          .rewrite(batch, request, creating, checkpoint);
    } finally {
      // Iceberg closes a table's FileIO once the table is collected.
      Reference.reachabilityFence(table);
    }
  }
}
