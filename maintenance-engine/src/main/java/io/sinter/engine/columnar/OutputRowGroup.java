package io.sinter.engine.columnar;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The row group being built. Its columns are encoded side by side, a step of input at a time. */
final class OutputRowGroup {
  /** Consecutive live rows. Each column is read once, by any thread. */
  interface Slice {
    void read(int column, Consumer<Batch> sink);
  }

  private final Workers workers;
  private final List<ChunkWriter> writers;

  /** The slowest column goes first, so that the threads finish a step together. */
  private final long[] lastNanos;

  private long rows;

  OutputRowGroup(Columns columns, WriteSettings settings, Allowance allowance, Workers workers) {
    this.workers = workers;
    this.writers =
        columns.leaves().stream()
            .map(leaf -> new ChunkWriter(leaf, settings, allowance, workers))
            .toList();
    this.lastNanos = columns.leaves().stream().mapToLong(leaf -> leaf.isBytes() ? 1 : 0).toArray();
  }

  void encode(List<Slice> slices, long sliceRows) {
    forEachColumn(
        column -> {
          ChunkWriter writer = writers.get(column);
          slices.forEach(slice -> slice.read(column, writer::write));
          writer.settle();
        });
    rows += sliceRows;
  }

  List<EncodedChunk> finish() {
    EncodedChunk[] chunks = new EncodedChunk[writers.size()];
    forEachColumn(column -> chunks[column] = writers.get(column).finish());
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

  long measureOpenBytes() {
    AtomicLong bytes = new AtomicLong();
    forEachColumn(column -> bytes.addAndGet(writers.get(column).measureOpenBytes()));
    return bytes.get();
  }

  long heldBytes() {
    return writers.stream().mapToLong(ChunkWriter::heldBytes).sum();
  }

  private void forEachColumn(IntConsumer work) {
    workers.runAll(
        IntStream.range(0, writers.size())
            .boxed()
            .sorted(Comparator.comparingLong(column -> -lastNanos[column]))
            .<Runnable>map(
                column ->
                    () -> {
                      long start = System.nanoTime();
                      work.accept(column);
                      lastNanos[column] = System.nanoTime() - start;
                    })
            .toList());
  }
}
