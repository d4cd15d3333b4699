package io.sinter.engine.internal.columnar;

/** The entries of one stored column in one row group, as the file has them. */
interface EntrySource {
  /**
   * Reads entries that begin at most {@code maxRows} rows. False once that is zero and the last row
   * is complete.
   */
  boolean next(ColumnBatch batch, int maxRows);

  /** Lets go of the entries, after all rows of the row group have been read. */
  void finish();

  /** Whether, once finished, it has buffers that are small enough to keep for another row group. */
  default boolean isWorthKeeping(int columns) {
    return false;
  }
}
