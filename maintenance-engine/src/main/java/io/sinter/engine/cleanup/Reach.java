package io.sinter.engine.cleanup;

import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Parallel;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * The files that some snapshots need, as hashes. It only grows, and reads nothing twice. If a file
 * cannot be read in full it throws, and must then not be used again.
 */
final class Reach {
  private static final int BATCH = 16;

  private final FileIO io;
  private final Territory territory;
  private final Runnable checkpoint;
  private final @Nullable Reach base;
  private final Set<Long> snapshots = new HashSet<>();
  private final Set<String> manifests = new HashSet<>();
  private final Long2LongMap likenessByPath = new Long2LongOpenHashMap();
  private final Map<String, LongSet> likenessesByFolder = new HashMap<>();

  private Reach(FileIO io, Territory territory, Runnable checkpoint, @Nullable Reach base) {
    this.io = io;
    this.territory = territory;
    this.checkpoint = checkpoint;
    this.base = base;
  }

  static Reach empty(FrozenTable table, Runnable checkpoint) {
    return new Reach(table.io(), new Territory(table, List.of()), checkpoint, null);
  }

  /** Adds all that the table needs. */
  Reach add(TableMetadata metadata) {
    return add(metadata, metadata.snapshots());
  }

  /** Adds what the table would need if it had only these snapshots. */
  Reach add(TableMetadata metadata, Collection<Snapshot> kept) {
    Stream.concat(
            Stream.ofNullable(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file))
        .forEach(this::add);
    Set<Long> dropped = ids(metadata.snapshots());
    dropped.removeAll(ids(kept));
    statistics(metadata, id -> !dropped.contains(id)).forEach(file -> add(file.location()));
    walk(kept, file -> {});
    return this;
  }

  /** Visits, once each, the files that further snapshots need beyond these. */
  void beyond(TableMetadata metadata, Collection<Snapshot> further, Consumer<SizedFile> visitor) {
    Reach more = new Reach(io, territory, checkpoint, this);
    statistics(metadata, ids(further)::contains).forEach(file -> more.see(file, visitor));
    more.walk(further, visitor);
  }

  /** Whether the file at a canonical location is needed. */
  boolean contains(String path) {
    return contains(Locations.hash(path));
  }

  /**
   * Whether a needed file has this name, outside the table's folders or in another of them. It may
   * be this file, since a link or an alias can give one folder two names.
   */
  boolean hasNamesakeElsewhere(String path) {
    String folder = territory.folderOf(path);
    long likeness = Locations.likeness(path);
    return likenessesByFolder.entrySet().stream()
        .anyMatch(other -> !other.getKey().equals(folder) && other.getValue().contains(likeness));
  }

  /** The likenesses of the needed files that are not among these hashed locations. */
  LongSet likenessesNotIn(LongSet paths) {
    LongSet rest = new LongOpenHashSet();
    likenessByPath
        .long2LongEntrySet()
        .forEach(
            file -> {
              if (!paths.contains(file.getLongKey())) {
                rest.add(file.getLongValue());
              }
            });
    return rest;
  }

  static List<SizedFile> statistics(TableMetadata metadata, Predicate<Long> ofSnapshot) {
    return Stream.concat(
            metadata.statisticsFiles().stream()
                .filter(file -> ofSnapshot.test(file.snapshotId()))
                .map(file -> new SizedFile(file.path(), file.fileSizeInBytes())),
            metadata.partitionStatisticsFiles().stream()
                .filter(file -> ofSnapshot.test(file.snapshotId()))
                .map(file -> new SizedFile(file.path(), file.fileSizeInBytes())))
        .toList();
  }

  static Set<Long> ids(Collection<Snapshot> snapshots) {
    return snapshots.stream()
        .map(Snapshot::snapshotId)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private boolean contains(long path) {
    return likenessByPath.containsKey(path) || (base != null && base.contains(path));
  }

  private void walk(Collection<Snapshot> all, Consumer<SizedFile> visitor) {
    List<Listings.Manifest> unread = new ArrayList<>();
    inBatches(
        all.stream()
            .filter(
                snapshot ->
                    (base == null || !base.snapshots.contains(snapshot.snapshotId()))
                        && snapshots.add(snapshot.snapshotId()))
            .toList(),
        snapshot -> Listings.manifests(io, snapshot),
        list -> {
          Optional.ofNullable(list.file()).ifPresent(file -> see(file, visitor));
          for (Listings.Manifest manifest : list.manifests()) {
            String location = manifest.file().location();
            if ((base == null || !base.manifests.contains(location)) && manifests.add(location)) {
              see(manifest.file(), visitor);
              unread.add(manifest);
            }
          }
        });
    inBatches(
        unread,
        manifest -> Listings.liveFiles(io, manifest),
        files -> files.forEach(file -> see(file, visitor)));
  }

  private <T, R> void inBatches(List<T> items, Function<T, R> read, Consumer<R> take) {
    for (int from = 0; from < items.size(); from += BATCH) {
      checkpoint.run();
      Parallel.map(items.subList(from, Math.min(items.size(), from + BATCH)), read).forEach(take);
    }
  }

  private void see(SizedFile file, Consumer<SizedFile> visitor) {
    if (add(file.location())) {
      visitor.accept(file);
    }
  }

  private boolean add(String location) {
    String path = Locations.canonical(location);
    long hash = Locations.hash(path);
    if (contains(hash)) {
      return false;
    }
    long likeness = Locations.likeness(path);
    likenessByPath.put(hash, likeness);
    likenessesByFolder
        .computeIfAbsent(territory.folderOf(path), folder -> new LongOpenHashSet())
        .add(likeness);
    return true;
  }
}
