package io.sinter.engine.internal.columnar;

/**
 * How one sort divides its share of the memory budget. Ten sixteenths hold first the rows that are
 * being sorted and then the output. Four are for reading: first the inputs, then the runs, and last
 * the row map. One is for dictionaries and ranks, and one for where the rows went.
 */
record SortMemory(long bytes) {
  private static final int MAX_FAN_IN = 256;
  private static final int MIN_RUN_CELLS_BYTES = 512;

  /** A row's key, its origin and its place in the arrays that are sorted. */
  private static final int ROW_BYTES = 56;

  /** A guess, which if low costs a spill. */
  private static final int INFLATION = 6;

  static long bytesWanted(long inputBytes, long rows, int columns, long outputBytes) {
    return (INFLATION * inputBytes + rows * (ROW_BYTES + 2L * columns) + outputBytes) / 10 * 16;
  }

  long mainBytes() {
    return bytes / 16 * 10;
  }

  /** The most that runs may keep in memory, beside the next run and later beside the output. */
  long keptRunsBytes(long outputBytes) {
    return Math.min(mainBytes() / 4 * 3, outputBytesBeside(0) - Math.min(outputBytes, mainBytes()));
  }

  /** What an output may have beside runs that were never spilled. */
  long outputBytesBeside(long heldBytes) {
    return bytes / 16 * 12 - heldBytes;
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

  /** The weight of a block of a run. */
  long runBlockWeight(int columns) {
    return Math.max(Math.min(1 << 19, bytes / 512), (long) MIN_RUN_CELLS_BYTES * columns);
  }

  /** For the block that a merge holds of each run. As much again is for two of its steps. */
  long mergeBytes() {
    return bytes / 8;
  }

  long mergeStepBytes() {
    return Math.min(32 << 20, mergeBytes() / 2);
  }

  int mergeStepRows() {
    return (int) Math.min(1 << 17, mergeStepBytes() / (4 * SortBuffers.ROW_BYTES));
  }

  /** How many runs may be merged at once, if their blocks are up to this large. */
  int fanIn(long blockBytes) {
    return (int) Math.max(2, Math.min(MAX_FAN_IN, mergeBytes() / Math.max(1, blockBytes)));
  }
}
