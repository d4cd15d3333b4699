package io.sinter.engine.columnar;

import io.sinter.engine.deletes.KeyColumns;
import io.sinter.engine.deletes.KeyReader;
import io.sinter.engine.order.RowOrder;
import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.Merged;
import io.sinter.engine.rewrite.Merger;
import io.sinter.engine.rewrite.Source;
import io.sinter.engine.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.format.CompressionCodec;

/** Merges files a column at a time, and those of Parquet without ever building a row. */
public final class ColumnarMerger implements Merger, AutoCloseable {
  private final Workers workers;
  private final MemoryBudget memory;
  private final Path spillFolder;

  /**
   * One instance serves a node: all of its merges share the threads and the budget.
   *
   * @param threads the threads that decode and encode
   * @param memoryBudgetBytes the heap that merges and equality deletes may hold between them
   */
  public ColumnarMerger(int threads, long memoryBudgetBytes) {
    this(threads, memoryBudgetBytes, temporaryFolder());
  }

  /** With a folder other than {@code java.io.tmpdir} for what a sort cannot hold in memory. */
  public ColumnarMerger(int threads, long memoryBudgetBytes, Path spillFolder) {
    this(threads, new MemoryBudget(memoryBudgetBytes), spillFolder);
  }

  /** On one thread, within a budget that it shares with others. */
  public ColumnarMerger(MemoryBudget memory) {
    this(1, memory, temporaryFolder());
  }

  private ColumnarMerger(int threads, MemoryBudget memory, Path spillFolder) {
    if (threads < 1) {
      throw new IllegalArgumentException(
          "Cannot rewrite with " + threads + " threads. Allow at least one.");
    }
    this.memory = memory;
    this.spillFolder = spillFolder;
    this.workers = new Workers(threads);
  }

  @Override
  public MemoryBudget memory() {
    return memory;
  }

  @Override
  public KeyReader keys(Table table, KeyColumns key) {
    return new ColumnScan(table, key.schema(), workers.storage(), memory);
  }

  @Override
  public Merged merge(MergeTask task) {
    WriteSettings settings = settings(task);
    Columns columns = new Columns(task.table(), task.schema());
    int width = columns.leaves().size();
    long wanted = Allowance.wanted(task.inputBytes(), width, settings, task.targetFileSize());
    try (MemoryBudget.Lease lease = memory.reserve(wanted, task.checkpoint())) {
      Allowance allowance = Allowance.of(lease.bytes(), width);
      ReadLimits limits = ReadLimits.of(workers, allowance, memory);
      try (RollingOutput output =
          new RollingOutput(task, task.liveRows(), columns, settings, allowance, workers)) {
        Map<String, Long> paths = new Merge(task, columns, limits, output).run();
        return new Merged(output.finish(), paths);
      }
    }
  }

  @Override
  public Merged sort(MergeTask task, RowOrder order, OutputFile rowMap) {
    return new Sort(task, order, null, settings(task), workers, spillFolder).run(memory, rowMap);
  }

  @Override
  public Merged repartition(MergeTask task, OutputFile rowMap) {
    Partitioning partitioning = new Partitioning(task);
    for (Source source : task.sources()) {
      task.checkpoint().run();
      partitioning.check(source);
    }
    return new Sort(task, partitioning.order(), partitioning, settings(task), workers, spillFolder)
        .run(memory, rowMap);
  }

  @Override
  public void tryReading(MergeTask task) {
    Partitioning partitioning = new Partitioning(task);
    task.sources().stream()
        .filter(source -> source.file().specId() != task.spec().specId())
        .forEach(partitioning::check);
    Columns columns = new Columns(task.table(), task.schema());
    int width = columns.leaves().size();
    try (MemoryBudget.Lease lease =
        memory.reserve(Allowance.wantedToRead(task.inputBytes(), width), task.checkpoint())) {
      ReadLimits limits = ReadLimits.of(workers, Allowance.of(lease.bytes(), width), memory);
      new Merge(task, columns, limits, new Discard(columns, workers)).run();
    }
  }

  /** Merges that are still going on fail. */
  @Override
  public void close() {
    workers.close();
  }

  private static Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  private WriteSettings settings(MergeTask task) {
    return new WriteSettings(task.table().properties(), task.schema(), () -> lz4Of(task));
  }

  /**
   * Tables call two codecs {@code lz4}, and many readers know only one. What the inputs use can be
   * read by whoever reads the table. Failing that, Hadoop's framing is deprecated.
   */
  private CompressionCodec lz4Of(MergeTask task) {
    ReadLimits limits = ReadLimits.forScans(Runnable::run, memory);
    return task.sources().stream()
        .map(Source::file)
        .filter(file -> file.format() == FileFormat.PARQUET)
        .map(file -> ParquetInput.open(task.table().io(), file, limits).codecs())
        .flatMap(Set::stream)
        .filter(codec -> codec == CompressionCodec.LZ4 || codec == CompressionCodec.LZ4_RAW)
        .findFirst()
        .orElse(CompressionCodec.LZ4_RAW);
  }
}
