package io.sinter.engine.internal.compaction;

import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.apache.iceberg.DataFile;

/**
 * Rewrites the groups of a batch side by side, and commits nothing.
 *
 * @param outputs has what the run's batches share; each announces its own files
 */
record BatchRewriter(SnapshotFiles files, FileMerger merger, OutputFiles outputs) {
  /** A tiny group spends most of its time waiting for storage. */
  private static final int AT_ONCE = 8;

  /** One of several groups has failed, and the others may do without it. */
  static final class GroupFailedException extends RuntimeException {
    GroupFailedException(RuntimeException cause) {
      super(Causes.describe(cause));
    }
  }

  /** {@code creating} is told of all files before they exist. */
  List<StagedWork> rewrite(
      GroupBatch batch,
      JobRequest request,
      Consumer<List<String>> creating,
      Checkpoint checkpoint) {
    if (batch.groups().size() == 1) {
      OutputFiles own = new OutputFiles(outputs, location -> creating.accept(List.of(location)));
      return rewrite(batch, request, own, checkpoint);
    }
    List<DataFile> firstInputs =
        batch.rewrites().groups().stream()
            .map(group -> files.dataFile(group.files().get(0)).orElseThrow())
            .toList();
    BatchFiles shared = new BatchFiles(outputs, files.table(), firstInputs, creating);
    try {
      return shared.storeRowMaps(rewrite(batch, request, shared, checkpoint));
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new GroupFailedException(e);
    }
  }

  private List<StagedWork> rewrite(
      GroupBatch batch, JobRequest request, OutputFiles target, Checkpoint checkpoint) {
    GroupRewriter rewriter =
        new GroupRewriter(files, batch.groups(), request, merger, target, checkpoint);
    // Tiny groups are counted when their batch ends.
    DoubleConsumer shares = batch.groups().size() == 1 ? checkpoint::reached : share -> {};
    return Parallel.map(batch.groups(), AT_ONCE, group -> rewriter.rewriteGroup(group, shares))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
