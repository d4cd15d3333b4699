package io.sinter.engine.internal.readable;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.readable.TrackedFiles.Tracked;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that equality deletes take from one partition, and the files in which the view says so.
 */
final class PartitionDeletes {
  /** One position-delete file, for any number of data files. */
  private record Layer(DeleteFile file, Map<DataFile, RoaringBitmap> rows) {}

  /** A data file's vector, which also holds the position deletes that main has for it. */
  private record Vector(DeleteFile file, PositionDeleteIndex rows) {}

  private final Map<Tracked, RoaringBitmap> matched = new HashMap<>();
  private final Map<Tracked, RoaringBitmap> unwritten = new HashMap<>();
  private final List<Layer> layers = new ArrayList<>();
  private final Map<String, Vector> vectors = new HashMap<>();

  void add(Tracked file, int position) {
    if (matched.computeIfAbsent(file, key -> new RoaringBitmap()).checkedAdd(position)) {
      unwritten.computeIfAbsent(file, key -> new RoaringBitmap()).add(position);
    }
  }

  void remove(Tracked file) {
    if (matched.remove(file) != null) {
      forgetFiles();
    }
  }

  /**
   * Has all its files written anew. Even vectors cannot be dropped singly, because PyIceberg
   * applies every vector in a Puffin file that it opens, and so also one that hides too much by
   * now.
   */
  void forgetFiles() {
    layers.clear();
    vectors.clear();
    unwritten.clear();
    matched.forEach((file, rows) -> unwritten.put(file, rows.clone()));
  }

  boolean hasVectors() {
    return !vectors.isEmpty();
  }

  boolean hasVectorFor(String location) {
    return vectors.containsKey(location);
  }

  boolean hasUnwritten() {
    return !unwritten.isEmpty();
  }

  /** The data files that {@link #writeVectors} will give their first vector. */
  List<Tracked> lackingVectors() {
    return unwritten.keySet().stream().filter(data -> !hasVectorFor(data.file.location())).toList();
  }

  /**
   * Writes the new rows into one file, with those of the earlier files that are not much larger. A
   * row is so written a logarithmic number of times, and readers open as few files.
   */
  void writeLayer(FrozenTable table, DeleteFileWriter writer) {
    Map<DataFile, RoaringBitmap> rows = new HashMap<>();
    unwritten.forEach((data, positions) -> rows.put((DataFile) data.file, positions));
    long count = rows.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    while (!layers.isEmpty() && layers.get(layers.size() - 1).file().recordCount() <= 2 * count) {
      Layer last = layers.remove(layers.size() - 1);
      last.rows()
          .forEach(
              (data, positions) ->
                  rows.merge(data, positions, (one, other) -> RoaringBitmap.or(one, other)));
      count += last.file().recordCount();
    }
    layers.add(new Layer(writer.writeRows(table, rows), rows));
    unwritten.clear();
  }

  /** {@code ofMain} has the deleted positions of the files that are {@link #lackingVectors}. */
  void writeVectors(FrozenTable table, DeleteFileWriter writer, Map<String, RoaringBitmap> ofMain) {
    Map<DataFile, PositionDeleteIndex> changed = new HashMap<>();
    Map<String, PositionDeleteIndex> byLocation = new HashMap<>();
    unwritten.forEach(
        (data, positions) -> {
          String location = data.file.location();
          Vector known = vectors.get(location);
          PositionDeleteIndex rows =
              known == null
                  ? DeleteFileWriter.toVector(requireNonNull(ofMain.get(location)))
                  : known.rows();
          positions.forEach((int position) -> rows.delete(position));
          changed.put((DataFile) data.file, rows);
          byLocation.put(location, rows);
        });
    for (DeleteFile vector : writer.writeVectors(table, changed)) {
      String location = vector.referencedDataFile();
      vectors.put(location, new Vector(vector, requireNonNull(byLocation.get(location))));
    }
    unwritten.clear();
  }

  Stream<DeleteFile> files() {
    return Stream.concat(
        layers.stream().map(Layer::file), vectors.values().stream().map(Vector::file));
  }

  /** Each matched row is also in a layer, a vector or {@code unwritten}. */
  long heapBytes() {
    return matched.values().stream().mapToLong(rows -> 200 + 2 * rows.getLongSizeInBytes()).sum()
        + vectors.values().stream()
            .mapToLong(vector -> TrackedFiles.FILE_BYTES + vector.file().contentSizeInBytes())
            .sum();
  }
}
