package io.sinter.proxy.admin;

import static io.sinter.proxy.admin.AdminRequest.TABLE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.Node;
import io.sinter.cluster.insight.Band;
import io.sinter.cluster.run.CatalogLimits;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The routes that describe tables. */
final class TableRoutes {
  /** {@code warnings} say why tables may be missing. */
  private record TableList(List<ObjectNode> tables, int total, List<String> warnings) {}

  private record NamespaceRow(List<String> namespace, int tables) {}

  private record NamespaceList(List<NamespaceRow> namespaces, int total, List<String> warnings) {}

  private final Node node;

  TableRoutes(Node node) {
    this.node = node;
  }

  List<AdminRoute> routes() {
    return List.of(
        AdminRoute.get(
            "/tables",
            "The tables and their health",
            this::list,
            "catalog",
            "namespace",
            "search",
            "enabled",
            "band",
            "sort",
            "order",
            "offset",
            "limit"),
        AdminRoute.get(
            "/catalogs/{catalog}/namespaces",
            "The namespaces that have tables",
            this::namespaces,
            "search",
            "offset",
            "limit"),
        AdminRoute.get(
            TABLE, "One table, with its worst partitions and what happened at its gate", this::one),
        AdminRoute.get(
            TABLE + "/preview", "What a run would do now", this::preview, "type", "set"));
  }

  private TableList list(AdminRequest request) {
    TableSelection selection = TableSelection.of(node, request);
    List<TableStatus> tables = selection.tables(request).stream().sorted(order(request)).toList();
    return new TableList(
        new TableRows(node).of(request.window(true).of(tables)),
        tables.size(),
        selection.warnings());
  }

  /** The tables come by name, and stay so among equals. */
  private static Comparator<TableStatus> order(AdminRequest request) {
    return switch (request
        .choice("sort", List.of("name", "health", "size", "files", "last-commit"))
        .orElse("name")) {
      case "health" -> Band.WORST_FIRST;
      case "size" -> Comparator.comparingLong(table -> files(table).bytes());
      case "files" ->
          Comparator.comparingLong(table -> files(table).dataFiles() + files(table).deleteFiles());
      case "last-commit" ->
          Comparator.comparing(
              table ->
                  Optional.ofNullable(table.loaded())
                      .map(TableStatus.Loaded::lastCommitTime)
                      .orElse(Instant.MIN));
      default -> Comparator.comparing(table -> table.name().catalog());
    };
  }

  private static Totals files(TableStatus table) {
    return table.health() == null ? Totals.NONE : table.health().counts().files();
  }

  private NamespaceList namespaces(AdminRequest request) {
    TableSelection selection = new TableSelection(node, request.variable("catalog"), null);
    Map<List<String>, Integer> tables =
        new TreeMap<>(Comparator.comparing(levels -> String.join("\0", levels)));
    for (TableStatus table : selection.tables()) {
      List<String> levels = table.name().namespace();
      for (int depth = 1; depth <= levels.size(); depth++) {
        tables.merge(levels.subList(0, depth), 1, Integer::sum);
      }
    }
    Predicate<String> search = request.search();
    List<NamespaceRow> rows =
        tables.entrySet().stream()
            .filter(entry -> search.test(String.join(".", entry.getKey())))
            .map(entry -> new NamespaceRow(entry.getKey(), entry.getValue()))
            .toList();
    return new NamespaceList(request.window(true).of(rows), rows.size(), selection.warnings());
  }

  private ObjectNode one(AdminRequest request) {
    TableStatus table = node.watcher().inFull(node.table(request.table()));
    ObjectNode document = new TableRows(node).of(List.of(table), Documents::tableInFull).get(0);
    table
        .id()
        .ifPresent(
            id -> document.set("protection", Json.MAPPER.valueToTree(node.gates().counts(id))));
    table
        .id()
        .map(new CatalogLimits(node.store().runs(), node.clock())::of)
        .ifPresent(limits -> document.set("catalog-limits", Json.MAPPER.valueToTree(limits)));
    return document;
  }

  private ObjectNode preview(AdminRequest request) {
    Map<String, String> settings = request.settings();
    RunType type = request.parameter("type").map(RunType::parse).orElse(RunType.LITE);
    if (!type.isCompaction()) {
      return new CleanupDocuments(node.catalogs(), node.jobs(), node.store(), node.clock())
          .preview(request.table(), type, settings);
    }
    return new Previews(node.catalogs(), node.jobs(), node.requests(), node.clock())
        .of(request.table(), type, settings);
  }
}
