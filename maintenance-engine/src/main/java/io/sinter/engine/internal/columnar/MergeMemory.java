package io.sinter.engine.internal.columnar;

/**
 * How one merge divides its share of the memory budget.
 *
 * @param windowBytes input is fetched and encoded in steps of about this size
 * @param readerBytes for the open page and the dictionary of each input column
 * @param rowGroupBytes the most that the row group being written may hold in memory, together with
 *     what its file keeps for the footer
 * @param columnBytes a cap on each column's open page and dictionary, which binds in wide tables
 */
record MergeMemory(int windowBytes, long readerBytes, long rowGroupBytes, int columnBytes) {
  private static final int MAX_WINDOW_BYTES = 8 << 20;

  /** The step being encoded, the blocks that follow it, and the files that are opened ahead. */
  private static final int WINDOWS = 6;

  private static final int MIN_BYTES = 1 << 10;
  private static final int MIN_READER_BYTES = 128 << 10;
  private static final int MAX_READER_BYTES = 4 << 20;

  /** What a column takes however little it holds: its schema, reader, writer and footers. */
  static final int FIXED_COLUMN_BYTES = 8 << 10;

  /** An open page and a dictionary take several times their encoded size. */
  private static final int COLUMN_OVERHEAD = 4;

  /** The bloom filters of one row group get at most this fraction of its memory. */
  private static final int BLOOM_FILTER_SHARE = 4;

  /** What an output can put to use. It may be less well compressed than its input. */
  static long bytesWantedToWrite(
      long inputBytes, int columns, WriteSettings settings, long targetFileSize) {
    long rowGroup = Math.min(Math.min(settings.rowGroupBytes, 2 * targetFileSize), 4 * inputBytes);
    long open = Math.min(16 * inputBytes, (long) columns * settings.dictionaryBytes);
    long groups = Math.min(targetFileSize, 4 * inputBytes) / settings.rowGroupBytes + 1;
    long footer = 2 * groups * columns * OutputChunk.FOOTER_BYTES;
    long filters = settings.bloomFilterBytes() * Math.max(2 * BLOOM_FILTER_SHARE, 2 * groups);
    return rowGroup + rowGroup / 4 + open + footer + filters;
  }

  static long bytesWantedToRead(long inputBytes, int columns) {
    long windows = Math.min(2 * inputBytes, (long) WINDOWS * MAX_WINDOW_BYTES);
    long readers =
        Math.max(
            (long) columns * MIN_READER_BYTES,
            Math.min(2 * inputBytes, (long) columns * MAX_READER_BYTES));
    return windows + readers + MAX_WINDOW_BYTES;
  }

  static MergeMemory of(long leasedBytes, int columns) {
    int window = (int) Math.min(MAX_WINDOW_BYTES, leasedBytes / 4 / WINDOWS);
    long readers = Math.min(leasedBytes / 4, (long) columns * MAX_READER_BYTES);
    return of(window, readers, leasedBytes - (long) WINDOWS * window - readers, columns);
  }

  /**
   * The most that a dictionary may take with its hash table, which is large beside short values.
   */
  long dictionaryHeldBytes() {
    return Math.max(FIXED_COLUMN_BYTES, (COLUMN_OVERHEAD - 1L) * columnBytes);
  }

  /** For the bloom filters of one row group together. */
  long bloomFilterBytes() {
    return Math.max(1 << 20, rowGroupBytes / BLOOM_FILTER_SHARE);
  }

  /** For an output whose rows are in memory, so that no window needs room. */
  static MergeMemory forOutput(long bytes, int columns) {
    return of(MAX_WINDOW_BYTES, 0, bytes, columns);
  }

  /** For the inputs of a sort, whose windows and readers have about a quarter of its memory. */
  static MergeMemory forSort(long leasedBytes, int columns) {
    int window = of(leasedBytes, columns).windowBytes();
    long readers = Math.max(leasedBytes / 8, leasedBytes / 4 - (long) WINDOWS * window);
    return of(window, readers, 0, columns);
  }

  private static MergeMemory of(int window, long readers, long rest, int columns) {
    // A quarter more is held while the row group before is still being written.
    long rowGroup = rest * 4 / 5;
    long column = Math.min(rowGroup / COLUMN_OVERHEAD / Math.max(1, columns), 1 << 28);
    return new MergeMemory(window, readers, rowGroup, (int) Math.max(MIN_BYTES, column));
  }
}
