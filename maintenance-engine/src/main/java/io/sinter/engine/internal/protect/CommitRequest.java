package io.sinter.engine.internal.protect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks the catalog to do to one table.
 *
 * @param json the {@code requirements} and {@code updates} of the REST protocol, left loose because
 *     Iceberg's parser refuses an update that it does not know
 */
public record CommitRequest(TableIdentifier table, ObjectNode json) {
  private static final String ADD_SNAPSHOT = "add-snapshot";
  private static final String SET_REF = "set-snapshot-ref";
  private static final String REMOVE_REF = "remove-snapshot-ref";
  private static final String ASSERT_REF = "assert-ref-snapshot-id";
  private static final String SNAPSHOT_ID = "snapshot-id";
  private static final String UPGRADE = "upgrade-format-version";

  /** The updates without which the manifests of its snapshots cannot be read or written. */
  private static final Set<String> STRUCTURE =
      Set.of(
          "add-schema",
          "set-current-schema",
          "add-spec",
          "set-default-spec",
          "add-sort-order",
          "set-default-sort-order");

  /** The other updates that mean the same on a newer head. */
  private static final Set<String> PORTABLE =
      Set.of(
          ADD_SNAPSHOT,
          SET_REF,
          REMOVE_REF,
          "set-properties",
          "remove-properties",
          "set-statistics",
          "remove-statistics",
          "assign-uuid");

  /** The UUID that it requires the table to have, in lower case. */
  public Optional<String> assertedUuid() {
    return json.path("requirements")
        .valueStream()
        .filter(requirement -> requirement.path("type").asText().equals("assert-table-uuid"))
        .map(requirement -> requirement.path("uuid").asText().toLowerCase(Locale.ROOT))
        .findFirst();
  }

  /** The snapshots that it adds, in order. */
  List<ClientSnapshot> snapshots() {
    return updates(ADD_SNAPSHOT)
        .map(update -> new ClientSnapshot(update.path("snapshot")))
        .toList();
  }

  /** The snapshots that it adds to the main branch, newest first. */
  List<ClientSnapshot> snapshotsOnMain() {
    Map<Long, ClientSnapshot> added = new HashMap<>();
    snapshots().forEach(snapshot -> added.put(snapshot.id(), snapshot));
    List<ClientSnapshot> chain = new ArrayList<>();
    for (ClientSnapshot next = added.remove(newMainSnapshotId());
        next != null;
        next = added.remove(next.parentId())) {
      chain.add(next);
    }
    return chain;
  }

  /** Where it leaves the main branch, if it moves it. */
  @Nullable Long newMainSnapshotId() {
    return mainUpdates().reduce((earlier, later) -> later).orElse(null);
  }

  Stream<Long> mainUpdates() {
    return updates(SET_REF)
        .filter(update -> update.path("ref-name").asText().equals(SnapshotRef.MAIN_BRANCH))
        .map(update -> update.path(SNAPSHOT_ID).asLong());
  }

  /** The snapshot at which it requires the main branch to be. */
  @Nullable Long assertedMainId() {
    return mainAssertions(json)
        .map(assertion -> assertion.path(SNAPSHOT_ID))
        .filter(JsonNode::isIntegralNumber)
        .map(JsonNode::asLong)
        .findFirst()
        .orElse(null);
  }

  /** Whether each ref but main stands where it requires. Sinter moves none of those. */
  boolean otherRefsMatch(TableMetadata table) {
    return refAssertions(json)
        .filter(assertion -> !assertion.path("ref").asText().equals(SnapshotRef.MAIN_BRANCH))
        .allMatch(
            assertion -> {
              SnapshotRef ref = table.ref(assertion.path("ref").asText());
              JsonNode required = assertion.path(SNAPSHOT_ID);
              return ref == null
                  ? !required.isIntegralNumber()
                  : required.asLong() == ref.snapshotId();
            });
  }

  /** A ref that it also removes does not count: replacing a table discards main wherever it is. */
  boolean movesUnassertedRef() {
    Set<String> covered = new HashSet<>();
    refAssertions(json).forEach(assertion -> covered.add(assertion.path("ref").asText()));
    updates(REMOVE_REF).forEach(update -> covered.add(update.path("ref-name").asText()));
    return updates(SET_REF).anyMatch(update -> !covered.contains(update.path("ref-name").asText()));
  }

  /** An update whose meaning could change on a newer head. */
  Optional<String> unrebasableUpdate() {
    return json.path("updates")
        .valueStream()
        .map(CommitRequest::action)
        .filter(action -> !STRUCTURE.contains(action) && !PORTABLE.contains(action))
        .findFirst();
  }

  /** The table with this commit's format version, schemas, specs and sort orders. */
  FrozenTable applyMetadataUpdates(FrozenTable stored) {
    TableMetadata.Builder metadata = TableMetadata.buildFrom(stored.metadata());
    json.path("updates")
        .valueStream()
        .filter(update -> STRUCTURE.contains(action(update)) || action(update).equals(UPGRADE))
        .forEach(update -> MetadataUpdateParser.fromJson(update).applyTo(metadata));
    return stored.at(metadata.build());
  }

  /** The same commit with other versions of its snapshots, for a main branch at {@code main}. */
  CommitRequest withSnapshots(Map<Long, ClientSnapshot> snapshots, @Nullable Long main) {
    ObjectNode changed = json.deepCopy();
    for (JsonNode update : changed.path("updates")) {
      if (action(update).equals(ADD_SNAPSHOT)) {
        long id = new ClientSnapshot(update.path("snapshot")).id();
        ((ObjectNode) update).set("snapshot", requireNonNull(snapshots.get(id)).json());
      }
    }
    if (main != null) {
      mainAssertions(changed).forEach(assertion -> ((ObjectNode) assertion).put(SNAPSHOT_ID, main));
    }
    return new CommitRequest(table, changed);
  }

  private Stream<JsonNode> updates(String action) {
    return json.path("updates").valueStream().filter(update -> action(update).equals(action));
  }

  private static Stream<JsonNode> mainAssertions(JsonNode commit) {
    return refAssertions(commit)
        .filter(requirement -> requirement.path("ref").asText().equals(SnapshotRef.MAIN_BRANCH));
  }

  private static Stream<JsonNode> refAssertions(JsonNode commit) {
    return commit
        .path("requirements")
        .valueStream()
        .filter(requirement -> requirement.path("type").asText().equals(ASSERT_REF));
  }

  private static String action(JsonNode update) {
    return update.path("action").asText();
  }
}
