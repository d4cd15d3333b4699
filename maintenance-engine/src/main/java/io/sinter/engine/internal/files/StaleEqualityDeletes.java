package io.sinter.engine.internal.files;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.rewrite.FormerSpecs;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * Equality deletes of a job that has not noticed a change of the table, and that miss rows because
 * Sinter has rewritten those since.
 */
public final class StaleEqualityDeletes {
  private StaleEqualityDeletes() {}

  /** Whether it is under a partitioned spec that is not the current one, or by a dropped column. */
  public static boolean isOutdated(FrozenTable table, DeleteFile equality) {
    return hasOldSpec(table, equality) || !droppedColumns(table, equality).isEmpty();
  }

  /** What is wrong with the first of the deletes that may miss rows. It starts with the file. */
  public static Optional<String> findProblem(
      SnapshotFiles snapshotFiles, List<DeleteFile> equalities) {
    FrozenTable table = snapshotFiles.table();
    List<DeleteFile> outdated =
        equalities.stream().filter(file -> isOutdated(table, file)).toList();
    if (outdated.isEmpty()) {
      return Optional.empty();
    }
    boolean anyDropped = outdated.stream().anyMatch(file -> !droppedColumns(table, file).isEmpty());
    List<DataFile> suspects =
        snapshotFiles.dataFiles().stream()
            .filter(file -> anyDropped ? isRewritten(file) : !FormerSpecs.of(file).isEmpty())
            .toList();
    if (suspects.isEmpty()) {
      return Optional.empty();
    }
    Set<Integer> keys = new HashSet<>();
    outdated.forEach(file -> keys.addAll(file.equalityFieldIds()));
    Collection<DataFile> files = snapshotFiles.withStats(suspects, keys).values();
    KeyRanges ranges = new KeyRanges(table.schema());
    return outdated.stream()
        .flatMap(file -> problemWith(snapshotFiles, file, files, ranges).stream())
        .findFirst();
  }

  private static Optional<String> problemWith(
      SnapshotFiles snapshotFiles,
      DeleteFile equality,
      Collection<DataFile> files,
      KeyRanges ranges) {
    FrozenTable table = snapshotFiles.table();
    boolean oldSpec = hasOldSpec(table, equality);
    List<Integer> dropped = droppedColumns(table, equality);
    for (DataFile file : files) {
      if (file.dataSequenceNumber() >= equality.dataSequenceNumber()) {
        continue;
      }
      if (oldSpec
          && ranges.mayMatch(equality, file)
          && FormerSpecs.of(file).contains(equality.specId())) {
        return Optional.of(
            "%s uses partition spec %d, and may miss rows that Full has moved out of that spec"
                .formatted(equality.location(), equality.specId()));
      } else if (!hasColumns(file, dropped)
          && snapshotFiles.deletes().inScope(equality, file, file.dataSequenceNumber())) {
        return Optional.of(
            equality.location() + " uses a dropped column, which compacted files lack");
      }
    }
    return Optional.empty();
  }

  private static boolean hasOldSpec(FrozenTable table, DeleteFile equality) {
    return equality.specId() != table.spec().specId()
        && requireNonNull(table.specs().get(equality.specId())).isPartitioned();
  }

  private static List<Integer> droppedColumns(FrozenTable table, DeleteFile equality) {
    return equality.equalityFieldIds().stream()
        .filter(id -> table.schema().findField(id) == null)
        .toList();
  }

  private static boolean isRewritten(DataFile file) {
    return JobRegistry.types().stream()
        .anyMatch(type -> OutputFiles.hasLabel(file, type.toString()));
  }

  private static boolean hasColumns(DataFile file, List<Integer> columns) {
    Map<Integer, Long> counts = file.valueCounts();
    return columns.stream().allMatch(id -> counts != null && counts.containsKey(id));
  }
}
