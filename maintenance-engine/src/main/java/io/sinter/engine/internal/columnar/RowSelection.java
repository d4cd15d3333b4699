package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Rows of some blocks, in the order of their keys. A column is put into that order by reading each
 * block from first to last and scattering its values, within an array that fits into the cache.
 */
final class RowSelection {
  private static final int CACHED_ROWS = 1 << 14;

  final SortBlock[] blocks;

  /** From {@link #from} up to {@link #to}, each as {@link SortBlock#ROW_BITS} says. */
  final int[] places;

  final int from;
  final int to;
  final long weight;

  /** For each stretch of a block that has selected rows: the block, its first row and its rows. */
  private final IntArrayList spans = new IntArrayList();

  /**
   * For each row of each span, its number in the selection. A row that is not selected has the
   * number after the last.
   */
  private int[] ranks;

  private int spanned;

  /** The spans of each {@code window} of rows come before those of the next. */
  private RowSelection(
      SortBlock[] blocks, int[] places, int from, int to, long weight, int window) {
    this.blocks = blocks;
    this.places = places;
    this.from = from;
    this.to = to;
    this.weight = weight;
    this.ranks = new int[to - from];
    for (int first = from; first < to; first += window) {
      addSpans(first, Math.min(to, first + window));
    }
  }

  /** Rows of blocks that are in no order themselves. Their weight is not counted. */
  static RowSelection sorted(SortBlock[] blocks, int[] places) {
    return new RowSelection(blocks, places, 0, places.length, 0, places.length);
  }

  /** Rows of sorted blocks, so that each window of them takes one short stretch of each block. */
  static RowSelection merged(SortBlock[] blocks, int[] places, int from, int to, long weight) {
    return new RowSelection(blocks, places, from, to, weight, CACHED_ROWS);
  }

  private void addSpans(int first, int end) {
    int[] firstRows = new int[blocks.length];
    int[] ends = new int[blocks.length];
    Arrays.fill(firstRows, SortBlock.ROW_MASK);
    for (int pick = first; pick < end; pick++) {
      int block = places[pick] >>> SortBlock.ROW_BITS;
      firstRows[block] = Math.min(firstRows[block], rowAt(pick));
      ends[block] = Math.max(ends[block], rowAt(pick) + 1);
    }
    int[] shifts = new int[blocks.length];
    int before = spanned;
    for (int block = 0; block < blocks.length; block++) {
      if (ends[block] > 0) {
        spans.add(block);
        spans.add(firstRows[block]);
        spans.add(ends[block] - firstRows[block]);
        shifts[block] = spanned - firstRows[block];
        spanned += ends[block] - firstRows[block];
      }
    }
    ranks = IntArrays.ensureCapacity(ranks, spanned);
    Arrays.fill(ranks, before, spanned, rows());
    for (int pick = first; pick < end; pick++) {
      ranks[shifts[places[pick] >>> SortBlock.ROW_BITS] + rowAt(pick)] = pick - from;
    }
  }

  /** Is told of the rows that a selection spans in one block. */
  interface SpanVisitor {
    void visit(int block, int firstRow, int rows, int[] ranks, int firstRank);
  }

  int rows() {
    return to - from;
  }

  SortBlock blockAt(int pick) {
    return blocks[places[pick] >>> SortBlock.ROW_BITS];
  }

  int rowAt(int pick) {
    return places[pick] & SortBlock.ROW_MASK;
  }

  /** Of merged rows, those from a pick on: at least one, and no more once a limit is reached. */
  RowSelection take(int first, int maxRows, long maxWeight) {
    if (first == from && rows() <= maxRows && weight <= maxWeight) {
      return this;
    }
    int end = first;
    long taken = 0;
    do {
      taken += blockAt(end).weights.get(rowAt(end));
    } while (++end < to && end - first < maxRows && taken < maxWeight);
    return merged(blocks, places, first, end, taken);
  }

  void forEachSpan(SpanVisitor visitor) {
    for (int span = 0, rank = 0; span < spans.size(); rank += spans.getInt(span + 2), span += 3) {
      visitor.visit(
          spans.getInt(span), spans.getInt(span + 1), spans.getInt(span + 2), ranks, rank);
    }
  }

  /** Puts a number of each row into {@code target}, which must have room for one more. */
  long[] scatter(Function<SortBlock, PackedNumbers> numbers, long[] target) {
    forEachSpan(
        (block, firstRow, rows, ranks, firstRank) ->
            numbers.apply(blocks[block]).scatter(firstRow, rows, ranks, firstRank, target));
    return target;
  }
}
