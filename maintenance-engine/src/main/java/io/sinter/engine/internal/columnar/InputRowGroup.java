package io.sinter.engine.internal.columnar;

import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/** Consecutive rows of an input, whose columns can be read apart from each other. */
interface InputRowGroup {
  ContentFile<?> file();

  int firstRow();

  int rows();

  /** About what its wanted columns take in the file. */
  long compressedBytes();

  /** What it keeps in memory until it has been read. */
  long heldBytes();

  /**
   * About what the values take with neither compression nor dictionaries, as they may in an output.
   * It can wait for storage, and must come before any column is opened.
   */
  double decodedBytes();

  ColumnMapping mapping(int column);

  /**
   * Hands over the stored entries that an output column is made from, once.
   *
   * @param spare a source that is no longer in use, whose buffers may serve again
   */
  EntrySource open(int column, @Nullable EntrySource spare);
}
