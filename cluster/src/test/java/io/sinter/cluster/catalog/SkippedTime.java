package io.sinter.cluster.catalog;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Time that passes only when someone waits for it, and then at once. */
public final class SkippedTime implements CatalogRateLimiter.Time {
  private final AtomicLong nanos = new AtomicLong();
  private volatile boolean stopped;

  /** Makes every wait last until {@link #resume}. */
  public void stop() {
    stopped = true;
  }

  public void resume() {
    stopped = false;
  }

  public Duration elapsed() {
    return Duration.ofNanos(nanos());
  }

  @Override
  public long nanos() {
    return nanos.get();
  }

  @Override
  public void waitOn(Object monitor, long wait) throws InterruptedException {
    if (stopped) {
      // The caller's loop asks again, and meanwhile others can take the monitor.
      CatalogRateLimiter.Time.SYSTEM.waitOn(monitor, Duration.ofMillis(5).toNanos());
    } else {
      nanos.addAndGet(wait);
    }
  }
}
