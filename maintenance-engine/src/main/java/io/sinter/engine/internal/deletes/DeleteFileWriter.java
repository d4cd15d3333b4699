package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Comparators;
import org.roaringbitmap.RoaringBitmap;

/** Writes position deletes in the form that the table's format version demands. */
public final class DeleteFileWriter {
  /** The label in the names of the files for the main branch. */
  public static final String LABEL = "deletes";

  private record Key(int formatVersion, String dataFile, RoaringBitmap positions) {}

  private final OutputFiles files;
  private final String label;
  private final Map<Key, DeleteFile> written = new HashMap<>();

  public DeleteFileWriter(OutputFiles files) {
    this(files, LABEL);
  }

  public DeleteFileWriter(OutputFiles files, String label) {
    this.files = files;
    this.label = label;
  }

  /**
   * A deletion vector from format version 3 on, and a position-delete file before that. Asked for
   * the same deletes again, as when a commit is tried on a new head, it gives the file that it
   * wrote.
   */
  public DeleteFile write(FrozenTable table, DataFile target, RoaringBitmap positions) {
    return written.computeIfAbsent(
        new Key(table.formatVersion(), target.location(), positions),
        key ->
            table.formatVersion() >= 3
                ? writeVectors(table, Map.of(target, toVector(positions))).get(0)
                : writeRows(table, Map.of(target, positions)));
  }

  public static PositionDeleteIndex toVector(RoaringBitmap positions) {
    return Deletes.toPositionIndex(
        CloseableIterable.transform(
            CloseableIterable.withNoopClose(positions), Integer::longValue));
  }

  /** One Puffin file, for data files of one partition. */
  @SuppressWarnings("deprecation") // The other constructor chooses the name of the file itself.
  public List<DeleteFile> writeVectors(
      FrozenTable table, Map<DataFile, PositionDeleteIndex> deleted) {
    DataFile any = deleted.keySet().iterator().next();
    PartitionSpec spec = table.spec(any.specId());
    OutputFile file = files.newContentFile(label, FileFormat.PUFFIN, spec, any.partition());
    BaseDVFileWriter writer = new BaseDVFileWriter(() -> file, location -> null);
    try (writer) {
      deleted.forEach(
          (target, rows) -> writer.delete(target.location(), rows, spec, target.partition()));
    } catch (IOException e) {
      throw failure(any, e);
    }
    return writer.result().deleteFiles();
  }

  /** One Parquet file, for data files of one partition. */
  public DeleteFile writeRows(FrozenTable table, Map<DataFile, RoaringBitmap> deleted) {
    DataFile any = deleted.keySet().iterator().next();
    PartitionSpec spec = table.spec(any.specId());
    SortedMap<String, RoaringBitmap> sorted = new TreeMap<>(Comparators.charSequences());
    deleted.forEach((target, rows) -> sorted.put(target.location(), rows));
    OutputFile file = files.newContentFile(label, FileFormat.PARQUET, spec, any.partition());
    try {
      return PositionDeleteFile.write(file, table.properties(), spec, any.partition(), sorted);
    } catch (IOException e) {
      throw failure(any, e);
    }
  }

  private static UncheckedIOException failure(DataFile target, IOException cause) {
    return new UncheckedIOException("Cannot write the deletes of " + target.location(), cause);
  }
}
