package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.MergeTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Decides where row groups and files end, and writes each row group while the next is encoded. */
final class RollingOutput implements MergeSink, AutoCloseable {

  private static final int MAX_EXPANSION = 8;

  /** Until the first step has shown the ratio, a high guess keeps that step small. */
  private static final int BEST_COMPRESSION = 100;

  /** Row maps hold positions as 32-bit numbers, and a sort may have more rows than that. */
  private static final long MAX_FILE_ROWS = Integer.MAX_VALUE - 2L * MAX_STEP_ROWS;

  /** A column chunk's entry in the footer. */
  private static final int FOOTER_BYTES_PER_CHUNK = 80;

  /** However small the share of memory, a footer may take this much. */
  private static final int MIN_FOOTER_BYTES = 4 << 20;

  /** A file or row group within this fraction of its size is full. */
  private static final double NEARLY = 0.95;

  private final MergeTask task;
  private final OutputColumns columns;
  private final WriteSettings settings;
  private final MergeMemory shares;
  private final MergeThreads threads;
  private final CompressionBudget compression;
  private final double inputBytesPerRow;
  private final List<DataFile> files = new ArrayList<>();
  private OutputRowGroup group;
  private @Nullable ParquetOutput file;
  private Future<?> writing = CompletableFuture.completedFuture(null);

  /** What a full row group takes in the file. */
  private double rowGroupBytes;

  private long rowsToCome;
  private long fileRows;
  private long fileBytes;

  /** What the open file holds in memory for its footer, its page indexes and its bloom filters. */
  private long footerBytes;

  /** What compression last made of open pages and dictionaries. */
  private double shrinkage = 1;

  private boolean shrinkageMeasured;

  /** Output bytes for each byte of input: overall or in the last step, whichever is more. */
  private double growth = 1;

  private double allInputBytes;
  private double allOutputBytes;

  /** {@code rows} is how many are to come, or where that is not known, at most how many. */
  RollingOutput(
      MergeTask task,
      long rows,
      OutputColumns columns,
      WriteSettings settings,
      MergeMemory shares,
      MergeThreads threads) {
    this.task = task;
    this.columns = columns;
    this.settings = settings;
    this.shares = shares;
    this.threads = threads;
    this.compression = new CompressionBudget(columns.leaves().size(), settings);
    this.inputBytesPerRow = task.bytesPerRow();
    this.rowsToCome = rows;
    this.group = newGroup();
    this.rowGroupBytes =
        (double) settings.rowGroupBytes / (settings.sizesUncompressed ? BEST_COMPRESSION : 1);
  }

  @Override
  public int maxExpansion() {
    return MAX_EXPANSION;
  }

  @Override
  public int rowCopies() {
    return 1;
  }

  /** Steps shrink as a limit draws near. */
  @Override
  public double stepBytes() {
    double limit = Math.min(rowGroupBytes, (double) memoryBytes());
    double room = limit - groupBytes();
    if (!absorbsRemainder()) {
      room = Math.min(room, task.targetFileSize() - fileBytes - groupBytes());
    }
    double least = Math.min(limit, (double) task.targetFileSize()) * (1 - NEARLY);
    // No shortcut in compression is taken before a step has tried it.
    int window = shares.windowBytes() / (allInputBytes == 0 ? 4 : 1);
    return Math.min(window, Math.max(least, room / 2) / growth);
  }

  @Override
  public void write(List<OutputRowGroup.Slice> slices, long rows, double inputBytes) {
    if (group.heldBytes() > shares.rowGroupBytes() / 4) {
      MergeThreads.join(writing);
    }
    double before = groupBytes();
    group.encode(slices, rows);
    rowsToCome -= rows;
    if (rows == 0) {
      return;
    }
    if (!shrinkageMeasured
        && group.openBytes() > Math.min(settings.rowGroupBytes, task.targetFileSize()) / 4) {
      shrinkage = Math.min(2, group.measureOpenBytes() / (double) Math.max(1, group.openBytes()));
      shrinkageMeasured = true;
    }
    double outputBytes = groupBytes() - before;
    allInputBytes += inputBytes;
    allOutputBytes += outputBytes;
    growth =
        Math.max(
            0.25,
            Math.max(
                outputBytes / Math.max(1, inputBytes),
                allOutputBytes / Math.max(1, allInputBytes)));
    if (settings.sizesUncompressed) {
      rowGroupBytes = settings.rowGroupBytes * groupBytes() / Math.max(1, group.rawBytes());
    }
    if (groupBytes() >= rowGroupBytes * NEARLY
        || group.heldBytes() >= memoryBytes()
        || isFileFull(NEARLY)) {
      endRowGroup();
      endFileIfFull();
    }
  }

  /** Whether an input's row group is large enough to be copied, and fits into the file. */
  boolean canCopy(ParquetRowGroup input) {
    long bytes = input.compressedBytes();
    return !settings.sizesUncompressed
        && bytes >= settings.rowGroupBytes / 4
        && bytes <= 2 * settings.rowGroupBytes
        && fileBytes + groupBytes() + bytes <= task.targetFileSize() / (NEARLY * NEARLY);
  }

