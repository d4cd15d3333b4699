package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One merge: cuts its sources into slices, and hands them to the output a step at a time. */
final class MergeOperation {

  private static final BitSet NONE_DELETED = new BitSet();

  private final MergeTask task;
  private final OutputColumns columns;
  private final ReadLimits limits;
  private final MergeSink output;
  private final List<ColumnReader> readers;
  private final StepMeter meter;
  private final Map<String, Long> bytesByPath = new TreeMap<>();
  private final List<OutputRowGroup.Slice> step = new ArrayList<>();

  private final long allRows;
  private long rowsDone;
  private double wantedBytes;
  private double liveBytes;
  private long liveRows;

  /** How much of the window the step has used up, in memory and in work. */
  private double usedBytes;

  MergeOperation(MergeTask task, OutputColumns columns, ReadLimits limits, MergeSink output) {
    this.task = task;
    this.columns = columns;
    this.limits = limits;
    this.output = output;
    this.readers = ColumnReader.of(columns);
    this.meter = new StepMeter(limits, (long) limits.windowBytes() * output.maxExpansion());
    this.allRows = task.liveRows();
    this.wantedBytes = output.stepBytes();
  }

  /** Gives the input bytes by the path that they took. */
  Map<String, Long> run() {
    requireRoomForColumns();
    try (FilePrefetcher files = new FilePrefetcher(task, columns, limits)) {
      while (files.hasNext()) {
        task.checkpoint().run();
        FilePrefetcher.Opened opened = files.next();
        MergeInput source = opened.source();
        FileFormat format = source.file().format();
        bytesByPath.merge(
            format == FileFormat.PARQUET ? "columnar" : "record: the file is " + format,
            source.file().fileSizeInBytes(),
            Long::sum);
        try (ProjectedFile file = opened.file()) {
          add(source, file, files.heldBytes(source));
        }
      }
    }
    encodeStep();
    return bytesByPath;
  }

  private void requireRoomForColumns() {
    long bytes = (long) readers.size() * MergeMemory.FIXED_COLUMN_BYTES;
    if (!task.sources().isEmpty() && bytes > limits.memory().mostBytes()) {
      throw BadInputException.withFile(
          task.sources().get(0).file(),
          limits
              .memory()
              .exceeded("the state of its " + readers.size() + " columns", bytes, bytes));
    }
  }

  private void add(MergeInput source, ProjectedFile file, long heldBytes) {
    ShreddedVariants variants =
        file instanceof ProjectedParquetFile parquet ? parquet.variants() : null;
    boolean mayCopy = task.mayCopyRowGroups() && variants == null && !limits.spillsAll();
    double used = 0;
    for (InputRowGroup group; (group = file.next()) != null; ) {
      long first = group.firstRow();
      long deleted = source.deleted().rangeCardinality(first, first + group.rows());
      if (deleted < group.rows()
          && !(deleted == 0
              && mayCopy
              && group instanceof ParquetRowGroup stored
              && tryCopy(stored))) {
        addOrSpill(group, source.deleted(), variants);
        used += group.heldBytes();
      }
    }
    // A small file stays in memory whole, footer and all, until its step is done.
    usedBytes += Math.max(0, heldBytes - used);
    encodeStepIfFull();
  }

  private boolean tryCopy(ParquetRowGroup group) {
    if (!(output instanceof RollingOutput files) || !files.canCopy(group)) {
      return false;
    }
    Map<Integer, CopiedChunk> copies = files.copyableChunks(group);
    if (copies.isEmpty()) {
      return false;
    }
    encodeStep();
    // That step may have taken the room in the file.
    if (!files.canCopy(group)) {
      return false;
    }
    StepMeter whole = new StepMeter(limits, group.compressedBytes() * output.maxExpansion());
    files.copy(
        copies,
        (column, sink) ->
            readers
                .get(column)
                .read(
                    group,
                    0,
                    group.rows(),
                    NONE_DELETED,
                    whole.watch(columns.leaves().get(column), sink)),
        group.rows());
    countDone(group.rows());
    wantedBytes = output.stepBytes();
    long bytes = copies.values().stream().mapToLong(CopiedChunk::bytes).sum();
    bytesByPath.merge("copied", bytes, Long::sum);
    bytesByPath.merge("columnar", -bytes, Long::sum);
    return true;
  }

