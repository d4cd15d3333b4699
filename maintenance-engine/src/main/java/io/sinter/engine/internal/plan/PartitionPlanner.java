package io.sinter.engine.internal.plan;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.LayoutSetting;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** Decides what a compaction would do in one partition. */
final class PartitionPlanner {
  record PartitionFiles(PartitionId partition, List<DataFile> data, List<DeleteFile> deletes) {}

  /** The work in one partition, whose delete files all leave with it. */
  record PartitionPlan(
      PartitionFiles contents, List<List<DataFile>> groups, List<DeleteFile> deletes, long gain) {
    List<DataFile> files() {
      return groups.stream().flatMap(List::stream).toList();
    }

    boolean isEmpty() {
      return groups.isEmpty() && deletes.isEmpty();
    }
  }

  private final FrozenTable table;
  private final DeleteIndex deletes;
  private final RunType type;
  private final Policy policy;
  private final boolean waived;
  private final PlanBatch.Extent extent;
  private final UpsertSpecs lagging;
  private final FileSelector selector;
  private final boolean skipsSorted;

  /** Null if this run sorts nothing. */
  private final @Nullable SortedFileSelector sorting;

  /** The position deletes that apply to files which this batch does not have. */
  private final Set<DeleteFile> neededElsewhere;

  PartitionPlanner(
      SnapshotFiles files,
      JobRequest request,
      @Nullable ReplanScope scope,
      PlanBatch.Extent extent,
      UpsertSpecs lagging) {
    this.table = files.table();
    this.deletes = files.deletes();
    this.type = request.type();
    this.policy = request.policy();
    this.waived = request.manual() || scope != null;
    this.extent = extent;
    this.lagging = lagging;
    this.selector =
        new FileSelector(deletes, policy.fileSizes(), file -> isOwed(file, request, scope));
    this.skipsSorted = skipsSortedFiles(table, request);
    this.sorting =
        type == RunType.LITE
            ? null
            : RowOrder.of(table, policy)
                .map(order -> new SortedFileSelector(files, request, scope, order))
                .orElse(null);
    this.neededElsewhere =
        deletes.reachingOutside(
            deletes.all().stream().filter(not(DeleteIndex::isEquality)).toList());
  }

  /** Lite does not sort, so to merge a sorted file would undo its order. */
  static boolean skipsSortedFiles(FrozenTable table, JobRequest request) {
    return request.type() == RunType.LITE
        && (request.policy().get(PolicyKeys.LAYOUT).kind() == LayoutSetting.Kind.ZORDER
            || RowOrder.of(table, request.policy()).isPresent());
  }

  /** The work on at most {@code limit} data files. */
  PartitionPlan plan(PartitionFiles contents, int limit) {
    List<List<DataFile>> groups = select(contents.data(), limit);
    Set<FileId> rewritten = groups.stream().flatMap(List::stream).map(FileId::of).collect(toSet());
    List<DeleteFile> leaving =
        contents.deletes().stream()
            .filter(
                file ->
                    DeleteIndex.isEquality(file)
                        ? extent != PlanBatch.Extent.SLICE
                        : !neededElsewhere.contains(file)
                            && deletes.targets(file).map(FileId::of).allMatch(rewritten::contains))
            .toList();
    return new PartitionPlan(
        contents,
        groups,
        leaving,
        groups.stream().mapToLong(selector::filesSaved).sum() + leaving.size());
  }

  /** Whether the partition is worth a run under the policy's {@code min-files}. */
  boolean gainsEnough(PartitionPlan part) {
    return waived || part.gain() >= policy.get(PolicyKeys.minFiles(type)) || isUrgent(part);
  }

  boolean isUnchangedSinceFull(PartitionPlan part) {
    return type == RunType.FULL
        && sorting == null
        && !waived
        && part.deletes().isEmpty()
        && part.files().stream().allMatch(this::isFromFull);
  }

  boolean sortsWholePartition(List<DataFile> files) {
    return type == RunType.FULL
        && sorting != null
        && extent == PlanBatch.Extent.WHOLE
        && !files.isEmpty()
        && !changesSpec(files.get(0));
  }

  /** Whether a group is worth publishing even if it leaves as many files as before. */
  boolean isWorthRewriting(List<DataFile> group) {
    return sortsWholePartition(group) || group.stream().anyMatch(selector::isWorthRewritingAlone);
  }

  boolean changesSpec(DataFile file) {
    return type == RunType.FULL
        && file.specId() != table.spec().specId()
        && !lagging.specs().contains(file.specId())
        && UnsupportedManifests.whyNotWritable(table.spec()).isEmpty();
  }

  private List<List<DataFile>> select(List<DataFile> files, int limit) {
    if (type == RunType.ERASE) {
      return selector.groups(type, files.stream().filter(selector.owed()).toList(), limit);
    } else if (skipsSorted) {
      return selector.groups(
          type, files.stream().filter(file -> SortLabel.of(file).isEmpty()).toList(), limit);
    } else if (sorting == null || files.stream().anyMatch(this::changesSpec)) {
      return selector.groups(type, files, limit);
    }
    return extent == PlanBatch.Extent.WHOLE
        ? sorting.groups(files, limit)
        : sorting.merges(files, limit);
  }

  /** Whether the run rewrites a file whatever its size. */
  private boolean isOwed(DataFile file, JobRequest request, @Nullable ReplanScope scope) {
    if (type == RunType.ERASE) {
      return holdsDeletedRows(file, scope);
    } else if (type != RunType.FULL) {
      return false;
    }
    return scope == null
        ? !request.finished().contains(file.location()) && !keepsFullOutput(file)
        : scope.needsRewrite(file);
  }

  /**
   * Equality deletes do not count, since most files that they may apply to have none of their keys.
   * They are converted first, and the next pass takes the files in which they matched. It leaves
   * its own outputs, so that it ends on a busy table.
   */
  private boolean holdsDeletedRows(DataFile file, @Nullable ReplanScope scope) {
    return !deletes.positionDeletesOf(file).isEmpty() && (scope == null || !scope.wrote(file));
  }

  /** A Full that can be cut short must not begin each day with what the last one wrote. */
  private boolean keepsFullOutput(DataFile file) {
    return !waived
        && policy.hasWindowOrBudget(type)
        && isFromFull(file)
        && deletes.positionDeletesOf(file).isEmpty();
  }

  private boolean isFromFull(DataFile file) {
    return OutputFiles.hasLabel(file, RunType.FULL.toString())
        && !changesSpec(file)
        && deletes.equalityDeletesOf(file).isEmpty();
  }

  /** Work whose point is not the number of files. */
  private boolean isUrgent(PartitionPlan part) {
    if (sortsWholePartition(part.files()) && requireNonNull(sorting).isOutOfOrder(part.files())) {
      return true;
    }
    return type != RunType.LITE
        && part.files().stream()
            .anyMatch(file -> selector.isHeavilyDeleted(file) || changesSpec(file));
  }
}
