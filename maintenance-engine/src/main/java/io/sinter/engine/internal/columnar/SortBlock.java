package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Some rows of a sort, with a {@link BlockColumn} for each of their columns and for each that the
 * sort adds: three of the key, {@link #origins} and {@link #weights}.
 */
final class SortBlock {
  /** A row's place among blocks is one {@code int}, of the block's index and then these bits. */
  static final int ROW_BITS = 16;

  static final int ROW_MASK = (1 << ROW_BITS) - 1;
  static final int MAX_BLOCKS = 1 << (Integer.SIZE - 1 - ROW_BITS);

  final int rows;
  final BlockColumn[] columns;

  /**
   * The first eight bytes of what {@link SortKeys} gives, with zeros past its end. Most keys are so
   * short that these and {@link #keyLows} hold all, in the few bits in which they differ.
   */
  final PackedNumbers keyHighs;

  final PackedNumbers keyLows;
  final BlockColumn keyRests;

  /** Each row's number among the live rows of the inputs. */
  final PackedNumbers origins;

  /** About each row's size with no dictionary, since large rows may end up side by side. */
  final PackedNumbers weights;

  SortBlock(int rows, BlockColumn[] columns) {
    this.rows = rows;
    this.columns = columns;
    this.keyHighs = columns[columns.length - 5].numbers;
    this.keyLows = columns[columns.length - 4].numbers;
    this.keyRests = columns[columns.length - 3];
    this.origins = columns[columns.length - 2].numbers;
    this.weights = columns[columns.length - 1].numbers;
  }

  int compareKeys(int row, SortBlock other, int otherRow) {
    int order = Long.compareUnsigned(keyHighs.get(row), other.keyHighs.get(otherRow));
    if (order == 0) {
      order = Long.compareUnsigned(keyLows.get(row), other.keyLows.get(otherRow));
    }
    return order != 0 ? order : compareRests(row, other, otherRow);
  }

  int compareRests(int row, SortBlock other, int otherRow) {
    BlockColumn others = other.keyRests;
    return Arrays.compareUnsigned(
        keyRests.bytes,
        keyRests.start(row),
        keyRests.start(row + 1),
        others.bytes,
        others.start(otherRow),
        others.start(otherRow + 1));
  }

  /** Whether each column holds plain values in both blocks or in neither. */
  boolean isEncodedAs(SortBlock other) {
    return IntStream.range(0, columns.length)
        .allMatch(column -> columns[column].plain == other.columns[column].plain);
  }

  long heldBytes() {
    long bytes = 0;
    for (BlockColumn column : columns) {
      bytes += column.heldBytes();
    }
    return bytes;
  }
}
