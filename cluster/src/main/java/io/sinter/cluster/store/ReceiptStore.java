package io.sinter.cluster.store;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.Json;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The records of Sinter's commits. */
public record ReceiptStore(Sql sql, Clock clock) {
  /** A receipt whose row maps are due to go. */
  public record Expiring(String runId, CommitReceipt receipt, Instant due) {}

  private static final String OF_TABLE =
      " FROM receipts JOIN runs ON run_id = id WHERE catalog = ? AND table_uuid = ?";

  /**
   * The journal of a running attempt, or of a run that has ended.
   *
   * @param rowMapAge how long its receipts and their row maps are to live
   */
  public RunJournal journal(Run run, Duration rowMapAge) {
    return new StoredRunJournal(sql, clock, run, rowMapAge);
  }

  /** The table's receipts that are open, or have landed and not expired. */
  public List<CommitReceipt> live(TableId table) {
    return ofTable(table, "state <> 'expired' ORDER BY expires_at");
  }

  public boolean anyLive(TableId table) {
    String query = "SELECT 1" + OF_TABLE + " AND state <> 'expired' LIMIT 1";
    return sql.value(Integer.class, query, table.catalog(), table.uuid()).isPresent();
  }

  /** The run that made each of Sinter's snapshots of the table, as far back as history goes. */
  public Map<Long, String> runsBySnapshot(TableId table) {
    return sql
        .list(
            row -> Map.entry(row.getLong(1), row.getString(2)),
            "SELECT snapshot_id, run_id" + OF_TABLE,
            table.catalog(),
            table.uuid())
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** What a run's landed commits came to, over all its attempts. */
  public Run.Result resultOf(Run run, Map<String, Long> inputBytesByPath) {
    List<CommitReceipt> landed =
        sql.documents(
            CommitReceipt.class,
            "SELECT receipt FROM receipts WHERE run_id = ? AND state <> 'open'",
            run.id());
    return new Run.Result(
        landed.stream().map(CommitReceipt::removed).reduce(Totals.NONE, Totals::plus),
        landed.stream().map(CommitReceipt::added).reduce(Totals.NONE, Totals::plus),
        inputBytesByPath,
        Map.of());
  }

  /** The files that the table's runs have written and not yet committed, and its live row maps. */
  public Set<String> filesInUse(TableId table) {
    // In this order, since a row map passes from its run to its receipt.
    Set<String> files = new HashSet<>(selectStrings("SELECT location FROM run_files", table));
    live(table).forEach(receipt -> files.addAll(receipt.rowMaps()));
    return files;
  }

  /** The snapshots that staged work was planned on, or that a commit of unknown outcome follows. */
  public Set<Long> plannedSnapshots(TableId table) {
    return Stream.concat(
            selectStrings("SELECT work FROM staged", table).stream()
                .map(json -> Json.read(json, StagedWork.class).origin().snapshotId()),
            ofTable(table, "state = 'open'").stream()
                .flatMap(receipt -> Stream.ofNullable(receipt.parentId())))
        .collect(Collectors.toSet());
  }

  public List<Expiring> dueToExpire() {
    return sql.list(
        row ->
            new Expiring(
                row.getString(1),
                Json.read(row.getString(2), CommitReceipt.class),
                Instant.ofEpochMilli(row.getLong(3))),
        "SELECT run_id, receipt, expires_at FROM receipts WHERE state = 'landed' AND expires_at <= ?",
        clock.millis());
  }

  /** Keeps of a receipt only what history shows. */
  public void expire(Expiring aged) {
    ObjectNode brief = Json.MAPPER.valueToTree(aged.receipt());
    List.of("moves", "staged", "files").forEach(brief::putArray);
    sql.execute(
        "UPDATE receipts SET state = 'expired', receipt = ? WHERE run_id = ? AND snapshot_id = ?",
        brief.toString(),
        aged.runId(),
        aged.receipt().snapshotId());
  }

  private List<String> selectStrings(String query, TableId table) {
    return sql.strings(
        query + " JOIN runs ON run_id = runs.id WHERE catalog = ? AND table_uuid = ?",
        table.catalog(),
        table.uuid());
  }

  private List<CommitReceipt> ofTable(TableId table, String condition) {
    String query = "SELECT receipt" + OF_TABLE + " AND " + condition;
    return sql.documents(CommitReceipt.class, query, table.catalog(), table.uuid());
  }
}
