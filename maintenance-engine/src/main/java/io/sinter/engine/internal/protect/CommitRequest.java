package io.sinter.engine.internal.protect;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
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
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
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
  private static final String REF_NAME = "ref-name";
  private static final String SET_PARTITION_STATISTICS = "set-partition-statistics";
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
          SET_PARTITION_STATISTICS,
          "remove-partition-statistics",
          "assign-uuid");

  /**
   * A branch that the commit sets, or a snapshot that it only stages.
   *
   * @param snapshots those that the commit adds on the way there, newest first
   * @param baseId the existing snapshot that it builds on or points at, if there is one
   */
  record Tip(String name, List<ClientSnapshot> snapshots, @Nullable Long baseId) {}

  /** The UUID that it requires the table to have, in lower case. */
  public Optional<String> assertedUuid() {
    return json.path("requirements")
        .valueStream()
        .filter(requirement -> requirement.path("type").asText().equals("assert-table-uuid"))
        .map(requirement -> requirement.path("uuid").asText().toLowerCase(Locale.ROOT))
        .findFirst();
  }

  /** The ids of the snapshots that it adds, in order. */
  public List<Long> snapshotIds() {
    return snapshots().stream().map(ClientSnapshot::id).toList();
  }

  /** The snapshots that it adds, in order. */
  List<ClientSnapshot> snapshots() {
    return updates(ADD_SNAPSHOT)
        .map(update -> new ClientSnapshot(update.path("snapshot")))
        .toList();
  }

  /** The snapshots that it adds to the main branch, newest first. */
  List<ClientSnapshot> snapshotsOnMain() {
    return branchTips()
        .getOrDefault(SnapshotRef.MAIN_BRANCH, new Tip("", List.of(), null))
        .snapshots();
  }

  /** All that it leaves to be read or published. A tag stays where its owner puts it. */
  List<Tip> tips() {
    List<Tip> tips = new ArrayList<>(branchTips().values());
    Set<Long> followed = new HashSet<>();
    updates(SET_REF).forEach(update -> followed.add(update.path(SNAPSHOT_ID).asLong()));
    Map<Long, ClientSnapshot> added = snapshotsById();
    snapshots().forEach(snapshot -> followed.add(snapshot.parentId()));
    snapshots().stream()
        .filter(snapshot -> !followed.contains(snapshot.id()))
        .forEach(
            snapshot -> tips.add(tip("staged snapshot " + snapshot.id(), snapshot.id(), added)));
    return tips;
  }

  /** Whether the tip builds on the snapshot at which the commit requires its branch to be. */
  boolean continues(Tip tip) {
    return assertedRefs()
        .getOrDefault(tip.name(), Optional.empty())
        .filter(id -> id.equals(tip.baseId()))
        .isPresent();
  }

  /** Each snapshot at which it sets the main branch. */
  Stream<Long> mainUpdates() {
    return updates(SET_REF)
        .filter(update -> update.path(REF_NAME).asText().equals(SnapshotRef.MAIN_BRANCH))
        .map(update -> update.path(SNAPSHOT_ID).asLong());
  }

  /** Where it requires refs to be. An empty value requires that there is no such ref. */
  Map<String, Optional<Long>> assertedRefs() {
    Map<String, Optional<Long>> refs = new HashMap<>();
    refAssertions(json)
        .forEach(
            assertion ->
                refs.putIfAbsent(
                    assertion.path("ref").asText(),
                    Optional.of(assertion.path(SNAPSHOT_ID))
                        .filter(JsonNode::isIntegralNumber)
                        .map(JsonNode::asLong)));
    return refs;
  }

  /** A ref that it also removes does not count: replacing a table discards main wherever it is. */
  boolean movesUnassertedRef() {
    Set<String> covered = new HashSet<>();
    refAssertions(json).forEach(assertion -> covered.add(assertion.path("ref").asText()));
    updates(REMOVE_REF).forEach(update -> covered.add(update.path(REF_NAME).asText()));
    return updates(SET_REF).anyMatch(update -> !covered.contains(update.path(REF_NAME).asText()));
  }

  /** Whether it only adds snapshots and sets refs. */
  boolean hasOnlySnapshotUpdates() {
    return json.path("updates")
        .valueStream()
        .map(CommitRequest::action)
        .allMatch(action -> action.equals(ADD_SNAPSHOT) || action.equals(SET_REF));
  }

  /** The names of the refs that it sets. */
  Set<String> movedRefs() {
    return updates(SET_REF).map(update -> update.path(REF_NAME).asText()).collect(toSet());
  }

  /** The table after this commit. It throws where the catalog would refuse the commit. */
  FrozenTable applyTo(FrozenTable stored) {
    UpdateTableRequest parsed = UpdateTableRequestParser.fromJson(json);
    parsed.requirements().forEach(requirement -> requirement.validate(stored.metadata()));
    TableMetadata.Builder metadata = TableMetadata.buildFrom(stored.metadata());
    parsed.updates().forEach(update -> update.applyTo(metadata));
    return stored.at(metadata.build());
  }

  /** The same commit, which fails if the table's schema or default spec changes before it lands. */
  CommitRequest requiringLayoutOf(FrozenTable current) {
    ObjectNode changed = json.deepCopy();
    ArrayNode requirements = changed.withArrayProperty("requirements");
    requirements
        .addObject()
        .put("type", "assert-current-schema-id")
        .put("current-schema-id", current.schema().schemaId());
    requirements
        .addObject()
        .put("type", "assert-default-spec-id")
        .put("default-spec-id", current.spec().specId());
    return new CommitRequest(table, changed);
  }

  /**
   * Commits to one table as one. Each must follow the one before it, so that only the first
   * requirement on a ref is about the catalog's table.
   */
  static CommitRequest join(List<CommitRequest> commits) {
    CommitRequest first = commits.get(0);
    if (commits.size() == 1) {
      return first;
    }
    ObjectNode joined = first.json.deepCopy();
    ArrayNode requirements = joined.putArray("requirements");
    ArrayNode updates = joined.putArray("updates");
    Set<JsonNode> required = new HashSet<>();
    for (CommitRequest commit : commits) {
      commit
          .json
          .path("requirements")
          .valueStream()
          .filter(one -> required.add(one.has("ref") ? one.get("ref") : one))
          .forEach(requirements::add);
      commit.json.path("updates").forEach(updates::add);
    }
    return new CommitRequest(first.table, joined);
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

  /** The same commit with other versions of its snapshots, for branches that Sinter has moved. */
  CommitRequest withSnapshots(Map<Long, ClientSnapshot> snapshots, InterveningSnapshots moved) {
    ObjectNode changed = json.deepCopy();
    // They count the files that the snapshot had on its old parent.
    changed
        .withArrayProperty("updates")
        .removeIf(
            update ->
                action(update).equals(SET_PARTITION_STATISTICS)
                    && snapshots.containsKey(
                        update.path("partition-statistics").path(SNAPSHOT_ID).asLong()));
    for (JsonNode update : changed.path("updates")) {
      if (action(update).equals(ADD_SNAPSHOT)) {
        long id = new ClientSnapshot(update.path("snapshot")).id();
        ((ObjectNode) update).set("snapshot", requireNonNull(snapshots.get(id)).json());
      } else if (action(update).equals(SET_REF)) {
        follow(update, moved.bases().get(update.path(REF_NAME).asText()));
      }
    }
    refAssertions(changed)
        .forEach(
            assertion -> follow(assertion, moved.asserted().get(assertion.path("ref").asText())));
    return new CommitRequest(table, changed);
  }

  private static void follow(JsonNode pointer, InterveningSnapshots.@Nullable Path path) {
    if (path != null && pointer.path(SNAPSHOT_ID).asLong() == path.from()) {
      ((ObjectNode) pointer).put(SNAPSHOT_ID, path.to());
    }
  }

  private Map<String, Tip> branchTips() {
    Map<String, Long> last = new HashMap<>();
    updates(SET_REF)
        .filter(update -> !update.path("type").asText().equalsIgnoreCase("tag"))
        .forEach(
            update -> last.put(update.path(REF_NAME).asText(), update.path(SNAPSHOT_ID).asLong()));
    Map<String, Tip> tips = new HashMap<>();
    Map<Long, ClientSnapshot> added = snapshotsById();
    last.forEach((name, id) -> tips.put(name, tip(name, id, added)));
    return tips;
  }

  private Map<Long, ClientSnapshot> snapshotsById() {
    Map<Long, ClientSnapshot> added = new HashMap<>();
    snapshots().forEach(snapshot -> added.put(snapshot.id(), snapshot));
    return added;
  }

  private static Tip tip(String name, long snapshotId, Map<Long, ClientSnapshot> added) {
    List<ClientSnapshot> chain = new ArrayList<>();
    // A client can send parents that go round.
    Set<Long> passed = new HashSet<>();
    Long base = snapshotId;
    for (ClientSnapshot next = added.get(base);
        next != null && passed.add(base);
        next = added.get(base)) {
      chain.add(next);
      base = next.parentId();
    }
    return new Tip(name, chain, base);
  }

  private Stream<JsonNode> updates(String action) {
    return json.path("updates").valueStream().filter(update -> action(update).equals(action));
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
