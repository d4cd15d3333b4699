package io.sinter.engine.internal.rewrite;

import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** A data file to rewrite, and the positions to leave out, all of which are within the file. */
public record MergeInput(DataFile file, RoaringBitmap deleted) {
  public long liveRows() {
    return file.recordCount() - deleted.getLongCardinality();
  }
}
