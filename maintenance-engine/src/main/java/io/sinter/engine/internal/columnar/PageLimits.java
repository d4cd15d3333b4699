package io.sinter.engine.internal.columnar;

/** Where the pages of a column end: at the table's limits, or sooner if memory is short. */
final class PageLimits {
  /** A row is split over pages beyond these sizes, although its chunk can then have no indexes. */
  private static final int MAX_BYTES = 8 << 20;

  private static final int MAX_ENTRIES = 1 << 20;

  /** How an input's page compares with the pages that are being written. */
  enum Fill {
    /** It is too large or too small to stay a page of its own. */
    UNFIT,
    /** It may compress much worse than it would together with its neighbours. */
    SHORT,
    NEARLY_FULL
  }

  private final int rows;
  private final int bytes;
  private final int entries;
  private final boolean cappedByMemory;

  PageLimits(WriteSettings settings, MergeMemory shares) {
    this.entries = shares.columnBytes() / Long.BYTES;
    this.rows = Math.min(settings.pageRows, entries);
    this.bytes = Math.min(settings.pageBytes, shares.columnBytes());
    this.cappedByMemory = bytes < settings.pageBytes;
  }

  boolean isCappedByMemory() {
    return cappedByMemory;
  }

  /** {@code inRow} says whether the next entry belongs to the page's last row. */
  boolean mustEnd(PageBuffer page, boolean inRow) {
    return inRow ? isFull(page) && isTooLargeForRow(page) : isFull(page);
  }

  /** How many more rows may begin in the page. */
  int rowsLeft(PageBuffer page) {
    return isFull(page) ? 0 : rows - page.rows;
  }

  /** How many bytes of values the page may take at one go. */
  long bytesLeft(PageBuffer page) {
    return Math.max(bytes - page.bytes(), bytes / 8);
  }

  /** Whether one value or row has made it so large that its buffers should not stay. */
  boolean isOversized(PageBuffer page) {
    return page.bytes() > 2L * bytes;
  }

  /** Writers look at a page's size only now and then, so they go a little beyond it. */
  Fill fillOf(StoredPage stored) {
    double byRows = stored.entries() / (double) rows;
    double byBytes = stored.body().remaining() / (double) bytes;
    double fill = Math.max(byRows, byBytes);
    if (byRows > 1 || byBytes > 1.25 || fill < 0.1) {
      return Fill.UNFIT;
    }
    return fill < 0.5 ? Fill.SHORT : Fill.NEARLY_FULL;
  }

  boolean isFull(PageBuffer page) {
    return page.rows >= rows || page.bytes() >= bytes || page.entries >= entries;
  }

  private static boolean isTooLargeForRow(PageBuffer page) {
    return page.bytes() >= MAX_BYTES || page.entries >= MAX_ENTRIES;
  }
}
