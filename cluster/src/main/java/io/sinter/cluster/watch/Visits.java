package io.sinter.cluster.watch;

import io.sinter.cluster.catalog.Pace;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.storage.Causes;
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

/** The looks that polling has under way in one catalog. */
final class Visits {
  private static final Logger LOG = LoggerFactory.getLogger(Visits.class);
  private static final int LANES = 8;

  /** A catalog can take minutes over a broken table, which leaves its lane after this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private static final int MAX_UNDER_WAY = 32;

  private final Directory directory;
  private final Watcher watcher;
  private final Executor threads;
  private final Pace pace;
  private final Clock clock;
  private final Semaphore lanes = new Semaphore(LANES);
  private final Semaphore room = new Semaphore(MAX_UNDER_WAY);
  private final Set<TableName> underWay = ConcurrentHashMap.newKeySet();

  Visits(Directory directory, Watcher watcher, Executor threads, Pace pace, Clock clock) {
    this.directory = directory;
    this.watcher = watcher;
    this.threads = threads;
    this.pace = pace;
    this.clock = clock;
  }

  Pace pace() {
    return pace;
  }

  /** Waits for a turn and starts a look, unless the table's last one still goes on. */
  void start(TableName name) throws InterruptedException {
    if (!underWay.add(name)) {
      return;
    }
    room.acquire();
    lanes.acquire();
    pace.await();
    Instant start = clock.instant();
    CompletableFuture<?> unused =
        CompletableFuture.supplyAsync(() -> visit(name), threads)
            .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
            .thenAcceptAsync(ended -> leaveLane(name, ended, start), threads);
  }

  /** Waits for all but the slow ones. */
  void finish() throws InterruptedException {
    lanes.acquire(LANES);
    lanes.release(LANES);
  }

  private boolean visit(TableName name) {
    try {
      pace.persist(() -> watcher.visit(name));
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

  private void leaveLane(TableName name, boolean ended, Instant start) {
    try {
      if (!ended) {
        directory.recordIfUnknown(
            new TableStatus(name, null, false, null, 0, "It is still being read.", start));
      }
    } finally {
      lanes.release();
    }
  }
}
