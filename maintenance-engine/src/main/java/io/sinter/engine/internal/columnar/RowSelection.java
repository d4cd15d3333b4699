package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import java.util.function.Function;

/**
 * Rows of some blocks, in the order of their keys. A column is put into that order by reading each
 * block from first to last and scattering its values, within an array that fits into the cache.
 */
final class RowSelection {
  final SortBlock[] blocks;

  /** From {@link #from} up to {@link #to}, each as {@link SortBlock#ROW_BITS} says. */
  final int[] places;

  final int from;
  final int to;
  final long weight;

  private final int[] firstRows;
  private final int[] rowCounts;

  /**
   * For each row from a block's first selected one to its last, block after block, its number in
   * the selection. A row that is not selected has the number after the last.
   */
  private final int[] ranks;

  RowSelection(SortBlock[] blocks, int[] places, int from, int to, long weight) {
    this.blocks = blocks;
    this.places = places;
    this.from = from;
    this.to = to;
    this.weight = weight;
    this.firstRows = new int[blocks.length];
    this.rowCounts = new int[blocks.length];
    int[] ends = new int[blocks.length];
    Arrays.fill(firstRows, SortBlock.ROW_MASK);
    for (int pick = from; pick < to; pick++) {
      int block = places[pick] >>> SortBlock.ROW_BITS;
      int row = places[pick] & SortBlock.ROW_MASK;
      firstRows[block] = Math.min(firstRows[block], row);
      ends[block] = Math.max(ends[block], row + 1);
    }
    int[] shifts = new int[blocks.length];
    int spanned = 0;
    for (int block = 0; block < blocks.length; block++) {
      rowCounts[block] = Math.max(0, ends[block] - firstRows[block]);
      shifts[block] = spanned - firstRows[block];
      spanned += rowCounts[block];
    }
    this.ranks = new int[spanned];
    Arrays.fill(ranks, to - from);
    for (int pick = from; pick < to; pick++) {
      int place = places[pick];
      ranks[shifts[place >>> SortBlock.ROW_BITS] + (place & SortBlock.ROW_MASK)] = pick - from;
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

  /** The rows from a pick on: at least one, and no more once a limit is reached. */
  RowSelection take(int first, int maxRows, long maxWeight) {
    if (first == from && rows() <= maxRows && weight <= maxWeight) {
      return this;
    }
    int end = first;
    long taken = 0;
    do {
      taken += blockAt(end).weights.get(rowAt(end));
    } while (++end < to && end - first < maxRows && taken < maxWeight);
    return new RowSelection(blocks, places, first, end, taken);
  }

  void forEachSpan(SpanVisitor visitor) {
    for (int block = 0, rank = 0; block < blocks.length; rank += rowCounts[block++]) {
      if (rowCounts[block] > 0) {
        visitor.visit(block, firstRows[block], rowCounts[block], ranks, rank);
      }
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
