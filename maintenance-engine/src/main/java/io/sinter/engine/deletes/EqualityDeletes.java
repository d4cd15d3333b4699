package io.sinter.engine.deletes;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.storage.Records;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows of data files that equality deletes remove, reading only the key columns. */
public final class EqualityDeletes {
  private final Table table;
  private final Runnable checkpoint;

  public EqualityDeletes(Table table, Runnable checkpoint) {
    this.table = table;
    this.checkpoint = checkpoint;
  }

  /**
   * The matched positions of each of {@code files}, which must all be in one partition.
   *
   * @param deletesOf the equality deletes that apply to a file
   */
  public Map<String, RoaringBitmap> match(
      Collection<DataFile> files, Function<DataFile, List<DeleteFile>> deletesOf) {
    Map<String, RoaringBitmap> matched = new HashMap<>();
    Map<Set<Integer>, Map<String, DeleteFile>> deletesByKey = new HashMap<>();
    Map<Set<Integer>, Set<DataFile>> targetsByKey = new HashMap<>();
    for (DataFile file : files) {
      matched.put(file.location(), new RoaringBitmap());
      for (DeleteFile deletes : deletesOf.apply(file)) {
        Set<Integer> ids = Set.copyOf(deletes.equalityFieldIds());
        // One path may be listed twice, and then its later sequence number counts.
        deletesByKey
            .computeIfAbsent(ids, key -> new HashMap<>())
            .merge(
                deletes.location(),
                deletes,
                BinaryOperator.maxBy(Comparator.comparing(DeleteFile::dataSequenceNumber)));
        targetsByKey.computeIfAbsent(ids, key -> new LinkedHashSet<>()).add(file);
      }
    }
    deletesByKey.forEach(
        (ids, deletes) -> {
          KeyColumns columns = new KeyColumns(table, ids);
          Map<List<@Nullable Object>, Long> newest = load(columns, deletes.values());
          for (DataFile file : requireNonNull(targetsByKey.get(ids))) {
            probe(columns, newest, file, requireNonNull(matched.get(file.location())));
          }
        });
    return matched;
  }

  private Map<List<@Nullable Object>, Long> load(KeyColumns columns, Collection<DeleteFile> files) {
    Map<List<@Nullable Object>, Long> newest = new HashMap<>();
    for (DeleteFile file : files) {
      checkpoint.run();
      try (CloseableIterable<Record> rows = Records.ofDeletes(table, file, columns.schema())) {
        rows.forEach(row -> newest.merge(columns.of(row), file.dataSequenceNumber(), Math::max));
      } catch (IOException | RuntimeException e) {
        throw Records.unreadable(file, e);
      }
    }
    return newest;
  }

  private void probe(
      KeyColumns columns,
      Map<List<@Nullable Object>, Long> newest,
      DataFile file,
      RoaringBitmap matched) {
    checkpoint.run();
    try (CloseableIterable<Record> rows = Records.ofData(table, file, columns.schema())) {
      int position = 0;
      for (Record row : rows) {
        if (newest.getOrDefault(columns.of(row), -1L) > file.dataSequenceNumber()) {
          matched.add(position);
        }
        position++;
      }
    } catch (IOException | RuntimeException e) {
      throw Records.unreadable(file, e);
    }
  }
}