  private void addOrSpill(
      InputRowGroup group, RoaringBitmap deleted, @Nullable ShreddedVariants variants) {
    InputRowGroup rows = group;
    if (group instanceof ParquetRowGroup stored && stored.needsSpilling()) {
      encodeStep();
      rows = stored.spill();
      bytesByPath.merge("spilled", stored.compressedBytes(), Long::sum);
      bytesByPath.merge("columnar", -stored.compressedBytes(), Long::sum);
    }
    if (rows instanceof SpilledRowGroup spilled) {
      spilled.requireRoom(output.rowCopies());
      addRowGroup(spilled, deleted, variants);
      encodeStep();
      spilled.close();
    } else {
      addRowGroup(rows, deleted, variants);
    }
  }

  private void addRowGroup(
      InputRowGroup group, RoaringBitmap deleted, @Nullable ShreddedVariants variants) {
    double bytesPerRow = Math.max(1, group.compressedBytes()) / (double) group.rows();
    double usePerRow =
        Math.max(
            minBytesPerRow(),
            Math.max((double) group.heldBytes(), group.decodedBytes() / output.maxExpansion())
                / group.rows());
    for (int done = 0; done < group.rows(); ) {
      double fitting =
          Math.min(
              (wantedBytes - liveBytes) / bytesPerRow,
              (limits.windowBytes() - usedBytes) / usePerRow);
      int from = done;
      int most = (int) Math.min(group.rows() - from, Math.max(1, Math.ceil(fitting)));
      RowSizes sizes = group instanceof SpilledRowGroup spilled ? spilled.sizes() : null;
      double room = (limits.windowBytes() - usedBytes) * output.maxExpansion();
      int rows = sizes == null ? most : sizes.rowsWithin(from, most, room);
      BitSet mask = deletedMask(deleted, group.firstRow() + from, rows);
      InputRowGroup whole = variants == null ? null : variants.read(group.firstRow() + from, rows);
      step.add(
          (column, sink) -> {
            if (whole != null && group.mapping(column) instanceof ColumnMapping.Unshred) {
              readers.get(column).read(whole, 0, rows, mask, sink);
            } else {
              read(column, group, from, rows, mask, sink);
            }
          });
      int live = rows - mask.cardinality();
      liveRows += live;
      liveBytes += live * bytesPerRow;
      double exactUse =
          sizes == null ? 0 : sizes.bytesOf(from, rows) / (double) output.maxExpansion();
      usedBytes += Math.max(rows * usePerRow, exactUse);
      done += rows;
      encodeStepIfFull();
    }
  }

  private void read(
      int column,
      InputRowGroup group,
      int from,
      int rows,
      BitSet mask,
      Consumer<ColumnBatch> sink) {
    ColumnReader reader = readers.get(column);
    if (group instanceof ParquetRowGroup) {
      reader.read(group, from, rows, mask, meter.watch(columns.leaves().get(column), sink));
    } else if (group instanceof SpilledRowGroup spilled && spilled.hasLargeRows(column)) {
      synchronized (this) {
        reader.read(group, from, rows, mask, sink);
      }
    } else {
      reader.read(group, from, rows, mask, sink);
    }
  }

  private double minBytesPerRow() {
    return limits.windowBytes() / (double) output.maxRows();
  }

  /** The deleted ones among some rows, counted from the first. */
  static BitSet deletedMask(RoaringBitmap deleted, int first, int rows) {
    if (!deleted.intersects(first, (long) first + rows)) {
      return NONE_DELETED;
    }
    BitSet mask = new BitSet(rows);
    deleted.forEachInRange(first, rows, position -> mask.set(position - first));
    return mask;
  }

  private void countDone(long rows) {
    rowsDone += rows;
    task.checkpoint().reached(rowsDone / (double) Math.max(1, allRows));
  }

  private void encodeStepIfFull() {
    if (liveBytes >= wantedBytes || usedBytes >= limits.windowBytes()) {
      encodeStep();
    }
  }

  private void encodeStep() {
    task.checkpoint().run();

    if (!step.isEmpty()) {
      output.write(step, liveRows, liveBytes);
      countDone(liveRows);
    }
    step.clear();
    meter.endStep();
    liveRows = 0;
    liveBytes = 0;
    usedBytes = 0;
    wantedBytes = output.stepBytes();
  }
}
