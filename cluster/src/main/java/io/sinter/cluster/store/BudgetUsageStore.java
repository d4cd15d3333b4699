package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** The bytes that compactions have begun to rewrite in the last days. */
public record BudgetUsageStore(Sql sql, Clock clock) {
  private static final String ALL_TABLES = "";
  private static final long QUARTER = Duration.ofMinutes(15).toMillis();

  /** By one table, and by all of its catalog. */
  public record Spent(long table, long catalog) {}

  public Spent spentSince(TableId table, Instant start) {
    return spentSince(sql, table, start);
  }

  /**
   * Adds the bytes, unless {@code refusal} finds something against what has been spent since that
   * time. Callers on all nodes take turns, so no two get the same last room.
   *
   * @return the refusal
   */
  public <T> Optional<T> add(
      TableId table, long bytes, Instant start, Function<Spent, Optional<T>> refusal) {
    long quarter = clock.millis() / QUARTER * QUARTER;
    return sql.inTransaction(
        tx -> {
          // This locks the catalog's row.
          add(tx, table.catalog(), ALL_TABLES, quarter, 0);
          Optional<T> refused = refusal.apply(spentSince(tx, table, start));
          if (refused.isEmpty()) {
            add(tx, table.catalog(), ALL_TABLES, quarter, bytes);
            add(tx, table.catalog(), table.uuid(), quarter, bytes);
          }
          return refused;
        });
  }

  /** Forgets what belongs to no time zone's present day. */
  public void trim() {
    sql.execute(
        "DELETE FROM spending WHERE spent_at < ?",
        clock.instant().minus(Duration.ofHours(26)).toEpochMilli());
  }

  private static Spent spentSince(Sql tx, TableId table, Instant start) {
    return new Spent(
        sum(tx, table.catalog(), table.uuid(), start), sum(tx, table.catalog(), ALL_TABLES, start));
  }

  private static long sum(Sql tx, String catalog, String uuid, Instant start) {
    return tx.value(
            Long.class,
            "SELECT COALESCE(SUM(bytes), 0) FROM spending WHERE catalog = ? AND table_uuid = ? AND spent_at >= ?",
            catalog,
            uuid,
            start.toEpochMilli())
        .orElseThrow();
  }

  private static void add(Sql tx, String catalog, String uuid, long quarter, long bytes) {
    tx.execute(
        """
        INSERT INTO spending VALUES (?, ?, ?, ?) ON CONFLICT (catalog, table_uuid, spent_at)
        DO UPDATE SET bytes = spending.bytes + excluded.bytes
        """,
        catalog,
        uuid,
        quarter,
        bytes);
  }
}
