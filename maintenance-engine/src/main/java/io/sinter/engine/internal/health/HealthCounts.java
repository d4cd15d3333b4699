package io.sinter.engine.internal.health;

import io.sinter.engine.api.Totals;

/**
 * What a score is made from, for a partition or a whole table.
 *
 * @param fragments data files below the small-file size
 * @param excessFiles how many fewer files the undersized ones would fit in
 * @param largeFilesNeeded the fewest files that hold the bytes which are not in fragments
 * @param largeFileRows the rows that are not in fragments
 */
public record HealthCounts(
    Totals files,
    long rows,
    long fragments,
    long excessFiles,
    long largeFilesNeeded,
    long largeFileRows,
    long equalityDeleteRows,
    long positionDeleteRows) {
  static final HealthCounts NONE = new HealthCounts(Totals.NONE, 0, 0, 0, 0, 0, 0, 0);

  HealthCounts plus(HealthCounts other) {
    return new HealthCounts(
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
