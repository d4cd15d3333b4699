package io.sinter.engine.internal.files;

import static java.util.function.Predicate.not;

import io.sinter.engine.internal.files.ManifestSummary.Entry;
import io.sinter.engine.internal.files.SnapshotIndex.Manifest;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Finds the data files outside a selection that its delete files apply to, and holds none. */
final class UnloadedTargets {
  /** All that decides which files of a manifest an equality delete may apply to. */
  record MatchKey(ManifestCacheKey manifest, List<?> deletes) {}

  private record Equality(DeleteFile file, PartitionId partition, boolean global, List<?> key) {}

  private final SnapshotFiles files;
  private final FrozenTable table;
  private final LoadedFiles loaded;
  private final Map<String, Map<String, Long>> lost = new ConcurrentHashMap<>();

  UnloadedTargets(SnapshotFiles files, LoadedFiles loaded) {
    this.files = files;
    this.table = files.table();
    this.loaded = loaded;
  }

  /**
   * For each data file that position deletes name, how many rows they delete. A delete file that is
   * lost may name any file of its partition. Whoever reads it then refuses just those.
   */
  Map<String, Long> namedFiles(DeleteFile positions) {
    Map<String, Long> guessed = lost.get(positions.location());
    try {
      return guessed != null ? guessed : files.source().deletedRowsByFile(table, positions);
    } catch (RefusedFileException e) {
      if (!e.refusalCause().needsRepair()) {
        throw e;
      }
      Map<String, Long> any = new HashMap<>();
      loaded.dataFiles().stream()
          .filter(file -> PartitionId.of(file).equals(PartitionId.of(positions)))
          .forEach(file -> any.put(file.location(), 0L));
      lost.put(positions.location(), any);
      return any;
    }
  }

  void requireSelected(DataFile file) {
    loaded.requireSelected(file.location());
  }

  /** Those of the delete files that may apply to a data file outside the selection. */
  Set<DeleteFile> withAny(Collection<DeleteFile> deletes) {
    Set<DeleteFile> found = ConcurrentHashMap.newKeySet();
    found.addAll(positionsWithAny(deletes.stream().filter(not(DeleteIndex::isEquality)).toList()));
    deletes.stream()
        .filter(file -> lost.containsKey(file.location()) && coversAnUnloadedFile(file))
        .forEach(found::add);
    List<Equality> equalities = equalities(deletes);
    Parallel.forEach(
        equalities.isEmpty() ? List.of() : files.index().data,
        manifest ->
            found.addAll(
                match(manifest, equalities.stream().filter(one -> !found.contains(one.file())))
                    .keySet()));
    return found;
  }

  /** The hashes of the files that equality deletes may apply to. Empty if over the limit. */
  Optional<LongSet> equalityTargets(List<DeleteFile> deletes, int limit) {
    List<Equality> equalities = equalities(deletes);
    AtomicLong count = new AtomicLong();
    LongSet hashes = new LongOpenHashSet();
    Parallel.forEach(
        equalities.isEmpty() ? List.of() : files.index().data,
        manifest -> {
          if (count.get() <= limit) {
            RoaringBitmap hit =
                RoaringBitmap.or(match(manifest, equalities.stream()).values().iterator());
            if (count.addAndGet(hit.getCardinality()) <= limit) {
              synchronized (hashes) {
                hit.forEach((int at) -> hashes.add(manifest.summary.entry(at).hash()));
              }
            }
          }
        });
    return count.get() <= limit ? Optional.of(hashes) : Optional.empty();
  }

  private boolean coversAnUnloadedFile(DeleteFile positions) {
    PartitionId partition = PartitionId.of(positions);
    Predicate<Entry> covered =
        file ->
            file.partition().equals(partition)
                && file.sequenceNumber() <= positions.dataSequenceNumber()
                && !loaded.isSelected(file.hash());
    return files.index().data.stream().anyMatch(manifest -> !manifest.positions(covered).isEmpty());
  }

  private List<Equality> equalities(Collection<DeleteFile> deletes) {
    return deletes.stream()
        .filter(DeleteIndex::isEquality)
        .map(
            file ->
                new Equality(
                    file,
                    PartitionId.of(file),
                    DeleteIndex.isGlobal(table, file.specId()),
                    Arrays.asList(
                        file.location(),
                        file.dataSequenceNumber(),
                        PartitionId.of(file),
                        file.equalityFieldIds(),
                        file.lowerBounds(),
                        file.upperBounds(),
                        file.nullValueCounts(),
                        file.equalityFieldIds().stream().map(table.schema()::findType).toList())))
        .toList();
  }

