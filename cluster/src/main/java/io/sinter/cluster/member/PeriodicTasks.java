package io.sinter.cluster.member;

import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tasks that are repeated in the background. One that fails is logged once for each cause, and
 * tried again.
 */
public final class PeriodicTasks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(0, threadFactory("chore"));
  private final Map<Future<?>, String> verbs = new ConcurrentHashMap<>();

  /** Daemon threads, numbered under a name. */
  public static ThreadFactory threadFactory(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, "sinter-" + name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Stops an executor's threads, and waits a while for them. */
  public static void stop(ExecutorService threads) {
    threads.shutdownNow();
    await(threads, Duration.ofSeconds(5));
  }

  public static void await(ExecutorService threads, Duration limit) {
    try {
      if (!threads.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.warn("Some background work did not stop within {}.", Units.formatDuration(limit));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** {@code verb} completes "Cannot". The first turn is at once. */
  public synchronized void repeat(Duration pause, String verb, Runnable task) {
    // A thread for each, so that one that waits for a silent member holds up no other.
    timer.setCorePoolSize(timer.getCorePoolSize() + 1);
    AtomicReference<String> lastFailure = new AtomicReference<>("");
    Future<?> turns =
        timer.scheduleWithFixedDelay(
            () -> {
              try {
                task.run();
                lastFailure.set("");
              } catch (RuntimeException | Error e) {
                String cause = Causes.describe(e);
                if (!timer.isShutdown() && !cause.equals(lastFailure.getAndSet(cause))) {
                  LOG.warn("Cannot {}: {}", verb, cause);
                }
              }
            },
            0,
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
    verbs.put(turns, verb);
  }

  /**
   * Names a task that will never run again, as when memory ran out even for logging its failure.
   */
  public Optional<String> problem() {
    return verbs.entrySet().stream()
        .filter(task -> task.getKey().isDone() && !timer.isShutdown())
        .map(task -> "It has stopped trying to " + task.getValue() + ", after a fatal error.")
        .findFirst();
  }

  @Override
  public void close() {
    stop(timer);
  }
}
