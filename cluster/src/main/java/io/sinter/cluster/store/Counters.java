package io.sinter.cluster.store;

import static java.util.stream.Collectors.toMap;

import io.sinter.cluster.catalog.TableId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.Jdbi;

/** Lifetime counts for each table. They gather in memory, so counting never waits for the store. */
public final class Counters {
  private record Name(TableId table, String counter) {}

  private final Jdbi jdbi;
  private final Map<Name, Long> unsaved = new ConcurrentHashMap<>();

  Counters(Jdbi jdbi) {
    this.jdbi = jdbi;
  }

  public void add(TableId table, String counter, long amount) {
    unsaved.merge(new Name(table, counter), amount, Long::sum);
  }

  public Map<String, Long> of(TableId table) {
    save();
    return jdbi.withHandle(
        handle ->
            handle
                .select(
                    "SELECT name, total FROM counters WHERE catalog = ? AND table_uuid = ?",
                    table.catalog(),
                    table.uuid())
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  public synchronized void save() {
    Map<Name, Long> saving = Map.copyOf(unsaved);
    if (saving.isEmpty()) {
      return;
    }
    jdbi.useTransaction(
        handle ->
            saving.forEach(
                (name, amount) ->
                    handle.execute(
                        """
        INSERT INTO counters VALUES (?, ?, ?, ?) ON CONFLICT (catalog, table_uuid, name)
        DO UPDATE SET total = counters.total + excluded.total
        """,
                        name.table().catalog(),
                        name.table().uuid(),
                        name.counter(),
                        amount)));
    saving.forEach(
        (name, amount) -> {
          unsaved.merge(name, -amount, Long::sum);
          unsaved.remove(name, 0L);
        });
  }
}
