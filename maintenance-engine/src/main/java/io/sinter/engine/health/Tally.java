package io.sinter.engine.health;

import io.sinter.engine.layout.Totals;
import io.sinter.engine.policy.FileSizes;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;

/** The files of one partition in one manifest, reduced to what a score needs under any policy. */
final class Tally {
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
  int weight() {
    return 300 + 16 * sizes.size();
  }

  static Counts count(List<Tally> partition, FileSizes classes) {
    Totals files = Totals.NONE;
    long rows = 0;
    long fragments = 0;
    long undersized = 0;
    long undersizedBytes = 0;
    long largeBytes = 0;
    long largeRows = 0;
    long equalityRows = 0;
    long positionRows = 0;
    for (Tally tally : partition) {
      files = files.plus(tally.files);
      equalityRows += tally.equalityRows;
      positionRows += tally.positionRows;
      for (int file = 0; file < tally.sizes.size(); file++) {
        long bytes = tally.sizes.getLong(file);
        rows += tally.rows.getLong(file);
        if (classes.isUndersized(bytes)) {
          undersized++;
          undersizedBytes += bytes;
        }
        if (classes.isFragment(bytes)) {
          fragments++;
        } else {
          largeBytes += bytes;
          largeRows += tally.rows.getLong(file);
        }
      }
    }
    return new Counts(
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
