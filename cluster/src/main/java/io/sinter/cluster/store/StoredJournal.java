package io.sinter.cluster.store;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.Json;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * A run's journal in the store. Every call first checks that its attempt is still the newest, so a
 * worker that was given up for dead can neither commit nor delete what its successor has written.
 */
final class StoredJournal implements Journal {
  static final String TAKEN_OVER = "The run was taken over by another worker.";

  private static final String UNSTAGE = "DELETE FROM staged WHERE run_id = ? AND id = ?";

  private final Sql sql;
  private final Clock clock;
  private final Run run;
  private final Duration rowMapAge;

  StoredJournal(Sql sql, Clock clock, Run run, Duration rowMapAge) {
    this.sql = sql;
    this.clock = clock;
    this.run = run;
    this.rowMapAge = rowMapAge;
  }

  @Override
  public void creating(String location) {
    change(
        handle ->
            handle.execute(
                "INSERT INTO run_files VALUES (?, ?) ON CONFLICT DO NOTHING", run.id(), location));
  }

  @Override
  public void stage(Staged work) {
    String json = Json.write(work);
    change(
        handle ->
            handle.execute(
                "INSERT INTO staged VALUES (?, ?, ?, ?)",
                run.id(),
                work.id(),
                clock.millis(),
                json));
  }

  @Override
  public void drop(Staged work) {
    change(
        handle -> {
          if (handle.execute(UNSTAGE, run.id(), work.id()) > 0) {
            Effort.dropped(handle, run.table(), work);
          }
        });
  }

  @Override
  public List<Staged> pending() {
    return fenced(
        handle -> {
          Set<String> sent =
              openReceipts(handle).stream()
                  .flatMap(receipt -> receipt.staged().stream())
                  .collect(toSet());
          return staged(handle).stream().filter(work -> !sent.contains(work.id())).toList();
        });
  }

  @Override
  public void open(Receipt receipt) {
    String json = Json.write(receipt);
    change(
        handle -> {
          Runs.stopReason(handle, run)
              .ifPresent(
                  reason -> {
                    throw new CancellationException(reason);
                  });
          handle.execute(
              """
          INSERT INTO receipts VALUES (?, ?, 'open', ?, ?) ON CONFLICT (run_id, snapshot_id)
          DO UPDATE SET expires_at = excluded.expires_at, receipt = excluded.receipt
          """,
              run.id(),
              receipt.snapshotId(),
              receipt.time().plus(rowMapAge).toEpochMilli(),
              json);
        });
  }

  @Override
  public List<Receipt> openReceipts() {
    return fenced(this::openReceipts);
  }

  @Override
  public List<Receipt> landedReceipts() {
    return fenced(handle -> receipts(handle, "landed"));
  }

  @Override
  public void settle(Receipt receipt, boolean landed) {
    String verb = landed ? "UPDATE receipts SET state = 'landed'" : "DELETE FROM receipts";
    change(
        handle -> {
          int closed =
              handle.execute(
                  verb + " WHERE run_id = ? AND snapshot_id = ? AND state = 'open'",
                  run.id(),
                  receipt.snapshotId());
          if (landed && closed > 0) {
            unstage(handle, receipt.staged());
            forget(handle, receipt.files());
          }
        });
  }

  @Override
  public List<String> unused() {
    return fenced(
        handle -> {
          Set<String> unused =
              new TreeSet<>(
                  handle
                      .select("SELECT location FROM run_files WHERE run_id = ?", run.id())
                      .mapTo(String.class)
                      .list());
          openReceipts(handle).forEach(receipt -> receipt.files().forEach(unused::remove));
          staged(handle).forEach(work -> work.files().forEach(unused::remove));
          return List.copyOf(unused);
        });
  }

  @Override
  public void forget(Collection<String> locations) {
    change(handle -> forget(handle, locations));
  }

  private void forget(Handle handle, Collection<String> locations) {
    forEach(handle, "DELETE FROM run_files WHERE run_id = ? AND location = ?", locations);
  }

  private void unstage(Handle handle, Collection<String> ids) {
    forEach(handle, UNSTAGE, ids);
  }

  private void forEach(Handle handle, String statement, Collection<String> values) {
    try (PreparedBatch batch = handle.prepareBatch(statement)) {
      values.forEach(value -> batch.add(run.id(), value));
      batch.execute();
    }
  }

  private List<Receipt> openReceipts(Handle handle) {
    return receipts(handle, "open");
  }

  private List<Receipt> receipts(Handle handle, String state) {
    return handle
        .select("SELECT receipt FROM receipts WHERE run_id = ? AND state = ?", run.id(), state)
        .mapTo(String.class)
        .map(json -> Json.read(json, Receipt.class))
        .list();
  }

  private List<Staged> staged(Handle handle) {
    return handle
        .select("SELECT work FROM staged WHERE run_id = ? ORDER BY staged_at, id", run.id())
        .mapTo(String.class)
        .map(json -> Json.read(json, Staged.class))
        .list();
  }

  private void change(Consumer<Handle> work) {
    fenced(
        handle -> {
          work.accept(handle);
          return true;
        });
  }

  private <T> T fenced(Function<Handle, T> work) {
    try {
      return sql.inTransaction(
          handle -> {
            fence(handle, run);
            return work.apply(handle);
          });
    } catch (StoreException e) {
      // A failure would drop the staged work, which is as good as ever once the store is back.
      throw Interruption.byStore(e);
    }
  }

  static void fence(Handle handle, Run run) {
    // An update, so that the row stays locked against a takeover until this transaction ends.
    if (handle.execute(
            "UPDATE runs SET attempt = attempt WHERE id = ? AND attempt = ? AND status = ?",
            run.id(),
            run.attempt(),
            run.status().toString())
        == 0) {
      throw new CancellationException(TAKEN_OVER);
    }
  }
}
