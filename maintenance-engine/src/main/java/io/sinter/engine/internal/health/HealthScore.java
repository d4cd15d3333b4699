package io.sinter.engine.internal.health;

/**
 * Health from 0 to 100, in three parts. Each is its weight divided by the cost of a scan, relative
 * to a scan of the same table in perfect shape. docs/compaction.md has the formulas.
 */
public record HealthScore(
    int score, double smallFiles, double equalityDeletes, double positionDeletes) {
  // Planning any scan costs about as much as this many files and rows, so a few more do little
  // harm.
  private static final double BASE_FILES = 8;
  private static final double BASE_ROWS = 100_000;

  public static HealthScore of(HealthCounts counts) {
    // Fragments stay out of the denominators, or adding one could raise a part.
    double files = BASE_FILES + counts.largeFilesNeeded();
    double rows = BASE_ROWS + counts.largeFileRows();
    double small = 40 / (1 + counts.excessFiles() / files);
    double equalityFiles = counts.files().equalityDeleteFiles() / files;
    double equality = 40 / (1 + equalityFiles + 10 * counts.equalityDeleteRows() / rows);
    double positionFiles = counts.files().positionDeleteFiles() / (2 * files);
    double position = 20 / (1 + positionFiles + 5 * counts.positionDeleteRows() / rows);
    return new HealthScore(
        (int) (small + equality + position),
        roundToTenths(small),
        roundToTenths(equality),
        roundToTenths(position));
  }

  private static double roundToTenths(double part) {
    return Math.floor(part * 10) / 10;
  }
}
