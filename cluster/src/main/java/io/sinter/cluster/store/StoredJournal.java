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
        tx ->
            tx.execute(
                "INSERT INTO run_files VALUES (?, ?) ON CONFLICT DO NOTHING", run.id(), location));
  }

  @Override
  public void stage(Staged work) {
    String json = Json.write(work);
    change(
        tx ->
            tx.execute(
                "INSERT INTO staged VALUES (?, ?, ?, ?)",
                run.id(),
                work.id(),
                clock.millis(),
                json));
  }

  @Override
  public void drop(Staged work) {
    change(
        tx -> {
          if (tx.execute(UNSTAGE, run.id(), work.id()) > 0) {
            Effort.dropped(tx, run.table(), work);
          }
        });
  }

  @Override
  public List<Staged> pending() {
    return fenced(
        tx -> {
          Set<String> sent =
              receipts(tx, "open").stream()
                  .flatMap(receipt -> receipt.staged().stream())
                  .collect(toSet());
          return staged(tx).stream().filter(work -> !sent.contains(work.id())).toList();
        });
  }

  @Override
  public void open(Receipt receipt) {
    String json = Json.write(receipt);
    change(
        tx -> {
          Runs.requireNotStopped(tx, run);
          tx.execute(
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
    return fenced(tx -> receipts(tx, "open"));
  }

  @Override
  public List<Receipt> landedReceipts() {
    return fenced(tx -> receipts(tx, "landed"));
  }

  @Override
  public void settle(Receipt receipt, boolean landed) {
    String verb = landed ? "UPDATE receipts SET state = 'landed'" : "DELETE FROM receipts";
    change(
        tx -> {
          int closed =
              tx.execute(
                  verb + " WHERE run_id = ? AND snapshot_id = ? AND state = 'open'",
                  run.id(),
                  receipt.snapshotId());
          if (landed && closed > 0) {
            tx.batch(UNSTAGE, receipt.staged(), id -> List.of(run.id(), id));
            forget(tx, receipt.files());
          }
        });
  }

  @Override
  public List<String> unused() {
    return fenced(
        tx -> {
          Set<String> unused =
              new TreeSet<>(
                  tx.strings("SELECT location FROM run_files WHERE run_id = ?", run.id()));
          receipts(tx, "open").forEach(receipt -> receipt.files().forEach(unused::remove));
          staged(tx).forEach(work -> work.files().forEach(unused::remove));
          return List.copyOf(unused);
        });
  }

  @Override
  public void forget(Collection<String> locations) {
    change(tx -> forget(tx, locations));
  }

  private void forget(Sql tx, Collection<String> locations) {
    tx.batch(
        "DELETE FROM run_files WHERE run_id = ? AND location = ?",
        locations,
        location -> List.of(run.id(), location));
  }

  private List<Receipt> receipts(Sql tx, String state) {
    return tx.documents(
        Receipt.class,
        "SELECT receipt FROM receipts WHERE run_id = ? AND state = ?",
        run.id(),
        state);
  }

  private List<Staged> staged(Sql tx) {
    return tx.documents(
        Staged.class, "SELECT work FROM staged WHERE run_id = ? ORDER BY staged_at, id", run.id());
  }

  private void change(Consumer<Sql> work) {
    fenced(
        tx -> {
          work.accept(tx);
          return true;
        });
  }

  private <T> T fenced(Function<Sql, T> work) {
    try {
      return sql.inTransaction(
          tx -> {
            fence(tx, run);
            return work.apply(tx);
          });
    } catch (StoreException e) {
      // A failure would drop the staged work, which is as good as ever once the store is back.
      throw Interruption.byStore(e);
    }
  }

  static void fence(Sql tx, Run run) {
    // An update, so that the row stays locked against a takeover until this transaction ends.
    if (tx.execute(
            "UPDATE runs SET attempt = attempt WHERE id = ? AND attempt = ? AND status = ?",
            run.id(),
            run.attempt(),
            run.status().toString())
        == 0) {
      throw new CancellationException(TAKEN_OVER);
    }
  }
}
