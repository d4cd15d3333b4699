package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * How files are read.
 *
 * @param storage where ranges are fetched
 * @param wholeFileBytes a file up to this size is read in one request
 * @param windowBytes about how much of a row group is fetched at a time
 * @param spilling null where only a few columns are read, which are never spilled
 */
record ReadLimits(
    Executor storage,
    int wholeFileBytes,
    int windowBytes,
    ReadMemory memory,
    @Nullable Spilling spilling)
    implements AutoCloseable {
  /**
   * What it takes to make a {@link SpilledRowGroup}.
   *
   * @param always whether a row group is spilled even if its footer shows no need
   */
  record Spilling(MergeThreads threads, Runnable checkpoint, boolean always) {}

  /**
   * For a few columns of one file. Of all but a tiny file, only the footer and those columns are
   * fetched. A scan cannot wait for memory, since its caller may hold a lease.
   */
  static ReadLimits forScans(Executor storage, MemoryBudget budget) {
    return forScans(storage, budget, 0);
  }

  /** For a scan whose caller has reserved so many bytes for it. */
  static ReadLimits forScans(Executor storage, MemoryBudget budget, long reservedBytes) {
    MemoryBudget.Lease lease = budget.emptyLease();
    ReadMemory memory =
        new ReadMemory(
            Math.max(reservedBytes, Math.max(ReadMemory.LEAST_BUDGET_BYTES, budget.bytes() / 16)),
            budget,
            lease::tryGrow,
            Path.of(System.getProperty("java.io.tmpdir")));
    memory.atClose(lease::close);
    return new ReadLimits(storage, 128 << 10, 1 << 20, memory, null);
  }

  boolean spillsAll() {
    return spilling != null && spilling.always();
  }

  /** Values above this size are encoded one at a time, since each takes several copies. */
  int largeValueBytes() {
    return Math.max(1 << 20, windowBytes / 2);
  }

  @Override
  public void close() {
    memory.close();
  }
}
