package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.objects.ObjectHeapPriorityQueue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges the rows of several spilled runs in order. Of equal rows, an earlier run's come first. */
final class SpillMerger implements SortedRows {
  private final List<Head> heads = new ArrayList<>();
  private final ObjectHeapPriorityQueue<Head> waiting =
      new ObjectHeapPriorityQueue<>(Head::compare);
  private final long stepBytes;
  private int[] places = new int[0];

  /** The next row of a run. */
  private static final class Head {
    final SpilledRun run;
    final int number;
    SortBlock block;
    int row;

    /** Where {@link #block} is among those of the step. */
    int slot;

    /** The key's first sixteen bytes, which settle most comparisons. */
    long high;

    long low;

    Head(SpilledRun run, int number) {
      this.run = run;
      this.number = number;
      this.block = requireNonNull(run.next());
      moveTo(0);
    }

    void moveTo(int next) {
      row = next;
      high = block.keys.prefixAt(row, 0);
      low = block.keys.prefixAt(row, Long.BYTES);
    }

    int compare(Head other) {
      if (high != other.high) {
        return Long.compareUnsigned(high, other.high);
      } else if (low != other.low) {
        return Long.compareUnsigned(low, other.low);
      }
      BlockColumn own = block.keys;
      BlockColumn others = other.block.keys;
      int order =
          Arrays.compareUnsigned(
              own.bytes,
              own.start(row),
              own.start(row + 1),
              others.bytes,
              others.start(other.row),
              others.start(other.row + 1));
      return order != 0 ? order : Integer.compare(number, other.number);
    }
  }

  /** A step ends once it has read {@code stepBytes}, since it holds all blocks that it touches. */
  SpillMerger(List<SpilledRun> runs, long stepBytes) {
    this.stepBytes = stepBytes;
    runs.forEach(run -> heads.add(new Head(run, heads.size())));
    heads.forEach(waiting::enqueue);
  }

  @Override
  public @Nullable Selection next(int maxRows, long maxWeight) {
    if (waiting.isEmpty()) {
      return null;
    }
    List<SortBlock> blocks = new ArrayList<>();
    for (Head head : heads) {
      head.slot = blocks.size();
      blocks.add(head.block);
    }
    int rows = 0;
    long weight = 0;
    long read = 0;
    do {
      Head head = waiting.first();
      places = IntArrays.grow(places, rows + 1);
      places[rows++] = head.slot << SortBlock.ROW_BITS | head.row;
      weight += head.block.weights.get(head.row);
      if (head.row + 1 < head.block.rows) {
        head.moveTo(head.row + 1);
        waiting.changed();
      } else {
        read += nextBlock(head, blocks);
      }
    } while (!waiting.isEmpty()
        && rows < maxRows
        && weight < maxWeight
        && read < stepBytes
        && blocks.size() < SortBlock.MAX_BLOCKS);
    return new Selection(blocks.toArray(SortBlock[]::new), places, 0, rows, weight);
  }

  private long nextBlock(Head first, List<SortBlock> blocks) {
    SortBlock block = first.run.next();
    if (block == null) {
      waiting.dequeue();
      return 0;
    }
    first.block = block;
    first.slot = blocks.size();
    blocks.add(block);
    first.moveTo(0);
    waiting.changed();
    return block.heldBytes();
  }
}
