package io.sinter.cli;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Commits of a client that does not look at the table again. */
public final class Stale {
  private Stale() {}

  /** Makes the snapshot now, and sends it as it is when run. */
  public static Runnable commit(Table table, PendingUpdate<Snapshot> update) {
    Snapshot snapshot = update.apply();
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    TableMetadata next =
        TableMetadata.buildFrom(base).setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH).build();
    return () -> operations.commit(base, next);
  }
}
