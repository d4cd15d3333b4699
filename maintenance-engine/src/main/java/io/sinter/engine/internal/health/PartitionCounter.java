package io.sinter.engine.internal.health;

import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.policy.FileSizes;

/** Adds up the files of one partition to what its score needs. */
final class PartitionCounter {
  private final FileSizes classes;
  private Totals files = Totals.NONE;
  private long rows;
  private long fragments;
  private long undersized;
  private long undersizedBytes;
  private long largeBytes;
  private long largeRows;
  private long equalityRows;
  private long positionRows;

  PartitionCounter(FileSizes classes) {
    this.classes = classes;
  }

  void add(ManifestSummary.Entry file) {
    files = files.plus(file.totals());
    switch (file.kind()) {
      case DATA -> addData(file.bytes(), file.rows());
      case EQUALITY -> equalityRows += file.rows();
      case VECTOR, FILE_POSITIONS, PARTITION_POSITIONS -> positionRows += file.rows();
    }
  }

  HealthCounts counts() {
    return new HealthCounts(
        files,
        rows,
        fragments,
        undersized - classes.filesNeeded(undersizedBytes),
        classes.filesNeeded(largeBytes),
        largeRows,
        equalityRows,
        positionRows);
  }

  private void addData(long bytes, long fileRows) {
    rows += fileRows;
    if (classes.isUndersized(bytes)) {
      undersized++;
      undersizedBytes += bytes;
    }
    if (classes.isFragment(bytes)) {
      fragments++;
    } else {
      largeBytes += bytes;
      largeRows += fileRows;
    }
  }
}
