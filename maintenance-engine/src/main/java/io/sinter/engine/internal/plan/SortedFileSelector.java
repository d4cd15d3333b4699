package io.sinter.engine.internal.plan;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Which files of one partition Medium and Full rewrite, on a table whose rows they sort. */
final class SortedFileSelector {
  private final DeleteIndex deletes;
  private final JobRequest request;
  private final @Nullable ReplanScope scope;
  private final SortLabel wanted;
  private final FileSelector merges;

  SortedFileSelector(
      SnapshotFiles files, JobRequest request, @Nullable ReplanScope scope, RowOrder order) {
    this.deletes = files.deletes();
    this.request = request;
    this.scope = scope;
    this.wanted = SortLabel.of(order, files.table(), request.policy());
    this.merges = new FileSelector(deletes, request.policy().fileSizes(), file -> false);
  }

  /** The groups of at most {@code limit} of the files. */
  List<List<DataFile>> groups(List<DataFile> files, int limit) {
    if (request.type() == RunType.FULL) {
      if (!needsFull(files)) {
        return List.of();
      } else if (files.size() <= limit) {
        return List.of(files);
      }
    }
    return merges(files, limit);
  }

  /** To sort a part would settle nothing, but merging brings a partition nearer to a limit. */
  List<List<DataFile>> merges(List<DataFile> files, int limit) {
    return merges.groups(RunType.MEDIUM, files, limit).stream()
        .filter(group -> !isFullySorted(group) || group.stream().anyMatch(merges::isHeavilyDeleted))
        .toList();
  }

  /** Whether more is amiss than a few fragments that have joined the files of one sort. */
  boolean isOutOfOrder(List<DataFile> files) {
    List<DataFile> bulk =
        files.stream()
            .filter(
                file ->
                    !request.policy().fileSizes().isFragment(file.fileSizeInBytes())
                        || OutputFiles.hasLabel(file, RunType.FULL.toString()))
            .toList();
    return bulk.isEmpty() ? files.stream().noneMatch(this::isInOrder) : commonSort(bulk).isEmpty();
  }

  private boolean needsFull(List<DataFile> files) {
    if (scope != null) {
      // Files that this run moved into the current spec are yet to be sorted.
      return files.stream()
          .anyMatch(file -> scope.needsRewrite(file) || (scope.wrote(file) && !isInOrder(file)));
    }
    List<DataFile> finished =
        files.stream().filter(file -> request.finished().contains(file.location())).toList();
    if (files.isEmpty() || commonSort(finished).isPresent()) {
      return false;
    }
    return !(request.manual() ? isFullySorted(files) : commonSort(files).isPresent())
        || files.stream()
            .anyMatch(
                file ->
                    !deletes.positionDeletesOf(file).isEmpty()
                        || !deletes.equalityDeletesOf(file).isEmpty());
  }

  /** Whether sorting the files again would write the same. */
  private boolean isFullySorted(List<DataFile> files) {
    return commonSort(files).filter(label -> label.form().equals(wanted.form())).isPresent();
  }

  private boolean isInOrder(DataFile file) {
    return commonSort(List.of(file)).isPresent();
  }

  /** The one sort, in the wanted order, that wrote all of the files. */
  private Optional<SortLabel> commonSort(List<DataFile> files) {
    List<Optional<SortLabel>> labels =
        files.stream().map(SortLabel::of).distinct().limit(2).toList();
    return labels.size() == 1
        ? labels.get(0).filter(label -> label.order().equals(wanted.order()))
        : Optional.empty();
  }
}
