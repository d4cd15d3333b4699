package io.sinter.cluster.discovery;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.ThrottleRetries;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Tells whether a catalog answers Sinter now. A polling round cannot: it comes once a minute, and
 * waits minutes for a silent catalog. A probe is one listing, sent only when someone wants to know.
 */
public final class CatalogProbe {
  private static final Duration PATIENCE = Duration.ofSeconds(4);
  private static final Duration FRESH = Duration.ofSeconds(2);

  /** A request can stay unanswered although the catalog is back, so another follows it. */
  private static final Duration REPEAT = Duration.ofSeconds(15);

  private static final Duration SECOND_LOOK = Duration.ofMillis(100);
  private static final Optional<String> SILENT =
      Optional.of("It has not answered within " + Units.formatDuration(PATIENCE) + ".");

  /**
   * One listing.
   *
   * @param patience how long after its start the catalog counts as silent
   * @param before the problem that the attempt before it found, which stands until then
   */
  private record Attempt(
      long startNanos,
      Duration patience,
      Optional<String> before,
      Future<Optional<String>> problem) {
    Duration age() {
      return Duration.ofNanos(System.nanoTime() - startNanos);
    }
  }

  private final Catalogs catalogs;
  private final ExecutorService threads;
  private final Map<String, Attempt> attempts = new ConcurrentHashMap<>();

  CatalogProbe(Catalogs catalogs, ExecutorService threads) {
    this.catalogs = catalogs;
    this.threads = threads;
  }

  /** Asks the catalog, unless it has just been asked, and does not wait. */
  public void start(String catalog) {
    attempt(catalog);
  }

  /** Why the catalog cannot be used now. It waits a few seconds at most. */
  public Optional<String> problem(String catalog) {
    Attempt attempt = attempt(catalog);
    return outcome(attempt, attempt.patience().minus(attempt.age()));
  }

  /** As {@link #problem}, but it asks only a catalog whose last probe failed, and hardly waits. */
  public Optional<String> knownProblem(String catalog) {
    return Optional.ofNullable(attempts.get(catalog))
        .flatMap(last -> outcome(last, Duration.ZERO))
        .flatMap(failed -> outcome(attempt(catalog), SECOND_LOOK));
  }

  /** Asks a catalog something else, on a thread that the caller need not wait for. */
  public <T> CompletableFuture<T> ask(Supplier<T> question) {
    return CompletableFuture.supplyAsync(question, threads);
  }

  void forget(String catalog) {
    attempts.remove(catalog);
  }

  private Attempt attempt(String catalog) {
    return attempts.compute(
        catalog,
        (name, last) -> {
          boolean waiting = last != null && !last.problem().isDone();
          if (last != null && last.age().compareTo(waiting ? REPEAT : FRESH) < 0) {
            return last;
          }
          Optional<String> before = Optional.empty();
          if (last != null) {
            before = outcome(last, Duration.ZERO);
            last.problem().cancel(true);
          }
          return new Attempt(
              System.nanoTime(),
              waiting ? Duration.ZERO : PATIENCE,
              before,
              threads.submit(() -> list(name)));
        });
  }

  private Optional<String> list(String catalog) {
    try {
      ThrottleRetries.leftToCaller(() -> catalogs.client(catalog).listNamespaces(), pause -> {});
      return Optional.empty();
    } catch (RuntimeException e) {
      return CatalogAnswer.of(e) == CatalogAnswer.THROTTLED
          ? Optional.empty()
          : Optional.of(Causes.describe(e));
    }
  }

  private static Optional<String> outcome(Attempt attempt, Duration wait) {
    try {
      return attempt.problem().get(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException | CancellationException e) {
      return attempt.age().compareTo(attempt.patience()) < 0 ? attempt.before() : SILENT;
    } catch (ExecutionException e) {
      return Optional.of(Causes.describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The wait for the catalog was interrupted.");
    }
  }
}
