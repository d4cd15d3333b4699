package io.sinter.cluster.discovery;

import io.sinter.cluster.catalog.CatalogRateLimiter;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The table refreshes that the poller has in progress in one catalog. */
final class PollingRefreshes {
  private static final Logger LOG = LoggerFactory.getLogger(PollingRefreshes.class);
  private static final int LANES = 8;

  /** A catalog can take minutes over a broken table, which leaves its lane after this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private static final int MAX_UNDER_WAY = 32;

  private final TableStatusCache statuses;
  private final TableRefresher refresher;
  private final Executor threads;
  private final CatalogRateLimiter limiter;
  private final Clock clock;
  private final Semaphore lanes = new Semaphore(LANES);
  private final Semaphore room = new Semaphore(MAX_UNDER_WAY);
  private final Set<TableName> underWay = ConcurrentHashMap.newKeySet();

  PollingRefreshes(
      TableStatusCache statuses,
      TableRefresher refresher,
      Executor threads,
      CatalogRateLimiter limiter,
      Clock clock) {
    this.statuses = statuses;
    this.refresher = refresher;
    this.threads = threads;
    this.limiter = limiter;
    this.clock = clock;
  }

  CatalogRateLimiter limiter() {
    return limiter;
  }

  /** Waits for a turn and starts a refresh, unless the table's last one still goes on. */
  void start(TableName name) throws InterruptedException {
    if (!underWay.add(name)) {
      return;
    }
    room.acquire();
    lanes.acquire();
    limiter.acquire();
    Instant start = clock.instant();
    CompletableFuture<?> unused =
        CompletableFuture.supplyAsync(() -> refresh(name), threads)
            .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
            .thenAcceptAsync(ended -> releaseSlot(name, ended, start), threads);
  }

  /** Waits for all but the slow ones. */
  void awaitMost() throws InterruptedException {
    lanes.acquire(LANES);
    lanes.release(LANES);
  }

  private boolean refresh(TableName name) {
    try {
      limiter.retryWhenThrottled(() -> refresher.refreshKnown(name));
    } catch (RuntimeException | Error e) {
      // The table stays as it was last seen, and the next round tries again.
      LOG.atLevel(e instanceof CancellationException ? Level.DEBUG : Level.WARN)
          .log("Cannot refresh table {}: {}", name, Causes.describe(e));
    } finally {
      underWay.remove(name);
      room.release();
    }
    return true;
  }

  private void releaseSlot(TableName name, boolean ended, Instant start) {
    try {
      if (!ended) {
        statuses.putIfAbsent(
            new TableStatus(name, null, false, null, 0, "It is still being read.", start));
      }
    } finally {
      lanes.release();
    }
  }
}
