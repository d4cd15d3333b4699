package io.sinter.cluster.execute;

import io.sinter.engine.api.RunType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Bounds the groups that a worker rewrites at one time. They go in the order of their arrival, and
 * a run sends a worker no more than it has lanes, so runs take turns. Lite never waits here.
 */
final class GroupLimiter {
  private static final long POLL_MILLIS = 100;

  private final int count;
  private final List<Object> line = new ArrayList<>();
  private final AtomicInteger groups = new AtomicInteger();

  GroupLimiter(int count) {
    this.count = count;
  }

  /** The groups at work or in line. */
  int load() {
    return groups.get();
  }

  <T> T runInLane(RunType type, Runnable checkpoint, Supplier<T> work) {
    Object ticket = new Object();
    groups.incrementAndGet();
    try {
      if (type != RunType.LITE) {
        enqueue(ticket);
        while (!awaitTurn(ticket)) {
          checkpoint.run();
        }
      }
      return work.get();
    } finally {
      release(ticket);
      groups.decrementAndGet();
    }
  }

  private synchronized void enqueue(Object ticket) {
    line.add(ticket);
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops, with a checkpoint outside the lock.
  private synchronized boolean awaitTurn(Object ticket) {
    try {
      if (line.indexOf(ticket) >= count) {
        wait(POLL_MILLIS);
      }
      return line.indexOf(ticket) < count;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The run was interrupted.");
    }
  }

  private synchronized void release(Object ticket) {
    line.remove(ticket);
    notifyAll();
  }
}
