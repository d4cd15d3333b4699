package io.sinter.cluster.insight;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.HealthSamples;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.TableStatus;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** The leader's chore that keeps the health of tables over time, and the lifetime counters. */
public final class Chronicle {
  /** A table is sampled when its score moves, and this often if only its files change. */
  private static final Duration WHILE_WRITTEN = Duration.ofMinutes(10);

  private static final Duration WHILE_STILL = Duration.ofDays(1);

  private final Directory directory;
  private final Store store;
  private final Clock clock;

  /** It only saves samples: a new leader starts with one more of each table. */
  private Map<TableId, HealthSamples.Sample> last = Map.of();

  public Chronicle(Directory directory, Store store, Clock clock) {
    this.directory = directory;
    this.store = store;
    this.clock = clock;
  }

  public synchronized void record() {
    Instant now = clock.instant();
    Map<TableId, HealthSamples.Sample> kept = new HashMap<>();
    Map<TableId, HealthSamples.Sample> fresh = new HashMap<>();
    for (TableStatus table : directory.statuses()) {
      if (table.loaded() != null && table.health() != null) {
        TableId id = table.loaded().id();
        HealthSamples.Sample sample = HealthSamples.Sample.of(now, table.health());
        HealthSamples.Sample before = last.get(id);
        if (before == null || isNews(before, sample)) {
          fresh.put(id, sample);
        } else {
          kept.put(id, before);
        }
      }
    }
    store.healthSamples().add(fresh);
    kept.putAll(fresh);
    last = kept;
    boolean more = true;
    while (more && !Thread.currentThread().isInterrupted()) {
      more = store.tallies().catchUp();
    }
  }

  public void trim(Duration historyAge) {
    Instant now = clock.instant();
    Instant start = now.minus(historyAge);
    store.healthSamples().trim(now, start);
    store.changes().trim(start);
  }

  private static boolean isNews(HealthSamples.Sample before, HealthSamples.Sample now) {
    Duration rest = before.totalBytes() == now.totalBytes() ? WHILE_STILL : WHILE_WRITTEN;
    return before.score() != now.score() || !now.time().isBefore(before.time().plus(rest));
  }
}
