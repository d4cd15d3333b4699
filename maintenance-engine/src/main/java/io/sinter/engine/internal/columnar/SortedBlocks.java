package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of blocks in memory, in order. It sorts their places by the first eight bytes of the
 * keys, then those that tie by the next eight, and so on. Equal rows keep their order.
 */
final class SortedBlocks implements SortedRows {
  /** Two arrays of places and two of words. */
  static final int ROW_BYTES = 2 * (Integer.BYTES + Long.BYTES);

  private static final int INSERTION_ROWS = 48;
  private static final int DIGITS = 256;

  private final SortBlock[] blocks;
  private final int[] places;
  private int next;

  SortedBlocks(List<SortBlock> blocks, Runnable checkpoint) {
    this.blocks = blocks.toArray(SortBlock[]::new);
    this.places = new int[blocks.stream().mapToInt(block -> block.rows).sum()];
    for (int block = 0, at = 0; block < blocks.size(); block++) {
      for (int row = 0; row < blocks.get(block).rows; row++) {
        places[at++] = block << SortBlock.ROW_BITS | row;
      }
    }
    new RadixSort().sort(checkpoint);
  }

  @Override
  public @Nullable Selection next(int maxRows, long maxWeight) {
    if (next == places.length) {
      return null;
    }
    Selection selection =
        Selection.take(blocks, places, next, Math.min(maxRows, places.length - next), maxWeight);
    next = selection.to;
    return selection;
  }

  private final class RadixSort {
    private static final int ROWS_PER_CHECKPOINT = 1 << 20;

    private final BlockColumn[] keys =
        Arrays.stream(blocks).map(block -> block.keys).toArray(BlockColumn[]::new);
    private final long[] words = new long[places.length];
    private final long[] otherWords = new long[places.length];
    private final int[] otherPlaces = new int[places.length];
    private final int[] starts = new int[DIGITS];

    /** For each range that is being worked through: where it goes on, and where it ends. */
    private final IntArrayList open = new IntArrayList();

    void sort(Runnable checkpoint) {
      long work = sortRange(0, places.length);
      while (!open.isEmpty()) {
        int end = open.popInt();
        int from = open.popInt();
        if (from == end) {
          continue;
        }
        int to = from + 1;
        while (to < end && words[to] == words[from]) {
          to++;
        }
        open.push(to);
        open.push(end);
        if (to - from > 1 && keyContinues(places[from])) {
          work += sortRange(from, to);
        }
        if (work >= ROWS_PER_CHECKPOINT) {
          checkpoint.run();
          work = 0;
        }
      }
    }

    /** How much of their keys the rows of the innermost range are known to share. */
    private int sharedPrefix() {
      return open.size() / 2 * Long.BYTES;
    }

    /** No key begins with another, so if one of those that tie has ended, they all have. */
    private boolean keyContinues(int place) {
      BlockColumn cells = keys[place >>> SortBlock.ROW_BITS];
      int row = place & SortBlock.ROW_MASK;
      return cells.start(row + 1) - cells.start(row) > sharedPrefix();
    }

    private int sortRange(int from, int to) {
      int offset = sharedPrefix();
      long differing = 0;
      for (int at = from; at < to; at++) {
        words[at] =
            keys[places[at] >>> SortBlock.ROW_BITS].prefixAt(
                places[at] & SortBlock.ROW_MASK, offset);
        differing |= words[at] ^ words[from];
      }
      if (to - from <= INSERTION_ROWS) {
        insertionSort(from, to);
      } else {
        while (differing != 0) {
          int shift = Long.numberOfTrailingZeros(differing);
          distribute(from, to, shift);
          differing &= ~((DIGITS - 1L) << shift);
        }
      }
      open.push(from);
      open.push(to);
      return to - from;
    }

    private void distribute(int from, int to, int shift) {
      Arrays.fill(starts, 0);
      for (int at = from; at < to; at++) {
        starts[(int) (words[at] >>> shift) & (DIGITS - 1)]++;
      }
      for (int digit = 0, start = from; digit < DIGITS; digit++) {
        int count = starts[digit];
        starts[digit] = start;
        start += count;
      }
      for (int at = from; at < to; at++) {
        int target = starts[(int) (words[at] >>> shift) & (DIGITS - 1)]++;
        otherWords[target] = words[at];
        otherPlaces[target] = places[at];
      }
      System.arraycopy(otherWords, from, words, from, to - from);
      System.arraycopy(otherPlaces, from, places, from, to - from);
    }

    private void insertionSort(int from, int to) {
      for (int at = from + 1; at < to; at++) {
        long word = words[at];
        int place = places[at];
        int target = at;
        for (; target > from && Long.compareUnsigned(words[target - 1], word) > 0; target--) {
          words[target] = words[target - 1];
          places[target] = places[target - 1];
        }
        words[target] = word;
        places[target] = place;
      }
    }
  }
}
