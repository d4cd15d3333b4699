package io.sinter.engine.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.internal.columnar.ColumnScan;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.Causes;
import java.io.EOFException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Reads position-delete files and deletion vectors. */
public final class PositionDeleteReader {
  private PositionDeleteReader() {}

  /** The deleted positions of each data file that {@code file} names. */
  public static Map<String, RoaringBitmap> read(Table table, DeleteFile file) {
    return ContentFileUtil.isDV(file) ? readVector(table, file) : readRows(table, file);
  }

  /**
   * The deleted positions of each of {@code files}. A delete file is read once, however many of
   * them it names.
   */
  public static Map<String, RoaringBitmap> readAll(
      Table table, Collection<DataFile> files, Function<DataFile, List<DeleteFile>> deletesOf) {
    return readAll(
        table,
        files,
        deletesOf,
        refusal -> {
          throw refusal;
        });
  }

  /** Goes on after telling {@code refused} of a delete file, whose positions are then missing. */
  public static Map<String, RoaringBitmap> readAll(
      Table table,
      Collection<DataFile> files,
      Function<DataFile, List<DeleteFile>> deletesOf,
      Consumer<RefusedFileException> refused) {
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    Map<FileId, Map<String, RoaringBitmap>> read = new HashMap<>();
    for (DataFile file : files) {
      RoaringBitmap positions = new RoaringBitmap();
      for (DeleteFile deletes : deletesOf.apply(file)) {
        RoaringBitmap named =
            read.computeIfAbsent(FileId.of(deletes), id -> readOrReport(table, deletes, refused))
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

  private static Map<String, RoaringBitmap> readOrReport(
      Table table, DeleteFile file, Consumer<RefusedFileException> refused) {
    try {
      return read(table, file);
    } catch (RefusedFileException e) {
      refused.accept(e);
      return Map.of();
    }
  }

  private static Map<String, RoaringBitmap> readVector(Table table, DeleteFile vector) {
    InputFile puffin = table.io().newInputFile(vector.location(), vector.fileSizeInBytes());
    long end = vector.contentOffset() + vector.contentSizeInBytes();
    byte[] blob;
    try {
      if (end > puffin.getLength()) {
        throw new EOFException();
      }
      blob = new byte[Math.toIntExact(vector.contentSizeInBytes())];
      try (SeekableInputStream stream = puffin.newStream()) {
        stream.seek(vector.contentOffset());
        IOUtil.readFully(stream, blob, 0, blob.length);
      }
    } catch (IOException | RuntimeException e) {
      if (Causes.isNotFound(e) || (e instanceof EOFException && !puffin.exists())) {
        throw RefusedFileException.missing(vector);
      }
      // A connection that broke ends early too.
      if (e instanceof EOFException
          && end
              > Math.min(
                  vector.fileSizeInBytes(),
                  table.io().newInputFile(vector.location()).getLength())) {
        throw damaged(vector, "its vector at " + vector.contentOffset() + " runs past the end");
      }
      throw new IllegalStateException(
          "Cannot read " + vector.location() + ": " + e.getMessage(), e);
    }
    PositionDeleteIndex index;
    try {
      index = PositionDeleteIndex.deserialize(blob, vector);
    } catch (RuntimeException e) {
      throw damaged(vector, "its vector is not valid (" + e.getMessage() + ")");
    }
    RoaringBitmap positions = new RoaringBitmap();
    index.forEach(position -> add(vector, position, positions));
    return Map.of(vector.referencedDataFile(), positions);
  }

  private static Map<String, RoaringBitmap> readRows(Table table, DeleteFile file) {
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    new ColumnScan(table, DeleteSchemaUtil.pathPosSchema())
        .read(
            file,
            block -> {
              for (int row = 0; row < block.rows(); row++) {
                String path = new String(block.column(0).bytes(row), UTF_8);
                RoaringBitmap positions = deleted.computeIfAbsent(path, key -> new RoaringBitmap());
                add(file, block.column(1).number(row), positions);
              }
            });
    return deleted;
  }

  private static void add(DeleteFile file, long position, RoaringBitmap positions) {
    if (position < 0 || position > Integer.MAX_VALUE) {
      throw damaged(file, "it deletes position " + position + ", which is out of range");
    }
    positions.add((int) position);
  }

  private static RefusedFileException damaged(DeleteFile file, String problem) {
    return new RefusedFileException(file, RefusedFile.Cause.DAMAGED, problem, null);
  }
}
