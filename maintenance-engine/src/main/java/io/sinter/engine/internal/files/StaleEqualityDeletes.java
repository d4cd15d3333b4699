package io.sinter.engine.internal.files;

import io.sinter.engine.internal.rewrite.FormerSpecs;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Equality deletes of a job that has not noticed a change of the table, and that miss rows because
 * Sinter has rewritten those since.
 */
public final class StaleEqualityDeletes {
  private StaleEqualityDeletes() {}

  /** Whether it is under a partitioned spec that is not the current one, or by a dropped column. */
  public static boolean isOutdated(FrozenTable table, DeleteFile equality) {
    return isOldSpec(table, equality.specId()) || !droppedColumns(table, equality).isEmpty();
  }

  /** What is wrong with one of the snapshot's own equality deletes. It starts with the file. */
  public static Optional<String> findProblem(SnapshotFiles snapshotFiles) {
    FrozenTable table = snapshotFiles.table();
    LongSet suspects = new LongOpenHashSet();
    for (SnapshotIndex.Manifest manifest : snapshotFiles.index().deletes) {
      Set<Integer> columns = manifest.summary.equalityColumns();
      if (!columns.isEmpty()
          && (isOldSpec(table, manifest.file.partitionSpecId())
              || columns.stream().anyMatch(id -> table.schema().findField(id) == null))) {
        manifest.forEach(
            file -> {
              if (file.kind() == ManifestSummary.Kind.EQUALITY
                  && suspects.size() < snapshotFiles.batchFiles()) {
                suspects.add(file.hash());
              }
            });
      }
    }
    return suspects.isEmpty()
        ? Optional.empty()
        : findProblem(
            snapshotFiles,
            snapshotFiles.selectHashes(suspects).deletes().all().stream()
                .filter(DeleteIndex::isEquality)
                .toList());
  }

  /** What is wrong with one of the deletes that may miss rows. It starts with the file. */
  public static Optional<String> findProblem(
      SnapshotFiles snapshotFiles, List<DeleteFile> equalities) {
    FrozenTable table = snapshotFiles.table();
    List<DeleteFile> outdated =
        equalities.stream().filter(file -> isOutdated(table, file)).toList();
    if (outdated.isEmpty()) {
      return Optional.empty();
    }
    boolean anyDropped = outdated.stream().anyMatch(file -> !droppedColumns(table, file).isEmpty());
    long newest = outdated.stream().mapToLong(DeleteFile::dataSequenceNumber).max().orElseThrow();
    Predicate<ManifestSummary.Entry> isSuspect =
        file ->
            file.sequenceNumber() < newest
                && (anyDropped ? file.traits().rewritten() : file.traits().moved());
    Set<Integer> keys = new HashSet<>();
    outdated.forEach(file -> keys.addAll(file.equalityFieldIds()));
    return Parallel.map(
            snapshotFiles.index().data,
            manifest -> {
              RoaringBitmap suspects = manifest.positions(isSuspect);
              List<String> problems = new ArrayList<>();
              if (!suspects.isEmpty()) {
                KeyRanges ranges = new KeyRanges(table.schema());
                snapshotFiles
                    .source()
                    .scan(
                        table,
                        manifest,
                        keys,
                        (file, position) -> {
                          if (problems.isEmpty() && suspects.contains(position)) {
                            problemWith(table, outdated, (DataFile) file, ranges)
                                .ifPresent(problems::add);
                          }
                        });
              }
              return problems;
            })
        .stream()
        .flatMap(List::stream)
        .findFirst();
  }

  private static Optional<String> problemWith(
      FrozenTable table, List<DeleteFile> outdated, DataFile file, KeyRanges ranges) {
    Predicate<DeleteFile> mayMatch = ranges.matcherOf(file);
    Set<Integer> formerSpecs = FormerSpecs.of(file);
    for (DeleteFile equality : outdated) {
      if (file.dataSequenceNumber() >= equality.dataSequenceNumber()) {
        continue;
      }
      if (isOldSpec(table, equality.specId())
          && formerSpecs.contains(equality.specId())
          && mayMatch.test(equality)) {
        return Optional.of(
            "%s uses partition spec %d, and may miss rows that Full has moved out of that spec"
                .formatted(equality.location(), equality.specId()));
      } else if (!hasColumns(file, droppedColumns(table, equality))
          && (DeleteIndex.isGlobal(table, equality.specId())
              || PartitionId.of(equality).equals(PartitionId.of(file)))) {
        return Optional.of(
            equality.location() + " uses a dropped column, which compacted files lack");
      }
    }
    return Optional.empty();
  }

  private static boolean isOldSpec(FrozenTable table, int specId) {
    return specId != table.spec().specId() && table.spec(specId).isPartitioned();
  }

  private static List<Integer> droppedColumns(FrozenTable table, DeleteFile equality) {
    return equality.equalityFieldIds().stream()
        .filter(id -> table.schema().findField(id) == null)
        .toList();
  }

  private static boolean hasColumns(DataFile file, List<Integer> columns) {
    Map<Integer, Long> counts = file.valueCounts();
    return columns.stream().allMatch(id -> counts != null && counts.containsKey(id));
  }
}
