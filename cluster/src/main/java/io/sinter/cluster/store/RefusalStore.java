package io.sinter.cluster.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.Digests;
import io.sinter.engine.internal.storage.Json;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The files that this release has refused. Another may read them, so it sees only its own. */
public final class RefusalStore {
  private static final Duration KEPT_UNCONSULTED = Duration.ofDays(90);

  /** Each refresh of a table consults its refusals, and few of them should have to write. */
  private static final Duration BETWEEN_RENEWALS = Duration.ofDays(1);

  private static final String OF_TABLE = " WHERE catalog = ? AND table_uuid = ? AND refused_by = ?";

  private record Row(RefusedFile file, long consultedAt) {}

  private final Sql sql;
  private final String release;
  private final Clock clock;

  RefusalStore(Sql sql, String release, Clock clock) {
    this.sql = sql;
    this.release = release;
    this.clock = clock;
  }

  /** Its methods throw {@link RunInterruptedException} while the store is down. */
  public RefusedFiles of(TableId table) {
    return new TableRefusals(table);
  }

  /**
   * Forgets what nobody has consulted for long: the refusals of dropped tables and of releases that
   * no longer run. Neither can be told at once, since a listing can be partial, and two releases
   * share the store during an upgrade.
   */
  public void trim() {
    sql.execute(
        "DELETE FROM refusals WHERE consulted_at < ?",
        clock.millis() - KEPT_UNCONSULTED.toMillis());
  }

  private static String digest(String location) {
    return HexFormat.of().formatHex(Digests.sha256().digest(location.getBytes(UTF_8)));
  }

  private final class TableRefusals implements RefusedFiles {
    private final TableId table;

    TableRefusals(TableId table) {
      this.table = table;
    }

    /** In the order of their locations. */
    @Override
    public List<RefusedFile> all() {
      List<Row> rows = interruptIfDown(this::rows);
      long renewBefore = clock.millis() - BETWEEN_RENEWALS.toMillis();
      if (rows.stream().anyMatch(row -> row.consultedAt() < renewBefore)) {
        interruptIfDown(this::renew);
      }
      return rows.stream()
          .map(Row::file)
          .sorted(Comparator.comparing(RefusedFile::location))
          .toList();
    }

    @Override
    public void add(RefusedFile file) {
      interruptIfDown(
          () ->
              sql.execute(
                  """
                  INSERT INTO refusals VALUES (?, ?, ?, ?, ?, ?)
                  ON CONFLICT (catalog, table_uuid, refused_by, location_digest)
                  DO UPDATE SET consulted_at = excluded.consulted_at, refusal = excluded.refusal
                  """,
                  table.catalog(),
                  table.uuid(),
                  release,
                  digest(file.location()),
                  clock.millis(),
                  Json.write(file)));
    }

    @Override
    public void remove(Collection<String> locations) {
      String delete = "DELETE FROM refusals" + OF_TABLE + " AND location_digest = ?";
      Function<String, List<?>> key =
          location -> List.of(table.catalog(), table.uuid(), release, digest(location));
      interruptIfDown(() -> sql.inTransaction(tx -> tx.batch(delete, locations, key)));
    }

    private List<Row> rows() {
      return sql.list(
          row -> new Row(Json.read(row.getString(1), RefusedFile.class), row.getLong(2)),
          "SELECT refusal, consulted_at FROM refusals" + OF_TABLE,
          table.catalog(),
          table.uuid(),
          release);
    }

    private int renew() {
      return sql.execute(
          "UPDATE refusals SET consulted_at = ?" + OF_TABLE,
          clock.millis(),
          table.catalog(),
          table.uuid(),
          release);
    }

    private <T> T interruptIfDown(Supplier<T> work) {
      try {
        return work.get();
      } catch (StoreException e) {
        // Anything else would fail the run, as if the file were at fault.
        throw RunInterruptedException.storeUnavailable(e);
      }
    }
  }
}
