package io.sinter.engine.internal.readable;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.ManifestCacheKey;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;

/** The live data files or delete files of main, followed from one snapshot to any other. */
final class TrackedFiles {
  /** About what one takes in memory, with its place in the maps that hold it. */
  static final int FILE_BYTES = 900;

  /**
   * A file under one sequence number. It equals only itself, and its number is never used again.
   */
  static final class Tracked {
    final int number;
    final ContentFile<?> file;
    final PartitionId partition;
    final long sequenceNumber;
    private int listings;

    private Tracked(int number, ContentFile<?> file) {
      this.number = number;
      this.file = file;
      this.partition = PartitionId.of(file);
      this.sequenceNumber = requireNonNull(file.dataSequenceNumber());
    }
  }

  record Change(List<Tracked> added, List<Tracked> removed) {}

  /** A repair can correct the size and the row count of a file that stays. */
  private record Listing(
      FileId id, long sequenceNumber, PartitionId partition, long bytes, long rows) {
    static Listing of(ContentFile<?> file) {
      return new Listing(
          FileId.of(file),
          requireNonNull(file.dataSequenceNumber()),
          PartitionId.of(file),
          file.fileSizeInBytes(),
          file.recordCount());
    }
  }

  private final Map<ManifestCacheKey, List<Tracked>> byManifest = new HashMap<>();
  private final Map<Listing, Tracked> live = new HashMap<>();
  private int numbers;

  static long countIn(List<ManifestFile> manifests) {
    return manifests.stream().mapToLong(LiveManifestEntries::listedFiles).sum();
  }

  int size() {
    return live.size();
  }

  Collection<Tracked> all() {
    return live.values();
  }

  /** It reads only the manifests that it does not know, and changes nothing if that fails. */
  Change moveTo(FrozenTable table, List<ManifestFile> manifests) {
    Map<ManifestCacheKey, ManifestFile> wanted = new LinkedHashMap<>();
    manifests.forEach(manifest -> wanted.put(ManifestCacheKey.of(table, manifest), manifest));
    List<ManifestCacheKey> fresh =
        wanted.keySet().stream().filter(key -> !byManifest.containsKey(key)).toList();
    List<List<ContentFile<?>>> contents =
        Parallel.map(fresh, key -> read(table, requireNonNull(wanted.get(key))));

    Change change = new Change(new ArrayList<>(), new ArrayList<>());
    for (int index = 0; index < fresh.size(); index++) {
      byManifest.put(
          fresh.get(index), contents.get(index).stream().map(file -> list(file, change)).toList());
    }
    for (ManifestCacheKey key : List.copyOf(byManifest.keySet())) {
      if (!wanted.containsKey(key)) {
        requireNonNull(byManifest.remove(key)).forEach(file -> unlist(file, change));
      }
    }
    return change;
  }

  private Tracked list(ContentFile<?> file, Change change) {
    Tracked tracked = live.computeIfAbsent(Listing.of(file), key -> new Tracked(numbers++, file));
    if (tracked.listings++ == 0) {
      change.added().add(tracked);
    }
    return tracked;
  }

  private void unlist(Tracked tracked, Change change) {
    if (--tracked.listings == 0) {
      live.remove(Listing.of(tracked.file));
      change.removed().add(tracked);
    }
  }

  /** Position deletes keep the bounds by which readers know their data files. */
  private static List<ContentFile<?>> read(FrozenTable table, ManifestFile manifest) {
    List<ContentFile<?>> files = new ArrayList<>();
    if (manifest.content() == ManifestContent.DATA) {
      LiveManifestEntries.forEachLiveWithoutStats(
          table, manifest, file -> files.add((ContentFile<?>) file.copyWithoutStats()));
    } else {
      Set<Integer> path = Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId());
      LiveManifestEntries.forEachLive(
          table, manifest, file -> files.add((ContentFile<?>) file.copyWithStats(path)));
    }
    return files;
  }
}
