package io.sinter.cluster.service;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Listing;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.run.Jobs;
import io.sinter.cluster.run.Requests;
import io.sinter.cluster.store.Interruption;
import io.sinter.cluster.store.Plan;
import io.sinter.cluster.store.PlanFolder;
import io.sinter.cluster.store.Store;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.cleanup.Preview;
import io.sinter.engine.plan.Decision;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.Json;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * What cleanup would do, and the state of a table's history. Nothing here changes a table, and a
 * command with no server prints the same.
 *
 * @param store null where no run has ever been made
 */
public record PreviewService(Catalogs catalogs, Jobs jobs, @Nullable Store store, Clock clock) {
  /** The counts cover every file, however many there are. */
  private static final int MAX_NAMED = 100_000;

  /**
   * The preview of a job that removes something has a {@code plan}, by which a run confirms it.
   *
   * @param settings policy keys for this run alone
   */
  public ObjectNode preview(TableName name, RunType type, Map<String, String> settings) {
    if (type.isCompaction()) {
      return of(name, type, settings);
    }
    Table table = catalogs.load(name);
    Preview preview = preview(name, table, type, settings);
    ObjectNode document = about(name, preview.naming(MAX_NAMED));
    if (type == RunType.MANIFESTS) {
      return document;
    }
    Plan plan =
        new Plan(
            name,
            TableId.of(name.catalog(), table),
            type,
            settings,
            clock.instant(),
            preview.removals());
    if (store != null) {
      return document.put("plan", store.plans().save(plan));
    }
    try {
      document.put("plan", PlanFolder.temporary().save(plan));
    } catch (UncheckedIOException e) {
      document.withArrayProperty("warnings").add("This preview has no plan. " + Causes.describe(e));
    }
    return document;
  }

  /** Row retention for each table in and below a namespace, without the files' names. */
  public ObjectNode retention(
      String catalog, List<String> namespace, Map<String, String> settings) {
    Policy.of(List.of(Layer.ofSettings(Layer.RUN, settings)));
    requireNamespace(catalogs, catalog, namespace);
    Listing listing = Listing.of(catalogs, catalog);
    ObjectNode document = Json.MAPPER.createObjectNode();
    ArrayNode tables = document.putArray("tables");
    listing.tables().stream()
        .filter(name -> name.isUnder(namespace))
        .sorted(Comparator.comparing(TableName::toString))
        .forEach(
            name -> {
              Preview preview;
              try {
                preview = preview(name, catalogs.load(name), RunType.RETENTION, settings).naming(0);
              } catch (RuntimeException e) {
                preview = Preview.refused(RunType.RETENTION, Causes.describe(e));
              }
              tables.add(about(name, preview));
            });
    ArrayNode warnings = document.putArray("warnings");
    Optional.ofNullable(listing.problem())
        .ifPresent(
            problem ->
                warnings.add("Cannot list all tables of catalog " + catalog + ": " + problem));
    return document;
  }

  public ObjectNode of(TableName name, RunType type, Map<String, String> settings) {
    Table table = catalogs.load(name);
    Policy policy = catalogs.policy(name, table, List.of(Layer.ofSettings("the run", settings)));
    ObjectNode document = about(name, Map.of()).put("type", type.toString());
    document.put("target-file-size", policy.get(Keys.TARGET_FILE_SIZE));
    document.put("small-file-size", policy.get(Keys.SMALL_FILE_SIZE));
    Request request = new Requests(store).manual(TableId.of(name.catalog(), table), type, policy);
    Decision decision = jobs.compaction().plan(table, request, clock.instant());
    Decision.Work work =
        decision instanceof Decision.Work some
            ? some
            : new Decision.Work(List.of(), List.of(), List.of());
    document.put("reason", decision instanceof Decision.Skip skip ? skip.reason() : null);
    document.put("groups", work.groups().size());
    document.set("partitions", Json.MAPPER.valueToTree(work.partitions()));
    document.set("warnings", Json.MAPPER.valueToTree(work.warnings()));
    return document;
  }

  private static ObjectNode about(TableName n, Object o) {
    return Json.MAPPER.<ObjectNode>valueToTree(n).setAll(Json.MAPPER.<ObjectNode>valueToTree(o));
  }

  static void requireNamespace(Catalogs catalogs, String catalog, List<String> levels) {
    Namespace namespace = Namespace.of(levels.toArray(String[]::new));
    if (!catalogs.client(catalog).namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(
          "There is no namespace %s in catalog %s.", namespace, catalog);
    }
  }

  private Preview preview(TableName name, Table table, RunType type, Map<String, String> settings) {
    Policy policy = catalogs.policy(name, table, List.of(Layer.ofSettings(Layer.RUN, settings)));
    TableId id = TableId.of(name.catalog(), table);
    Custody custody = jobs.custodian(catalogs, store).of(name, id, null);
    Request request = new Requests(store).manual(id, type, policy);
    try {
      return jobs.cleanup().preview(table, request, custody, clock);
    } catch (Interruption e) {
      // It is an IllegalStateException too, but says nothing about the table.
      throw e;
    } catch (IllegalStateException | UncheckedIOException | NotFoundException e) {
      return Preview.refused(type, Causes.describe(e));
    }
  }
}
