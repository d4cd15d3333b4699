package io.sinter.engine.internal.storage;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The processor time of one piece of work, on whichever threads do it. Pools are shared, so each
 * task is charged to the work that handed it over.
 */
public final class CpuTimer {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final ThreadLocal<CpuTimer> CURRENT = new ThreadLocal<>();

  private final AtomicLong nanos = new AtomicLong();

  /** Charges each task to what is being measured on the thread that submits it. */
  public static Executor wrap(Executor pool) {
    return task -> {
      CpuTimer account = CURRENT.get();
      pool.execute(
          account == null
              ? task
              : () -> {
                try (Span span = account.start()) {
                  task.run();
                }
              });
    };
  }

  /** A stretch of one thread's time. */
  public interface Span extends AutoCloseable {
    @Override
    void close();
  }

  /** Measures this thread until the result is closed, unless it is being measured already. */
  public Span start() {
    if (CURRENT.get() != null || !THREADS.isCurrentThreadCpuTimeSupported()) {
      return () -> {};
    }
    CURRENT.set(this);
    long start = THREADS.getCurrentThreadCpuTime();
    return () -> {
      nanos.addAndGet(THREADS.getCurrentThreadCpuTime() - start);
      CURRENT.remove();
    };
  }

  /** What has been measured since the last call. */
  public Duration drain() {
    return Duration.ofNanos(nanos.getAndSet(0));
  }
}
