package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs with a tree of losers. Of equal rows, an earlier run's come first. */
final class RunMerger {
  private final List<SortedRun> runs;
  private final SortMemory memory;

  /** For each run, the block and the row that it has come to. The block is null after its end. */
  private final @Nullable SortBlock[] blocks;

  private final int[] rows;

  /** The first sixteen bytes of that row's key, as signed numbers. They settle most matches. */
  private final long[] highs;

  private final long[] lows;

  /** The run that lost the match at each node. Node zero holds the one that won them all. */
  private final int[] tree;

  RunMerger(List<SortedRun> runs, SortMemory memory) {
    this.runs = runs;
    this.memory = memory;
    this.blocks = runs.stream().map(SortedRun::next).toArray(SortBlock[]::new);
    this.rows = new int[blocks.length];
    this.highs = new long[blocks.length];
    this.lows = new long[blocks.length];
    this.tree = new int[blocks.length];
    for (int run = 0; run < blocks.length; run++) {
      moveTo(run, 0);
    }
    if (blocks.length > 0) {
      tree[0] = play(1);
    }
  }

  /**
   * The next rows, or null after the last. They end early once much has been read for them, since
   * they hold all blocks that they touch.
   */
  @Nullable RowSelection next() {
    if (blocks.length == 0 || blocks[tree[0]] == null) {
      return null;
    }
    List<SortBlock> touched = new ArrayList<>();
    int[] slots = new int[blocks.length];
    Arrays.fill(slots, -1);
    long left = runs.stream().mapToLong(SortedRun::rows).sum();
    int[] places = new int[(int) Math.min(left, memory.mergeStepRows())];
    long limit = memory.mergeStepBytes();
    int count = 0;
    long weight = 0;
    long read = 0;
    for (SortBlock block;
        count < places.length
            && weight < limit
            && read < limit
            && touched.size() < SortBlock.MAX_BLOCKS
            && (block = blocks[tree[0]]) != null; ) {
      int run = tree[0];
      int row = rows[run];
      if (slots[run] < 0) {
        slots[run] = touched.size();
        touched.add(block);
      }
      places[count++] = slots[run] << SortBlock.ROW_BITS | row;
      weight += block.weights.get(row);
      if (++row == block.rows) {
        read += block.heldBytes();
        blocks[run] = runs.get(run).next();
        slots[run] = -1;
        row = 0;
      }
      moveTo(run, row);
      replay(run);
    }
    return RowSelection.merged(touched.toArray(SortBlock[]::new), places, 0, count, weight);
  }

  private void moveTo(int run, int row) {
    SortBlock block = blocks[run];
    rows[run] = row;
    highs[run] = block == null ? Long.MAX_VALUE : block.keyHighs.get(row) ^ Long.MIN_VALUE;
    lows[run] = block == null ? Long.MAX_VALUE : block.keyLows.get(row) ^ Long.MIN_VALUE;
  }

  /** Plays all matches under a node, and gives the winner. */
  private int play(int node) {
    if (node >= tree.length) {
      return node - tree.length;
    }
    int left = play(2 * node);
    int right = play(2 * node + 1);
    int winner = precedes(left, right) != 0 ? left : right;
    tree[node] = left ^ right ^ winner;
    return winner;
  }

  /** It swaps by a mask, since the processor could not foresee a branch on who wins. */
  private void replay(int run) {
    int winner = run;
    for (int node = (run + tree.length) >>> 1; node > 0; node >>>= 1) {
      int other = tree[node];
      int swap = (other ^ winner) & precedes(other, winner);
      tree[node] = other ^ swap;
      winner ^= swap;
    }
    tree[0] = winner;
  }

  /** All ones if the first run's row comes before the second's, and otherwise zero. */
  private int precedes(int run, int other) {
    if (highs[run] != highs[other]) {
      return isLess(highs[run], highs[other]);
    } else if (lows[run] != lows[other]) {
      return isLess(lows[run], lows[other]);
    }
    SortBlock own = blocks[run];
    SortBlock others = blocks[other];
    if (own == null || others == null) {
      return own == null ? 0 : -1;
    }
    int order = own.compareRests(rows[run], others, rows[other]);
    return (order != 0 ? order : run - other) >> 31;
  }

  private static int isLess(long left, long right) {
    long difference = left - right;
    return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >> 63);
  }
}
