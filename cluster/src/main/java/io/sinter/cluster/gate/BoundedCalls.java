package io.sinter.cluster.gate;

import io.sinter.cluster.member.PeriodicTasks;
import io.sinter.cluster.member.SharedMap;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Bounds what a client waits for. A call to Hazelcast or the store takes no deadline, and stands
 * still for as long as the other side does.
 */
final class BoundedCalls {
  /** Enough for a call to a member that is well. */
  static final Duration ROUND_TRIP = Duration.ofMillis(150);

  private static final int MAX_CALLS = 2048;
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          MAX_CALLS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          PeriodicTasks.threadFactory("gate"),
          (call, pool) -> {
            throw new RejectedExecutionException(
                "Too many calls to the cluster are waiting for an answer.");
          });

  private BoundedCalls() {}

  /** Empty if the limit passes first. The call then goes on, and is not waited for. */
  static <T> Optional<T> call(Duration limit, Supplier<Optional<T>> call) {
    return await(limit, CompletableFuture.supplyAsync(call, THREADS));
  }

  static void run(Duration limit, Runnable call) {
    call(
        limit,
        () -> {
          call.run();
          return Optional.empty();
        });
  }

  /** As {@link #call}, for a lock. It belongs to a thread, so one stays to release it. */
  static Optional<SharedMap.Lock> lock(Duration limit, Supplier<Optional<SharedMap.Lock>> take) {
    CompletableFuture<Optional<Boolean>> taken = new CompletableFuture<>();
    CompletableFuture<Optional<Boolean>> released = new CompletableFuture<>();
    Semaphore leave = new Semaphore(0);
    THREADS.execute(
        () -> {
          try (SharedMap.Lock held = take.get().orElse(null)) {
            taken.complete(Optional.ofNullable(held).map(any -> true));
            leave.acquireUninterruptibly();
          } catch (RuntimeException e) {
            taken.completeExceptionally(e);
            released.completeExceptionally(e);
          }
          released.complete(Optional.empty());
        });
    boolean held = false;
    try {
      held = await(limit, taken).isPresent();
    } finally {
      if (!held) {
        leave.release();
      }
    }
    return held
        ? Optional.of(
            () -> {
              leave.release();
              await(ROUND_TRIP, released);
            })
        : Optional.empty();
  }

  private static <T> Optional<T> await(Duration limit, CompletableFuture<Optional<T>> result) {
    try {
      return result
          .completeOnTimeout(Optional.empty(), limit.toNanos(), TimeUnit.NANOSECONDS)
          .join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
