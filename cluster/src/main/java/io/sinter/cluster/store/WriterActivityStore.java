package io.sinter.cluster.store;

import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * What proxies have seen of writers, each fact with the time until which it holds. In the store it
 * crosses a split of the cluster, and outlasts a restart. Setting one never waits for the store.
 */
public final class WriterActivityStore {
  private final Sql sql;
  private final Clock clock;
  private final Map<String, Instant> unsaved = new ConcurrentSkipListMap<>();

  public WriterActivityStore(Database database, Clock clock) {
    this.sql = database.sql();
    this.clock = clock;
  }

  /** Its time can only grow. */
  public void set(String fact, Instant until) {
    unsaved.merge(fact, until, (one, other) -> one.isAfter(other) ? one : other);
  }

  public boolean isSet(String fact) {
    return unsaved.getOrDefault(fact, Instant.MIN).isAfter(clock.instant())
        || sql.value(
                Integer.class,
                "SELECT 1 FROM marks WHERE fact = ? AND holds_until > ?",
                fact,
                clock.millis())
            .isPresent();
  }

  public synchronized void flush() {
    // In one order on all nodes, so that two cannot deadlock.
    Map<String, Instant> saving = new TreeMap<>(unsaved);
    if (saving.isEmpty()) {
      return;
    }
    sql.useTransaction(
        tx ->
            saving.forEach(
                (fact, until) ->
                    tx.execute(
                        """
                        INSERT INTO marks VALUES (?, ?) ON CONFLICT (fact) DO UPDATE
                        SET holds_until = excluded.holds_until WHERE marks.holds_until < excluded.holds_until
                        """,
                        fact,
                        until.toEpochMilli())));
    saving.forEach(unsaved::remove);
  }

  public void trim() {
    sql.execute("DELETE FROM marks WHERE holds_until <= ?", clock.millis());
  }
}
