package io.sinter.engine.internal.columnar;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes the rows of a sort and gives them back in order. What does not fit into memory is sorted
 * and spilled as a run. Runs are merged as soon as there are as many of one level as may be read at
 * once, so few files are open, and a row is spilled a logarithmic number of times.
 */
final class ExternalSorter implements MergeSink, AutoCloseable {
  private final SortColumns columns;
  private final SortKeys keys;
  private final SortMemory memory;
  private final Path folder;
  private final Runnable checkpoint;
  private final Runnable whenIdle;
  private final List<SpilledRun> spilled = new ArrayList<>();
  private List<SortBlock> held = new ArrayList<>();
  private long heldBytes;
  private long heldRows;
  private long allRows;
  private long allWeight;
  private long largestSpilledBlock;

  /** {@code whenIdle} is called whenever {@link SortMemory#mainBytes} are not in use. */
  ExternalSorter(
      SortColumns columns,
      SortKeys keys,
      SortMemory memory,
      Path folder,
      Runnable checkpoint,
      Runnable whenIdle) {
    this.memory = memory;
    this.columns = columns;
    this.keys = keys;
    this.folder = folder;
    this.checkpoint = checkpoint;
    this.whenIdle = whenIdle;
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
    SortBlock block = columns.block(cells, rows, keys.of(cells, rows), allRows);
    for (int row = 0; row < rows; row++) {
      allWeight += block.weights.get(row);
    }
    held.add(block);
    heldBytes += block.heldBytes();
    heldRows += rows;
    allRows += rows;
    // The limit on blocks also keeps the rows within an array's length.
    if (heldBytes + heldRows * SortedBlocks.ROW_BYTES >= memory.mainBytes()
        || held.size() == SortBlock.MAX_BLOCKS) {
      spillBuffered();
      while (spilled.size() >= fanIn()
          && lastRuns(fanIn()).get(0).level == lastRuns(1).get(0).level) {
        mergeLast(fanIn());
      }
    }
  }

  /** The sum of all {@link SortBlock#weights}. */
  long totalWeight() {
    return allWeight;
  }

  /** Spills the last rows if they cannot stay beside the output, and gives what that may have. */
  long makeRoomFor(long outputBytes) {
    long room = memory.outputBytesBeside(heldBytes + heldRows * Integer.BYTES);
    if (spilled.isEmpty() && room >= Math.min(outputBytes, memory.mainBytes())) {
      return room;
    }
    if (!held.isEmpty()) {
      spillBuffered();
    }
    while (spilled.size() > fanIn()) {
      mergeLast(Math.min(fanIn(), spilled.size() - fanIn() + 1));
    }
    return memory.mainBytes();
  }

  boolean hasSpilled() {
    return !spilled.isEmpty();
  }

  /** All rows, after {@link #makeRoomFor}. */
  SortedRows sorted() {
    return spilled.isEmpty()
        ? new SortedBlocks(held, checkpoint)
        : new SpillMerger(spilled, memory.mergeStepBytes());
  }

  @Override
  public void close() {
    held = List.of();
    spilled.forEach(SpilledRun::close);
  }

  private void spillBuffered() {
    spill(new SortedBlocks(held, checkpoint), 0, () -> {});
    held = new ArrayList<>();
    heldBytes = 0;
    heldRows = 0;
    whenIdle.run();
  }

  private void mergeLast(int count) {
    List<SpilledRun> runs = List.copyOf(lastRuns(count));
    spill(new SpillMerger(runs, memory.mergeStepBytes()), runs.get(0).level + 1, whenIdle);
    runs.forEach(SpilledRun::close);
    spilled.removeAll(runs);
  }

  private void spill(SortedRows rows, int level, Runnable afterStep) {
    SpilledRun run = new SpilledRun(folder, columns, level);
    spilled.add(run);
    long weight = memory.spilledBlockWeight(columns.size());
    for (SortedRows.Selection selection;
        (selection = rows.next(Integer.MAX_VALUE, Long.MAX_VALUE)) != null; ) {
      long largest = run.add(selection.split(memory.blockRows(), weight), checkpoint);
      largestSpilledBlock = Math.max(largestSpilledBlock, largest);
      afterStep.run();
    }
  }

  private int fanIn() {
    return memory.fanIn(largestSpilledBlock);
  }

  private List<SpilledRun> lastRuns(int count) {
    return spilled.subList(spilled.size() - count, spilled.size());
  }
}
