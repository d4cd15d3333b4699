package io.sinter.proxy.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.Node;
import io.sinter.cluster.Overview;
import io.sinter.cluster.insight.Gating;
import io.sinter.cluster.insight.Timetable;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.storage.Causes;
import java.util.ArrayList;
import java.util.List;

/** The route that tells what is scheduled and what is going on. */
record StatusRoutes(Node node) {
  private record Status(
      List<Timetable> types,
      Activity activity,
      List<ObjectNode> pauses,
      Overview cluster,
      List<String> warnings) {}

  List<AdminRoute> routes() {
    return List.of(
        AdminRoute.get(
            "/status",
            "Schedules, active runs and the cluster",
            this::status,
            "catalog",
            "namespace"));
  }

  private Status status(AdminRequest request) {
    TableSelection selection = TableSelection.of(node, request);
    List<Maintained> tables =
        node.directory().maintained().stream()
            .filter(table -> selection.covers(table.name()))
            .toList();
    List<String> warnings = new ArrayList<>(selection.warnings());
    Activity activity = new Activity(0, 0, List.of());
    List<ObjectNode> pauses = List.of();
    try {
      activity = Activity.of(selection);
      pauses = selection.pauses();
    } catch (StoreException e) {
      // This is when an admin most wants to see the members.
      warnings.add("Cannot show runs and pauses: " + Causes.describe(e));
    }
    return new Status(
        Timetable.of(tables, selection.inheritedPolicy(), Gating.of(node), node.clock().instant()),
        activity,
        pauses,
        node.overview(),
        warnings);
  }
}
