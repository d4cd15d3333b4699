package io.sinter.cli;

import io.sinter.testing.TableWriter;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Commits of a client that does not look at the table again. */
public final class StaleCommits {
  private StaleCommits() {}

  /** Makes the snapshot now, and sends it as it is when run. */
  public static Runnable commit(Table table, PendingUpdate<Snapshot> update) {
    Snapshot snapshot = update.apply();
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    TableMetadata next =
        TableMetadata.buildFrom(base).setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH).build();
    return () -> operations.commit(base, next);
  }

  /** The same for an append of one id. */
  public static Runnable append(Table table, long id) {
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    writer.files().data(List.of(writer.row(id))).forEach(append::appendFile);
    return commit(table, append);
  }

  /** A transaction that has appended one id, and is not committed. */
  static BaseTransaction appending(Table table, long id) {
    BaseTransaction transaction = (BaseTransaction) table.newTransaction();
    TableWriter writer = new TableWriter(transaction.table());
    writer.append(writer.row(id));
    return transaction;
  }
}
