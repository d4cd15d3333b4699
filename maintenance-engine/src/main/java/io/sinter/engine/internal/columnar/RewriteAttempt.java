package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One try at a rewrite. Its lease is sized before any file is open, and no footer shows the largest
 * page or value. A rewrite that meets more than it has room for therefore gives its lease back and
 * begins again, with its row groups spilled or with more memory for reading.
 */
final class RewriteAttempt {
  /** The size of the inputs has proved to be no guide by the second attempt. */
  private static final long LEAST_REPEATED_BYTES = 128 << 20;

  private final MemoryBudget budget;
  private final MergeThreads threads;
  private final Path folder;
  private final Runnable checkpoint;
  private final List<ReadMemory> opened = new ArrayList<>();
  private boolean spillsAll;

  /** What is set aside for reading, before the rest of the lease is divided. */
  private long extraBytes;

  RewriteAttempt(MemoryBudget budget, MergeThreads threads, Path folder, Runnable checkpoint) {
    this.budget = budget;
    this.threads = threads;
    this.folder = folder;
    this.checkpoint = checkpoint;
  }

  /** Takes every Parquet row group through the disk, which shows the size of each row. */
  RewriteAttempt spillingAll() {
    spillsAll = true;
    return this;
  }

  /** Does the work, again if need be. The files of an attempt that failed stay unused. */
  <T> T run(Function<RewriteAttempt, T> work) {
    while (true) {
      try {
        return work.apply(this);
      } catch (RuntimeException e) {
        if (MemoryExceededException.behind(e).filter(this::adaptTo).isEmpty()) {
          throw e;
        }
      } finally {
        opened.forEach(ReadMemory::close);
        opened.clear();
      }
    }
  }

  MemoryBudget.Lease reserve(long wanted) {
    return budget.reserve(withExtra(wanted), checkpoint);
  }

  MemoryBudget.Lease reserveLongRunning(long wanted) {
    return budget.reserveLongRunning(withExtra(wanted), checkpoint);
  }

  /** The part of a fresh lease that the work may divide as it likes. */
  long bytesOf(MemoryBudget.Lease lease) {
    return Math.max(lease.bytes() - extraBytes, lease.bytes() / 8);
  }

  ReadLimits limits(MemoryBudget.Lease lease, MergeMemory shares) {
    ReadMemory memory =
        new ReadMemory(shares.readerBytes() + extraBytes, budget, lease::tryGrow, folder);
    opened.add(memory);
    return new ReadLimits(
        threads.ioExecutor(),
        shares.windowBytes(),
        shares.windowBytes(),
        memory,
        new ReadLimits.Spilling(threads, checkpoint, spillsAll));
  }

  private long withExtra(long wanted) {
    return spillsAll || extraBytes > 0
        ? Math.max(wanted, LEAST_REPEATED_BYTES) + extraBytes
        : wanted;
  }

  /** False if another attempt would fail as well. */
  private boolean adaptTo(MemoryExceededException failure) {
    if (failure.isAvoidableBySpilling() && !spillsAll) {
      spillingAll();
      return true;
    }
    Optional<Long> more = failure.bytesAfter(extraBytes);
    extraBytes = more.orElse(extraBytes);
    return more.isPresent();
  }
}
