package io.sinter.engine.internal.deletes;

import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file, and the positions in it that equality deletes were found to remove.
 *
 * @param minRank the rank of the oldest deletes that apply to it
 */
record MatchedFile(DataFile file, int minRank, RoaringBitmap matched) {}
