package io.sinter.engine.health;

import io.sinter.engine.layout.Totals;

/**
 * What a score is made from, for a partition or a whole table.
 *
 * @param fragments data files below the small-file size
 * @param excessFiles how many fewer files the undersized ones would fit in
 * @param largeFilesNeeded the fewest files that hold the bytes which are not in fragments
 * @param largeFileRows the rows that are not in fragments
 */
public record Counts(
    Totals files,
    long rows,
    long fragments,
    long excessFiles,
    long largeFilesNeeded,
    long largeFileRows,
    long equalityDeleteRows,
    long positionDeleteRows) {
  static final Counts NONE = new Counts(Totals.NONE, 0, 0, 0, 0, 0, 0, 0);

  Counts plus(Counts other) {
    return new Counts(
        files.plus(other.files),
        rows + other.rows,
        fragments + other.fragments,
        excessFiles + other.excessFiles,
        largeFilesNeeded + other.largeFilesNeeded,
        largeFileRows + other.largeFileRows,
        equalityDeleteRows + other.equalityDeleteRows,
        positionDeleteRows + other.positionDeleteRows);
  }
}
