package io.sinter.engine.internal.columnar;

/**
 * How one merge divides its share of the memory budget.
 *
 * @param windowBytes input is fetched and encoded in steps of about this size
 * @param rowGroupBytes the most that the row group being written may hold in memory
 * @param columnBytes a cap on each column's open page and dictionary, which binds in wide tables
 */
record MergeMemory(int windowBytes, long rowGroupBytes, int columnBytes) {
  private static final int MAX_WINDOW_BYTES = 8 << 20;

  /** The step being encoded, the blocks that follow it, and the files that are opened ahead. */
  private static final int WINDOWS = 6;

  private static final int MIN_BYTES = 8 << 10;
  private static final int READER_BYTES = 128 << 10;

  /** An open page and a dictionary take several times their encoded size. */
  private static final int COLUMN_OVERHEAD = 4;

  /** What a merge can put to use. Its output may be less well compressed than its input. */
  static long bytesWanted(
      long inputBytes, int columns, WriteSettings settings, long targetFileSize) {
    long rowGroup = Math.min(Math.min(settings.rowGroupBytes, 2 * targetFileSize), 4 * inputBytes);
    long open = Math.min(16 * inputBytes, (long) columns * settings.dictionaryBytes);
    return rowGroup + rowGroup / 4 + open + bytesWantedToRead(inputBytes, columns);
  }

  static long bytesWantedToRead(long inputBytes, int columns) {
    long windows = Math.min(2 * inputBytes, (long) WINDOWS * MAX_WINDOW_BYTES);
    return windows + (long) columns * READER_BYTES + MAX_WINDOW_BYTES;
  }

  static MergeMemory of(long leasedBytes, int columns) {
    int window = (int) Math.min(MAX_WINDOW_BYTES, leasedBytes / 4 / WINDOWS);
    long rest =
        leasedBytes
            - (long) WINDOWS * window
            - Math.min(leasedBytes / 4, (long) columns * READER_BYTES);
    return of(window, rest, columns);
  }

  /** For an output whose rows are in memory, so that no window needs room. */
  static MergeMemory forOutput(long bytes, int columns) {
    return of(MAX_WINDOW_BYTES, bytes, columns);
  }

  private static MergeMemory of(int window, long rest, int columns) {
    // A quarter more is held while the row group before is still being written.
    long rowGroup = rest * 4 / 5;
    long column = Math.min(rowGroup / COLUMN_OVERHEAD / Math.max(1, columns), 1 << 28);
    return new MergeMemory(window, rowGroup, (int) Math.max(MIN_BYTES, column));
  }
}
