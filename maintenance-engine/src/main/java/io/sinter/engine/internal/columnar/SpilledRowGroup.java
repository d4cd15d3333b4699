package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.SpillFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose columns cannot all be open at once. They are decoded to local disk, a slice of columns
 * at a time, which also shows how large each row is.
 */
final class SpilledRowGroup implements InputRowGroup {
  /** What a column takes while it is being written, beside its frame. */
  static final int WRITER_BYTES = 64 << 10;

  private static final int MIN_FRAME_BYTES = 8 << 10;

  private final ContentFile<?> file;
  private final int firstRow;
  private final int rows;
  private final long compressedBytes;
  private final long variantBytes;
  private final List<ColumnMapping> mappings;
  private final ReadLimits limits;
  private final ReadLimits.Spilling spilling;
  private final SpillFile frames;
  private final Runnable closeFrames;
  private final RowSizes sizes;
  private final Map<Integer, SpilledColumn> columns = new HashMap<>();
  private final Map<Integer, SpilledColumn.Writer> writers = new HashMap<>();

  /**
   * {@code variantBytes} is what the shredded variants of these rows take, which are not spilled.
   */
  SpilledRowGroup(
      ContentFile<?> file,
      int firstRow,
      int rows,
      long compressedBytes,
      long variantBytes,
      List<ColumnMapping> mappings,
      ReadLimits limits) {
    this.file = file;
    this.firstRow = firstRow;
    this.rows = rows;
    this.compressedBytes = compressedBytes;
    this.variantBytes = variantBytes;
    this.mappings = mappings;
    this.limits = limits;
    this.spilling = requireNonNull(limits.spilling());
    this.frames = limits.memory().newSpillFile();
    this.closeFrames = limits.memory().atClose(frames::close);
    this.sizes = new RowSizes(rows);
  }

  /** Adds the next rows of some columns, side by side. */
  void add(InputRowGroup part, List<Integer> slice) {
    spilling.checkpoint().run();
    boolean last = part.firstRow() + part.rows() == firstRow + rows;
    List<Runnable> work = new ArrayList<>();
    for (int column : slice) {
      SpilledColumn.Writer writer = writers.computeIfAbsent(column, this::newWriter);
      work.add(() -> copy(part.open(column, null), part.rows(), writer, last));
      if (last) {
        writers.remove(column);
      }
    }
    spilling.threads().runAll(work);
  }

  /** Throws unless the largest row fits, for a sink that holds so many copies of a row. */
  void requireRoom(int rowCopies) {
    long longest = columns.values().stream().mapToLong(SpilledColumn::longestValue).max().orElse(0);
    long largest =
        Math.min(
            sizes.largest(), columns.values().stream().mapToLong(SpilledColumn::largestRow).sum());
    long page = Math.max(longest, Math.min(largest, limits.windowBytes()));
    long needed = Math.max(rowCopies * largest, largest + (ReadMemory.VALUE_COPIES - 1) * page);
    try {
      limits.memory().require("a row", largest, needed);
    } catch (MemoryExceededException e) {
      throw BadInputException.withFile(file, e);
    }
  }

  /** Whether the column must be encoded while no other such column is. */
  boolean hasLargeRows(int column) {
    SpilledColumn spilled = columns.get(column);
    return spilled != null && spilled.largestRow() > limits.largeValueBytes();
  }

  RowSizes sizes() {
    return sizes;
  }

  void close() {
    closeFrames.run();
    limits
        .memory()
        .hold(-columns.values().stream().mapToLong(SpilledColumn::heldBytes).sum(), "a row group");
  }

  @Override
  public ContentFile<?> file() {
    return file;
  }

  @Override
  public int firstRow() {
    return firstRow;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long compressedBytes() {
    return compressedBytes;
  }

  @Override
  public long heldBytes() {
    return variantBytes;
  }

  @Override
  public double decodedBytes() {
    return (double) sizes.bytesOf(0, rows);
  }

  @Override
  public ColumnMapping mapping(int column) {
    return mappings.get(column);
  }

  @Override
  public EntrySource open(int column, @Nullable EntrySource spare) {
    return requireNonNull(columns.get(column)).open();
  }

  private SpilledColumn.Writer newWriter(int column) {
    SpilledColumn spilled =
        new SpilledColumn(
            requireNonNull(mappings.get(column).storedColumn()).leaf(), frames, limits.memory());
    columns.put(column, spilled);
    int frameBytes = Math.min(ValueSource.PIECE_BYTES, limits.windowBytes() / mappings.size());
    return spilled.new Writer(Math.max(MIN_FRAME_BYTES, frameBytes), sizes, spilling.checkpoint());
  }

  private static void copy(
      EntrySource source, int rows, SpilledColumn.Writer writer, boolean last) {
    ColumnBatch batch = ColumnBatch.ofThread();
    try {
      for (int done = 0; source.next(batch, rows - done); done += batch.rows) {
        writer.add(batch);
      }
    } finally {
      batch.forgetValues();
    }
    source.finish();
    if (last) {
      writer.finish();
    }
  }
}
