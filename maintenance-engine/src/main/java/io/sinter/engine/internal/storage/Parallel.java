package io.sinter.engine.internal.storage;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs reads of storage side by side. */
public final class Parallel {
  private static final int WIDTH = Math.max(4, Runtime.getRuntime().availableProcessors());
  static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "sinter-read");
            thread.setDaemon(true);
            return thread;
          });

  private Parallel() {}

  /** As {@link #map}, for work with no result. */
  public static <T> void forEach(List<T> items, Consumer<T> work) {
    map(
        items,
        item -> {
          work.accept(item);
          return item;
        });
  }

  /**
   * The results in the order of the items. Each call has threads of its own, so a large table never
   * delays a small one. No work goes on after it has returned or thrown.
   */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    return map(items, WIDTH, work);
  }

  /** As {@link #map(List, Function)}, with up to {@code width} items at a time. */
  public static <T, R> List<R> map(List<T> items, int width, Function<T, R> work) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Runnable lane =
        () -> {
          try {
            for (int item;
                failure.get() == null && (item = next.getAndIncrement()) < items.size(); ) {
              results.set(item, work.apply(items.get(item)));
            }
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    List<CompletableFuture<Void>> others =
        IntStream.range(1, Math.min(width, items.size()))
            .mapToObj(index -> CompletableFuture.runAsync(lane, CpuTimer.wrap(THREADS)))
            .toList();
    lane.run();
    others.forEach(CompletableFuture::join);
    Throwable thrown = failure.get();
    if (thrown instanceof Error error) {
      throw error;
    } else if (thrown != null) {
      throw (RuntimeException) thrown;
    }
    return IntStream.range(0, items.size()).mapToObj(results::get).toList();
  }
}
