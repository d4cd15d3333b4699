package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.SortedRowMap;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.LongConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * One sorted rewrite: reads all rows into {@link ExternalSorter}, writes them in order, and then
 * their map.
 */
final class SortOperation {
  // About what share of a sort's time has passed when its keys are sampled, and its rows are read.
  private static final double SAMPLED = 0.05;
  private static final double READ = 0.4;

  private final MergeTask task;
  private final RowOrder order;
  private final @Nullable Repartitioner partitioning;
  private final @Nullable SortPart part;
  private final WriteSettings settings;
  private final OutputColumns carried;
  private final MergeThreads threads;
  private final Path folder;

  /**
   * With {@code partitioning}, the order must be its own. With {@code part}, it writes only the
   * rows of that.
   */
  SortOperation(
      MergeTask task,
      RowOrder order,
      @Nullable Repartitioner partitioning,
      @Nullable SortPart part,
      WriteSettings settings,
      MergeThreads threads,
      Path folder) {
    this.task = task;
    this.order = order;
    this.partitioning = partitioning;
    this.part = part;
    this.settings = settings;
    this.carried = new OutputColumns(task.table(), task.schema());
    this.threads = threads;
    this.folder = folder;
  }

  MergeResult run(RewriteAttempt attempt, OutputFile rowMap) {
    int width = carried.leaves().size();
    long wanted = SortMemory.bytesWanted(task.inputBytes(), task.liveRows(), width, outputBytes());
    try (MemoryBudget.Lease lease = attempt.reserveLongRunning(wanted)) {
      SortMemory memory = new SortMemory(attempt.bytesOf(lease));
      ReadLimits limits = attempt.limits(lease, MergeMemory.forSort(memory.bytes(), width));
      LongConsumer idle = used -> lease.lend(memory.mainBytes() - used, task.checkpoint());
      return sort(
          new SortResources(memory, threads, folder, task.checkpoint(), idle), limits, rowMap);
    }
  }

  private MergeResult sort(SortResources resources, ReadLimits limits, OutputFile rowMap) {
    SortMemory memory = resources.memory();
    KeySampler sample =
        order.interleaved() || part != null
            ? KeySampler.sample(task.between(0, SAMPLED), order, part, resources, limits)
            : null;
    List<ZOrderRanks> ranks = sample != null && order.interleaved() ? sample.ranks() : List.of();
    SortColumns columns = new SortColumns(carried.leaves(), memory.lookupBytes(), threads);
    SortKeys keys = new SortKeys(order, task.schema(), columns, ranks, threads);
    KeyBound.Range range =
        sample != null && part != null ? sample.rangeOf(part, keys) : KeyBound.Range.ALL;
    long expectedRows = task.liveRows() / (part == null ? 1 : part.count());
    try (RowDestinations destinations = new RowDestinations(task.liveRows(), memory, folder);
        ExternalSorter sorter =
            new ExternalSorter(columns, keys, range, resources, expectedRows, outputBytes())) {
      Map<String, Long> paths =
          new MergeOperation(task.between(SAMPLED, READ), carried, limits, sorter).run();
      MergeMemory shares = MergeMemory.forOutput(sorter.finish(), carried.leaves().size());
      try (SortedOutput output = open(columns, keys, shares, sorter.rows())) {
        writeRows(sorter, destinations, output, resources);
        return new MergeResult(finish(output, destinations, rowMap), paths);
      }
    }
  }

  private void writeRows(
      ExternalSorter sorter,
      RowDestinations destinations,
      SortedOutput output,
      SortResources resources) {
    double inputBytesPerWeight =
        task.bytesPerRow() * task.liveRows() / Math.max(1, sorter.totalWeight());
    Checkpoint writing = task.checkpoint().between(READ, 1);
    long written = 0;
    try (StepsAhead steps = new StepsAhead(sorter.sorted(), destinations, threads)) {
      for (RowSelection step; (step = steps.next()) != null; ) {
        for (int from = step.from; from < step.to; ) {
          writing.run();
          RowSelection rows =
              step.take(from, step.rows(), (long) (output.stepBytes() / inputBytesPerWeight));
          output.write(rows, inputBytesPerWeight);
          written += rows.to - from;
          writing.reached(written / (double) sorter.rows());
          from = rows.to;
          if (sorter.hasSpilled() && output.isBetweenFiles()) {
            resources.idle().accept(0);
          }
        }
      }
    }
  }

  /** Writes the row map while the last file goes to storage. */
  private List<DataFile> finish(
      SortedOutput output, RowDestinations destinations, OutputFile rowMap) {
    try (SortedRowMap.Writer map = new SortedRowMap.Writer(rowMap)) {
      Future<?> mapping =
          CompletableFuture.runAsync(() -> map.add(destinations), threads.ioExecutor());
      try {
        List<DataFile> outputs = output.finish();
        MergeThreads.join(mapping);
        map.finish(task.sources(), outputs);
        return outputs;
      } finally {
        MergeThreads.awaitEnd(mapping);
      }
    }
  }

  private SortedOutput open(SortColumns columns, SortKeys keys, MergeMemory shares, long allRows) {
    Repartitioner spec = partitioning;
    return new SortedOutput(
        task,
        allRows,
        columns,
        (partition, rows) ->
            new RollingOutput(
                task.inPartition(partition), rows, carried, settings, shares, threads),
        spec == null
            ? null
            : (block, row) -> spec.tuple(keys.transformedValues(block.columns, row)));
  }

  /** The memory that the output can put to use. */
  private long outputBytes() {
    return MergeMemory.bytesWantedToWrite(
        task.inputBytes(), carried.leaves().size(), settings, task.targetFileSize());
  }
}
