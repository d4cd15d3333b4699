package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.ownership.StoredRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One table's commit records and records of deletions, as an erasure needs them. */
record TableRecords(Sql sql, ReceiptStore receipts, TableId table) implements StoredRecords {
  private static final String OF_TABLE = " FROM deletions WHERE catalog = ? AND table_uuid = ?";

  /** A partition's folder is named FIELD=VALUE. */
  private static final String WITH_PARTITION =
      OF_TABLE + " AND state = 'deleted' AND location LIKE '%=%'";

  @Override
  public List<Commit> commits() {
    List<Commit> commits = new ArrayList<>();
    receipts.forEachLanded(
        table,
        receipt -> {
          if (!receipt.moves().isEmpty()
              || receipt.files().stream().anyMatch(file -> file.contains("="))) {
            commits.add(
                new Commit(
                    receipt.snapshotId(), receipt.parentId(), receipt.time(), receipt.rowMaps()));
          }
        });
    return commits;
  }

  @Override
  public void expire(Commit commit) {
    receipts.expire(table, commit.snapshotId());
  }

  @Override
  public Map<String, List<SizedFile>> sparedFiles() {
    Map<String, List<SizedFile>> byReason = new TreeMap<>();
    sql.list(
            row -> Map.entry(row.getString(1), new SizedFile(row.getString(2), row.getLong(3))),
            "SELECT COALESCE(reason, ''), location, bytes"
                + OF_TABLE
                + " AND state = 'spared' ORDER BY location",
            table.catalog(),
            table.uuid())
        .forEach(
            row ->
                byReason
                    .computeIfAbsent(row.getKey(), key -> new ArrayList<>())
                    .add(row.getValue()));
    return byReason;
  }

  @Override
  public void forgetSpared(List<SizedFile> files) {
    String delete = "DELETE" + OF_TABLE + " AND state = 'spared' AND location = ?";
    sql.useTransaction(
        tx ->
            tx.batch(
                delete, files, file -> List.of(table.catalog(), table.uuid(), file.location())));
  }

  @Override
  public long countPartitionPaths() {
    return sql.value(Long.class, "SELECT COUNT(*)" + WITH_PARTITION, table.catalog(), table.uuid())
        .orElseThrow();
  }

  @Override
  public void forgetPartitionPaths() {
    sql.execute("DELETE" + WITH_PARTITION, table.catalog(), table.uuid());
  }
}
