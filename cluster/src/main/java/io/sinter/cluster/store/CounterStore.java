package io.sinter.cluster.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.sinter.cluster.catalog.TableId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lifetime counts for each table. They gather in memory, so counting never waits for the store. */
public final class CounterStore {
  private static final int TABLES_PER_QUERY = 1000;

  record Name(TableId table, String counter) {}

  private record Total(TableId table, String counter, long amount) {}

  private final Sql sql;
  private final Map<Name, Long> unsaved = new ConcurrentHashMap<>();

  CounterStore(Sql sql) {
    this.sql = sql;
  }

  public void add(TableId table, String counter, long amount) {
    unsaved.merge(new Name(table, counter), amount, Long::sum);
  }

  public Map<String, Long> of(TableId table) {
    return sum(table.catalog(), List.of(table.uuid()));
  }

  /** The sums over a catalog's tables, the dropped ones too. Null takes in all catalogs. */
  public Map<String, Long> sum(@Nullable String catalog) {
    return sum(catalog, List.of());
  }

  public Map<String, Long> sum(List<TableId> tables) {
    Map<String, Long> sums = new HashMap<>();
    inChunks(
        tables,
        (catalog, uuids) ->
            sum(catalog, uuids).forEach((name, total) -> sums.merge(name, total, Long::sum)));
    return sums;
  }

  /** The counters of each table of a catalog that has any. Null takes in all catalogs. */
  public Map<TableId, Map<String, Long>> ofEach(@Nullable String catalog) {
    return ofEach(catalog, List.of());
  }

  /** A table that has no counter is left out. */
  public Map<TableId, Map<String, Long>> ofEach(List<TableId> tables) {
    Map<TableId, Map<String, Long>> each = new HashMap<>();
    inChunks(tables, (catalog, uuids) -> each.putAll(ofEach(catalog, uuids)));
    return each;
  }

  public synchronized void flush() {
    Map<Name, Long> saving = Map.copyOf(unsaved);
    if (saving.isEmpty()) {
      return;
    }
    sql.useTransaction(tx -> add(tx, saving));
    saving.forEach(
        (name, amount) -> {
          unsaved.merge(name, -amount, Long::sum);
          unsaved.remove(name, 0L);
        });
  }

  static void add(Sql tx, Map<Name, Long> amounts) {
    // In one order, or two nodes could each lock a row that the other needs next.
    amounts.keySet().stream()
        .sorted(Comparator.comparing(Name::toString))
        .forEach(
            name ->
                tx.execute(
                    """
                    INSERT INTO counters VALUES (?, ?, ?, ?) ON CONFLICT (catalog, table_uuid, name)
                    DO UPDATE SET total = counters.total + excluded.total
                    """,
                    name.table().catalog(),
                    name.table().uuid(),
                    name.counter(),
                    amounts.get(name)));
  }

  private Map<TableId, Map<String, Long>> ofEach(@Nullable String catalog, List<String> uuids) {
    flush();
    WhereClause where = new WhereClause().equal("catalog", catalog).anyOf("table_uuid", uuids);
    return sql
        .list(
            row ->
                new Total(
                    new TableId(row.getString(1), row.getString(2)),
                    row.getString(3),
                    row.getLong(4)),
            "SELECT catalog, table_uuid, name, total FROM counters WHERE " + where.sql(),
            where.values())
        .stream()
        .collect(groupingBy(Total::table, toMap(Total::counter, Total::amount)));
  }

  private Map<String, Long> sum(@Nullable String catalog, List<String> uuids) {
    flush();
    WhereClause where = new WhereClause().equal("catalog", catalog).anyOf("table_uuid", uuids);
    return sql
        .list(
            row -> Map.entry(row.getString(1), row.getLong(2)),
            "SELECT name, SUM(total) FROM counters WHERE " + where.sql() + " GROUP BY name",
            where.values())
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Gives a catalog and some of the UUIDs in it at a time. */
  private static void inChunks(List<TableId> tables, BiConsumer<String, List<String>> query) {
    tables.stream()
        .distinct()
        .collect(
            groupingBy(TableId::catalog, Collectors.mapping(TableId::uuid, Collectors.toList())))
        .forEach(
            (catalog, uuids) -> {
              for (int from = 0; from < uuids.size(); from += TABLES_PER_QUERY) {
                query.accept(
                    catalog, uuids.subList(from, Math.min(uuids.size(), from + TABLES_PER_QUERY)));
              }
            });
  }
}
