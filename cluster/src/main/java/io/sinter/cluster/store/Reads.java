package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.reads.ReadActivity;
import io.sinter.engine.reads.ScanComparison;
import io.sinter.engine.storage.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** How each table is read, as all proxies together have seen it. */
public final class Reads {
  private static final String OF_TABLE = " WHERE catalog = ? AND table_uuid = ?";

  /**
   * What one node has seen of a table since it last saved.
   *
   * @param samples the last of the scans
   */
  public record Batch(
      TableId table, ReadActivity activity, long scans, List<ScanComparison.Sample> samples) {}

  private final Sql sql;

  Reads(Sql sql) {
    this.sql = sql;
  }

  /** As it stands at that time; all zero for a table that has not been read. */
  public ReadActivity of(TableId table, Instant now) {
    return sql.withHandle(handle -> document(handle, table, "activity", ReadActivity.class))
        .map(activity -> activity.at(now))
        .orElse(ReadActivity.ofLoads(0, now));
  }

  /** Those of the catalog's tables that have been read. */
  public Map<TableId, ReadActivity> of(String catalog, Instant now) {
    return sql.withHandle(
        handle ->
            handle
                .select("SELECT table_uuid, activity FROM read_activity WHERE catalog = ?", catalog)
                .map(
                    (row, context) ->
                        Map.entry(
                            new TableId(catalog, row.getString(1)),
                            Json.read(row.getString(2), ReadActivity.class).at(now)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  /** Adds all of them or none. Any number of nodes may do so at once. */
  public void add(List<Batch> batches) {
    sql.useTransaction(
        handle -> {
          Map<Counters.Name, Long> amounts = new HashMap<>();
          // In one order, or two nodes could each lock a row that the other needs next.
          batches.stream()
              .sorted(Comparator.comparing(batch -> batch.table().toString()))
              .forEach(batch -> add(handle, batch, amounts));
          Counters.add(handle, amounts);
        });
  }

  /** Forgets the tables that were last read before this time. */
  public void trim(Instant before) {
    sql.useHandle(
        handle ->
            handle.execute("DELETE FROM read_activity WHERE read_at < ?", before.toEpochMilli()));
  }

  private static void add(Handle handle, Batch batch, Map<Counters.Name, Long> amounts) {
    TableId table = batch.table();
    // A write comes first, since it locks the row.
    handle.execute(
        """
        INSERT INTO read_activity VALUES (?, ?, ?, NULL, NULL) ON CONFLICT (catalog, table_uuid)
        DO UPDATE SET read_at = excluded.read_at
        """,
        table.catalog(),
        table.uuid(),
        batch.activity().asOf().toEpochMilli());
    write(
        handle,
        table,
        "activity",
        document(handle, table, "activity", ReadActivity.class)
            .map(batch.activity()::plus)
            .orElse(batch.activity()));
    if (batch.scans() > 0) {
      ScanComparison.Step step =
          document(handle, table, "comparison", ScanComparison.class)
              .orElse(ScanComparison.NONE)
              .advance(batch.scans(), batch.samples(), lastCompaction(handle, table));
      write(handle, table, "comparison", step.next());
      step.change()
          .forEach(
              (name, amount) -> amounts.merge(new Counters.Name(table, name), amount, Long::sum));
    }
  }

  private static @Nullable Instant lastCompaction(Handle handle, TableId table) {
    return handle
        .select(
            "SELECT ended_at FROM runs"
                + OF_TABLE
                + " AND status = 'success' AND type IN ('lite', 'medium', 'full') ORDER BY created_at DESC LIMIT 1",
            table.catalog(),
            table.uuid())
        .mapTo(Long.class)
        .findOne()
        .map(Instant::ofEpochMilli)
        .orElse(null);
  }

  private static <T> Optional<T> document(
      Handle handle, TableId table, String column, Class<T> type) {
    return handle
        .select(
            "SELECT " + column + " FROM read_activity" + OF_TABLE, table.catalog(), table.uuid())
        .mapTo(String.class)
        .findOne()
        .map(json -> Json.read(json, type));
  }

  private static void write(Handle handle, TableId table, String column, Object document) {
    handle.execute(
        "UPDATE read_activity SET " + column + " = ?" + OF_TABLE,
        Json.write(document),
        table.catalog(),
        table.uuid());
  }
}
