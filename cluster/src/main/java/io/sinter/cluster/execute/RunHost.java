package io.sinter.cluster.execute;

import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.store.Run;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.ForeignFiles;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.FileOwnership;
import java.util.Optional;

/** Where a run takes place: on a worker of the cluster, or in a command with no server. */
interface RunHost {
  /** Gives the run its journal, its gate and its group executor. */
  default RunContext runContext(Run run, MaintainedTable table, RunContext plain) {
    return plain;
  }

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
