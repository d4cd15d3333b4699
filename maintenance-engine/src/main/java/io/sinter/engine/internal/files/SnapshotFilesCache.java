package io.sinter.engine.internal.files;

import static java.util.stream.Collectors.toMap;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes {@link SnapshotFiles}, and caches what it read. Manifests and delete files never change, so
 * after a commit it reads only what that commit wrote.
 */
public final class SnapshotFilesCache {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  // About a kilobyte each, and as much again for the stats of every four columns.
  private static final long CACHED_ENTRIES = HEAP / 16 / 1024;

  /** {@code positions} is null for the whole manifest. */
  private record EntriesKey(
      ManifestCacheKey manifest, @Nullable RoaringBitmap positions, Set<Integer> statsColumns) {}

  private record TargetsKey(FrozenTable.Identity table, String location, long bytes, long rows) {}

  private final int batchFiles;

  private final Cache<ManifestCacheKey, ManifestSummary> summaries =
      Caffeine.newBuilder()
          .maximumWeight(HEAP / 8)
          .<ManifestCacheKey, ManifestSummary>weigher((key, summary) -> summary.heapBytes())
          .build();
  private final Cache<EntriesKey, List<ContentFile<?>>> entries =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_ENTRIES)
          .<EntriesKey, List<ContentFile<?>>>weigher(
              (key, files) -> (int) weight(files.size(), key.statsColumns()) + 1)
          .expireAfterAccess(Duration.ofMinutes(30))
          .build();
  private final Cache<TargetsKey, Map<String, Long>> targets =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_ENTRIES)
          .<TargetsKey, Map<String, Long>>weigher((key, counts) -> counts.size() / 4 + 1)
          .expireAfterAccess(Duration.ofMinutes(30))
          .build();

  /** So that to publish again on a newer head reads no manifest for the deletes' sake. */
  final Cache<UnloadedTargets.MatchKey, RoaringBitmap> matches =
      Caffeine.newBuilder()
          .maximumWeight(HEAP / 64)
          .<UnloadedTargets.MatchKey, RoaringBitmap>weigher(
              (key, positions) -> 200 + positions.getSizeInBytes())
          .expireAfterAccess(Duration.ofMinutes(30))
          .build();

  /** A batch takes a few kilobytes for each file, and so about a tenth of the heap. */
  public SnapshotFilesCache() {
    this((int) Math.min(1 << 20, HEAP / (32 << 10)));
  }

  public SnapshotFilesCache(int batchFiles) {
    this.batchFiles = batchFiles;
  }

  /** How many files a job should load at a time. */
  public int batchFiles() {
    return batchFiles;
  }

  /** The files of the main branch. */
  public SnapshotFiles ofHead(FrozenTable table) {
    return of(table, table.currentSnapshot());
  }

  public SnapshotFiles of(FrozenTable table, @Nullable Snapshot snapshot) {
    return new SnapshotFiles(this, table, snapshot);
  }

  /** The main branch, for a caller that will load none of its files. */
  public SnapshotIndex indexOfHead(FrozenTable table) {
    return new SnapshotIndex(this, table, ofHead(table).manifests(), false);
  }

  /** The live files of one manifest. */
  public Stream<ManifestSummary.Entry> entries(FrozenTable table, ManifestFile manifest) {
    ManifestSummary summary = summary(table, manifest, null);
    return IntStream.range(0, summary.size()).mapToObj(summary::entry);
  }

  /** With {@code statsToKeep}, reading a small manifest caches its files as well. */
  ManifestSummary summary(
      FrozenTable table, ManifestFile manifest, @Nullable Set<Integer> statsToKeep) {
    return summaries.get(
        ManifestCacheKey.of(table, manifest),
        key -> {
          ManifestSummary.Builder builder = new ManifestSummary.Builder();
          List<ContentFile<?>> kept = new ArrayList<>();
          read(
              table,
              manifest,
              statsToKeep == null ? Set.of() : statsToKeep,
              file -> {
                builder.add(file);
                if (statsToKeep != null && isCachedWhole(kept.size() + 1, statsToKeep)) {
                  kept.add(withOnlyStats(file, statsToKeep));
                }
              });
          ManifestSummary summary = builder.build();
          if (statsToKeep != null && kept.size() == summary.size()) {
            entries.put(new EntriesKey(key, null, statsToKeep), kept);
          }
          return summary;
        });
  }

  /**
   * Some live files of a manifest. Data files keep stats only for the given columns.
   *
   * @param likely positions that others will ask for, which one reading of the manifest may serve
   * @param among how many files all manifests have that are read with this one
   */
  List<ContentFile<?>> files(
      FrozenTable table,
      SnapshotIndex.Manifest manifest,
      RoaringBitmap wanted,
      RoaringBitmap likely,
      long among,
      Set<Integer> statsColumns) {
    List<ContentFile<?>> files = new ArrayList<>(wanted.getCardinality());
    // Were too many cached whole, each would push out another, and a retry would read them all.
    if (isCachedWhole(manifest.summary.size(), statsColumns)
        && weight(among, statsColumns) <= batchFiles) {
      List<ContentFile<?>> all = cached(table, manifest.file, null, statsColumns);
      wanted.forEach((int position) -> files.add(all.get(position)));
    } else {
      RoaringBitmap read =
          likely.contains(wanted)
                  && weight(likely.getCardinality(), statsColumns) <= 2L * batchFiles
              ? likely
              : wanted;
      List<ContentFile<?>> some = cached(table, manifest.file, read, statsColumns);
      wanted.forEach((int position) -> files.add(some.get(read.rank(position) - 1)));
    }
    return files;
  }

  /** Visits the live files with their positions, and holds none of a large manifest. */
  void scan(
      FrozenTable table,
      SnapshotIndex.Manifest manifest,
      Set<Integer> statsColumns,
      ObjIntConsumer<ContentFile<?>> visitor) {
    Consumer<ContentFile<?>> counting = counting(visitor);
    if (isCachedWhole(manifest.summary.size(), statsColumns)) {
      cached(table, manifest.file, null, statsColumns).forEach(counting);
    } else {
      read(table, manifest.file, statsColumns, counting);
    }
  }

  /** For each data file that a position-delete file or vector names, how many rows it deletes. */
  public Map<String, Long> deletedRowsByFile(FrozenTable table, DeleteFile positionDeletes) {
    String only = ContentFileUtil.referencedDataFileLocation(positionDeletes);
    if (only != null) {
      return Map.of(only, positionDeletes.recordCount());
    }
    return targets.get(
        new TargetsKey(
            table.identity(),
            positionDeletes.location(),
            positionDeletes.fileSizeInBytes(),
            positionDeletes.recordCount()),
        key ->
            PositionDeleteReader.read(table, positionDeletes).entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().getLongCardinality())));
  }

  private List<ContentFile<?>> cached(
      FrozenTable table,
      ManifestFile manifest,
      @Nullable RoaringBitmap positions,
      Set<Integer> statsColumns) {
    return entries.get(
        new EntriesKey(ManifestCacheKey.of(table, manifest), positions, statsColumns),
        key -> {
          List<ContentFile<?>> files = new ArrayList<>();
          read(
              table,
              manifest,
              statsColumns,
              counting(
                  (file, position) -> {
                    if (positions == null || positions.contains(position)) {
                      files.add(withOnlyStats(file, statsColumns));
                    }
                  }));
          return files;
        });
  }

  private boolean isCachedWhole(int files, Set<Integer> statsColumns) {
    return weight(files, statsColumns) <= batchFiles / 4;
  }

  private static long weight(long files, Set<Integer> statsColumns) {
    return files * (1 + statsColumns.size() / 4);
  }

  private static Consumer<ContentFile<?>> counting(ObjIntConsumer<ContentFile<?>> visitor) {
    int[] position = {0};
    return file -> visitor.accept(file, position[0]++);
  }

  /** A delete file needs its stats, which can name its data file. */
  private static void read(
      FrozenTable table,
      ManifestFile manifest,
      Set<Integer> statsColumns,
      Consumer<ContentFile<?>> visitor) {
    try {
      if (manifest.content() == ManifestContent.DATA && statsColumns.isEmpty()) {
        LiveManifestEntries.forEachLiveWithoutStats(table, manifest, visitor);
      } else {
        LiveManifestEntries.forEachLive(table, manifest, visitor);
      }
    } catch (NotFoundException e) {
      throw new NotFoundException(
          "Cannot read %s: it does not exist. Restore this manifest, or preview a repair.",
          manifest.path());
    }
  }

  private static ContentFile<?> withOnlyStats(ContentFile<?> file, Set<Integer> statsColumns) {
    Set<Integer> kept =
        switch (file.content()) {
          case EQUALITY_DELETES -> Set.copyOf(file.equalityFieldIds());
          case POSITION_DELETES -> Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId());
          default -> statsColumns;
        };
    return (ContentFile<?>) (kept.isEmpty() ? file.copyWithoutStats() : file.copyWithStats(kept));
  }
}
