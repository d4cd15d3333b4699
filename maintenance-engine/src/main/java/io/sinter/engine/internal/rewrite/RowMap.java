package io.sinter.engine.internal.rewrite;

import java.io.IOException;
import java.io.PushbackInputStream;
import java.util.Map;
import org.apache.iceberg.io.InputFile;
import org.roaringbitmap.RoaringBitmap;

/** Where a rewrite put each row, by a row map of any form. */
public sealed interface RowMap permits CombinedRowMap, MergeRowMap, SortedRowMap {
  /**
   * Adds the new place of each position to {@code byOutput}. Rows that the rewrite left out have
   * none. This may read from storage, and so fail as {@link #read} does.
   */
  void remap(String input, RoaringBitmap positions, Map<String, RoaringBitmap> byOutput);

  /**
   * Adds the former place of each position to {@code byInput}, and ignores files that the rewrite
   * did not write. This may read the whole map.
   */
  void traceBack(Map<String, RoaringBitmap> byOutput, Map<String, RoaringBitmap> byInput);

  static RowMap read(InputFile file) {
    try (PushbackInputStream stored = new PushbackInputStream(file.newStream())) {
      int first = stored.read();
      if (first == CombinedRowMap.FIRST_BYTE) {
        return CombinedRowMap.read(file.location(), stored);
      } else if (first != SortedRowMap.FIRST_BYTE) {
        stored.unread(first);
        return MergeRowMap.read(stored);
      }
    } catch (IOException e) {
      throw MergeRowMap.unreadable(file, e);
    }
    return SortedRowMap.open(file);
  }
}
