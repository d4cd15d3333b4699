package io.sinter.cluster.service;

import io.sinter.cluster.api.RunBatch;
import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.catalog.CatalogListing;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.filter.WhereFilter;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.Causes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
    // A catalog that cannot be reached is an error, and not an empty batch with a warning.
    catalogs.client(catalog);
    RunBatch batch = new RunBatch(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    CatalogListing listing = CatalogListing.of(catalogs, catalog);
    if (listing.problem() != null) {
      batch
          .warnings()
          .add("Cannot list all tables of catalog " + catalog + ": " + listing.problem());
    }
    for (TableName name : listing.tables().stream().filter(t -> t.isUnder(namespace)).toList()) {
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
