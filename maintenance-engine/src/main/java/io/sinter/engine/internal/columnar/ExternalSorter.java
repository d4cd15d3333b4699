package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Takes the rows of a sort and gives them back in order. It sorts them into runs that are small
 * enough for the processor's cache, unless that would make more than it can merge at once. If the
 * runs will not fit into memory, each is spilled while the next is read. Runs are merged as soon as
 * there are as many of one level as may be read at once, so a row is spilled a logarithmic number
 * of times.
 */
final class ExternalSorter implements MergeSink, AutoCloseable {
  private static final int CACHED_RUN_ROWS = 1 << 18;
  private static final int MAX_RUN_ROWS = 1 << 24;

  private final SortColumns columns;
  private final SortKeys keys;
  private final KeyBound.Range range;
  private final SortResources resources;
  private final SortMemory memory;
  private final long expectedRows;
  private final long keptBytesLimit;
  private final List<SortedRun> runs = new ArrayList<>();
  private final List<SortBlock> held = new ArrayList<>();
  private Future<?> spilling = CompletableFuture.completedFuture(null);
  private boolean spilled;

  /** What it takes to make a run of {@link #held}. */
  private long neededBytes;

  /** The rows of {@link #held} that are in the range. */
  private IntArrayList places = new IntArrayList();

  /** The runs that stay in memory. */
  private long keptBytes;

  private long seenRows;
  private long sortedRows;
  private long allWeight;
  private long largestBlock;

  /** It drops the rows outside the range. {@code outputBytes} is what the output can put to use. */
  ExternalSorter(
      SortColumns columns,
      SortKeys keys,
      KeyBound.Range range,
      SortResources resources,
      long expectedRows,
      long outputBytes) {
    this.columns = columns;
    this.keys = keys;
    this.range = range;
    this.resources = resources;
    this.memory = resources.memory();
    this.expectedRows = expectedRows;
    this.keptBytesLimit = memory.keptRunsBytes(outputBytes);
  }

  /** Each step is decoded whole, so it must fit into a {@link SortBlock}. */
  @Override
  public int maxRows() {
    return memory.blockRows();
  }

  @Override
  public void write(List<OutputRowGroup.Slice> slices, long stepRows, double inputBytes) {
    int rows = (int) stepRows;
    BlockColumn[] cells = columns.decode(slices, rows);
    if (rows == 0) {
      return;
    }
    SortBlock block = columns.block(cells, rows, keys.of(cells, rows), seenRows);
    seenRows += rows;
    // In one run with plain values, ids would turn plain too, and could grow without bound.
    if (!held.isEmpty() && !block.isEncodedAs(held.get(0))) {
      endRun();
    }
    int before = places.size();
    long weight = 0;
    for (int row = 0; row < rows; row++) {
      weight += block.weights.get(row);
      if (range.contains(block, row)) {
        places.add(held.size() << SortBlock.ROW_BITS | row);
      }
    }
    allWeight += weight;
    if (places.size() == before) {
      return;
    }
    held.add(block);
    neededBytes +=
        block.heldBytes()
            + (long) Integer.BYTES * rows
            + bytesToSort(block, weight) * (places.size() - before) / rows;
    if (places.size() >= runRows()
        || keptBytes + neededBytes >= memory.mainBytes()
        || held.size() == SortBlock.MAX_BLOCKS) {
      endRun();
    }
  }

  /** Sorts the last rows, and gives the memory that the output may have. */
  long finish() {
    if (!held.isEmpty()) {
      endRun();
    }
    MergeThreads.join(spilling);
    while (spilled && runs.size() > fanIn()) {
      mergeLast(Math.min(fanIn(), runs.size() - fanIn() + 1));
    }
    return spilled ? memory.mainBytes() : memory.outputBytesBeside(keptBytes);
  }

  /** The rows in the range, after {@link #finish}. */
  long rows() {
    return sortedRows;
  }

  /** The sum of all {@link SortBlock#weights}, in the range or not. */
  long totalWeight() {
    return allWeight;
  }

  boolean hasSpilled() {
    return spilled;
  }

  /** All rows, after {@link #finish}. */
  RunMerger sorted() {
    return new RunMerger(runs, memory);
  }

  @Override
  public void close() {
    MergeThreads.awaitEnd(spilling);
    held.clear();
    runs.forEach(SortedRun::close);
  }

  /** A block's copy in the run, whose numbers may be wider, and the arrays in between. */
  private long bytesToSort(SortBlock block, long weight) {
    int buffers = Math.min(resources.threads().count(), columns.size()) * SortBuffers.ROW_BYTES;
    long blocks = Math.min(block.rows, weight / memory.runBlockWeight(columns.size()));
    return block.heldBytes()
        + (long) block.rows * (RadixSort.ROW_BYTES + buffers + Integer.BYTES * columns.size())
        + blocks * columns.size() * BlockColumn.OVERHEAD_BYTES;
  }

  private long runRows() {
    return Math.max(CACHED_RUN_ROWS, Math.min(MAX_RUN_ROWS, expectedRows / fanIn() / 7 * 8));
  }

  private void endRun() {
    MergeThreads.join(spilling);
    SortedRun run = new SortedRun(columns.size(), 0);
    runs.add(run);
    long bytes = add(run, sortHeld());
    columns.releaseBuffers();
    sortedRows += run.rows();
    if (!spilled) {
      keptBytes += bytes;
      if (keptBytes * Math.max(1, expectedRows / (double) sortedRows) <= keptBytesLimit) {
        return;
      }
      spilled = true;
      keptBytes = 0;
      runs.subList(0, runs.size() - 1).forEach(this::spill);
    }
    spilling = resources.threads().start(Executors.callable(() -> spill(run)));
    resources.idle().accept(Math.min(bytes, memory.mainBytes() / 2));
    while (runs.size() >= fanIn() && lastRuns(fanIn()).get(0).level == lastRuns(1).get(0).level) {
      MergeThreads.join(spilling);
      mergeLast(fanIn());
    }
  }

  private RowSelection sortHeld() {
    SortBlock[] blocks = held.toArray(SortBlock[]::new);
    int[] unsorted = places.toIntArray();
    held.clear();
    places = new IntArrayList();
    neededBytes = 0;
    return RowSelection.sorted(blocks, RadixSort.sort(blocks, unsorted, resources.checkpoint()));
  }

  private void mergeLast(int count) {
    List<SortedRun> sources = List.copyOf(lastRuns(count));
    SortedRun run = new SortedRun(columns.size(), sources.get(0).level + 1);
    runs.add(run);
    RunMerger merger = new RunMerger(sources, memory);
    for (RowSelection selection; (selection = merger.next()) != null; ) {
      add(run, selection);
      spill(run);
      resources.idle().accept(0);
    }
    runs.removeAll(sources);
  }

  /** Gives the bytes that were added. */
  private long add(SortedRun run, RowSelection rows) {
    long weight = memory.runBlockWeight(columns.size());
    List<SortBlock> blocks = columns.copy(rows, memory.blockRows(), weight, resources.checkpoint());
    run.add(blocks);
    LongSummaryStatistics sizes =
        blocks.stream().mapToLong(SortBlock::heldBytes).summaryStatistics();
    largestBlock = Math.max(largestBlock, sizes.getMax());
    return sizes.getSum();
  }

  private void spill(SortedRun run) {
    run.spill(resources.folder());
  }

  private int fanIn() {
    return memory.fanIn(largestBlock);
  }

  private List<SortedRun> lastRuns(int count) {
    return runs.subList(runs.size() - count, runs.size());
  }
}
