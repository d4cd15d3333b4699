package io.sinter.proxy.admin;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.insight.Band;
import io.sinter.cluster.insight.BriefRun;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tables as the rows of a list, each with its band and its last compactions. */
record TableRows(Node node) {
  private static final List<RunType> COMPACTIONS =
      Stream.of(RunType.values()).filter(RunType::isCompaction).toList();

  List<ObjectNode> of(List<TableStatus> tables) {
    return of(tables, Documents::table);
  }

  List<ObjectNode> of(List<TableStatus> tables, Function<TableStatus, ObjectNode> document) {
    Optional<Map<TableId, List<Run>>> latest = latest(tables);
    return tables.stream()
        .map(
            table ->
                document
                    .apply(table)
                    .put("band", Band.of(table).toString())
                    .<ObjectNode>set(
                        "last-runs",
                        latest
                            .map(runs -> lastRuns(table.id().map(runs::get).orElse(List.of())))
                            .orElse(null)))
        .toList();
  }

  /** Empty while the store is down, which must not hide the tables. */
  private Optional<Map<TableId, List<Run>>> latest(List<TableStatus> tables) {
    List<TableId> ids = tables.stream().flatMap(table -> table.id().stream()).toList();
    try {
      return Optional.of(
          node.store().history().latest(ids, COMPACTIONS).stream().collect(groupingBy(Run::table)));
    } catch (StoreException e) {
      return Optional.empty();
    }
  }

  private static ObjectNode lastRuns(List<Run> runs) {
    ObjectNode last = Json.MAPPER.createObjectNode();
    COMPACTIONS.forEach(type -> last.putNull(type.toString()));
    runs.forEach(run -> last.set(run.type().toString(), Json.MAPPER.valueToTree(BriefRun.of(run))));
    return last;
  }
}
