package io.sinter.cluster.execute;

import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.store.Run;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.ForeignFiles;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.FileOwnership;
import java.util.Optional;
import org.apache.iceberg.Table;

/** Where a run takes place: on a worker of the cluster, or in a command with no server. */
interface RunHost {
  /** The run's table, under the name that it has now. */
  record NamedTable(TableName name, Table table) {}

  /** A run must leave its table alone. The message is the reason. */
  final class UnmaintainableTableException extends RuntimeException {
    UnmaintainableTableException(String reason) {
      super(reason, null, false, false);
    }
  }

  /**
   * Throws {@link UnmaintainableTableException} if the table is gone, or must not be maintained.
   */
  NamedTable findTable(Run run);

  /** Gives the run its journal, its gate and its group executor. */
  RunContext runContext(Run run, MaintainedTable table, RunContext plain);

  /** What tells a table's own files from those of others. */
  default FileOwnership ownership(Run run, CleanupContext cleanup) {
    return new ForeignFiles(cleanup.protection());
  }

  /** Why runs must stop here, and go on elsewhere or later. */
  default Optional<String> whyStopHere() {
    return Optional.empty();
  }

  /** Told of each line of the run's log. */
  default void onLogLine(String line) {}

  /** What becomes of the files that wait in the deletion queue, as a sentence. */
  default String deletionNotice() {
    return "The server deletes them once they are due.";
  }
}
