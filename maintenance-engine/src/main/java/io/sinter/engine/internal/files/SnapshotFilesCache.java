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
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link SnapshotFiles}, and caches what it read. Manifests and delete files never change, so
 * after a commit it reads only what that commit wrote.
 */
public final class SnapshotFilesCache {
  // About a kilobyte each, and as much again for the stats of every four columns.
  private static final long CACHED_ENTRIES = Runtime.getRuntime().maxMemory() / 8 / 1024;

  private record EntriesKey(ManifestCacheKey manifest, Set<Integer> statsColumns) {}

  private record TargetsKey(FrozenTable.Identity table, String location, long bytes, long rows) {}

  private final Cache<EntriesKey, List<ContentFile<?>>> entries =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_ENTRIES)
          .<EntriesKey, List<ContentFile<?>>>weigher(
              (key, files) -> files.size() * (1 + key.statsColumns().size() / 4) + 1)
          .expireAfterAccess(Duration.ofMinutes(30))
          .build();
  private final Cache<TargetsKey, Map<String, Long>> targets =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_ENTRIES)
          .<TargetsKey, Map<String, Long>>weigher((key, counts) -> counts.size() / 4 + 1)
          .expireAfterAccess(Duration.ofMinutes(30))
          .build();

  /** The files of the main branch. */
  public SnapshotFiles ofHead(FrozenTable table) {
    return of(table, table.currentSnapshot());
  }

  public SnapshotFiles of(FrozenTable table, @Nullable Snapshot snapshot) {
    return new SnapshotFiles(this, table, snapshot);
  }

  /** The live files of a manifest. Data files keep stats only for the given columns. */
  List<ContentFile<?>> files(FrozenTable table, ManifestFile manifest, Set<Integer> statsColumns) {
    return entries.get(
        new EntriesKey(ManifestCacheKey.of(table, manifest), statsColumns),
        key -> {
          List<ContentFile<?>> files = new ArrayList<>();
          LiveManifestEntries.forEachLive(
              table, manifest, file -> files.add(withOnlyStats(file, statsColumns)));
          return files;
        });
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
