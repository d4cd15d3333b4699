package io.sinter.proxy.admin;

import static io.sinter.proxy.admin.AdminRequest.TABLE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.Node;
import io.sinter.cluster.run.CatalogLimits;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The routes that describe tables. */
final class TableRoutes {
  /** {@code warnings} say why tables may be missing. */
  private record TableList(List<ObjectNode> tables, int total, List<String> warnings) {}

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
            "sort",
            "offset",
            "limit"),
        AdminRoute.get(
            TABLE, "One table, with its worst partitions and what happened at its gate", this::one),
        AdminRoute.get(
            TABLE + "/preview", "What a run would do now", this::preview, "type", "set"));
  }

  private TableList list(AdminRequest request) {
    TableSelection selection =
        new TableSelection(
            node, request.parameter("catalog").orElse(null), request.namespace().orElse(null));
    List<TableStatus> tables = new ArrayList<>(selection.tables());
    if (request.choice("sort", List.of("name", "health")).filter("health"::equals).isPresent()) {
      tables.sort(
          Comparator.comparingInt(
              table -> table.health() == null ? -1 : table.health().score().score()));
    }
    return new TableList(
        tables.stream()
            .skip(request.offset())
            .limit(request.limit())
            .map(Documents::table)
            .toList(),
        tables.size(),
        selection.warnings());
  }

  private ObjectNode one(AdminRequest request) {
    TableStatus table = node.watcher().inFull(node.table(request.table()));
    ObjectNode document = Documents.tableInFull(table);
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
    return new Previews(node.catalogs(), node.jobs(), node.clock())
        .of(request.table(), type, settings);
  }
}
