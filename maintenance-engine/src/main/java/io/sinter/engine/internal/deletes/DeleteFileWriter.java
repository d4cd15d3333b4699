package io.sinter.engine.internal.deletes;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.OutputFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes position deletes, one file for each data file. Asked for the same deletes again, as when a
 * commit is tried on a new head, it gives the file that it already wrote.
 */
public final class DeleteFileWriter {
  /** The label in the names of the files. */
  public static final String LABEL = "deletes";

  private record Key(int formatVersion, String dataFile, RoaringBitmap positions) {}

  private final OutputFiles files;
  private final Map<Key, DeleteFile> written = new HashMap<>();

  public DeleteFileWriter(OutputFiles files) {
    this.files = files;
  }

  /** A deletion vector from format version 3 on, and a position-delete file before that. */
  public DeleteFile write(FrozenTable table, DataFile target, RoaringBitmap positions) {
    return written.computeIfAbsent(
        new Key(table.formatVersion(), target.location(), positions),
        key -> {
          PartitionSpec spec = requireNonNull(table.specs().get(target.specId()));
          try {
            return table.formatVersion() >= 3
                ? writeVector(spec, target, positions)
                : writeRows(table, spec, target, positions);
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot write the deletes of " + target.location(), e);
          }
        });
  }

  @SuppressWarnings("deprecation") // The other constructor chooses the name of the file itself.
  private DeleteFile writeVector(PartitionSpec spec, DataFile target, RoaringBitmap positions)
      throws IOException {
    OutputFile file = files.newContentFile(LABEL, FileFormat.PUFFIN, spec, target.partition());
    BaseDVFileWriter writer = new BaseDVFileWriter(() -> file, location -> null);
    try (writer) {
      for (int position : positions) {
        writer.delete(target.location(), position, spec, target.partition());
      }
    }
    return writer.result().deleteFiles().get(0);
  }

  private DeleteFile writeRows(
      Table table, PartitionSpec spec, DataFile target, RoaringBitmap positions)
      throws IOException {
    OutputFile file = files.newContentFile(LABEL, FileFormat.PARQUET, spec, target.partition());
    return PositionDeleteFile.write(file, table.properties(), spec, target, positions);
  }
}
