package io.sinter.engine.columnar;

import io.sinter.engine.order.RowOrder;
import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.Merged;
import io.sinter.engine.rewrite.SortedRowMap;
import io.sinter.engine.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * One sorted rewrite: reads all rows into {@link Runs}, writes them in order, and then their map.
 */
final class Sort {
  private static final int MAX_STEP_ROWS = 1 << 18;

  private final MergeTask task;
  private final RowOrder order;
  private final @Nullable Partitioning partitioning;
  private final WriteSettings settings;
  private final Columns carried;
  private final Workers workers;
  private final Path folder;

  /** With {@code partitioning}, the order must be its own. */
  Sort(
      MergeTask task,
      RowOrder order,
      @Nullable Partitioning partitioning,
      WriteSettings settings,
      Workers workers,
      Path folder) {
    this.task = task;
    this.order = order;
    this.partitioning = partitioning;
    this.settings = settings;
    this.carried = new Columns(task.table(), task.schema());
    this.workers = workers;
    this.folder = folder;
  }

  Merged run(MemoryBudget budget, OutputFile rowMap) {
    int width = carried.leaves().size();
    long wanted = SortMemory.wanted(task.inputBytes(), task.liveRows(), width, outputBytes());
    try (MemoryBudget.Lease lease = budget.reserveForLong(wanted, task.checkpoint())) {
      SortMemory memory = new SortMemory(lease.bytes());
      ReadLimits limits = ReadLimits.of(workers, Allowance.of(lease.bytes(), width), budget);
      try (Destinations destinations = new Destinations(task.liveRows(), memory, folder)) {
        Merged merged =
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

  private Merged rewrite(
      SortMemory memory, ReadLimits limits, Destinations destinations, Runnable whenIdle) {
    List<Ranks> ranks =
        order.interleaved()
            ? RankSample.take(task, order, memory, limits, workers, whenIdle)
            : List.of();
    HeldColumns columns = new HeldColumns(carried.leaves(), memory.lookupBytes(), workers);
    SortKeys keys = new SortKeys(order, task.schema(), columns, ranks, workers);
    try (Runs runs = new Runs(columns, keys, memory, folder, task.checkpoint(), whenIdle)) {
      Map<String, Long> paths = new Merge(task, carried, limits, runs).run();
      double inputBytesPerWeight =
          task.bytesPerRow() * task.liveRows() / Math.max(1, runs.weight());
      Allowance allowance =
          Allowance.forOutput(runs.makeRoomFor(outputBytes()), carried.leaves().size());
      SortedRows rows = runs.sorted();
      try (SortedOutput output = open(columns, keys, allowance)) {
        while (true) {
          task.checkpoint().run();
          double weight =
              Math.min(output.stepBytes() / inputBytesPerWeight, (double) memory.mergeStepBytes());
          SortedRows.Picks picks = rows.next(MAX_STEP_ROWS, (long) weight);
          if (picks == null) {
            return new Merged(output.finish(), paths);
          }
          destinations.add(picks);
          output.write(picks, inputBytesPerWeight);
          if (runs.hasSpilled() && output.isBetweenFiles()) {
            whenIdle.run();
          }
        }
      }
    }
  }

  private SortedOutput open(HeldColumns columns, SortKeys keys, Allowance allowance) {
    Partitioning spec = partitioning;
    return new SortedOutput(
        task,
        columns,
        (partition, rows) ->
            new RollingOutput(
                task.inPartition(partition), rows, carried, settings, allowance, workers),
        spec == null ? null : (block, row) -> spec.tuple(keys.results(block.columns, row)));
  }

  /** The memory that the output can put to use. */
  private long outputBytes() {
    return Allowance.wanted(
        task.inputBytes(), carried.leaves().size(), settings, task.targetFileSize());
  }
}
