package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.CpuTimer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads of a node's merges: one for each core, and more that wait on storage. */
final class MergeThreads implements AutoCloseable {
  private static final int MIN_STORAGE_THREADS = 16;

  private final int threads;
  private final ExecutorService computing;
  private final ExecutorService storage;
  private final AtomicInteger unfinished = new AtomicInteger();

  MergeThreads(int threads) {
    this.threads = threads;
    this.computing = pool("sinter-merge", threads);
    this.storage = pool("sinter-merge-storage", Math.max(MIN_STORAGE_THREADS, 2 * threads));
  }

  /** For reads and writes. A task here never waits for another. */
  Executor ioExecutor() {
    return CpuTimer.wrap(storage);
  }

  int count() {
    return threads;
  }

  boolean hasIdleThread() {
    return unfinished.get() < threads;
  }

  /** Whoever needs the result calls {@code run} first, so that no worker waits on the queue. */
  <T> FutureTask<T> start(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    unfinished.incrementAndGet();
    CpuTimer.wrap(computing)
        .execute(
            () -> {
              task.run();
              unfinished.decrementAndGet();
            });
    return task;
  }

  /** Begins the tasks in their order. None goes on after this has returned or thrown. */
  void runAll(List<Runnable> work) {
    List<FutureTask<Object>> tasks =
        work.stream().map(each -> start(Executors.callable(each))).toList();
    tasks.forEach(MergeThreads::awaitEnd);
    tasks.forEach(MergeThreads::join);
  }

  static <T> T join(Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while merging.");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e.getCause());
    }
  }

  /** Waits through interrupts, and leaves the outcome in the future. */
  static void awaitEnd(Future<?> future) {
    boolean interrupted = false;
    while (!future.isDone()) {
      try {
        future.get();
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | CancellationException e) {
        break;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    computing.shutdown();
    storage.shutdown();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only the latency of clients depends on it.
  private static ExecutorService pool(String name, int size) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = new Thread(task, name);
              thread.setDaemon(true);
              // The launcher has the JVM pass this on to Linux.
              thread.setPriority(Thread.MIN_PRIORITY);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
