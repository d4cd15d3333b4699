package io.sinter.engine.storage;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;

/** The heap that the rewrites of one node may hold between them. Work waits for its share. */
public final class MemoryBudget {
  private static final long MIN_BYTES = 1 << 20;
  private static final long CHECKPOINT_MILLIS = 200;
  private static final MemoryBudget OF_HEAP =
      new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);

  private final long bytes;
  private final Deque<Lease> waiting = new ArrayDeque<>();
  private long free;

  /** A share of the budget, which closing gives back. */
  public final class Lease implements AutoCloseable {
    private final long size;

    private Lease(long size) {
      this.size = size;
    }

    public long bytes() {
      return size;
    }

    @Override
    public void close() {
      release(this);
    }
  }

  public MemoryBudget(long bytes) {
    if (bytes < MIN_BYTES) {
      throw new IllegalArgumentException(
          "Cannot rewrite with a memory budget of " + bytes + " bytes. Allow at least 1MB.");
    }
    this.bytes = bytes;
    this.free = bytes;
  }

  /** A quarter of the heap, shared by all work in this process that was given no budget. */
  public static MemoryBudget ofHeap() {
    return OF_HEAP;
  }

  public long bytes() {
    return bytes;
  }

  /**
   * Waits its turn for {@code wanted} bytes, or for the whole budget if that is less. Whoever holds
   * a lease must not ask for a second.
   */
  public Lease reserve(long wanted, Runnable checkpoint) {
    Lease lease = new Lease(Math.min(wanted, bytes));
    enqueue(lease);
    try {
      while (!take(lease)) {
        checkpoint.run();
      }
      return lease;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for memory.");
    } finally {
      dequeue(lease);
    }
  }

  private synchronized void enqueue(Lease lease) {
    waiting.add(lease);
  }

  private synchronized void dequeue(Lease lease) {
    waiting.remove(lease);
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in reserve, whose checkpoint runs unlocked.
  private synchronized boolean take(Lease lease) throws InterruptedException {
    if (waiting.peek() == lease && free >= lease.size) {
      free -= lease.size;
      return true;
    }
    wait(CHECKPOINT_MILLIS);
    return false;
  }

  private synchronized void release(Lease lease) {
    free += lease.size;
    notifyAll();
  }
}
