package io.sinter.engine.internal.columnar;

/**
 * Some rows of a sort, with a {@link BlockColumn} for each of their columns and for each that the
 * sort adds: {@link #keys}, {@link #origins} and {@link #weights}.
 */
final class SortBlock {
  /** A row's place among blocks is one {@code int}, of the block's index and then these bits. */
  static final int ROW_BITS = 16;

  static final int ROW_MASK = (1 << ROW_BITS) - 1;
  static final int MAX_BLOCKS = 1 << (Integer.SIZE - 1 - ROW_BITS);

  final int rows;
  final BlockColumn[] columns;

  /** See {@link SortKeys}. */
  final BlockColumn keys;

  /** Each row's number among the live rows of the inputs. */
  final PackedNumbers origins;

  /** About each row's size with no dictionary, since large rows may end up side by side. */
  final PackedNumbers weights;

  SortBlock(int rows, BlockColumn[] columns) {
    this.rows = rows;
    this.columns = columns;
    this.keys = columns[columns.length - 3];
    this.origins = columns[columns.length - 2].numbers;
    this.weights = columns[columns.length - 1].numbers;
  }

  long heldBytes() {
    long bytes = 0;
    for (BlockColumn column : columns) {
      bytes += column.heldBytes();
    }
    return bytes;
  }
}
