package io.sinter.engine.internal.columnar;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.jspecify.annotations.Nullable;

/**
 * An open Avro or ORC file, which is decoded a stretch of rows at a time. An ORC file whose fields
 * cannot all be open at once is spilled.
 */
final class ProjectedRowFile implements ProjectedFile {
  private static final int MAX_ROWS = 1 << 15;

  private final ContentFile<?> file;
  private final ReadLimits limits;
  private final FailureTrackingStream stream;
  private final RowDecoder decoder;
  private final List<ColumnMapping> mappings;
  private final List<RowDecoder.FieldCost> wantedFields;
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
      BitSet wanted = new BitSet();
      mappings.stream()
          .map(ColumnMapping::storedColumn)
          .filter(Objects::nonNull)
          .forEach(stored -> wanted.set(stored.index()));
      this.wantedFields =
          decoder.fieldCosts().stream()
              .filter(field -> !wanted.get(field.first(), field.end()).isEmpty())
              .toList();
    } catch (IOException | RuntimeException e) {
      stream.close();
      throw stream.classifyFailure(e);
    }
  }

  @Override
  public @Nullable InputRowGroup next() {
    try {
      if (nextRow == 0) {
        long bytes = wantedFields.stream().mapToLong(RowDecoder.FieldCost::bytes).sum();
        if (!limits.memory().allows((double) bytes)
            && limits.spilling() != null
            && file.recordCount() > 0) {
          return spill();
        }
        limits.memory().require("a stripe", bytes, bytes);
      }
      return next(mappings);
    } catch (MemoryExceededException | UncheckedIOException e) {
      throw BadInputException.withFile(file, e);
    }
  }

  /** Reads the whole file once for each slice of fields that fits into memory. */
  private SpilledRowGroup spill() {
    SpilledRowGroup spilled =
        new SpilledRowGroup(
            file,
            0,
            Math.toIntExact(file.recordCount()),
            file.fileSizeInBytes(),
            0,
            mappings,
            limits);
    for (int first = 0, end; first < wantedFields.size(); first = end) {
      long bytes = 0;
      for (end = first; end < wantedFields.size(); end++) {
        RowDecoder.FieldCost field = wantedFields.get(end);
        long more =
            field.bytes() + (long) SpilledRowGroup.WRITER_BYTES * (field.end() - field.first());
        if (end > first && bytes + more > limits.memory().bytes() / 2) {
          break;
        }
        bytes += more;
      }
      limits.memory().require("a field's part of a stripe", bytes, bytes);
      spill(wantedFields.get(first).first(), wantedFields.get(end - 1).end(), spilled);
    }
    return spilled;
  }

  private void spill(int firstStored, int endStored, SpilledRowGroup target) {
    List<Integer> slice = new ArrayList<>();
    for (int column = 0; column < mappings.size(); column++) {
      StoredField.Column stored = mappings.get(column).storedColumn();
      if (stored != null && stored.index() >= firstStored && stored.index() < endStored) {
        slice.add(column);
      }
    }
    try {
      decoder.rewind();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    nextRow = 0;
    ended = false;
    List<ColumnMapping> kept = slice.stream().map(mappings::get).toList();
    for (InputRowGroup part; (part = next(kept)) != null; ) {
      target.add(part, slice);
    }
  }

  private @Nullable InputRowGroup next(List<ColumnMapping> kept) {
    try {
      return decode(kept);
    } catch (IOException | RuntimeException e) {
      throw BadInputException.withFile(file, stream.classifyFailure(e));
    }
  }

  private @Nullable InputRowGroup decode(List<ColumnMapping> kept) throws IOException {
    RowShredder shredder = new RowShredder(decoder.schema().columnCount(), kept, limits);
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