  /** The unloaded files of a manifest that each delete may apply to, for those that have any. */
  private Map<DeleteFile, RoaringBitmap> match(Manifest manifest, Stream<Equality> deletes) {
    RoaringBitmap known = loaded.positionsIn(manifest);
    Map<PartitionId, Long> oldest = new HashMap<>();
    RoaringBitmap.flip(known, 0L, manifest.summary.size())
        .forEach(
            (int position) -> {
              Entry file = manifest.summary.entry(position);
              oldest.merge(file.partition(), file.sequenceNumber(), Math::min);
            });
    if (oldest.isEmpty()) {
      return Map.of();
    }
    long oldestOfAll = oldest.values().stream().reduce(Long.MAX_VALUE, Math::min);
    ManifestCacheKey key = ManifestCacheKey.of(table, manifest.file);
    Map<MatchKey, Equality> inScope = new HashMap<>();
    Map<DeleteFile, MatchKey> keys = new HashMap<>();
    deletes
        .filter(
            one ->
                one.file().dataSequenceNumber()
                    > (one.global()
                        ? oldestOfAll
                        : oldest.getOrDefault(one.partition(), Long.MAX_VALUE)))
        .forEach(
            one -> {
              MatchKey both = new MatchKey(key, one.key());
              keys.put(one.file(), both);
              inScope.put(both, one);
            });
    Map<MatchKey, RoaringBitmap> matches =
        files
            .source()
            .matches
            .getAll(inScope.keySet(), missing -> scan(manifest, missing, inScope));
    Map<DeleteFile, RoaringBitmap> outside = new HashMap<>();
    keys.forEach((file, both) -> outside.put(file, RoaringBitmap.andNot(matches.get(both), known)));
    outside.values().removeIf(RoaringBitmap::isEmpty);
    return outside;
  }

  private Map<MatchKey, RoaringBitmap> scan(
      Manifest manifest, Set<? extends MatchKey> keys, Map<MatchKey, Equality> deletes) {
    record Search(DeleteFile file, RoaringBitmap found) {}
    Map<MatchKey, RoaringBitmap> found = new HashMap<>();
    List<Search> global = new ArrayList<>();
    Map<PartitionId, List<Search>> scoped = new HashMap<>();
    deletes.forEach(
        (key, one) -> {
          if (keys.contains(key)) {
            Search search = new Search(one.file(), new RoaringBitmap());
            found.put(key, search.found());
            (one.global()
                    ? global
                    : scoped.computeIfAbsent(one.partition(), any -> new ArrayList<>()))
                .add(search);
          }
        });
    KeyRanges ranges = new KeyRanges(table.schema());
    files
        .source()
        .scan(
            table,
            manifest,
            files.index().keyColumns,
            (file, position) -> {
              Entry entry = manifest.summary.entry(position);
              Predicate<DeleteFile> mayMatch = ranges.matcherOf((DataFile) file);
              for (List<Search> searches :
                  List.of(global, scoped.getOrDefault(entry.partition(), List.of()))) {
                for (Search search : searches) {
                  if (search.file().dataSequenceNumber() > entry.sequenceNumber()
                      && mayMatch.test(search.file())) {
                    search.found().add(position);
                  }
                }
              }
            });
    found.values().forEach(RoaringBitmap::runOptimize);
    return found;
  }

  private Set<DeleteFile> positionsWithAny(List<DeleteFile> deletes) {
    Long2ObjectMap<List<DeleteFile>> naming = new Long2ObjectOpenHashMap<>();
    for (DeleteFile file : deletes) {
      namedFiles(file).keySet().stream()
          .mapToLong(LocationHash::of)
          .filter(hash -> !loaded.isSelected(hash))
          .forEach(hash -> naming.computeIfAbsent(hash, any -> new ArrayList<>(1)).add(file));
    }
    if (naming.isEmpty()) {
      return Set.of();
    }
    LongSet withVector = new LongOpenHashSet();
    files
        .index()
        .forEachDeleteFile(
            file -> {
              if (file.kind() == ManifestSummary.Kind.VECTOR && naming.containsKey(file.target())) {
                withVector.add(file.target());
              }
            });
    Set<DeleteFile> found = new HashSet<>();
    LongSet superseded = new LongOpenHashSet();
    files
        .index()
        .forEachDataFile(
            naming.keySet(),
            target -> {
              for (DeleteFile file : naming.get(target.hash())) {
                if (!DeleteIndex.covers(file, target.partition(), target.sequenceNumber())) {
                  continue;
                }
                if (ContentFileUtil.isDV(file)
                    || !withVector.contains(target.hash())
                    || superseded.size() >= files.batchFiles()) {
                  found.add(file);
                } else {
                  superseded.add(target.hash());
                }
              }
            });
    if (!superseded.isEmpty()) {
      // A hash is no proof that a vector has taken the place of a delete file.
      DeleteIndex exact = files.selectHashes(superseded).deletes();
      deletes.stream().filter(exact::hasTargets).forEach(found::add);
    }
    return found;
  }
}
