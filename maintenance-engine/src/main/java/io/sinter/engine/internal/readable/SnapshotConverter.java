package io.sinter.engine.internal.readable;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.readable.TrackedFiles.Tracked;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.ScanTaskUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes copies of main's snapshots that have position deletes in the place of equality deletes. A
 * copy shares its source's data manifests, and the files of the copy before it that are still
 * right.
 */
final class SnapshotConverter implements AutoCloseable {
  private static final String LABEL = "readable";

  private final TrackedFiles deleteFiles = new TrackedFiles();
  private final IncrementalMatcher matcher;
  private final ViewManifests manifests = new ViewManifests();
  private final MemoryBudget budget;
  private MemoryBudget.Lease lease;
  private List<ManifestFile> dataManifests = List.of();
  private int formatVersion;

  /**
   * A copy that is written and not committed.
   *
   * @param files all that it needs of what any conversion has written, and more
   */
  record Copy(Snapshot snapshot, Map<String, String> summary, Set<String> files) {}

  SnapshotConverter(MemoryBudget budget, Path spillFolder) {
    this.budget = budget;
    this.lease = budget.emptyLease();
    this.matcher = new IncrementalMatcher(spillFolder);
  }

  /**
   * Reads what has changed up to the head of main, which must exist.
   *
   * @return whether the head has equality deletes, and so needs a copy
   */
  boolean follow(FrozenTable table, ViewContext context) {
    if (formatVersion != table.formatVersion()) {
      formatVersion = table.formatVersion();
      forgetFiles();
    }
    List<ManifestFile> deletes = live(table.currentSnapshot().deleteManifests(table.io()));
    reserve(TrackedFiles.countIn(deletes) + matcher.dataFiles().size());
    TrackedFiles.Change change = deleteFiles.moveTo(table, deletes);
    matcher.changeEqualities(table, equalities(change.added()), equalities(change.removed()));
    if (formatVersion >= 3) {
      forgetOutdatedVectors(change);
    }
    if (!matcher.hasEqualityDeletes()) {
      return false;
    }
    dataManifests = live(table.currentSnapshot().dataManifests(table.io()));
    long files = deleteFiles.size() + TrackedFiles.countIn(dataManifests);
    reserve(files);
    matcher.match(table, dataManifests, context);
    reserve(files);
    return true;
  }

  /** A copy of the snapshot that was last followed. After a failure, call {@link #forgetFiles}. */
  Copy write(FrozenTable table, ViewContext context, Consumer<String> creating) {
    OutputFiles files = new OutputFiles(table, creating);
    writeDeletes(table, new DeleteFileWriter(files, LABEL), context);
    List<DeleteFile> deletes =
        Stream.concat(
                positionDeletes().filter(file -> !isAbsorbed(file)),
                matcher.matches().values().stream().flatMap(PartitionDeletes::files))
            .toList();
    long id = table.operations().newSnapshotId();
    long sequenceNumber = table.currentSnapshot().sequenceNumber();
    List<ManifestFile> all = new ArrayList<>(dataManifests);
    all.addAll(manifests.update(table, deletes, id, sequenceNumber, files));
    Snapshot snapshot =
        new SnapshotWriter(id, files)
            .writeRoot(table, sequenceNumber, DataOperations.OVERWRITE, all);
    manifests.adopt(snapshot.deleteManifests(table.io()));

    Set<String> needed = new HashSet<>(Set.of(snapshot.manifestListLocation()));
    snapshot.allManifests(table.io()).forEach(manifest -> needed.add(manifest.path()));
    deletes.forEach(file -> needed.add(file.location()));
    return new Copy(snapshot, summary(table, deletes), needed);
  }

  /**
   * Has the next copy use no file of an earlier one, which may be deleted once the tag has left it.
   */
  void forgetFiles() {
    matcher.matches().values().forEach(PartitionDeletes::forgetFiles);
    manifests.clear();
  }

  @Override
  public void close() {
    lease.close();
    matcher.close();
  }

  private void writeDeletes(FrozenTable table, DeleteFileWriter writer, ViewContext context) {
    List<PartitionDeletes> changed =
        matcher.matches().values().stream().filter(PartitionDeletes::hasUnwritten).toList();
    if (formatVersion < 3) {
      Parallel.forEach(changed, partition -> partition.writeLayer(table, writer));
      return;
    }
    List<DataFile> first =
        changed.stream()
            .flatMap(partition -> partition.lackingVectors().stream())
            .map(one -> (DataFile) one.file)
            .toList();
    Function<DataFile, List<DeleteFile>> ofMain = positionDeletesByFile();
    context.requireOwnFiles(table, first.stream().flatMap(data -> ofMain.apply(data).stream()));
    Map<String, RoaringBitmap> deleted = PositionDeleteReader.readAll(table, first, ofMain);
    Parallel.forEach(changed, partition -> partition.writeVectors(table, writer, deleted));
  }

