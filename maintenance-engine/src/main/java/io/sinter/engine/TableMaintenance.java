package io.sinter.engine;

import io.sinter.engine.api.MaintenancePlan;
import io.sinter.engine.api.Preview;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.cleanup.ForeignFiles;
import io.sinter.engine.columnar.ColumnarMerger;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Removals;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.MemoryJournal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.FrozenTable;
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
  private final Custody custody = Custody.alone();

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
    settings.put(Values.normal(key).replaceFirst("^sinter\\.", ""), value);
    return this;
  }

  /** Decides what the job would do now. It changes nothing. */
  public MaintenancePlan plan(RunType type) {
    Layer given = Layer.ofRun(settings);
    JobPlan plan = runner.plan(table, request(type, given), custody, Clock.systemUTC());
    Removals shown = plan.removals();
    return new Planned(plan, () -> run(request(type, given).confirming(shown)));
  }

  /** Plans the job and runs it. A failure of the job is reported in the outcome. */
  public Outcome run(RunType type) {
    return run(request(type, Layer.ofRun(settings)));
  }

  @Override
  public void close() {
    groups.shutdown();
    merger.close();
  }

  private Request request(RunType type, Layer given) {
    Map<String, String> properties = FrozenTable.reload(table).properties();
    Policy policy = Policy.of(List.of(new Layer(table.name(), properties), given));
    return new Request(type, policy.withOwnHistory(properties), true);
  }

  private synchronized Outcome run(Request request) {
    Journal journal = new MemoryJournal();
    Surroundings around =
        new Surroundings(journal, Gate.NONE, Progress.SILENT, groups, Clock.systemUTC())
            .withOwnership(new ForeignFiles(custody.protection()));
    Outcome outcome = runner.run(table, request, custody, around);
    // Only a proxy reads row maps, and no proxy knows of this run.
    List<String> rowMaps =
        journal.landedReceipts().stream()
            .flatMap(receipt -> receipt.moves().stream())
            .map(move -> move.rowMap())
            .toList();
    CatalogUtil.deleteFiles(table.io(), rowMaps, "row map", false);
    return outcome;
  }
}
