package io.sinter.engine.internal.health;

import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.policy.FileSizes;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;

/** The files of one partition in one manifest, reduced to what a score needs under any policy. */
final class PartitionSummary {
  private final LongArrayList sizes = new LongArrayList(1);
  private final LongArrayList rows = new LongArrayList(1);
  private Totals files = Totals.NONE;
  private long equalityRows;
  private long positionRows;

  void add(ContentFile<?> file) {
    files = files.plus(Totals.of(file));
    switch (file.content()) {
      case EQUALITY_DELETES -> equalityRows += file.recordCount();
      case POSITION_DELETES -> positionRows += file.recordCount();
      default -> {
        sizes.add(file.fileSizeInBytes());
        rows.add(file.recordCount());
      }
    }
  }

  /** Roughly the bytes that it takes on the heap. */
  int heapBytes() {
    return 300 + 16 * sizes.size();
  }

  static HealthCounts count(List<PartitionSummary> partition, FileSizes classes) {
    Totals files = Totals.NONE;
    long rows = 0;
    long fragments = 0;
    long undersized = 0;
    long undersizedBytes = 0;
    long largeBytes = 0;
    long largeRows = 0;
    long equalityRows = 0;
    long positionRows = 0;
    for (PartitionSummary partial : partition) {
      files = files.plus(partial.files);
      equalityRows += partial.equalityRows;
      positionRows += partial.positionRows;
      for (int file = 0; file < partial.sizes.size(); file++) {
        long bytes = partial.sizes.getLong(file);
        rows += partial.rows.getLong(file);
        if (classes.isUndersized(bytes)) {
          undersized++;
          undersizedBytes += bytes;
        }
        if (classes.isFragment(bytes)) {
          fragments++;
        } else {
          largeBytes += bytes;
          largeRows += partial.rows.getLong(file);
        }
      }
    }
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
}
