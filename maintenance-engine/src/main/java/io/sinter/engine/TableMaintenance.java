package io.sinter.engine;

import io.sinter.engine.api.MaintenancePlan;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.ForeignFiles;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;

/**
 * Plans, previews and runs maintenance on one Iceberg table, with no server. The table's {@code
 * sinter.*} properties are its policy. An instance does one run at a time.
 */
public final class TableMaintenance implements AutoCloseable {
  private record Planned(Preview preview, Supplier<Outcome> work) implements MaintenancePlan {
    @Override
    public Outcome run() {
      return work.get();
    }
  }

  private final Table table;
  private final Map<String, String> settings = new HashMap<>();
  private final ExecutorService groups;
  private final ColumnarMerger merger;
  private final JobRunner runner;
  private final CleanupContext cleanup = CleanupContext.standalone();

  private TableMaintenance(Table table, int threads, long memoryBytes) {
    this.table = table;
    this.groups = Executors.newFixedThreadPool(threads);
    this.merger = new ColumnarMerger(threads, memoryBytes);
    this.runner = new JobRunner(merger);
  }

  /** Rewrites use all processors and up to two fifths of the heap. */
  public static TableMaintenance of(Table table) {
    Runtime runtime = Runtime.getRuntime();
    return of(table, runtime.availableProcessors(), runtime.maxMemory() / 5 * 2);
  }

  public static TableMaintenance of(Table table, int threads, long memoryBytes) {
    return new TableMaintenance(table, threads, memoryBytes);
  }

  /**
   * Overrides a policy key, such as {@code target-file-size}, for later plans and runs. They throw
   * {@link IllegalArgumentException} if there is no such key, or the value cannot be read.
   */
  public TableMaintenance set(String key, String value) {
    settings.put(Units.normalize(key).replaceFirst("^sinter\\.", ""), value);
    return this;
  }

  /** Decides what the job would do now. It changes nothing. */
  public MaintenancePlan plan(RunType type) {
    PolicyLayer given = PolicyLayer.ofRun(settings);
    JobPlan plan = runner.plan(table, request(type, given), cleanup, Clock.systemUTC());
    PlannedRemovals shown = plan.removals();
    return new Planned(plan, () -> run(request(type, given).withConfirmed(shown)));
  }

  /** Plans the job and runs it. A failure of the job is reported in the outcome. */
  public Outcome run(RunType type) {
    return run(request(type, PolicyLayer.ofRun(settings)));
  }

  @Override
  public void close() {
    groups.shutdown();
    merger.close();
  }

  private JobRequest request(RunType type, PolicyLayer given) {
    Map<String, String> properties = FrozenTable.reload(table).properties();
    Policy policy = Policy.of(List.of(new PolicyLayer(table.name(), properties), given));
    return new JobRequest(type, policy.withIcebergHistory(properties), true);
  }

  private synchronized Outcome run(JobRequest request) {
    RunJournal journal = new MemoryRunJournal();
    RunContext context =
        new RunContext(journal, CommitGate.NONE, RunProgress.SILENT, groups, Clock.systemUTC())
            .withOwnership(new ForeignFiles(cleanup.protection()));
    Outcome outcome = runner.run(table, request, cleanup, context);
    // Only a proxy reads row maps, and no proxy knows of this run.
    List<String> rowMaps =
        journal.committedReceipts().stream()
            .flatMap(receipt -> receipt.rowMaps().stream())
            .toList();
    CatalogUtil.deleteFiles(table.io(), rowMaps, "row map", false);
    return outcome;
  }
}
