package io.sinter.engine.internal.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Which delete files apply to which data files, by the rules of the table spec. It is of one
 * selection of {@link SnapshotFiles}, whose delete files may apply to other data files too. So only
 * {@link #removable} says whether a delete file can go.
 */
public final class DeleteIndex {
  private final Table table;
  private final List<DataFile> data;
  private final List<DeleteFile> all;
  private final UnloadedTargets outside;
  private final KeyRanges ranges;
  private final Map<PartitionId, List<DataFile>> dataByPartition;
  private final Map<String, List<DataFile>> dataByLocation;
  private final Map<PartitionId, List<DeleteFile>> equalityByPartition = new HashMap<>();
  private final List<DeleteFile> globalEquality = new ArrayList<>();
  private final Map<String, List<DeleteFile>> positionsByFile = new HashMap<>();
  private final Map<String, List<DeleteFile>> vectorsByFile = new HashMap<>();

  DeleteIndex(Table table, List<DataFile> data, List<DeleteFile> deletes, UnloadedTargets outside) {
    this.table = table;
    this.data = data;
    this.all = List.copyOf(deletes);
    this.outside = outside;
    this.ranges = new KeyRanges(table.schema());
    this.dataByPartition =
        deletes.isEmpty() ? Map.of() : data.stream().collect(groupingBy(PartitionId::of));
    this.dataByLocation =
        deletes.isEmpty() ? Map.of() : data.stream().collect(groupingBy(DataFile::location));
    for (DeleteFile file : deletes) {
      if (!isEquality(file)) {
        Map<String, List<DeleteFile>> byFile =
            ContentFileUtil.isDV(file) ? vectorsByFile : positionsByFile;
        for (String target : outside.namedFiles(file).keySet()) {
          byFile.computeIfAbsent(target, key -> new ArrayList<>()).add(file);
        }
      } else if (isGlobal(file)) {
        globalEquality.add(file);
      } else {
        equalityByPartition
            .computeIfAbsent(PartitionId.of(file), key -> new ArrayList<>())
            .add(file);
      }
    }
  }

  public static boolean isEquality(ContentFile<?> file) {
    return file.content() == FileContent.EQUALITY_DELETES;
  }

  public List<DeleteFile> all() {
    return all;
  }

  /**
   * The same deletes over fewer data files. Each upsert applies to all files before it, so leaving
   * files out of each result of {@link #targets} instead would take quadratic time.
   */
  public DeleteIndex forDataFiles(Predicate<DataFile> kept) {
    return new DeleteIndex(table, data.stream().filter(kept).toList(), all, outside);
  }

  /** Some of the deletes, over the same data files. */
  public DeleteIndex forDeletes(List<DeleteFile> deletes) {
    return new DeleteIndex(table, data, deletes, outside);
  }

  /**
   * The delete files of which every listing is {@code unneeded} by the selected data files, and
   * applies to no other. A writer that commits twice lists a path under two sequence numbers, and
   * removing the path removes both.
   */
  public List<DeleteFile> removable(Predicate<DeleteFile> unneeded) {
    Map<Boolean, List<DeleteFile>> split = all.stream().collect(partitioningBy(unneeded));
    Set<FileId> needed = new HashSet<>(FileId.of(requireNonNull(split.get(false))));
    needed.addAll(FileId.of(reachingOutside(requireNonNull(split.get(true)))));
    return all.stream().filter(file -> !needed.contains(FileId.of(file))).toList();
  }

  /** Those of the delete files that may apply to a data file outside the selection. */
  public Set<DeleteFile> reachingOutside(List<DeleteFile> deletes) {
    return outside.withAny(deletes);
  }

  /** The file's deletion vector if it has one, else the position-delete files that name it. */
  public List<DeleteFile> positionDeletesOf(DataFile file) {
    outside.requireSelected(file);
    List<DeleteFile> vectors = referencing(file, vectorsByFile);
    return vectors.isEmpty() ? referencing(file, positionsByFile) : vectors;
  }

  /** The rows that position deletes take from the file; one that is named twice counts twice. */
  public long deletedRows(DataFile file) {
    return positionDeletesOf(file).stream()
        .mapToLong(deletes -> outside.namedFiles(deletes).getOrDefault(file.location(), 0L))
        .sum();
  }

  public List<DeleteFile> equalityDeletesOf(DataFile file) {
    outside.requireSelected(file);
    return Stream.concat(
            globalEquality.stream(),
            equalityByPartition.getOrDefault(PartitionId.of(file), List.of()).stream())
        .filter(
            deletes ->
                deletes.dataSequenceNumber() > file.dataSequenceNumber()
                    && ranges.mayMatch(deletes, file))
        .toList();
  }

  /** The selected data files that a delete file applies to. */
  public Stream<DataFile> targets(DeleteFile deletes) {
    if (!isEquality(deletes)) {
      return outside.namedFiles(deletes).keySet().stream()
          .flatMap(location -> dataByLocation.getOrDefault(location, List.of()).stream())
          .filter(file -> covers(deletes, file))
          .filter(
              file -> ContentFileUtil.isDV(deletes) || referencing(file, vectorsByFile).isEmpty());
    }
    List<DataFile> inScope =
        isGlobal(deletes) ? data : dataByPartition.getOrDefault(PartitionId.of(deletes), List.of());
    return inScope.stream()
        .takeWhile(file -> file.dataSequenceNumber() < deletes.dataSequenceNumber())
        .filter(file -> ranges.mayMatch(deletes, file));
  }

  public boolean hasTargets(DeleteFile deletes) {
    return targets(deletes).findAny().isPresent();
  }

  /** Whether an equality delete covers a file with this sequence number, whatever its keys. */
  public boolean inScope(DeleteFile equality, DataFile file, long sequenceNumber) {
    return equality.dataSequenceNumber() > sequenceNumber
        && (isGlobal(equality) || PartitionId.of(equality).equals(PartitionId.of(file)));
  }

  /** As {@link #inScope}, and the stats do not rule out a match. The file need not be live. */
  public boolean applies(DeleteFile equality, DataFile file, long sequenceNumber) {
    return inScope(equality, file, sequenceNumber) && ranges.mayMatch(equality, file);
  }

  private static List<DeleteFile> referencing(DataFile file, Map<String, List<DeleteFile>> byFile) {
    return byFile.getOrDefault(file.location(), List.of()).stream()
        .filter(deletes -> covers(deletes, file))
        .toList();
  }

  private static boolean covers(DeleteFile positions, DataFile named) {
    return covers(positions, PartitionId.of(named), named.dataSequenceNumber());
  }

  /** Whether position deletes apply to a file that they name. */
  static boolean covers(DeleteFile positions, PartitionId partition, long sequenceNumber) {
    return positions.dataSequenceNumber() >= sequenceNumber
        && (ContentFileUtil.isFileScoped(positions) || PartitionId.of(positions).equals(partition));
  }

  private boolean isGlobal(DeleteFile equality) {
    return isGlobal(table, equality.specId());
  }

  /** Whether equality deletes under this spec apply in all partitions of all specs. */
  public static boolean isGlobal(Table table, int specId) {
    return requireNonNull(table.specs().get(specId)).isUnpartitioned();
  }
}
