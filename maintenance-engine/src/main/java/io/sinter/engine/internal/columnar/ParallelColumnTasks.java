package io.sinter.engine.internal.columnar;

import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Does one step after another for all columns, side by side. */
final class ParallelColumnTasks {
  private final MergeThreads threads;

  /** The slowest column goes first, so that the threads finish a step together. */
  private final long[] lastNanos;

  ParallelColumnTasks(List<LeafColumn> leaves, MergeThreads threads) {
    this.threads = threads;
    this.lastNanos = leaves.stream().mapToLong(leaf -> leaf.isBytes() ? 1 : 0).toArray();
  }

  void run(IntConsumer work) {
    threads.runAll(
        IntStream.range(0, lastNanos.length)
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