  /** The chunks that can be copied, by column. None unless the other columns fit into memory. */
  Map<Integer, CopiedChunk> copyableChunks(ParquetRowGroup input) {
    Map<Integer, CopiedChunk> copies = new HashMap<>();
    long encodedBytes = input.compressedBytes();
    for (int column = 0; column < columns.leaves().size(); column++) {
      Optional<CopiedChunk> copy =
          CopiedChunk.of(input, column, settings, columns.leaves().get(column));
      if (copy.isPresent()) {
        copies.put(column, copy.get());
        encodedBytes -= copy.get().bytes();
      } else if (input.mapping(column) instanceof ColumnMapping.RowLineage) {
        encodedBytes += 2L * input.rows();
      }
    }
    return 2 * encodedBytes <= shares.rowGroupBytes() ? copies : Map.of();
  }

  /** Writes one row group, of some copied chunks and a slice that holds the other columns. */
  void copy(Map<Integer, CopiedChunk> copies, OutputRowGroup.Slice others, long rows) {
    endRowGroup();
    MergeThreads.join(writing);
    group.encode(
        List.of(
            (column, sink) -> {
              if (!copies.containsKey(column)) {
                others.read(column, sink);
              }
            }),
        rows);
    rowsToCome -= rows;
    List<OutputChunk> chunks = finishChunks();
    copies.forEach(chunks::set);
    fileBytes += copies.values().stream().mapToLong(CopiedChunk::bytes).sum();
    footerBytes += copies.values().stream().mapToLong(CopiedChunk::footerBytes).sum();
    // On this thread, since copying waits for reads from storage.
    openFile().write(rows, chunks);
    endFileIfFull();
  }

  /** Whether the last step ended a file, so that hardly any memory is held. */
  boolean isBetweenFiles() {
    return file == null && group.rows() == 0;
  }

  List<DataFile> finish() {
    endRowGroup();
    endFile();
    MergeThreads.join(writing);
    return List.copyOf(files);
  }

  @Override
  public void close() {
    MergeThreads.awaitEnd(writing);
    if (file != null) {
      file.close();
    }
  }

  /** What the open row group may hold. */
  private long memoryBytes() {
    return shares.rowGroupBytes() - Math.min(footerBytes, shares.rowGroupBytes() / 2);
  }

  private double groupBytes() {
    return group.finishedBytes() + group.openBytes() * shrinkage;
  }

  private boolean isFileFull(double fraction) {
    return fileRows + group.rows() >= MAX_FILE_ROWS
        || footerBytes > Math.max(MIN_FOOTER_BYTES, shares.rowGroupBytes() / 2)
        || (fileBytes + groupBytes() >= task.targetFileSize() * fraction && !absorbsRemainder());
  }

  /** Whether the rows that would not fit in this file are too few for one of their own. */
  private boolean absorbsRemainder() {
    double bytes = fileBytes + groupBytes();
    long rows = fileRows + group.rows();
    double target = task.targetFileSize();
    return rows > 0
        && bytes < 1.5 * target
        && bytes / rows * rowsToCome < Math.max(0, target - bytes) + target / 4;
  }

  private void endRowGroup() {
    long rows = group.rows();
    if (rows == 0) {
      return;
    }
    long finished = group.finishedBytes();
    long open = group.openBytes();
    OutputRowGroup ending = group;
    List<OutputChunk> chunks = finishChunks();
    shrinkage = Math.min(2, (ending.finishedBytes() - finished) / (double) Math.max(1, open));
    shrinkageMeasured = true;
    MergeThreads.join(writing);
    ParquetOutput target = openFile();
    writing = CompletableFuture.runAsync(() -> target.write(rows, chunks), threads.ioExecutor());
  }

  private List<OutputChunk> finishChunks() {
    List<OutputChunk> chunks = new ArrayList<>(group.finish());
    fileBytes += group.finishedBytes() + (long) FOOTER_BYTES_PER_CHUNK * chunks.size();
    footerBytes += chunks.stream().mapToLong(OutputChunk::footerBytes).sum();
    fileRows += group.rows();
    group = newGroup();
    return chunks;
  }

  private OutputRowGroup newGroup() {
    long bytes = Math.min(Math.min(settings.rowGroupBytes, task.targetFileSize()), memoryBytes());
    long rows = Math.min(rowsToCome, (long) (bytes / inputBytesPerRow));
    return new OutputRowGroup(columns, settings, shares, threads, compression, rows);
  }

  private ParquetOutput openFile() {
    if (file == null) {
      file = new ParquetOutput(task, columns, settings);
    }
    return file;
  }

  /** A little short is better than a last row group of a few rows. */
  private void endFileIfFull() {
    if (isFileFull(NEARLY * NEARLY)) {
      endFile();
    }
  }

  private void endFile() {
    ParquetOutput ending = file;
    if (ending == null) {
      return;
    }
    MergeThreads.join(writing);
    files.add(ending.finish());
    file = null;
    fileRows = 0;
    fileBytes = 0;
    footerBytes = 0;
  }
}
