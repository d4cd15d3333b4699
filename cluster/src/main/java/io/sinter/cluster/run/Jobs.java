package io.sinter.cluster.run;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.cleanup.Censuses;
import io.sinter.cluster.cleanup.Custodian;
import io.sinter.cluster.store.Store;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Request;
import io.sinter.engine.rewrite.Merger;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The engine as a node or a command has it, with what cleanup knows of all other tables. */
public final class Jobs {
  private final JobRunner runner;
  private final Censuses censuses;

  public Jobs(Merger merger) {
    this(merger, List.of());
  }

  /** {@code ownFolders} hold Sinter's own files, which no table's cleanup may take. */
  public Jobs(Merger merger, List<Path> ownFolders) {
    this.runner = new JobRunner(merger);
    this.censuses = new Censuses(ownFolders, Clock.systemUTC());
  }

  public JobRunner runner() {
    return runner;
  }

  /** Plans on the table as it was last loaded. A compaction's plan depends on no other table. */
  public JobPlan planCompaction(Table table, Request request, Clock clock) {
    return runner.plan(table, request, Custody.alone(), clock);
  }

  public Custodian custodian(Catalogs catalogs, @Nullable Store store) {
    return new Custodian(catalogs, censuses, store);
  }
}
