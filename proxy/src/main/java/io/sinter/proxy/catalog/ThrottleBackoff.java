package io.sinter.proxy.catalog;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Paces the requests that Sinter adds to a client's commit, while the catalog turns them away. */
final class ThrottleBackoff {
  private static final long FIRST_PAUSE_MILLIS = 20;

  private final long longestPauseMillis;
  private long leftMillis;
  private long nextMillis = FIRST_PAUSE_MILLIS;

  /** {@code patience} is the most that all pauses together may take. */
  ThrottleBackoff(Duration patience) {
    this.leftMillis = patience.toMillis();
    // A client is waiting, so a long Retry-After must not use up the time in one try.
    this.longestPauseMillis = Math.max(1, leftMillis / 4);
  }

  /** Waits before the request that got this reply is repeated. False if the time is used up. */
  boolean pauseAfter(Reply reply) {
    long own = nextMillis + ThreadLocalRandom.current().nextLong(nextMillis);
    long pause = Math.min(Math.max(own, retryAfterMillis(reply)), longestPauseMillis);
    if (pause > leftMillis) {
      return false;
    }
    leftMillis -= pause;
    nextMillis = Math.min(nextMillis * 2, longestPauseMillis);
    try {
      Thread.sleep(pause);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** The header's other form, a date, depends on the catalog's clock and is not used. */
  private static long retryAfterMillis(Reply reply) {
    String seconds = reply.header("Retry-After");
    return seconds != null && seconds.matches("\\d{1,9}")
        ? TimeUnit.SECONDS.toMillis(Long.parseLong(seconds))
        : 0;
  }
}
