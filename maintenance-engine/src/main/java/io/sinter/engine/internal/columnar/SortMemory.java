package io.sinter.engine.internal.columnar;

/**
 * How one sort divides its share of the memory budget. Ten sixteenths hold first the rows that are
 * being sorted and then the output. Four are for reading: first the inputs, then the spilled runs.
 * One is for dictionaries and ranks, and one for the row map.
 */
record SortMemory(long bytes) {
  private static final int MAX_FAN_IN = 64;
  private static final int MIN_SPILLED_CELLS_BYTES = 512;

  /** A row's key, its origin and its place in the arrays that are sorted. */
  private static final int ROW_BYTES = 56;

  /** A guess, which if low costs a spill. */
  private static final int INFLATION = 4;

  static long bytesWanted(long inputBytes, long rows, int columns, long outputBytes) {
    return (INFLATION * inputBytes + rows * (ROW_BYTES + columns) + outputBytes) / 10 * 16;
  }

  long mainBytes() {
    return bytes / 16 * 10;
  }

  /** What an output may have beside rows that were never spilled. */
  long outputBytesBeside(long heldBytes) {
    return bytes / 16 * 14 - heldBytes;
  }

  long lookupBytes() {
    return bytes / 16;
  }

  long rowMapBytes() {
    return bytes / 16;
  }

  /** The most rows to decode at once. */
  int blockRows() {
    return (int) Math.min((SortBlock.ROW_MASK + 1) / 2, bytes / 1024);
  }

  /** The weight of a block on disk. */
  long spilledBlockWeight(int columns) {
    return Math.max(Math.min(1 << 20, bytes / 256), (long) MIN_SPILLED_CELLS_BYTES * columns);
  }

  /** What one step of a merge may read from disk, beside the block that it holds of each run. */
  long mergeStepBytes() {
    return Math.min(32 << 20, bytes / 8);
  }

  /** How many runs may be merged at once, if their blocks are up to this large. */
  int fanIn(long blockBytes) {
    return (int) Math.max(2, Math.min(MAX_FAN_IN, bytes / 8 / Math.max(1, blockBytes)));
  }
}
