package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.SpillFile;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;

/**
 * The part of a lease that is for the pages, dictionaries and large values of the inputs. It grows
 * into whatever the budget has free, and never waits for more.
 */
final class ReadMemory implements AutoCloseable {
  /** The input's copy, the page that is built of it, and the two arrays of its compression. */
  static final int VALUE_COPIES = 4;

  /** A smaller budget counts as this one, since ordinary pages would not fit into it. */
  static final long LEAST_BUDGET_BYTES = 16 << 20;

  private final long budgetBytes;
  private final LongPredicate grow;
  private final Path folder;
  private final AtomicLong held = new AtomicLong();

  /** Files and native decoders that a failure would otherwise leave open. */
  private final Set<Runnable> cleanups = ConcurrentHashMap.newKeySet();

  private volatile long bytes;

  /** {@code grow} tries to add a number of bytes to the lease. */
  ReadMemory(long bytes, MemoryBudget budget, LongPredicate grow, Path folder) {
    this.bytes = Math.max(bytes, LEAST_BUDGET_BYTES / 4);
    this.budgetBytes = budget.bytes();
    this.grow = grow;
    this.folder = folder;
  }

  /** The most that reading may ever have. The rest of the budget is for the output. */
  static long mostBytes(long budgetBytes) {
    return Math.max(LEAST_BUDGET_BYTES, budgetBytes) / 8 * 7;
  }

  long mostBytes() {
    return mostBytes(budgetBytes);
  }

  long bytes() {
    return bytes;
  }

  long heldBytes() {
    return held.get();
  }

  /** Whether there is room for so much in all. It is for work that could also be done on disk. */
  boolean allows(double wanted) {
    return wanted <= bytes || (wanted <= budgetBytes / 3.0 && growTo((long) wanted));
  }

  /** Counts more memory as in use, or less. */
  void hold(long change, String what) {
    long total = held.addAndGet(change);
    if (change > 0 && !allows((double) total)) {
      throw exceeded(what, change, total).avoidableBySpilling();
    }
  }

  /** Throws unless there is room for something that cannot be divided. */
  void require(String what, long size, long needed) {
    if (needed > bytes && (needed > mostBytes() || !growTo(needed))) {
      throw exceeded(what, size, needed);
    }
  }

  void requireValue(LeafColumn leaf, long length) {
    require("a value of the column " + leaf.name(), length, VALUE_COPIES * length);
  }

  MemoryExceededException exceeded(String what, long size, long needed) {
    return new MemoryExceededException(what, size, needed, budgetBytes);
  }

  SpillFile newSpillFile() {
    return new SpillFile(folder);
  }

  /** Gives what runs {@code cleanup}, which otherwise runs when this is closed. */
  Runnable atClose(Runnable cleanup) {
    cleanups.add(cleanup);
    return () -> {
      if (cleanups.remove(cleanup)) {
        cleanup.run();
      }
    };
  }

  @Override
  public void close() {
    cleanups.forEach(Runnable::run);
    cleanups.clear();
  }

  private synchronized boolean growTo(long wanted) {
    if (wanted > bytes && grow.test(wanted - bytes)) {
      bytes = wanted;
    }
    return wanted <= bytes;
  }
}
