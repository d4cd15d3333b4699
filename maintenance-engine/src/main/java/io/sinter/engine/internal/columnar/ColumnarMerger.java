package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/** Merges files a column at a time, and those of Parquet without ever building a row. */
public final class ColumnarMerger implements FileMerger, AutoCloseable {
  private final MergeThreads mergeThreads;
  private final MemoryBudget memory;
  private final Path spillFolder;

  /**
   * One instance serves a node: all of its merges share the threads and the budget.
   *
   * @param threads the threads that decode and encode
   * @param memoryBudgetBytes the heap that merges and equality deletes may hold between them
   */
  public ColumnarMerger(int threads, long memoryBudgetBytes) {
    this(threads, memoryBudgetBytes, Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** With a folder other than {@code java.io.tmpdir} for what a rewrite cannot hold in memory. */
  public ColumnarMerger(int threads, long memoryBudgetBytes, Path spillFolder) {
    this.memory = new MemoryBudget(memoryBudgetBytes);
    if (threads < 1) {
      throw new IllegalArgumentException(
          "Cannot rewrite with " + threads + " threads. Allow at least one.");
    }

    this.spillFolder = spillFolder;
    this.mergeThreads = new MergeThreads(threads);
  }

  @Override
  public MemoryBudget memory() {
    return memory;
  }

  @Override
  public EqualityDeleteMatcher deleteMatcher(Table table, Runnable checkpoint) {
    return new EqualityDeleteMatcher(
        table,
        key -> new ColumnScan(table, key.schema(), mergeThreads.ioExecutor(), memory),
        memory,
        spillFolder,
        checkpoint);
  }

  @Override
  public MergeResult merge(MergeTask task) {
    return attempt(task).run(attempt -> merge(task, attempt));
  }

  MergeResult merge(MergeTask task, RewriteAttempt attempt) {
    WriteSettings settings = settings(task);
    OutputColumns columns = new OutputColumns(task.table(), task.schema());
    int width = columns.leaves().size();
    long wanted =
        MergeMemory.bytesWantedToRead(task.inputBytes(), width)
            + MergeMemory.bytesWantedToWrite(
                task.inputBytes(), width, settings, task.targetFileSize());
    try (MemoryBudget.Lease lease = attempt.reserve(wanted)) {
      MergeMemory shares = MergeMemory.of(attempt.bytesOf(lease), width);
      ReadLimits limits = attempt.limits(lease, shares);
      try (RollingOutput output =
          new RollingOutput(task, task.liveRows(), columns, settings, shares, mergeThreads)) {
        Map<String, Long> paths = new MergeOperation(task, columns, limits, output).run();
        return new MergeResult(output.finish(), paths);
      }
    }
  }

  @Override
  public MergeResult sort(MergeTask task, RowOrder order, OutputFile rowMap) {
    return sort(task, order, null, null, rowMap);
  }

  private MergeResult sort(
      MergeTask task,
      RowOrder order,
      @Nullable Repartitioner partitioning,
      @Nullable SortPart part,
      OutputFile rowMap) {
    SortOperation sort =
        new SortOperation(
            task, order, partitioning, part, settings(task), mergeThreads, spillFolder);
    return attempt(task).run(attempt -> sort.run(attempt, rowMap));
  }

  @Override
  public MergeResult sortPart(MergeTask task, RowOrder order, SortPart part, OutputFile rowMap) {
    return sort(task, order, null, part, rowMap);
  }

  @Override
  public MergeResult repartition(MergeTask task, OutputFile rowMap) {
    Repartitioner partitioning = new Repartitioner(task);
    for (MergeInput source : task.sources()) {
      task.checkpoint().run();
      partitioning.requireUnambiguous(source);
    }
    return sort(task, partitioning.order(), partitioning, null, rowMap);
  }

  @Override
  public void checkReadable(MergeTask task) {
    Repartitioner partitioning = new Repartitioner(task);
    task.sources().stream()
        .filter(source -> source.file().specId() != task.spec().specId())
        .forEach(partitioning::requireUnambiguous);
    attempt(task).run(attempt -> read(task, attempt, 0, (leaf, column) -> batch -> {}));
  }

  @Override
  public void collect(MergeTask task, List<? extends ValueSet> sets, long heldBytes) {
    attempt(task)
        .run(
            attempt ->
                read(
                    task,
                    attempt,
                    heldBytes,
                    (leaf, column) -> new ValueSetFeeder(leaf, sets.get(column))));
  }

  RewriteAttempt attempt(MergeTask task) {
    return new RewriteAttempt(memory, mergeThreads, spillFolder, task.checkpoint());
  }

  private Map<String, Long> read(
      MergeTask task,
      RewriteAttempt attempt,
      long heldBytes,
      BiFunction<LeafColumn, Integer, Consumer<ColumnBatch>> sinkOf) {
    OutputColumns columns = new OutputColumns(task.table(), task.schema());
    int width = columns.leaves().size();
    try (MemoryBudget.Lease lease =
        attempt.reserve(MergeMemory.bytesWantedToRead(task.inputBytes(), width) + heldBytes)) {
      long bytes = Math.max(attempt.bytesOf(lease) - heldBytes, attempt.bytesOf(lease) / 2);
      ReadLimits limits = attempt.limits(lease, MergeMemory.of(bytes, width));
      List<Consumer<ColumnBatch>> sinks =
          IntStream.range(0, width)
              .mapToObj(column -> sinkOf.apply(columns.leaves().get(column), column))
              .toList();
      ParallelColumnTasks tasks = new ParallelColumnTasks(columns.leaves(), mergeThreads);
      MergeSink output =
          (slices, rows, inputBytes) ->
              tasks.run(column -> slices.forEach(slice -> slice.read(column, sinks.get(column))));
      return new MergeOperation(task, columns, limits, output).run();
    }
  }

  /** Merges that are still going on fail. */
  @Override
  public void close() {
    mergeThreads.close();
  }

  private WriteSettings settings(MergeTask task) {
    return new WriteSettings(task.table().properties(), task.schema(), () -> lz4CodecFor(task));
  }

  /**
   * Tables call two codecs {@code lz4}, and many readers know only one. What the inputs use can be
   * read by whoever reads the table. Failing that, Hadoop's framing is deprecated.
   */
  private CompressionCodec lz4CodecFor(MergeTask task) {
    try (ReadLimits limits = ReadLimits.forScans(Runnable::run, memory)) {
      return task.sources().stream()
          .map(MergeInput::file)
          .filter(file -> file.format() == FileFormat.PARQUET)
          .map(file -> ParquetInput.open(task.table().io(), file, limits).codecs())
          .flatMap(Set::stream)
          .filter(codec -> codec == CompressionCodec.LZ4 || codec == CompressionCodec.LZ4_RAW)
          .findFirst()
          .orElse(CompressionCodec.LZ4_RAW);
    }
  }
}
