package io.sinter.engine.internal.columnar;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The row group being built. Its columns are encoded side by side, a step of input at a time. */
final class OutputRowGroup {
  /** Consecutive live rows. Each column is read once, by any thread. */
  interface Slice {
    void read(int column, Consumer<ColumnBatch> sink);
  }

  private final ParallelColumnTasks tasks;
  private final CompressionBudget compression;
  private final List<ChunkWriter> writers;

  private long rows;

  OutputRowGroup(
      OutputColumns columns,
      WriteSettings settings,
      MergeMemory shares,
      MergeThreads threads,
      CompressionBudget compression,
      long expectedRows) {
    this.compression = compression;
    this.tasks = new ParallelColumnTasks(columns.leaves(), threads);
    this.writers =
        IntStream.range(0, columns.leaves().size())
            .mapToObj(
                column ->
                    new ChunkWriter(
                        columns.leaves().get(column),
                        settings,
                        shares,
                        threads,
                        compression.of(column),
                        expectedRows))
            .toList();
  }

  void encode(List<Slice> slices, long sliceRows) {
    tasks.run(
        column -> {
          ChunkWriter writer = writers.get(column);
          slices.forEach(slice -> slice.read(column, writer::write));
          writer.awaitCompression();
        });
    rows += sliceRows;
    compression.review();
  }

  List<EncodedChunk> finish() {
    EncodedChunk[] chunks = new EncodedChunk[writers.size()];
    tasks.run(column -> chunks[column] = writers.get(column).finish());
    return List.of(chunks);
  }

  long rows() {
    return rows;
  }

  long finishedBytes() {
    return writers.stream().mapToLong(ChunkWriter::finishedBytes).sum();
  }

  long openBytes() {
    return writers.stream().mapToLong(ChunkWriter::openBytes).sum();
  }

  long rawBytes() {
    return writers.stream().mapToLong(ChunkWriter::rawBytes).sum();
  }

  long measureOpenBytes() {
    AtomicLong bytes = new AtomicLong();
    tasks.run(column -> bytes.addAndGet(writers.get(column).measureOpenBytes()));
    return bytes.get();
  }

  long heldBytes() {
    return writers.stream().mapToLong(ChunkWriter::heldBytes).sum();
  }
}
