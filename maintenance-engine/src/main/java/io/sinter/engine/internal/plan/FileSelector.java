package io.sinter.engine.internal.plan;

import static java.util.stream.Collectors.toCollection;

import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.policy.FileSizes;
import java.util.ArrayList;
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
    return deletes.deletedRows(file) * 10 > file.recordCount();
  }

  long filesSaved(List<DataFile> group) {
    return group.size() - sizes.filesNeeded(Totals.of(group).dataBytes());
  }

  /**
   * Leaves out each fragment that is larger than the smaller ones together. A row's file then at
   * least doubles whenever it is rewritten.
   */
  private List<DataFile> fragments(List<DataFile> files, int limit) {
    List<DataFile> bySize =
        files.stream()
            .filter(file -> sizes.isFragment(file.fileSizeInBytes()))
            .sorted(Comparator.comparingLong(DataFile::fileSizeInBytes))
            .limit(limit)
            .collect(toCollection(ArrayList::new));
    long bytes = Totals.of(bySize).dataBytes();
    while (!bySize.isEmpty() && 2 * bySize.get(bySize.size() - 1).fileSizeInBytes() > bytes) {
      bytes -= bySize.remove(bySize.size() - 1).fileSizeInBytes();
    }
    Set<FileId> kept = FileId.of(bySize);
    return files.stream().filter(file -> kept.contains(FileId.of(file))).toList();
  }
}
