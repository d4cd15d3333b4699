package io.sinter.engine.internal.readable;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.columnar.ColumnScan;
import io.sinter.engine.internal.deletes.KeyColumns;
import io.sinter.engine.internal.deletes.KeyIndex;
import io.sinter.engine.internal.deletes.KeyReader;
import io.sinter.engine.internal.readable.TrackedFiles.Tracked;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A table's indexes of keys, one for each set of columns that its equality deletes use. A file is
 * indexed only once a delete comes that may apply to it.
 */
final class TableIndexes implements AutoCloseable {
  private static final int MAX_KEYS = 8;

  /** A failure costs no more than the reading of so many files. */
  private static final int FILES_AT_A_TIME = 256;

  /** All that decides which values a file gives for a key. */
  private record Reading(Types.StructType columns, @Nullable String nameMapping) {}

  private record Index(Reading reading, KeyIndex keys, RoaringBitmap files) {}

  private final Map<Set<Integer>, Index> indexes = new HashMap<>();
  private final Int2ObjectMap<Tracked> data;
  private final Path folder;

  /** {@code data} always has the live data files, by their numbers. */
  TableIndexes(Int2ObjectMap<Tracked> data, Path folder) {
    this.data = data;
    this.folder = folder;
  }

  static Set<Integer> keyOf(Tracked deletes) {
    return Set.copyOf(deletes.file.equalityFieldIds());
  }

  /**
   * Drops the indexes that a change of a column's type or of the name mapping has outdated.
   *
   * @return whether there were any
   */
  boolean dropOutdated(FrozenTable table) {
    return drop((key, index) -> !index.reading().equals(readingOf(table, key)));
  }

  /** Makes room for the keys that are in use. */
  void retain(Set<Set<Integer>> used) {
    if (used.size() > MAX_KEYS) {
      throw new IllegalStateException(
          "Its equality deletes use %d different sets of columns, and the limit is %d. Compact the table."
              .formatted(used.size(), MAX_KEYS));
    } else if (Stream.concat(used.stream(), indexes.keySet().stream()).distinct().count()
        > MAX_KEYS) {
      drop((key, index) -> !used.contains(key));
    }
  }

  /** Those of the data files that the key's index lacks. */
  List<Tracked> unindexed(FrozenTable table, Set<Integer> key, RoaringBitmap files) {
    return RoaringBitmap.andNot(files, indexOf(table, key).files()).stream()
        .mapToObj(data::get)
        .toList();
  }

  void add(FrozenTable table, Set<Integer> key, List<Tracked> files, Runnable checkpoint) {
    Index index = indexOf(table, key);
    for (int from = 0; from < files.size(); from += FILES_AT_A_TIME) {
      Map<Integer, DataFile> some = new HashMap<>();
      files
          .subList(from, Math.min(files.size(), from + FILES_AT_A_TIME))
          .forEach(one -> some.put(one.number, (DataFile) one.file));
      read(table, key, checkpoint, reader -> index.keys().add(some, reader, checkpoint));
      some.keySet().forEach(index.files()::add);
    }
  }

  void find(
      FrozenTable table,
      Set<Integer> key,
      List<Tracked> deletes,
      Runnable checkpoint,
      KeyIndex.Matches matches) {
    List<DeleteFile> files = deletes.stream().map(one -> (DeleteFile) one.file).toList();
    read(
        table,
        key,
        checkpoint,
        reader -> indexOf(table, key).keys().find(files, reader, checkpoint, matches));
  }

  long heapBytes() {
    return indexes.values().stream().mapToLong(index -> index.keys().heapBytes()).sum();
  }

  @Override
  public void close() {
    drop((key, index) -> true);
  }

  private Index indexOf(FrozenTable table, Set<Integer> key) {
    return indexes.computeIfAbsent(
        key,
        any ->
            new Index(
                readingOf(table, key),
                new KeyIndex(folder, data::containsKey),
                new RoaringBitmap()));
  }

  private boolean drop(BiPredicate<Set<Integer>, Index> unwanted) {
    List<Set<Integer>> keys =
        indexes.entrySet().stream()
            .filter(index -> unwanted.test(index.getKey(), index.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    keys.forEach(key -> requireNonNull(indexes.remove(key)).keys().close());
    return !keys.isEmpty();
  }

  private static Reading readingOf(FrozenTable table, Set<Integer> key) {
    return new Reading(
        new KeyColumns(table, key).schema().asStruct(),
        table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
  }

  /** It begins again if the reader needs more memory, which does no harm to an index. */
  private static void read(
      FrozenTable table, Set<Integer> key, Runnable checkpoint, Consumer<KeyReader> work) {
    MemoryBudget memory = MemoryBudget.ofHeap();
    new ColumnScan(table, new KeyColumns(table, key).schema())
        .withEnoughMemory(
            reader -> {
              long needed = reader.reservedBytes();
              try (MemoryBudget.Lease lease =
                  needed == 0 ? memory.emptyLease() : memory.reserve(needed, checkpoint)) {
                work.accept(reader);
              }
            });
  }
}
