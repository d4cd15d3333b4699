package io.sinter.engine.internal.plan;

import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.policy.FileSizes;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;

/** Cuts files into groups, keeping their order. */
final class BinPacking {
  private static final int TARGETS_PER_GROUP = 4;

  private BinPacking() {}

  static List<List<DataFile>> pack(List<DataFile> files, FileSizes sizes) {
    List<List<DataFile>> groups = new ArrayList<>();
    long bytesToCome = Totals.of(files).dataBytes();
    long bytes = 0;
    long rows = 0;
    int start = 0;
    for (int index = 0; index < files.size(); index++) {
      DataFile file = files.get(index);
      boolean full = bytes >= TARGETS_PER_GROUP * sizes.target() && bytesToCome >= sizes.target();
      // Row maps hold positions as 32-bit numbers.
      if (index > start && (full || rows + file.recordCount() > Integer.MAX_VALUE)) {
        groups.add(files.subList(start, index));
        start = index;
        bytes = 0;
        rows = 0;
      }
      bytes += file.fileSizeInBytes();
      bytesToCome -= file.fileSizeInBytes();
      rows += file.recordCount();
    }
    if (start < files.size()) {
      groups.add(files.subList(start, files.size()));
    }
    return groups;
  }
}
