package io.sinter.engine.internal.readable;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.readable.TrackedFiles.Tracked;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Follows main, and knows the rows that its equality deletes remove. It goes by the difference
 * between two snapshots' files alone, so a commit, a compaction and a rollback are all the same to
 * it. A step that fails can be taken again.
 */
final class IncrementalMatcher implements AutoCloseable {
  /** What main has in one partition. */
  private static final class Partition {
    final RoaringBitmap dataFiles = new RoaringBitmap();
    final Set<Tracked> equalities = new HashSet<>();
  }

  private final TrackedFiles dataFiles = new TrackedFiles();
  private final Int2ObjectMap<Tracked> dataByNumber = new Int2ObjectOpenHashMap<>();
  private final Map<String, List<Tracked>> dataByLocation = new HashMap<>();
  private final Set<String> listedTwice = new HashSet<>();
  private final Map<PartitionId, Partition> partitions = new HashMap<>();
  private final Set<Tracked> globalEqualities = new HashSet<>();
  private final Map<Tracked, Set<Integer>> equalities = new HashMap<>();

  /** The equality deletes that have rows to find. */
  private final Set<Tracked> due = new HashSet<>();

  private final Map<PartitionId, PartitionDeletes> matches = new HashMap<>();
  private final TableIndexes indexes;

  IncrementalMatcher(Path spillFolder) {
    this.indexes = new TableIndexes(dataByNumber, spillFolder);
  }

  boolean hasEqualityDeletes() {
    return !equalities.isEmpty();
  }

  /** The partitions in which rows are deleted. */
  Map<PartitionId, PartitionDeletes> matches() {
    return matches;
  }

  Collection<Tracked> dataFiles() {
    return dataFiles.all();
  }

  /** The partition of a live data file. That of its position deletes can be wrong. */
  Optional<PartitionId> partitionOfFile(String location) {
    return dataByLocation.getOrDefault(location, List.of()).stream()
        .findAny()
        .map(data -> data.partition);
  }

  /** Nothing says what took a removed delete's place, so its partition is matched anew. */
  void changeEqualities(FrozenTable table, List<Tracked> added, List<Tracked> removed) {
    Set<PartitionId> reset = new HashSet<>();
    boolean resetsAll = false;
    for (Tracked deletes : removed) {
      equalities.remove(deletes);
      due.remove(deletes);
      if (globalEqualities.remove(deletes)) {
        resetsAll = true;
      } else {
        partitionOf(deletes.partition).equalities.remove(deletes);
        reset.add(deletes.partition);
      }
    }
    for (Tracked deletes : added) {
      equalities.put(deletes, TableIndexes.keyOf(deletes));
      due.add(deletes);
      boolean global = DeleteIndex.isGlobal(table, deletes.partition.specId());
      (global ? globalEqualities : partitionOf(deletes.partition).equalities).add(deletes);
    }
    matchAnew(resetsAll ? partitions.keySet() : reset);
  }

  /** Brings {@link #matches} up to the snapshot that has these data manifests. */
  void match(FrozenTable table, List<ManifestFile> manifests, ViewContext context) {
    changeData(dataFiles.moveTo(table, manifests));
    // A position delete would apply to both listings, and an equality delete may apply to one.
    listedTwice.forEach(
        location -> requireReadable(requireNonNull(dataByLocation.get(location)).get(0)));
    if (indexes.dropOutdated(table)) {
      matchAnew(partitions.keySet());
    }
    indexes.retain(Set.copyOf(equalities.values()));
    due.stream()
        .sorted(Comparator.comparingLong(deletes -> -deletes.sequenceNumber))
        .collect(groupingBy(TableIndexes::keyOf))
        .forEach((key, newestFirst) -> match(table, key, newestFirst, context));
  }

  long heapBytes() {
    return indexes.heapBytes()
        + matches.values().stream().mapToLong(PartitionDeletes::heapBytes).sum();
  }

  @Override
  public void close() {
    indexes.close();
  }

