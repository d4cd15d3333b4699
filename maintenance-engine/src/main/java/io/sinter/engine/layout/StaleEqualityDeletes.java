package io.sinter.engine.layout;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.policy.JobRegistry;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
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
  public static Optional<String> find(Layout layout, List<DeleteFile> equalities) {
    FrozenTable table = layout.table();
    List<DeleteFile> outdated =
        equalities.stream().filter(file -> isOutdated(table, file)).toList();
    if (outdated.isEmpty()) {
      return Optional.empty();
    }
    boolean anyDropped = outdated.stream().anyMatch(file -> !droppedColumns(table, file).isEmpty());
    List<DataFile> suspects =
        layout.dataFiles().stream()
            .filter(file -> anyDropped ? isRewritten(file) : !FormerSpecs.of(file).isEmpty())
            .toList();
    if (suspects.isEmpty()) {
      return Optional.empty();
    }
    Set<Integer> keys = new HashSet<>();
    outdated.forEach(file -> keys.addAll(file.equalityFieldIds()));
    Collection<DataFile> files = layout.withStats(suspects, keys).values();
    KeyRanges ranges = new KeyRanges(table.schema());
    return outdated.stream()
        .flatMap(file -> fault(layout, file, files, ranges).stream())
        .findFirst();
  }

  private static Optional<String> fault(
      Layout layout, DeleteFile equality, Collection<DataFile> files, KeyRanges ranges) {
    FrozenTable table = layout.table();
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
            "%s is under partition spec %d, out of which Full has moved rows that it may be meant for"
                .formatted(equality.location(), equality.specId()));
      } else if (!hasColumns(file, dropped)
          && layout.deletes().reaches(equality, file, file.dataSequenceNumber())) {
        return Optional.of(
            equality.location() + " is by a dropped column, which compacted files lack");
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
    return JobRegistry.types().stream().anyMatch(type -> NewFiles.hasLabel(file, type.toString()));
  }

  private static boolean hasColumns(DataFile file, List<Integer> columns) {
    Map<Integer, Long> counts = file.valueCounts();
    return columns.stream().allMatch(id -> counts != null && counts.containsKey(id));
  }
}
