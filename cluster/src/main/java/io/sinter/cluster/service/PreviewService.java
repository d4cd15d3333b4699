package io.sinter.cluster.service;

import io.sinter.cluster.api.JobPreview;
import io.sinter.cluster.catalog.CatalogListing;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.schedule.JobRequests;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.store.PlanFolder;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.cluster.store.SavedPlan;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.Causes;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Says what a run that a person starts would do, with the code that the run itself plans with. It
 * changes no table. Settings are policy keys for that run alone.
 *
 * @param store null where no run has ever been made
 */
public record PreviewService(Catalogs catalogs, Jobs jobs, @Nullable Store store, Clock clock) {
  /** The counts cover every file, however many there are. */
  private static final int MAX_FILES_NAMED = 100_000;

  public JobPreview preview(TableName name, RunType type, Map<String, String> settings) {
    Table table = catalogs.load(name);
    Policy policy = catalogs.policy(name, table, settings);
    JobPlan plan = plan(name, table, type, policy);
    String id = null;
    if (JobRegistry.describe(type).isDestructive()) {
      TableId tableId = TableId.of(name.catalog(), table);
      SavedPlan stored =
          new SavedPlan(name, tableId, type, settings, clock.instant(), plan.removals());
      try {
        id = store != null ? store.plans().save(stored) : PlanFolder.temporary().save(stored);
      } catch (UncheckedIOException e) {
        plan = plan.warn("This preview has no plan. " + Causes.describe(e));
      }
    }
    return JobPreview.of(name, type, policy.fileSizes(), plan.limitFiles(MAX_FILES_NAMED), id);
  }

  /** Previews row retention for each table in and below a namespace, without the files' names. */
  public JobPreview.OfNamespace previewRetention(
      String catalog, List<String> levels, Map<String, String> settings) {
    Policy given = Policy.of(List.of(PolicyLayer.ofRun(settings)));
    catalogs.requireNamespace(catalog, levels);
    CatalogListing listing = CatalogListing.of(catalogs, catalog);
    return new JobPreview.OfNamespace(
        listing.tables().stream()
            .filter(name -> name.isUnder(levels))
            .sorted(Comparator.comparing(TableName::toString))
            .map(name -> previewRetention(name, settings, given))
            .toList(),
        Stream.ofNullable(listing.problem())
            .map(problem -> "Cannot list all tables of catalog " + catalog + ": " + problem)
            .toList());
  }

  private JobPreview previewRetention(TableName name, Map<String, String> settings, Policy given) {
    Policy policy = given;
    JobPlan plan;
    try {
      Table table = catalogs.load(name);
      policy = catalogs.policy(name, table, settings);
      plan = plan(name, table, RunType.RETENTION, policy);
    } catch (RuntimeException e) {
      plan = JobPlan.refused(Causes.describe(e));
    }
    return JobPreview.of(name, RunType.RETENTION, policy.fileSizes(), plan.limitFiles(0), null);
  }

  private JobPlan plan(TableName name, Table table, RunType type, Policy policy) {
    TableId id = TableId.of(name.catalog(), table);
    JobRequest request = new JobRequests(store).manual(id, type, policy);
    try {
      return jobs.runner()
          .plan(table, request, jobs.contexts(catalogs, store).of(name, id, null), clock);
    } catch (IllegalStateException | UncheckedIOException | NotFoundException e) {
      // An interruption is an IllegalStateException too, but says nothing about the table.
      if (e instanceof RunInterruptedException || type.isCompaction()) {
        throw e;
      }
      return JobPlan.refused(Causes.describe(e));
    }
  }
}
