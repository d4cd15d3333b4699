package io.sinter.engine.columnar;

import java.io.IOException;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.jspecify.annotations.Nullable;

/** An open Avro or ORC file, which is decoded a stretch of rows at a time. */
final class ProjectedRows implements ProjectedFile {
  private static final int MAX_ROWS = 1 << 15;

  private final ContentFile<?> file;
  private final ReadLimits limits;
  private final WatchedStream stream;
  private final RowDecoder decoder;
  private final List<Recipe> recipes;
  private int nextRow;
  private boolean ended;

  ProjectedRows(Columns columns, ContentFile<?> file, ReadLimits limits, RowDecoder.Opener format) {
    this.file = file;
    this.limits = limits;
    this.stream = new WatchedStream(columns.table().io(), file);
    try {
      this.decoder = format.open(stream, file.fileSizeInBytes());
      this.recipes = columns.recipes(file, decoder.schema());
    } catch (IOException | RuntimeException e) {
      stream.close();
      throw stream.blame(e);
    }
  }

  @Override
  public @Nullable InputRowGroup next() {
    try {
      return decode();
    } catch (IOException | RuntimeException e) {
      throw BadInputException.naming(file, stream.blame(e));
    }
  }

  private @Nullable InputRowGroup decode() throws IOException {
    RowShredder shredder =
        new RowShredder(decoder.schema().columnCount(), recipes, limits.maxPageBytes());
    int first = nextRow;
    while (!ended && nextRow - first < MAX_ROWS && shredder.bytes() < limits.windowBytes()) {
      ended = !decoder.readRow(shredder);
      nextRow = Math.addExact(nextRow, ended ? 0 : 1);
    }
    // Avro takes a file that was cut short for a whole one with fewer rows.
    if (ended ? !ProjectedFile.holdsItsRows(file, nextRow) : isOverlong()) {
      throw BadInputException.wrongRowCount(file, nextRow);
    }
    return nextRow == first
        ? null
        : new HeldRowGroup(
            file, first, nextRow - first, shredder.bytes(), recipes, shredder.columns());
  }

  private boolean isOverlong() {
    return file.content() == FileContent.DATA && nextRow > file.recordCount();
  }

  @Override
  public void close() {
    try (stream) {
      decoder.close();
    } catch (IOException e) {
      throw BadInputException.naming(file, e);
    }
  }
}
