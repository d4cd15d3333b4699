package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.cleanup.FileDeleter;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.policy.Units;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The deletion queues of all tables. */
public final class DeletionStore {
  /** The counters of what was deleted from storage. */
  public static final String FILES = "files-deleted";

  public static final String BYTES = "bytes-deleted";

  /** The part of the deleted bytes that storage keeps, as a bucket with versions does. */
  public static final String BYTES_RETAINED = "bytes-retained";

  /** Where a file stands. */
  public enum State {
    WAITING,
    DELETED,
    SPARED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One file.
   *
   * @param time when it is due, or when it was deleted or spared
   */
  public record Entry(
      String location,
      long bytes,
      String run,
      State state,
      Instant time,
      @Nullable String reason) {}

  /** The waiting files, and when the first of them is due. */
  public record Backlog(long files, long bytes, @Nullable Instant firstDue) {}

  private static final String BACKLOG =
      "SELECT COUNT(*), COALESCE(SUM(bytes), 0), MIN(moment) AS first_due FROM deletions WHERE state = 'waiting'";

  private final Sql sql;
  private final Clock clock;
  private final PauseStore pauses;
  private final CounterStore counters;
  private final LongAdder files = new LongAdder();
  private final LongAdder bytes = new LongAdder();

  DeletionStore(Sql sql, Clock clock, PauseStore pauses, CounterStore counters) {
    this.sql = sql;
    this.clock = clock;
    this.pauses = pauses;
    this.counters = counters;
  }

  /** A table's deletion queue. Only a run can enter files. */
  public DeletionQueue queue(TableName name, TableId id, @Nullable Run run) {
    return new StoredDeletionQueue(
        sql,
        clock,
        pauses,
        name,
        id,
        run,
        (deleted, retained) -> {
          counters.add(id, FILES, deleted.size());
          counters.add(id, BYTES, Units.totalBytes(deleted));
          deleted.stream()
              .filter(file -> retained.contains(file.location()))
              .forEach(file -> counters.add(id, BYTES_RETAINED, file.bytes()));
          files.add(deleted.size());
          bytes.add(Units.totalBytes(deleted));
        });
  }

  /** The tables that have a file due. */
  public List<TableId> tablesWithDueFiles() {
    return sql.list(
        row -> new TableId(row.getString(1), row.getString(2)),
        "SELECT DISTINCT catalog, table_uuid FROM deletions WHERE state = 'waiting' AND moment <= ?",
        clock.millis());
  }

  public Backlog backlog() {
    return backlog(BACKLOG);
  }

  public Backlog backlog(TableId table) {
    return backlog(BACKLOG + " AND catalog = ? AND table_uuid = ?", table.catalog(), table.uuid());
  }

  public List<Entry> entries(TableId table, State state, int offset, int limit) {
    return sql.list(
        row ->
            new Entry(
                row.getString(1),
                row.getLong(2),
                row.getString(3),
                state,
                Instant.ofEpochMilli(row.getLong(4)),
                row.getString(5)),
        "SELECT location, bytes, run_id, moment, reason FROM deletions WHERE catalog = ? AND table_uuid = ? AND state = ? ORDER BY location LIMIT ? OFFSET ?",
        table.catalog(),
        table.uuid(),
        state.toString(),
        limit,
        offset);
  }

  /** What this process has deleted. */
  public FileDeleter.Result deletedByThisProcess() {
    return new FileDeleter.Result(files.sum(), bytes.sum());
  }

  /** Forgets older entries. A file that still waited is then an orphan. */
  public void trim(Instant before) {
    sql.execute(
        "DELETE FROM deletions WHERE state IN ('waiting', 'deleted', 'spared') AND moment < ?",
        before.toEpochMilli());
  }

  private Backlog backlog(String query, Object... values) {
    Sql.RowReader<Backlog> reader =
        row -> new Backlog(row.getLong(1), row.getLong(2), Sql.time(row, "first_due"));
    return sql.list(reader, query, values).get(0);
  }
}
