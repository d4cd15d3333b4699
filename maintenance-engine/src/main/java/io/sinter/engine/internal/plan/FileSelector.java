package io.sinter.engine.internal.plan;

import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.policy.FileSizes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;

/** Which files of one partition each type rewrites. Those {@code owed} are always rewritten. */
record FileSelector(DeleteIndex deletes, FileSizes sizes, Predicate<DataFile> owed) {
  /** The groups of at most {@code limit} of the files. */
  List<List<DataFile>> groups(RunType type, List<DataFile> files, int limit) {
    List<DataFile> chosen =
        type == RunType.LITE
            ? fragments(files, limit)
            : files.stream()
                .filter(
                    file ->
                        sizes.isUndersized(file.fileSizeInBytes()) || isWorthRewritingAlone(file))
                .limit(limit)
                .toList();
    return BinPacking.pack(chosen, sizes).stream()
        .filter(
            group ->
                filesSaved(group) > 0
                    || (type != RunType.LITE
                        && group.stream().anyMatch(this::isWorthRewritingAlone)))
        .toList();
  }

  /** Whether the file is worth rewriting even alone. */
  boolean isWorthRewritingAlone(DataFile file) {
    return owed.test(file) || isHeavilyDeleted(file);
  }

  boolean isHeavilyDeleted(DataFile file) {
    return isHeavilyDeleted(deletes.deletedRows(file), file.recordCount());
  }

  static boolean isHeavilyDeleted(long deletedRows, long rows) {
    return deletedRows * 10 > rows;
  }

  long filesSaved(List<DataFile> group) {
    return group.size() - sizes.filesNeeded(Totals.of(group).dataBytes());
  }

  /**
   * How many of the smallest to take. It leaves out each fragment that is larger than the smaller
   * ones together. A row's file then at least doubles whenever it is rewritten.
   */
  static int fragmentsWorthMerging(long[] ascendingSizes) {
    long bytes = Arrays.stream(ascendingSizes).sum();
    int count = ascendingSizes.length;
    while (count > 0 && 2 * ascendingSizes[count - 1] > bytes) {
      bytes -= ascendingSizes[--count];
    }
    return count;
  }

  private List<DataFile> fragments(List<DataFile> files, int limit) {
    List<DataFile> bySize =
        files.stream()
            .filter(file -> sizes.isFragment(file.fileSizeInBytes()))
            .sorted(Comparator.comparingLong(DataFile::fileSizeInBytes))
            .limit(limit)
            .toList();
    long[] bytes = bySize.stream().mapToLong(DataFile::fileSizeInBytes).toArray();
    Set<FileId> kept = FileId.of(bySize.subList(0, fragmentsWorthMerging(bytes)));
    return files.stream().filter(file -> kept.contains(FileId.of(file))).toList();
  }
}
