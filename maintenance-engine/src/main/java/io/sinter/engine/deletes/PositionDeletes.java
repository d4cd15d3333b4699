package io.sinter.engine.deletes;

import io.sinter.engine.layout.FileId;
import io.sinter.engine.storage.Records;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Reads position-delete files and deletion vectors. */
public final class PositionDeletes {
  private PositionDeletes() {}

  /** The deleted positions of each data file that {@code file} names. */
  public static Map<String, RoaringBitmap> read(Table table, DeleteFile file) {
    try {
      return ContentFileUtil.isDV(file) ? readVector(table, file) : readRows(table, file);
    } catch (IOException | RuntimeException e) {
      throw Records.unreadable(file, e);
    }
  }

  /**
   * The deleted positions of each of {@code files}. A delete file is read once, however many of
   * them it names.
   */
  public static Map<String, RoaringBitmap> of(
      Table table, Collection<DataFile> files, Function<DataFile, List<DeleteFile>> deletesOf) {
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    Map<FileId, Map<String, RoaringBitmap>> read = new HashMap<>();
    for (DataFile file : files) {
      RoaringBitmap positions = new RoaringBitmap();
      for (DeleteFile deletes : deletesOf.apply(file)) {
        RoaringBitmap named =
            read.computeIfAbsent(FileId.of(deletes), id -> read(table, deletes))
                .get(file.location());
        if (named != null) {
          positions.or(named);
        }
      }
      // Readers ignore a position past the end of the file.
      positions.remove(Math.min(file.recordCount(), 1L << 31), 1L << 31);
      deleted.put(file.location(), positions);
    }
    return deleted;
  }

  private static Map<String, RoaringBitmap> readVector(Table table, DeleteFile vector)
      throws IOException {
    InputFile puffin = table.io().newInputFile(vector.location(), vector.fileSizeInBytes());
    if (vector.contentOffset() + vector.contentSizeInBytes() > puffin.getLength()) {
      throw new IOException("its vector at " + vector.contentOffset() + " runs past the end");
    }
    byte[] blob = new byte[Math.toIntExact(vector.contentSizeInBytes())];
    try (SeekableInputStream stream = puffin.newStream()) {
      stream.seek(vector.contentOffset());
      IOUtil.readFully(stream, blob, 0, blob.length);
    }
    RoaringBitmap positions = new RoaringBitmap();
    PositionDeleteIndex.deserialize(blob, vector).forEach(position -> add(positions, position));
    return Map.of(vector.referencedDataFile(), positions);
  }

  private static Map<String, RoaringBitmap> readRows(Table table, DeleteFile file)
      throws IOException {
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    try (CloseableIterable<Record> rows =
        Records.ofDeletes(table, file, DeleteSchemaUtil.pathPosSchema())) {
      for (Record row : rows) {
        add(
            deleted.computeIfAbsent(row.get(0).toString(), key -> new RoaringBitmap()),
            row.get(1, Long.class));
      }
    }
    return deleted;
  }

  private static void add(RoaringBitmap positions, long position) {
    if (position < 0 || position > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "it deletes position " + position + ", which is out of range");
    }
    positions.add((int) position);
  }
}