  /** A file's vector if it has one, and else the position-delete files that may name it. */
  private Function<DataFile, List<DeleteFile>> positionDeletesByFile() {
    Map<Object, List<DeleteFile>> byScope =
        positionDeletes().collect(groupingBy(SnapshotConverter::scopeOf));
    return data -> {
      List<DeleteFile> all =
          Stream.of(data.location(), PartitionId.of(data))
              .flatMap(scope -> byScope.getOrDefault(scope, List.of()).stream())
              .filter(file -> file.dataSequenceNumber() >= data.dataSequenceNumber())
              .toList();
      List<DeleteFile> vectors = all.stream().filter(ContentFileUtil::isDV).toList();
      return vectors.isEmpty() ? all : vectors;
    };
  }

  /** A vector of the view holds what main's position deletes said when it was first written. */
  private void forgetOutdatedVectors(TrackedFiles.Change change) {
    Stream.concat(change.added().stream(), change.removed().stream())
        .filter(one -> !DeleteIndex.isEquality(one.file))
        .forEach(one -> holderOf((DeleteFile) one.file).ifPresent(PartitionDeletes::forgetFiles));
  }

  private boolean isAbsorbed(DeleteFile positions) {
    return ContentFileUtil.isFileScoped(positions) && holderOf(positions).isPresent();
  }

  /** The partition, if it may have a vector for a file that these position deletes name. */
  private Optional<PartitionDeletes> holderOf(DeleteFile positions) {
    String target = ContentFileUtil.referencedDataFileLocation(positions);
    return target == null
        ? Optional.ofNullable(matcher.matches().get(PartitionId.of(positions)))
            .filter(PartitionDeletes::hasVectors)
        : matcher
            .partitionOfFile(target)
            .map(matcher.matches()::get)
            .filter(partition -> partition.hasVectorFor(target));
  }

  private static Object scopeOf(DeleteFile positions) {
    return requireNonNullElse(
        ContentFileUtil.referencedDataFileLocation(positions), PartitionId.of(positions));
  }

  private Stream<DeleteFile> positionDeletes() {
    return deleteFiles.all().stream()
        .filter(one -> !DeleteIndex.isEquality(one.file))
        .map(one -> (DeleteFile) one.file);
  }

  private Map<String, String> summary(FrozenTable table, List<DeleteFile> deletes) {
    long rows = matcher.dataFiles().stream().mapToLong(one -> one.file.recordCount()).sum();
    long bytes =
        Stream.concat(matcher.dataFiles().stream().map(one -> one.file), deletes.stream())
            .mapToLong(ScanTaskUtil::contentSizeInBytes)
            .sum();
    return Map.of(
        SummaryKeys.RUN_TYPE,
        LABEL,
        SummaryKeys.READABLE_SOURCE,
        String.valueOf(table.currentSnapshot().snapshotId()),
        SnapshotSummary.TOTAL_RECORDS_PROP,
        String.valueOf(rows),
        SnapshotSummary.TOTAL_DATA_FILES_PROP,
        String.valueOf(matcher.dataFiles().size()),
        SnapshotSummary.TOTAL_FILE_SIZE_PROP,
        String.valueOf(bytes),
        SnapshotSummary.TOTAL_DELETE_FILES_PROP,
        String.valueOf(deletes.size()),
        SnapshotSummary.TOTAL_POS_DELETES_PROP,
        String.valueOf(deletes.stream().mapToLong(DeleteFile::recordCount).sum()),
        SnapshotSummary.TOTAL_EQ_DELETES_PROP,
        "0");
  }

  /** Sets the lease to what so many files and all that is matched take. */
  private void reserve(long files) {
    long needed = files * TrackedFiles.FILE_BYTES + matcher.heapBytes();
    lease.close();
    lease = budget.emptyLease();
    if (!lease.tryGrow(needed)) {
      throw new ViewMemoryException(
          "Its %s and their index need %s, and the readable views on a node share %s. Compact the table, or give Sinter a larger heap."
              .formatted(
                  Units.plural(files, "file"),
                  Units.formatSize(needed),
                  Units.formatSize(budget.bytes())));
    }
  }

  private static List<Tracked> equalities(List<Tracked> files) {
    return files.stream().filter(one -> DeleteIndex.isEquality(one.file)).toList();
  }

  private static List<ManifestFile> live(List<ManifestFile> manifests) {
    return manifests.stream().filter(LiveManifestEntries::hasLiveFiles).toList();
  }

  /** The converter holds more than its lease by now, and must be closed. */
  static final class ViewMemoryException extends IllegalStateException {
    ViewMemoryException(String message) {
      super(message);
    }
  }
}
