package io.sinter.cluster.catalog;

import io.sinter.engine.internal.storage.CatalogAnswer;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Spaces the requests that go through a whole catalog, and slows them when it answers 429.
 *
 * <p>Iceberg's client meets a 429 first: it waits out {@code Retry-After} and asks again. Only a
 * request that is refused again is seen here.
 */
public final class CatalogRateLimiter {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final int MAX_ATTEMPTS = 5;
  private static final int BRISK_RATE = 1000;

  /** A thread that wakes late may make up for this much. */
  private static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** What each answer adds to the rate, which so doubles in about 35 s. */
  private static final double RECOVERY = 0.02;

  /** Monotonic time, and a way to wait for it. A test supplies its own. */
  public interface Time {
    Time SYSTEM = new Time() {};

    default long nanos() {
      return System.nanoTime();
    }

    default void waitOn(Object monitor, long nanos) throws InterruptedException {
      TimeUnit.NANOSECONDS.timedWait(monitor, nanos);
    }
  }

  private final double limit;
  private final Time time;
  private double rate;
  private long nextNanos;
  private int pausesInARow;
  private long pauses;

  /** {@code limit} is in requests a second. */
  public CatalogRateLimiter(int limit) {
    this(limit, Time.SYSTEM);
  }

  public CatalogRateLimiter(int limit, Time time) {
    this.limit = limit;
    this.rate = limit;
    this.time = time;
    this.nextNanos = time.nanos();
  }

  /** For a caller that waits: as fast as the catalog allows. */
  public static CatalogRateLimiter unlimited() {
    return new CatalogRateLimiter(BRISK_RATE);
  }

  /** Waits for a turn and makes a request, as {@link #retryWhenThrottled} does. */
  public <T> T call(Supplier<T> request) {
    acquire();
    return retryWhenThrottled(request);
  }

  /** Waits for a turn. Throws {@link CancellationException} if the thread is interrupted. */
  public synchronized void acquire() {
    try {
      for (long left; (left = nextNanos - time.nanos()) > 0; ) {
        time.waitOn(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The wait for the catalog was interrupted.");
    }
    nextNanos += Math.max(0, time.nanos() - SLACK_NANOS - nextNanos) + (long) (1e9 / rate);
  }

  /** Makes a request whose turn has come, and a few more times while it gets a 429. */
  public <T> T retryWhenThrottled(Supplier<T> request) {
    for (int attempt = 1; ; attempt++) {
      long pausesBefore = pauses();
      try {
        T answer = request.get();
        onSuccess(pausesBefore);
        return answer;
      } catch (RuntimeException e) {
        if (CatalogAnswer.of(e) != CatalogAnswer.THROTTLED) {
          throw e;
        }
        onThrottled(pausesBefore);
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
      acquire();
    }
  }

  /** The requests a second that it allows now. */
  public synchronized double rate() {
    return rate;
  }

  /** How often a 429 has made it pause. */
  public synchronized long pauses() {
    return pauses;
  }

  /** Whether the catalog has answered nothing since its last 429. */
  public synchronized boolean isBackingOff() {
    return pausesInARow > 0;
  }

  private synchronized void onSuccess(long pausesBefore) {
    if (pauses == pausesBefore) {
      pausesInARow = 0;
      rate = Math.min(limit, rate + RECOVERY);
    }
  }

  /** Requests that were on their way together are refused together, and count once. */
  private synchronized void onThrottled(long pausesBefore) {
    if (pauses == pausesBefore) {
      long pause = FIRST_PAUSE.toNanos() << Math.min(pausesInARow, 16);
      nextNanos = time.nanos() + Math.min(pause, LONGEST_PAUSE.toNanos());
      rate = Math.max(1, rate / 2);
      pausesInARow++;
      pauses++;
    }
  }
}
