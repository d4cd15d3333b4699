package io.sinter.engine.columnar;

import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.Source;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One merge: cuts its sources into slices, and hands them to the output a step at a time. */
final class Merge {

  private static final BitSet NONE_DELETED = new BitSet();

  private final MergeTask task;
  private final Columns columns;
  private final ReadLimits limits;
  private final Steps output;
  private final List<ColumnReader> readers;
  private final Map<String, Long> bytesByPath = new TreeMap<>();
  private final List<OutputRowGroup.Slice> step = new ArrayList<>();

  private double wantedBytes;
  private double liveBytes;
  private long liveRows;

  /** How much of the window the step has used up, in memory and in work. */
  private double usedBytes;

  Merge(MergeTask task, Columns columns, ReadLimits limits, Steps output) {
    this.task = task;
    this.columns = columns;
    this.limits = limits;
    this.output = output;
    this.readers = ColumnReader.of(columns);
    this.wantedBytes = output.stepBytes();
  }

  /** Gives the input bytes by the path that they took. */
  Map<String, Long> run() {
    try (FilesAhead files = new FilesAhead(task, columns, limits)) {
      while (files.hasNext()) {
        task.checkpoint().run();
        FilesAhead.Opened opened = files.next();
        Source source = opened.source();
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

  private void add(Source source, ProjectedFile file, long heldBytes) {
    ShreddedVariants variants =
        file instanceof ProjectedParquet parquet ? parquet.variants() : null;
    boolean mayCopy = task.mayCopyRowGroups() && variants == null;
    double used = 0;
    for (InputRowGroup group; (group = file.next()) != null; ) {
      long first = group.firstRow();
      long deleted = source.deleted().rangeCardinality(first, first + group.rows());
      if (deleted < group.rows()
          && !(deleted == 0
              && mayCopy
              && group instanceof ParquetRowGroup stored
              && copy(stored))) {
        addRowGroup(group, source.deleted(), variants);
        used += group.compressedBytes();
      }
    }
    // A small file stays in memory whole, footer and all, until its step is done.
    usedBytes += Math.max(0, heldBytes - used);
    encodeStepIfFull();
  }

  private boolean copy(ParquetRowGroup group) {
    if (!(output instanceof RollingOutput files) || !files.hasPlaceFor(group)) {
      return false;
    }
    Map<Integer, CopiedChunk> copies = files.copiable(group);
    if (copies.isEmpty()) {
      return false;
    }
    encodeStep();
    // That step may have taken the room in the file.
    if (!files.hasPlaceFor(group)) {
      return false;
    }
    files.copy(
        copies,
        (column, sink) -> readers.get(column).read(group, 0, group.rows(), NONE_DELETED, sink),
        group.rows());
    wantedBytes = output.stepBytes();
    long bytes = copies.values().stream().mapToLong(CopiedChunk::bytes).sum();
    bytesByPath.merge("copied", bytes, Long::sum);
    bytesByPath.merge("columnar", -bytes, Long::sum);
    return true;
  }

  private void addRowGroup(
      InputRowGroup group, RoaringBitmap deleted, @Nullable ShreddedVariants variants) {
    double bytesPerRow = Math.max(1, group.compressedBytes()) / (double) group.rows();
    double usePerRow =
        Math.max(
            leastUsePerRow(),
            Math.max((double) group.heldBytes(), group.decodedBytes() / output.maxInflation())
                / group.rows());
    for (int done = 0; done < group.rows(); ) {
      double fitting =
          Math.min(
              (wantedBytes - liveBytes) / bytesPerRow,
              (limits.windowBytes() - usedBytes) / usePerRow);
      int from = done;
      int rows = (int) Math.min(group.rows() - from, Math.max(1, Math.ceil(fitting)));
      BitSet mask = mask(deleted, group.firstRow() + from, rows);
      InputRowGroup whole = variants == null ? null : variants.read(group.firstRow() + from, rows);
      step.add(
          (column, sink) -> {
            if (whole != null && group.recipe(column) instanceof Recipe.Unshred) {
              readers.get(column).read(whole, 0, rows, mask, sink);
            } else {
              readers.get(column).read(group, from, rows, mask, sink);
            }
          });
      int live = rows - mask.cardinality();
      liveRows += live;
      liveBytes += live * bytesPerRow;
      usedBytes += rows * usePerRow;
      done += rows;
      encodeStepIfFull();
    }
  }

  private double leastUsePerRow() {
    return limits.windowBytes() / (double) output.maxRows();
  }

  /** The deleted ones among some rows, counted from the first. */
  static BitSet mask(RoaringBitmap deleted, int first, int rows) {
    if (!deleted.intersects(first, (long) first + rows)) {
      return NONE_DELETED;
    }
    BitSet mask = new BitSet(rows);
    deleted.forEachInRange(first, rows, position -> mask.set(position - first));
    return mask;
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
    }
    step.clear();
    liveRows = 0;
    liveBytes = 0;
    usedBytes = 0;
    wantedBytes = output.stepBytes();
  }
}
