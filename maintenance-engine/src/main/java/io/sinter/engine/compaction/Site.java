package io.sinter.engine.compaction;

import io.sinter.engine.job.JobRunner;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.plan.Group;
import io.sinter.engine.plan.Request;
import io.sinter.engine.publish.Crew;
import io.sinter.engine.rewrite.Merger;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.rewrite.Stager;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** A table as a run in another process planned on it, where that run's groups can be done. */
public final class Site {
  private final Table table;
  private final Layout layout;
  private final Merger merger;

  /** Throws {@link IllegalStateException} if the table, as last loaded, does not fit the basis. */
  public Site(Table table, Crew.Basis basis, JobRunner runner) {
    FrozenTable frozen = FrozenTable.of(table);
    Snapshot snapshot = frozen.snapshot(basis.snapshotId());
    if (snapshot == null || !Crew.Basis.of(frozen, basis.snapshotId()).equals(basis)) {
      throw new IllegalStateException("The table no longer looks as it did for the plan.");
    }
    this.table = table;
    this.layout = runner.layouts().of(frozen, snapshot);
    this.merger = runner.merger();
  }

  /**
   * Writes the group's files, and commits nothing.
   *
   * @param creating told of each file before it exists
   */
  public Optional<Staged> stage(
      Group group, Request request, Consumer<String> creating, Runnable checkpoint) {
    try {
      NewFiles files = new NewFiles(layout.table(), creating);
      return new Stager(layout, List.of(group), request, merger, files, checkpoint).stage(group);
    } finally {
      // Iceberg closes a table's FileIO once the table is collected.
      Reference.reachabilityFence(table);
    }
  }
}
