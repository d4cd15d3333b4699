package io.sinter.cluster.schedule;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.cleanup.CleanupContexts;
import io.sinter.cluster.cleanup.TableLocationIndexer;
import io.sinter.cluster.store.Store;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The engine as a node or a command has it, with what cleanup knows of all other tables. */
public final class Jobs {
  private final JobRunner runner;
  private final TableLocationIndexer indexer;

  /** {@code ownFolders} hold Sinter's own files, which no table's cleanup may take. */
  public Jobs(FileMerger merger, List<Path> ownFolders) {
    this.runner = new JobRunner(merger);
    this.indexer = new TableLocationIndexer(ownFolders, Clock.systemUTC());
  }

  public JobRunner runner() {
    return runner;
  }

  /** Plans on the table as it was last loaded. A compaction's plan depends on no other table. */
  public JobPlan planCompaction(Table table, JobRequest request, Clock clock) {
    return runner.plan(table, request, CleanupContext.standalone(), clock);
  }

  public CleanupContexts contexts(Catalogs catalogs, @Nullable Store store) {
    return new CleanupContexts(catalogs, indexer, store);
  }
}
