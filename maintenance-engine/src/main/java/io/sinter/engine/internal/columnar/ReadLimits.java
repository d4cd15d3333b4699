package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.MemoryBudget;
import java.util.concurrent.Executor;

/**
 * How files are read.
 *
 * @param storage where ranges are fetched
 * @param wholeFileBytes a file up to this size is read in one request
 * @param windowBytes about how much of a row group is fetched at a time
 * @param maxPageBytes the largest page or footer that is taken into memory
 */
record ReadLimits(Executor storage, int wholeFileBytes, int windowBytes, int maxPageBytes) {
  static ReadLimits of(MergeThreads threads, MergeMemory shares, MemoryBudget memory) {
    return new ReadLimits(
        threads.ioExecutor(), shares.windowBytes(), shares.windowBytes(), maxPageBytes(memory));
  }

  /** For a few columns. Of all but a tiny file, only the footer and those columns are fetched. */
  static ReadLimits forScans(Executor storage, MemoryBudget memory) {
    return new ReadLimits(storage, 128 << 10, 1 << 20, maxPageBytes(memory));
  }

  private static int maxPageBytes(MemoryBudget memory) {
    return (int) Math.min(1 << 30, Math.max(16 << 20, memory.bytes()));
  }
}
