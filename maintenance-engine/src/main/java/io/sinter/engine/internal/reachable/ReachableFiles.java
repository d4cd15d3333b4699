package io.sinter.engine.internal.reachable;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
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
public final class ReachableFiles {
  private final FileIO io;
  private final List<String> folders;
  private final Runnable checkpoint;
  private final @Nullable ReachableFiles base;
  private final Set<String> read = new HashSet<>();
  private final Long2LongMap likenessByPath = new Long2LongOpenHashMap();
  private final Map<String, LongSet> likenessesByFolder = new HashMap<>();

  private ReachableFiles(
      FileIO io, List<String> folders, Runnable checkpoint, @Nullable ReachableFiles base) {
    this.io = io;
    this.folders = folders;
    this.checkpoint = checkpoint;
    this.base = base;
  }

  public static ReachableFiles empty(FrozenTable table, Runnable checkpoint) {
    return new ReachableFiles(
        table.io(),
        TableFolders.currentFolders(table.location(), table.properties()).stream()
            .map(Locations::canonical)
            .sorted()
            .toList(),
        checkpoint,
        null);
  }

  /** Those of some files that the table needs. */
  public static Set<String> filterReachable(FrozenTable table, Collection<String> locations) {
    ReachableFiles live = empty(table, () -> {}).add(table.metadata());
    return locations.stream()
        .filter(location -> live.contains(Locations.canonical(location)))
        .collect(Collectors.toSet());
  }

  /** Adds all that the table needs. */
  public ReachableFiles add(TableMetadata metadata) {
    return add(metadata, metadata.snapshots());
  }

  /** Adds what the table would need if it had only these snapshots. */
  public ReachableFiles add(TableMetadata metadata, Collection<Snapshot> kept) {
    Set<Long> dropped = ids(metadata.snapshots());
    dropped.removeAll(ids(kept));
    ManifestWalker.metadataFiles(metadata, id -> !dropped.contains(id)).forEach(this::addFile);
    walk(kept, file -> {});
    return this;
  }

  /** Visits, once each, the files that further snapshots need beyond these. */
  public void forEachAdditional(
      TableMetadata metadata, Collection<Snapshot> further, Consumer<SizedFile> visitor) {
    ReachableFiles more = new ReachableFiles(io, folders, checkpoint, this);
    statisticsFiles(metadata, ids(further)::contains)
        .forEach(file -> more.visitIfNew(file, visitor));
    more.walk(further, visitor);
  }

  /** Whether the file at a canonical location is needed. */
  public boolean contains(String path) {
    return contains(Locations.hash(path));
  }

  /**
   * Whether a needed file has this name, outside the table's folders or in another of them. It may
   * be this file, since a link or an alias can give one folder two names.
   */
  public boolean hasSameNameElsewhere(String path) {
    String folder = folderOf(path);
    long likeness = Locations.nameHash(path);
    return likenessesByFolder.entrySet().stream()
        .anyMatch(other -> !other.getKey().equals(folder) && other.getValue().contains(likeness));
  }

  /**
   * The likenesses of the needed files that are neither among these hashed locations, nor in a
   * folder of the table other than the canonical one that was listed.
   */
  public LongSet nameHashesNotIn(LongSet paths, String listed) {
    LongSet rest = new LongOpenHashSet();
    for (var file : likenessByPath.long2LongEntrySet()) {
      if (!paths.contains(file.getLongKey())) {
        rest.add(file.getLongValue());
      }
    }
    likenessesByFolder.forEach(
        (folder, likenesses) -> {
          if (!folder.isEmpty() && !folder.equals(folderOf(listed))) {
            rest.removeAll(likenesses);
          }
        });
    return rest;
  }

  public int size() {
    return likenessByPath.size();
  }

  public static List<SizedFile> statisticsFiles(
      TableMetadata metadata, Predicate<Long> ofSnapshot) {
    return Stream.concat(
            metadata.statisticsFiles().stream()
                .filter(file -> ofSnapshot.test(file.snapshotId()))
                .map(file -> new SizedFile(file.path(), file.fileSizeInBytes())),
            metadata.partitionStatisticsFiles().stream()
                .filter(file -> ofSnapshot.test(file.snapshotId()))
                .map(file -> new SizedFile(file.path(), file.fileSizeInBytes())))
        .toList();
  }

  public static Set<Long> ids(Collection<Snapshot> snapshots) {
    return snapshots.stream()
        .map(Snapshot::snapshotId)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private boolean contains(long path) {
    return likenessByPath.containsKey(path) || (base != null && base.contains(path));
  }

  private void walk(Collection<Snapshot> snapshots, Consumer<SizedFile> visitor) {
    new ManifestWalker(
            io, file -> (base == null || !base.read.contains(file)) && read.add(file), checkpoint)
        .visit(snapshots, file -> visitIfNew(file, visitor));
  }

  /** The outermost of the table's folders that holds a canonical location, or else "". */
  private String folderOf(String path) {
    return folders.stream()
        .filter(folder -> Locations.isWithin(path, folder) && !path.contains("/../"))
        .findFirst()
        .orElse("");
  }

  private void visitIfNew(SizedFile file, Consumer<SizedFile> visitor) {
    if (addFile(file.location())) {
      visitor.accept(file);
    }
  }

  /** False if it was needed already. */
  public boolean addFile(String location) {
    String path = Locations.canonical(location);
    long hash = Locations.hash(path);
    if (contains(hash)) {
      return false;
    }
    long likeness = Locations.nameHash(path);
    likenessByPath.put(hash, likeness);
    likenessesByFolder
        .computeIfAbsent(folderOf(path), folder -> new LongOpenHashSet())
        .add(likeness);
    return true;
  }
}