  private void match(
      FrozenTable table, Set<Integer> key, List<Tracked> newestFirst, ViewContext context) {
    Stream<Partition> inScope =
        newestFirst.stream().anyMatch(globalEqualities::contains)
            ? partitions.values().stream()
            : newestFirst.stream()
                .map(deletes -> deletes.partition)
                .distinct()
                .map(this::partitionOf);
    List<Tracked> unindexed =
        indexes.unindexed(
            table, key, RoaringBitmap.or(inScope.map(one -> one.dataFiles).iterator()));
    unindexed.forEach(this::requireReadable);
    context.requireOwnFiles(
        table, Stream.concat(unindexed.stream(), newestFirst.stream()).map(one -> one.file));
    indexes.add(table, key, unindexed, context::checkpoint);
    indexes.find(
        table,
        key,
        newestFirst,
        context::checkpoint,
        (number, position, places) -> {
          Tracked data = dataByNumber.get(number);
          if (anyApplies(newestFirst, places, data)) {
            matches
                .computeIfAbsent(data.partition, any -> new PartitionDeletes())
                .add(data, position);
          }
        });
    newestFirst.forEach(due::remove);
  }

  private void requireReadable(Tracked data) {
    UnsupportedFeatures.whyNotReadable(
            (DataFile) data.file, listedTwice.contains(data.file.location()))
        .ifPresent(
            problem -> {
              throw new IllegalStateException(problem);
            });
  }

  private boolean anyApplies(List<Tracked> newestFirst, LongList places, Tracked data) {
    for (int index = 0; index < places.size(); index++) {
      Tracked deletes = newestFirst.get((int) places.getLong(index));
      if (deletes.sequenceNumber <= data.sequenceNumber) {
        return false;
      } else if (globalEqualities.contains(deletes) || deletes.partition.equals(data.partition)) {
        return true;
      }
    }
    return false;
  }

  private void changeData(TrackedFiles.Change change) {
    for (Tracked data : change.removed()) {
      dataByNumber.remove(data.number);
      partitionOf(data.partition).dataFiles.remove(data.number);
      changeListings(data, listings -> listings.remove(data));
      Optional.ofNullable(matches.get(data.partition)).ifPresent(deletes -> deletes.remove(data));
    }
    Map<PartitionId, Long> oldestAdded = new HashMap<>();
    for (Tracked data : change.added()) {
      dataByNumber.put(data.number, data);
      partitionOf(data.partition).dataFiles.add(data.number);
      changeListings(data, listings -> listings.add(data));
      oldestAdded.merge(data.partition, data.sequenceNumber, Math::min);
    }
    // A compaction's outputs are older than the deletes that came while it ran.
    oldestAdded.forEach((partition, oldest) -> markDue(partitionOf(partition).equalities, oldest));
    oldestAdded.values().stream()
        .min(Long::compare)
        .ifPresent(oldest -> markDue(globalEqualities, oldest));
    partitions.values().removeIf(one -> one.dataFiles.isEmpty() && one.equalities.isEmpty());
    matches.keySet().retainAll(partitions.keySet());
  }

  private void matchAnew(Set<PartitionId> reset) {
    for (PartitionId partition : reset) {
      matches.remove(partition);
      due.addAll(partitionOf(partition).equalities);
    }
    if (!reset.isEmpty()) {
      due.addAll(globalEqualities);
    }
  }

  private void markDue(Set<Tracked> deletes, long newerThan) {
    deletes.stream().filter(one -> one.sequenceNumber > newerThan).forEach(due::add);
  }

  private void changeListings(Tracked data, Consumer<List<Tracked>> change) {
    String location = data.file.location();
    List<Tracked> listings = dataByLocation.computeIfAbsent(location, any -> new ArrayList<>(1));
    change.accept(listings);
    listedTwice.remove(location);
    if (listings.isEmpty()) {
      dataByLocation.remove(location);
    } else if (listings.size() > 1) {
      listedTwice.add(location);
    }
  }

  private Partition partitionOf(PartitionId partition) {
    return partitions.computeIfAbsent(partition, any -> new Partition());
  }
}
