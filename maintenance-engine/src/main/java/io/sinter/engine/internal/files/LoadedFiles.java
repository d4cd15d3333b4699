package io.sinter.engine.internal.files;

import io.sinter.engine.internal.files.ManifestSummary.Entry;
import io.sinter.engine.internal.files.SnapshotIndex.Manifest;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The entries that a selection of {@link SnapshotFiles} has read, from the manifests with any. */
final class LoadedFiles {
  /** Files by hash, and partitions whose delete files are wanted even without a data file. */
  record Selection(LongSet hashes, Set<PartitionId> partitions) {}

  private static final RoaringBitmap NONE = new RoaringBitmap();

  private final SnapshotFiles owner;
  private final FrozenTable table;
  private final SnapshotIndex index;
  private final @Nullable Selection selection;
  private final Map<Manifest, RoaringBitmap> positions = new ConcurrentHashMap<>();
  private final List<DataFile> data;
  private final Map<String, DataFile> byLocation = new HashMap<>();
  private final Set<String> repeated = new HashSet<>();
  private @Nullable DeleteIndex deletes;

  /** With no selection it loads all files. */
  LoadedFiles(SnapshotFiles owner, @Nullable Selection selection) {
    this.owner = owner;
    this.table = owner.table();
    this.index = owner.index();
    this.selection = selection;
    this.data =
        read(index.data, selection == null ? null : selection.hashes(), index.keyColumns)
            .map(DataFile.class::cast)
            .sorted(Comparator.comparingLong(DataFile::dataSequenceNumber))
            .toList();
    for (DataFile file : data) {
      if (byLocation.putIfAbsent(file.location(), file) != null) {
        repeated.add(file.location());
      }
    }
  }

  List<DataFile> dataFiles() {
    return data;
  }

  Optional<DataFile> dataFile(String location) {
    requireSelected(location);
    return Optional.ofNullable(byLocation.get(location));
  }

  boolean isListedTwice(String location) {
    requireSelected(location);
    return repeated.contains(location);
  }

  synchronized DeleteIndex deletes() {
    if (deletes == null) {
      List<DeleteFile> files =
          read(index.deletes, selection == null ? null : deleteHashes(selection), Set.of())
              .map(DeleteFile.class::cast)
              .toList();
      deletes = new DeleteIndex(table, data, files, unloaded());
    }
    return deletes;
  }

  UnloadedTargets unloaded() {
    return new UnloadedTargets(owner, this);
  }

  RoaringBitmap positionsIn(Manifest manifest) {
    return positions.getOrDefault(manifest, NONE);
  }

  boolean isSelected(long hash) {
    return selection == null || selection.hashes().contains(hash);
  }

  /** An answer about any other file would be wrong, and could lose rows or bring them back. */
  void requireSelected(String location) {
    if (!byLocation.containsKey(location) && !isSelected(LocationHash.of(location))) {
      throw new IllegalStateException(location + " is not among the selected files");
    }
  }

  /** By location, so that the other listings of a path and the rest of a Puffin file come too. */
  private LongSet deleteHashes(Selection selected) {
    Set<PartitionId> partitions = new HashSet<>(selected.partitions());
    LongSet hashes = new LongOpenHashSet(selected.hashes());
    if (!index.deletes.isEmpty()) {
      index.forEachDataFile(selected.hashes(), file -> partitions.add(file.partition()));
      index.forEachDeleteFile(
          file -> {
            if (mayApply(file, selected.hashes(), partitions)) {
              hashes.add(file.hash());
            }
          });
    }
    return hashes;
  }

  private boolean mayApply(Entry deletes, LongSet dataFiles, Set<PartitionId> partitions) {
    if (deletes.isFileScoped()) {
      return dataFiles.contains(deletes.target());
    }
    return partitions.contains(deletes.partition())
        || (deletes.kind() == ManifestSummary.Kind.EQUALITY
            && !partitions.isEmpty()
            && DeleteIndex.isGlobal(table, deletes.partition().specId()));
  }

  private Stream<?> read(List<Manifest> manifests, @Nullable LongSet hashes, Set<Integer> stats) {
    for (Manifest manifest : manifests) {
      RoaringBitmap found =
          hashes == null
              ? RoaringBitmap.bitmapOfRange(0, manifest.summary.size())
              : manifest.summary.positionsOf(hashes);
      if (!found.isEmpty()) {
        positions.put(manifest, found);
      }
    }
    List<Manifest> touched = manifests.stream().filter(positions::containsKey).toList();
    long among = touched.stream().mapToLong(manifest -> manifest.summary.size()).sum();
    return Parallel.map(
            touched,
            manifest ->
                owner.source().files(table, manifest, positionsIn(manifest), NONE, among, stats))
        .stream()
        .flatMap(List::stream);
  }
}
