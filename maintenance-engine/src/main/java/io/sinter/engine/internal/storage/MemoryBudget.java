package io.sinter.engine.internal.storage;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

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
    private final boolean lengthy;
    private long size;
    private boolean granted;
    private boolean closed;

    private Lease(long size, boolean lengthy) {
      this.size = size;
      this.lengthy = lengthy;
    }

    /**
     * If this lease is for lengthy work, lets the other work that is waiting have {@code spare}
     * bytes of it, one after another, and returns when that is done.
     */
    public void lend(long spare, Runnable checkpoint) {
      for (Lease borrower : lengthy ? borrowers() : List.<Lease>of()) {
        if (grant(borrower, spare)) {
          await(() -> borrower.closed, checkpoint);
        }
      }
    }

    /** Adds to the lease if so much is free. It never waits, so holders cannot block each other. */
    public boolean tryGrow(long more) {
      return grow(this, more);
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
    return take(new Lease(Math.min(wanted, bytes), false), checkpoint);
  }

  /**
   * As {@link #reserve}, for work whose length has no bound. If it takes the whole budget, it must
   * call {@link Lease#lend} now and then.
   */
  public Lease reserveLongRunning(long wanted, Runnable checkpoint) {
    return take(new Lease(Math.min(wanted, bytes), wanted >= bytes), checkpoint);
  }

  /** A lease of nothing, at once, for work that takes only what it finds free. */
  public Lease emptyLease() {
    Lease lease = new Lease(0, false);
    lease.granted = true;
    return lease;
  }

  private Lease take(Lease lease, Runnable checkpoint) {
    enqueue(lease);
    try {
      await(
          () ->
              lease.granted
                  || (waiting.peek() == lease && free >= lease.size && grant(lease, lease.size)),
          checkpoint);
      return lease;
    } catch (RuntimeException | Error e) {
      release(lease);
      throw e;
    }
  }

  private void await(BooleanSupplier condition, Runnable checkpoint) {
    try {
      while (!test(condition)) {
        checkpoint.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for memory.");
    }
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in await, whose checkpoint runs unlocked.
  private synchronized boolean test(BooleanSupplier condition) throws InterruptedException {
    if (condition.getAsBoolean()) {
      return true;
    }
    wait(CHECKPOINT_MILLIS);
    return false;
  }

  private synchronized void enqueue(Lease lease) {
    waiting.add(lease);
  }

  private synchronized List<Lease> borrowers() {
    return waiting.stream().filter(lease -> !lease.lengthy).toList();
  }

  /** False if it waits no longer. A loan takes {@link #free} below zero while its lender rests. */
  private synchronized boolean grant(Lease lease, long most) {
    if (!waiting.remove(lease)) {
      return false;
    }
    lease.size = Math.min(lease.size, most);
    lease.granted = true;
    free -= lease.size;
    notifyAll();
    return true;
  }

  private synchronized boolean grow(Lease lease, long more) {
    if (lease.closed || more > free) {
      return false;
    }
    lease.size += more;
    free -= more;
    return true;
  }

  private synchronized void release(Lease lease) {
    waiting.remove(lease);
    free += lease.granted ? lease.size : 0;
    lease.closed = true;
    notifyAll();
  }
}
