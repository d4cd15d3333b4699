package io.sinter.cluster.service;

import io.sinter.cluster.member.PeriodicTasks;
import io.sinter.engine.internal.publish.RunProgress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Work that takes longer than a request may. A client asks again until it has the result. */
final class BackgroundWork<K, R> {
  private static final Duration WAIT = Duration.ofSeconds(10);

  /** Work is forgotten, and stopped at its next checkpoint, once nobody asks for so long. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** The result, or null while the work goes on, and what the work has counted so far. */
  record State<R>(@Nullable R result, long items, long bytes) {}

  private static final class Task<R> implements RunProgress {
    final CompletableFuture<R> result = new CompletableFuture<>();
    final AtomicLong items = new AtomicLong();
    final AtomicLong bytes = new AtomicLong();
    private final Clock clock;
    volatile Instant lastAsked;

    Task(Clock clock) {
      this.clock = clock;
      this.lastAsked = clock.instant();
    }

    boolean isAbandoned() {
      return clock.instant().isAfter(lastAsked.plus(PATIENCE));
    }

    @Override
    public void log(String line) {}

    @Override
    public void checkpoint() {
      if (isAbandoned()) {
        throw new CancellationException("Nobody is waiting for the result.");
      }
    }

    @Override
    public void addFinished(int moreItems, long moreBytes) {
      items.addAndGet(moreItems);
      bytes.addAndGet(moreBytes);
    }
  }

  private final Executor threads;
  private final Duration wait;
  private final Clock clock;
  private final Map<K, Task<R>> tasks = new ConcurrentHashMap<>();

  BackgroundWork(String name, Clock clock) {
    this(name, clock, WAIT);
  }

  BackgroundWork(String name, Clock clock, Duration wait) {
    this.threads = Executors.newCachedThreadPool(PeriodicTasks.threadFactory(name));
    this.wait = wait;
    this.clock = clock;
  }

  /** Starts the work, or joins the one that has this key, and waits for it a while. */
  State<R> await(K key, Function<RunProgress, R> work) {
    tasks.values().removeIf(Task::isAbandoned);
    Task<R> task = tasks.computeIfAbsent(key, absent -> start(work));
    task.lastAsked = clock.instant();
    R result = null;
    try {
      result = task.result.get(wait.toMillis(), TimeUnit.MILLISECONDS);
      tasks.remove(key, task);
    } catch (TimeoutException e) {
      // The client asks again.
    } catch (ExecutionException e) {
      tasks.remove(key, task);
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RejectedExecutionException("The server is stopping.", e);
    }
    return new State<>(result, task.items.get(), task.bytes.get());
  }

  private Task<R> start(Function<RunProgress, R> work) {
    Task<R> task = new Task<>(clock);
    Future<R> unused = task.result.completeAsync(() -> work.apply(task), threads);
    return task;
  }
}
