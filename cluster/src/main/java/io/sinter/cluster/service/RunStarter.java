package io.sinter.cluster.service;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.api.RunBatch;
import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.TableOrNamespace;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.execute.PlanConfirmation;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.cluster.store.SavedPlan;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.filter.WhereFilter;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Starts manual and batch runs, for a server and for a standalone command alike. */
public record RunStarter(Catalogs catalogs, Launcher launcher) {
  /** Takes a run: a server queues it, and a standalone command executes it at once. */
  public interface Launcher {
    /** Throws {@link RunInProgressException} if the table has a run that has not ended. */
    Run launch(
        TableName name,
        TableId id,
        RunType type,
        Run.Trigger trigger,
        Map<String, String> settings);
  }

  /**
   * Starts a run on one table.
   *
   * @param settings policy keys for this run alone
   * @throws PolicyException if the table's policy or the settings cannot be read
   */
  public Run start(
      TableName name, RunType type, Run.Trigger trigger, Map<String, String> settings) {
    Table table = catalogs.load(name);
    Policy policy = catalogs.policy(name, table, settings);
    policy.requireOnlyArgumentsOf(type);
    WhereFilter.check(policy, table.schema());
    return launcher.launch(name, TableId.of(name.catalog(), table), type, trigger, settings);
  }

  /** Lists the catalog, and starts a run on each enabled table in or below the namespace. */
  public RunBatch startAll(String catalog, List<String> namespace, RunType type) {
    requireScheduled(type);
    TableSweep sweep = TableSweep.listed(catalogs, catalog, namespace);
    RunBatch batch = new RunBatch(new ArrayList<>(), new ArrayList<>(), sweep.warnings());
    for (TableName name : sweep.tables()) {
      try {
        Table table = catalogs.load(name);
        boolean enabled = catalogs.policy(name, table).get(PolicyKeys.ENABLED);
        add(batch, name, enabled ? TableId.of(catalog, table) : null, type);
      } catch (RuntimeException e) {
        batch.leftOut().add(new RunBatch.LeftOut(name, Causes.describe(e), true));
      }
    }
    return batch;
  }

  /** Does the same for tables whose status a server already knows, and so loads none. */
  RunBatch startAll(List<TableStatus> tables, List<String> warnings, RunType type) {
    requireScheduled(type);
    RunBatch batch = new RunBatch(new ArrayList<>(), new ArrayList<>(), warnings);
    for (TableStatus table : tables) {
      if (table.problem() != null) {
        batch.leftOut().add(new RunBatch.LeftOut(table.name(), table.problem(), true));
      } else {
        add(batch, table.name(), table.enabled() ? table.id().orElseThrow() : null, type);
      }
    }
    return batch;
  }

  /**
   * Starts a run on every table in and below the namespace, as if a person had named each.
   *
   * @param width how many runs are launched at a time
   */
  public RunBatch startEach(
      TableOrNamespace namespace, RunType type, Map<String, String> settings, int width) {
    requireRunsOnNamespace(type);
    Policy.of(List.of(PolicyLayer.ofRun(settings))).requireOnlyArgumentsOf(type);
    TableSweep sweep = TableSweep.under(catalogs, namespace.catalog(), namespace.namespace());
    return each(sweep, width, name -> start(name, type, Run.Trigger.MANUAL, settings));
  }

  /** Has {@code confirm} start a run for each part of a namespace's plan. */
  public static RunBatch confirmEach(
      SavedPlan plan, int width, BiFunction<TableName, PlanConfirmation, Run> confirm) {
    Map<TableName, PlanConfirmation> orders = new LinkedHashMap<>();
    plan.parts()
        .forEach(
            part ->
                orders.put(part.table(), new PlanConfirmation(part.plan(), plan.type(), Map.of())));
    return each(
        new TableSweep(List.copyOf(orders.keySet()), List.of()),
        width,
        name -> confirm.apply(name, requireNonNull(orders.get(name))));
  }

  /** Rows are removed one table at a time, since each table has its own idea of a row's age. */
  static boolean runsOnNamespace(RunType type) {
    return type == RunType.EXPIRE || type == RunType.ORPHANS;
  }

  private static void requireRunsOnNamespace(RunType type) {
    if (!runsOnNamespace(type)) {
      throw new IllegalArgumentException(
          "Only expire and orphans run on every table of a namespace. Name a table for "
              + type
              + ".");
    }
  }

  private static RunBatch each(TableSweep sweep, int width, Function<TableName, Run> start) {
    Map<TableName, RunBatch.LeftOut> leftOut = new ConcurrentHashMap<>();
    List<Optional<RunInfo>> runs =
        Parallel.map(
            sweep.tables(),
            width,
            name -> {
              try {
                return Optional.of(RunInfo.of(start.apply(name)));
              } catch (RuntimeException e) {
                boolean broken = !(e instanceof RunInProgressException);
                leftOut.put(name, new RunBatch.LeftOut(name, Causes.describe(e), broken));
                return Optional.empty();
              }
            });
    return new RunBatch(
        runs.stream().flatMap(Optional::stream).toList(),
        sweep.tables().stream().map(leftOut::get).filter(Objects::nonNull).toList(),
        sweep.warnings());
  }

  private static void requireScheduled(RunType type) {
    if (!JobRegistry.describe(type).isScheduled()) {
      throw new IllegalArgumentException(
          "The job " + type + " runs only on one table at a time. Name the table.");
    }
  }

  /** {@code enabled} is the table's id, or null if the table is not enabled. */
  private void add(RunBatch batch, TableName name, @Nullable TableId enabled, RunType type) {
    if (enabled == null) {
      batch.leftOut().add(new RunBatch.LeftOut(name, "It is not enabled.", false));
      return;
    }
    try {
      batch
          .runs()
          .add(RunInfo.of(launcher.launch(name, enabled, type, Run.Trigger.BATCH, Map.of())));
    } catch (RunInProgressException e) {
      batch.leftOut().add(new RunBatch.LeftOut(name, Causes.describe(e), false));
    }
  }
}
