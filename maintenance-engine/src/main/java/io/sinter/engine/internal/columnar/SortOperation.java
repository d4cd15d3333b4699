package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortedRowMap;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * One sorted rewrite: reads all rows into {@link ExternalSorter}, writes them in order, and then
 * their map.
 */
final class SortOperation {
  private static final int MAX_STEP_ROWS = 1 << 18;

  private final MergeTask task;
  private final RowOrder order;
  private final @Nullable Repartitioner partitioning;
  private final WriteSettings settings;
  private final OutputColumns carried;
  private final MergeThreads threads;
  private final Path folder;

  /** With {@code partitioning}, the order must be its own. */
  SortOperation(
      MergeTask task,
      RowOrder order,
      @Nullable Repartitioner partitioning,
      WriteSettings settings,
      MergeThreads threads,
      Path folder) {
    this.task = task;
    this.order = order;
    this.partitioning = partitioning;
    this.settings = settings;
    this.carried = new OutputColumns(task.table(), task.schema());
    this.threads = threads;
    this.folder = folder;
  }

  MergeResult run(MemoryBudget budget, OutputFile rowMap) {
    int width = carried.leaves().size();
    long wanted = SortMemory.bytesWanted(task.inputBytes(), task.liveRows(), width, outputBytes());
    try (MemoryBudget.Lease lease = budget.reserveLongRunning(wanted, task.checkpoint())) {
      SortMemory memory = new SortMemory(lease.bytes());
      ReadLimits limits = ReadLimits.of(threads, MergeMemory.of(lease.bytes(), width), budget);
      try (RowDestinations destinations = new RowDestinations(task.liveRows(), memory, folder)) {
        MergeResult merged =
            rewrite(
                memory,
                limits,
                destinations,
                () -> lease.lend(memory.mainBytes(), task.checkpoint()));
        SortedRowMap.write(rowMap, task.sources(), merged.outputs(), destinations);
        return merged;
      }
    }
  }

  private MergeResult rewrite(
      SortMemory memory, ReadLimits limits, RowDestinations destinations, Runnable whenIdle) {
    List<ZOrderRanks> ranks =
        order.interleaved()
            ? ZOrderSampler.sample(task, order, memory, limits, threads, whenIdle)
            : List.of();
    SortColumns columns = new SortColumns(carried.leaves(), memory.lookupBytes(), threads);
    SortKeys keys = new SortKeys(order, task.schema(), columns, ranks, threads);
    try (ExternalSorter sorter =
        new ExternalSorter(columns, keys, memory, folder, task.checkpoint(), whenIdle)) {
      Map<String, Long> paths = new MergeOperation(task, carried, limits, sorter).run();
      double inputBytesPerWeight =
          task.bytesPerRow() * task.liveRows() / Math.max(1, sorter.totalWeight());
      MergeMemory shares =
          MergeMemory.forOutput(sorter.makeRoomFor(outputBytes()), carried.leaves().size());
      SortedRows rows = sorter.sorted();
      try (SortedOutput output = open(columns, keys, shares)) {
        while (true) {
          task.checkpoint().run();
          double weight =
              Math.min(output.stepBytes() / inputBytesPerWeight, (double) memory.mergeStepBytes());
          SortedRows.Selection selection = rows.next(MAX_STEP_ROWS, (long) weight);
          if (selection == null) {
            return new MergeResult(output.finish(), paths);
          }
          destinations.add(selection);
          output.write(selection, inputBytesPerWeight);
          if (sorter.hasSpilled() && output.isBetweenFiles()) {
            whenIdle.run();
          }
        }
      }
    }
  }

  private SortedOutput open(SortColumns columns, SortKeys keys, MergeMemory shares) {
    Repartitioner spec = partitioning;
    return new SortedOutput(
        task,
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
    return MergeMemory.bytesWanted(
        task.inputBytes(), carried.leaves().size(), settings, task.targetFileSize());
  }
}
