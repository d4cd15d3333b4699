package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.function.Supplier;

/** Decides in which process each batch of a compaction is done. */
@FunctionalInterface
public interface GroupExecutor {
  GroupExecutor HERE = (version, batch, here, checkpoint) -> here.get();

  /**
   * Blocks until the batch is done: by {@code here}, or by a {@code RemoteGroupRewriter} of that
   * basis elsewhere. Only what it returns can be published.
   *
   * @param checkpoint throws once the result is no longer wanted. {@code here} tells it how far it
   *     has come, and the executor does so for work elsewhere.
   */
  List<StagedWork> execute(
      TableVersion version,
      GroupBatch batch,
      Supplier<List<StagedWork>> here,
      Checkpoint checkpoint);

  /** How many processes can take batches at present. */
  default int workers() {
    return 1;
  }

  /** All that two loads of a table must agree on, for a group to come out alike on both. */
  record TableVersion(
      long snapshotId, int formatVersion, int schemaId, int specId, int sortOrderId) {
    public static TableVersion of(FrozenTable table, long snapshotId) {
      return new TableVersion(
          snapshotId,
          table.formatVersion(),
          table.schema().schemaId(),
          table.spec().specId(),
          table.sortOrder().orderId());
    }
  }
}
