package io.sinter.cluster.store;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.cleanup.Ledger;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.storage.Json;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table's ledger in the store. */
final class StoredLedger implements Ledger {
  /** Rows for one transaction, so that other runs can still renew their leases. */
  private static final int BATCH = 5000;

  private static final String OF_TABLE = " WHERE catalog = ? AND table_uuid = ?";

  private final Sql sql;
  private final Clock clock;
  private final Pauses pauses;
  private final TableName name;
  private final TableId id;
  private final @Nullable Run run;
  private final Consumer<List<SizedFile>> count;

  StoredLedger(
      Sql sql,
      Clock clock,
      Pauses pauses,
      TableName name,
      TableId id,
      @Nullable Run run,
      Consumer<List<SizedFile>> count) {
    this.sql = sql;
    this.clock = clock;
    this.pauses = pauses;
    this.name = name;
    this.id = id;
    this.run = run;
    this.count = count;
  }

  @Override
  public void add(List<SizedFile> files, Instant due) {
    String runId = requireNonNull(run).id();
    forEach(
        """
        INSERT INTO deletions (catalog, table_uuid, location, bytes, run_id, state, moment)
        VALUES (?, ?, ?, ?, ?, 'waiting', ?)
        ON CONFLICT (catalog, table_uuid, location) DO UPDATE
        SET bytes = excluded.bytes, run_id = excluded.run_id, state = 'waiting',
          moment = excluded.moment, reason = NULL
        WHERE deletions.state <> 'waiting' OR deletions.moment > excluded.moment
        """,
        files,
        file ->
            List.of(
                id.catalog(),
                id.uuid(),
                file.location(),
                Math.max(0, file.bytes()),
                runId,
                due.toEpochMilli()));
  }

  @Override
  public List<SizedFile> due(Instant time, String after, int limit) {
    return sql.list(
        row -> new SizedFile(row.getString(1), row.getLong(2)),
        "SELECT location, bytes FROM deletions"
            + OF_TABLE
            + " AND location > ? AND state = 'waiting' AND moment <= ? ORDER BY location LIMIT ?",
        id.catalog(),
        id.uuid(),
        after,
        time.toEpochMilli(),
        limit);
  }

  @Override
  public void deleted(List<SizedFile> files) {
    count.accept(settle(files, Deletions.State.DELETED, ""));
  }

  @Override
  public void spared(List<SizedFile> files, String reason) {
    settle(files, Deletions.State.SPARED, reason);
  }

  @Override
  public Optional<String> held() {
    return pauses.ofDeletes(name, id);
  }

  @Override
  public void hold(String reason) {
    pauses.pause(Pause.Scope.ofTable(name, id, true), reason);
  }

  @Override
  public Optional<Intent> intent() {
    return sql.document(
        Intent.class, "SELECT intent FROM expiries" + OF_TABLE, id.catalog(), id.uuid());
  }

  /** Like a receipt, an intent is refused once the run is cancelled, paused or taken over. */
  @Override
  public void intend(@Nullable Intent intent) {
    Run owner = requireNonNull(run);
    sql.useTransaction(
        tx -> {
          StoredJournal.fence(tx, owner);
          tx.execute("DELETE FROM expiries" + OF_TABLE, id.catalog(), id.uuid());
          if (intent != null) {
            Runs.requireNotStopped(tx, owner);
            tx.execute(
                "INSERT INTO expiries VALUES (?, ?, ?)",
                id.catalog(),
                id.uuid(),
                Json.write(intent));
          }
        });
  }

  private List<SizedFile> settle(List<SizedFile> files, Deletions.State state, String reason) {
    return forEach(
        "UPDATE deletions SET state = ?, moment = ?, reason = NULLIF(?, '')"
            + OF_TABLE
            + " AND location = ? AND state = 'waiting'",
        files,
        file ->
            List.of(
                state.toString(),
                clock.millis(),
                reason,
                id.catalog(),
                id.uuid(),
                file.location()));
  }

  /** Gives the files whose row changed. */
  private List<SizedFile> forEach(
      String statement, List<SizedFile> files, Function<SizedFile, List<?>> values) {
    List<SizedFile> changed = new ArrayList<>();
    for (int from = 0; from < files.size(); from += BATCH) {
      List<SizedFile> some = files.subList(from, Math.min(files.size(), from + BATCH));
      int[] rows = sql.inTransaction(tx -> tx.batch(statement, some, values));
      IntStream.range(0, rows.length)
          .filter(index -> rows[index] > 0)
          .forEach(index -> changed.add(some.get(index)));
    }
    return changed;
  }
}
