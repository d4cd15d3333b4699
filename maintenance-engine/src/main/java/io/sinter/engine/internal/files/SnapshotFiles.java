package io.sinter.engine.internal.files;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The live files of one snapshot, or a selection of them. They are read when first asked for, so a
 * caller {@linkplain #select selects} what it needs before it asks. A selection has every listing
 * of its files, and every delete file that may apply to them. It throws if asked about another
 * file.
 */
public final class SnapshotFiles {
  /** Some files of one manifest, which has {@code live} in all. */
  public record Listed(List<ContentFile<?>> files, int live) {}

  /** What all selections of a snapshot share. */
  private static final class Whole {
    final SnapshotFilesCache source;
    final FrozenTable table;
    final @Nullable Snapshot snapshot;
    private @Nullable List<ManifestFile> manifests;
    private @Nullable SnapshotIndex index;

    Whole(SnapshotFilesCache source, FrozenTable table, @Nullable Snapshot snapshot) {
      this.source = source;
      this.table = table;
      this.snapshot = snapshot;
    }

    synchronized List<ManifestFile> manifests() {
      if (manifests == null) {
        manifests =
            snapshot == null
                ? List.of()
                : snapshot.allManifests(table.io()).stream()
                    .filter(LiveManifestEntries::hasLiveFiles)
                    .toList();
      }
      return manifests;
    }

    synchronized SnapshotIndex index() {
      if (index == null) {
        index = new SnapshotIndex(source, table, manifests(), true);
      }
      return index;
    }
  }

  private final Whole whole;

  /** Null for all files. */
  private final LoadedFiles.@Nullable Selection selection;

  private @Nullable LoadedFiles loaded;

  SnapshotFiles(SnapshotFilesCache source, FrozenTable table, @Nullable Snapshot snapshot) {
    this(new Whole(source, table, snapshot), null);
  }

  private SnapshotFiles(Whole whole, LoadedFiles.@Nullable Selection selection) {
    this.whole = whole;
    this.selection = selection;
  }

  public FrozenTable table() {
    return whole.table;
  }

  /** The same selection in another snapshot of the table. */
  public SnapshotFiles at(Snapshot other) {
    return new SnapshotFiles(new Whole(whole.source, whole.table, other), selection);
  }

  /** Null if the table has never been written. */
  public @Nullable Snapshot snapshot() {
    return whole.snapshot;
  }

  /** The manifests of the whole snapshot that hold live files. */
  public List<ManifestFile> manifests() {
    return whole.manifests();
  }

  /** The whole snapshot. */
  public SnapshotIndex index() {
    return whole.index();
  }

  /** How many files a job should select at a time. */
  public int batchFiles() {
    return whole.source.batchFiles();
  }

  /** These data and delete files of the whole snapshot. They need not be live. */
  public SnapshotFiles select(Collection<String> locations) {
    return select(locations, Set.of());
  }

  /** The same, with the delete files that may apply in further partitions. */
  public SnapshotFiles select(Collection<String> locations, Set<PartitionId> partitions) {
    return new SnapshotFiles(
        whole, new LoadedFiles.Selection(LocationHash.of(locations), partitions));
  }

  /** The files with one of these {@linkplain LocationHash hashes}. It keeps the set. */
  public SnapshotFiles selectHashes(LongSet hashes) {
    return new SnapshotFiles(whole, new LoadedFiles.Selection(hashes, Set.of()));
  }

  /** A selection that has these files, which is this one if it will do. */
  public SnapshotFiles covering(Collection<String> locations) {
    return selection != null && selection.hashes().containsAll(LocationHash.of(locations))
        ? this
        : select(locations);
  }

  /**
   * This selection, and the data files that some of its equality deletes may apply to. Empty if
   * that adds more than {@code limit}.
   */
  public Optional<SnapshotFiles> withTargetsOf(List<DeleteFile> equalities, int limit) {
    if (selection == null) {
      return Optional.of(this);
    }
    LoadedFiles.Selection own = selection;
    return loaded()
        .unloaded()
        .equalityTargets(equalities, limit)
        .map(
            targets -> {
              if (targets.isEmpty()) {
                return this;
              }
              LongSet both = new LongOpenHashSet(own.hashes());
              both.addAll(targets);
              return new SnapshotFiles(whole, new LoadedFiles.Selection(both, own.partitions()));
            });
  }

  /** In the order of their arrival. They have stats only for the keys of equality deletes. */
  public List<DataFile> dataFiles() {
    return loaded().dataFiles();
  }

  public Optional<DataFile> dataFile(String location) {
    return loaded().dataFile(location);
  }

  /** Whether the whole snapshot has this data file. */
  public boolean isLive(String location) {
    return covering(List.of(location)).dataFile(location).isPresent();
  }

  /** Whether the snapshot lists this data file more than once, so that its rows are read twice. */
  public boolean isListedTwice(String location) {
    return loaded().isListedTwice(location);
  }

  public DeleteIndex deletes() {
    return loaded().deletes();
  }

  /**
   * Which of {@link #manifests} list these files, selected or not. The result may have further
   * files, and tells manifests apart by identity.
   */
  public IdentityHashMap<ManifestFile, Listed> listingsOf(Collection<String> locations) {
    return listings(index().all(), locations, index().keyColumns);
  }

  /** Some data files by location, with the stats of other columns. */
  public Map<String, DataFile> withStats(List<DataFile> files, Set<Integer> columns) {
    Set<String> wanted = files.stream().map(DataFile::location).collect(toSet());
    return listings(index().data, wanted, columns).values().stream()
        .flatMap(listed -> listed.files().stream())
        .filter(file -> wanted.contains(file.location()))
        .collect(toMap(ContentFile::location, DataFile.class::cast, (first, again) -> first));
  }

  SnapshotFilesCache source() {
    return whole.source;
  }

  private IdentityHashMap<ManifestFile, Listed> listings(
      List<SnapshotIndex.Manifest> manifests, Collection<String> locations, Set<Integer> columns) {
    record Part(SnapshotIndex.Manifest manifest, RoaringBitmap positions) {}
    LongSet hashes = LocationHash.of(locations);
    List<Part> parts = new ArrayList<>();
    for (SnapshotIndex.Manifest manifest : manifests) {
      RoaringBitmap positions = manifest.summary.positionsOf(hashes);
      if (!positions.isEmpty()) {
        parts.add(new Part(manifest, positions));
      }
    }
    long among = parts.stream().mapToLong(part -> part.manifest().summary.size()).sum();
    LoadedFiles known = loadedSoFar();
    IdentityHashMap<ManifestFile, Listed> listings = new IdentityHashMap<>();
    Parallel.map(
            parts,
            part -> {
              SnapshotIndex.Manifest manifest = part.manifest();
              List<ContentFile<?>> files =
                  whole.source.files(
                      table(),
                      manifest,
                      part.positions(),
                      known == null ? part.positions() : known.positionsIn(manifest),
                      among,
                      manifest.file.content() == ManifestContent.DATA ? columns : Set.of());
              return Map.entry(manifest.file, new Listed(files, manifest.summary.size()));
            })
        .forEach(listed -> listings.put(listed.getKey(), listed.getValue()));
    return listings;
  }

  private synchronized @Nullable LoadedFiles loadedSoFar() {
    return loaded;
  }

  private synchronized LoadedFiles loaded() {
    if (loaded == null) {
      loaded = new LoadedFiles(this, selection);
    }
    return loaded;
  }
}
