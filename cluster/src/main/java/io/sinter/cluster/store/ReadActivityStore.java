package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.reads.ReadActivity;
import io.sinter.engine.internal.reads.ScanComparison;
import io.sinter.engine.internal.storage.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How each table is read, as all proxies together have seen it. */
public record ReadActivityStore(Sql sql) {
  private static final String OF_TABLE = " WHERE catalog = ? AND table_uuid = ?";

  /**
   * What one node has seen of a table since it last saved.
   *
   * @param samples the last of the scans
   */
  public record Batch(
      TableId table, ReadActivity activity, long scans, List<ScanComparison.Sample> samples) {}

  /** As it stands at that time; all zero for a table that has not been read. */
  public ReadActivity of(TableId table, Instant now) {
    return readJson(sql, table, "activity", ReadActivity.class)
        .map(activity -> activity.decayedTo(now))
        .orElse(ReadActivity.ofLoads(0, now));
  }

  /** Those of the catalog's tables that have been read. */
  public Map<TableId, ReadActivity> of(String catalog, Instant now) {
    return sql
        .list(
            row ->
                Map.entry(
                    new TableId(catalog, row.getString(1)),
                    Json.read(row.getString(2), ReadActivity.class).decayedTo(now)),
            "SELECT table_uuid, activity FROM read_activity WHERE catalog = ?",
            catalog)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Adds all of them or none. Any number of nodes may do so at once. */
  public void add(List<Batch> batches) {
    sql.useTransaction(
        tx -> {
          Map<CounterStore.Name, Long> amounts = new HashMap<>();
          // In one order, or two nodes could each lock a row that the other needs next.
          batches.stream()
              .sorted(Comparator.comparing(batch -> batch.table().toString()))
              .forEach(batch -> add(tx, batch, amounts));
          CounterStore.add(tx, amounts);
        });
  }

  /** Forgets the tables that were last read before this time. */
  public void trim(Instant before) {
    sql.execute("DELETE FROM read_activity WHERE read_at < ?", before.toEpochMilli());
  }

  private static void add(Sql tx, Batch batch, Map<CounterStore.Name, Long> amounts) {
    TableId table = batch.table();
    // A write comes first, since it locks the row.
    tx.execute(
        """
        INSERT INTO read_activity VALUES (?, ?, ?, NULL, NULL) ON CONFLICT (catalog, table_uuid)
        DO UPDATE SET read_at = excluded.read_at
        """,
        table.catalog(),
        table.uuid(),
        batch.activity().asOf().toEpochMilli());
    Optional<ReadActivity> before = readJson(tx, table, "activity", ReadActivity.class);
    writeJson(tx, table, "activity", before.map(batch.activity()::plus).orElse(batch.activity()));
    if (batch.scans() > 0) {
      ScanComparison.Update step =
          readJson(tx, table, "comparison", ScanComparison.class)
              .orElse(ScanComparison.NONE)
              .addScans(batch.scans(), batch.samples(), lastCompaction(tx, table));
      writeJson(tx, table, "comparison", step.next());
      step.change()
          .forEach(
              (name, amount) ->
                  amounts.merge(new CounterStore.Name(table, name), amount, Long::sum));
    }
  }

  private static @Nullable Instant lastCompaction(Sql tx, TableId table) {
    return tx.value(
            Long.class,
            "SELECT ended_at FROM runs"
                + OF_TABLE
                + " AND status = 'success' AND type IN ('lite', 'medium', 'full') ORDER BY created_at DESC LIMIT 1",
            table.catalog(),
            table.uuid())
        .map(Instant::ofEpochMilli)
        .orElse(null);
  }

  private static <T> Optional<T> readJson(Sql tx, TableId table, String column, Class<T> type) {
    return tx.document(
        type, "SELECT " + column + " FROM read_activity" + OF_TABLE, table.catalog(), table.uuid());
  }

  private static void writeJson(Sql tx, TableId table, String column, Object document) {
    tx.execute(
        "UPDATE read_activity SET " + column + " = ?" + OF_TABLE,
        Json.write(document),
        table.catalog(),
        table.uuid());
  }
}
