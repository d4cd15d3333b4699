package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.protect.CommitRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.TableIdentifierParser;
import org.apache.iceberg.util.JsonUtil;

/** A request that changes the catalog, read as loose JSON. What cannot be read yields nothing. */
record WriteRequest(RestRoute route, PathPrefixes prefixes, JsonNode json) {
  private static final String TABLE_CHANGES = "table-changes";
  private static final String IDENTIFIER = "identifier";

  /** The tables' parts of a commit: all of them, or none. */
  List<CommitRequest> commits() {
    try {
      if (route.kind() == RestRoute.Kind.COMMIT && json instanceof ObjectNode commit) {
        return List.of(new CommitRequest(route.table(prefixes), commit));
      }
      List<CommitRequest> commits = new ArrayList<>();
      if (route.kind() == RestRoute.Kind.TRANSACTION && json.path(TABLE_CHANGES).isArray()) {
        for (JsonNode change : json.path(TABLE_CHANGES)) {
          commits.add(new CommitRequest(identifier(change, IDENTIFIER), (ObjectNode) change));
        }
      }
      return List.copyOf(commits);
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }

  /** This request's body with other commits in it, and with the fields Sinter does not know. */
  JsonNode withCommits(List<CommitRequest> commits) {
    if (route.kind() == RestRoute.Kind.COMMIT) {
      if (commits.size() != 1 || !commits.get(0).table().equals(route.table(prefixes))) {
        throw new IllegalArgumentException("Cannot send other tables on one table's route");
      }
      return commits.get(0).json();
    }
    ObjectNode body = json.deepCopy();
    ArrayNode changes = body.putArray(TABLE_CHANGES);
    for (CommitRequest commit : commits) {
      ObjectNode change = changes.addObject().setAll(commit.json());
      ObjectNode identifier = change.putObject(IDENTIFIER);
      identifier.put("name", commit.table().name());
      Stream.of(commit.table().namespace().levels()).forEach(identifier.putArray("namespace")::add);
    }
    return body;
  }

  /** What has happened if the catalog accepted the request. */
  List<? extends CatalogEvent> events() {
    try {
      return switch (route.kind()) {
        case COMMIT -> List.of(new CatalogEvent.Changed(route.table(prefixes)));
        case TRANSACTION ->
            commits().stream().map(commit -> new CatalogEvent.Changed(commit.table())).toList();
        case CREATE, REGISTER ->
            json.path("stage-create").asBoolean()
                ? List.of()
                : List.of(
                    new CatalogEvent.Changed(
                        TableIdentifier.of(
                            route.namespace(prefixes), JsonUtil.getString("name", json))));
        case RENAME ->
            List.of(
                new CatalogEvent.Renamed(
                    identifier(json, "source"), identifier(json, "destination")));
        case DROP -> List.of(new CatalogEvent.Dropped(route.table(prefixes)));
        case NAMESPACE_UPDATE ->
            List.of(new CatalogEvent.NamespaceChanged(route.namespace(prefixes)));
        case READ, CONFIG, OTHER, VIEW_COMMIT -> List.of();
      };
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }

  private static TableIdentifier identifier(JsonNode parent, String field) {
    return TableIdentifierParser.fromJson(parent.path(field));
  }
}
