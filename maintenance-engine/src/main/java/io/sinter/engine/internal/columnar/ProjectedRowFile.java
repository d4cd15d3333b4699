package io.sinter.engine.internal.columnar;

import java.io.IOException;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.jspecify.annotations.Nullable;

/** An open Avro or ORC file, which is decoded a stretch of rows at a time. */
final class ProjectedRowFile implements ProjectedFile {
  private static final int MAX_ROWS = 1 << 15;

  private final ContentFile<?> file;
  private final ReadLimits limits;
  private final FailureTrackingStream stream;
  private final RowDecoder decoder;
  private final List<ColumnMapping> mappings;
  private int nextRow;
  private boolean ended;

  ProjectedRowFile(
      OutputColumns columns, ContentFile<?> file, ReadLimits limits, RowDecoder.Opener format) {
    this.file = file;
    this.limits = limits;
    this.stream = new FailureTrackingStream(columns.table().io(), file);
    try {
      this.decoder = format.open(stream, file.fileSizeInBytes());
      this.mappings = columns.mappings(file, decoder.schema());
    } catch (IOException | RuntimeException e) {
      stream.close();
      throw stream.classifyFailure(e);
    }
  }

  @Override
  public @Nullable InputRowGroup next() {
    try {
      return decode();
    } catch (IOException | RuntimeException e) {
      throw BadInputException.withFile(file, stream.classifyFailure(e));
    }
  }

  private @Nullable InputRowGroup decode() throws IOException {
    RowShredder shredder =
        new RowShredder(decoder.schema().columnCount(), mappings, limits.maxPageBytes());
    int first = nextRow;
    while (!ended && nextRow - first < MAX_ROWS && shredder.bytes() < limits.windowBytes()) {
      ended = !decoder.readRow(shredder);
      nextRow = Math.addExact(nextRow, ended ? 0 : 1);
    }
    // Avro takes a file that was cut short for a whole one with fewer rows.
    if (ended ? !ProjectedFile.matchesRowCount(file, nextRow) : hasExtraRows()) {
      throw BadInputException.wrongRowCount(file, nextRow);
    }
    return nextRow == first
        ? null
        : new BufferedRowGroup(
            file, first, nextRow - first, shredder.bytes(), mappings, shredder.columns());
  }

  private boolean hasExtraRows() {
    return file.content() == FileContent.DATA && nextRow > file.recordCount();
  }

  @Override
  public void close() {
    try (stream) {
      decoder.close();
    } catch (IOException e) {
      throw BadInputException.withFile(file, e);
    }
  }
}
