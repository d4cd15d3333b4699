package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.readable.ReadableView;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.Json;
import io.sinter.engine.internal.storage.LoadedTable;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** What {@link ReadableCatalog} tells a reader of one table that the real catalog has sent. */
record ReadableTable(TableIdentifier name, LoadedTable loaded) {
  private static final String SNAPSHOT_ID = "snapshot-id";

  /**
   * @param reply has the catalog's headers
   * @param policies gives nothing if the table's policy cannot be read
   */
  Reply answer(Reply reply, Supplier<Optional<Policy>> policies, Instant now) {
    if (!mainHasEqualityDeletes(true)) {
      return asItIs(reply);
    }
    Optional<ReadableView> view =
        metadata().path("refs").has(ReadableView.REF)
            ? ReadableView.of(loaded.metadata()).filter(one -> !isOfReplacedTable(one))
            : Optional.empty();
    if (view.isPresent() && view.get().behindSince() == null) {
      return view.get().isCopy() ? reply.withJson(showing(view.get().snapshot())) : asItIs(reply);
    }
    Optional<Policy> policy = policies.get();
    boolean wanted =
        view.isPresent() || policy.filter(known -> known.get(PolicyKeys.READABLE)).isPresent();
    if (!mainHasEqualityDeletes(wanted)) {
      return asItIs(reply);
    } else if (policy.isEmpty()) {
      return unavailable("has a policy that Sinter cannot read");
    } else if (!wanted) {
      return Reply.error(
          400,
          "BadRequestException",
          "The table %s has equality deletes and no readable view. Set %s=true on it, or load it without %s."
              .formatted(name, PolicyKeys.READABLE.property(), CatalogPort.READABLE_PATH));
    } else if (view.isEmpty()) {
      return unavailable("has no readable snapshot yet");
    }
    Duration maxLag = policy.get().get(PolicyKeys.READABLE_MAX_LAG);
    return ReadableView.lag(view.get().behindSince(), now).compareTo(maxLag) <= 0
        ? reply.withJson(showing(newestReadable(view.get())))
        : unavailable(
            "has a readable snapshot that is more than "
                + Units.formatDuration(maxLag)
                + " behind");
  }

  private Reply unavailable(String state) {
    return Reply.error(
            503,
            "ServiceUnavailableException",
            "The table %s %s. Try again shortly. If this lasts, the table's page in Sinter's console says why."
                .formatted(name, state))
        .withHeader("Retry-After", "1");
  }

  private JsonNode metadata() {
    return loaded.json().path("metadata");
  }

  private Reply asItIs(Reply reply) {
    return reply.withJson(Buffer.buffer(loaded.bytes()));
  }

  /** Its rows, read with the new schema, would be rows that the table never had. */
  private boolean isOfReplacedTable(ReadableView view) {
    return view.behindSince() != null
        && !Objects.equals(view.snapshot().schemaId(), loaded.metadata().currentSchemaId())
        && ancestorsOfMain().noneMatch(one -> Objects.equals(one.parentId(), view.sourceId()));
  }

  /**
   * Main may have been free of equality deletes since the view was made. A reader who got it then
   * must not go back in time.
   */
  private Snapshot newestReadable(ReadableView view) {
    return ancestorsOfMain()
        .takeWhile(one -> one.sequenceNumber() > view.snapshot().sequenceNumber())
        .filter(one -> !hasEqualityDeletes(Json.MAPPER.valueToTree(one.summary()), true))
        .findFirst()
        .orElse(view.snapshot());
  }

  private Stream<Snapshot> ancestorsOfMain() {
    TableMetadata table = loaded.metadata();
    return Stream.iterate(
            table.currentSnapshot(),
            Objects::nonNull,
            one -> one.parentId() == null ? null : table.snapshot(one.parentId()))
        .limit(table.snapshots().size());
  }

  /** By the head's summary. {@code ifUncounted} is the answer where that does not say. */
  private boolean mainHasEqualityDeletes(boolean ifUncounted) {
    long head = metadata().path("current-snapshot-id").asLong(-1);
    List<LoadedTable.SnapshotLink> links = loaded.snapshots();
    return metadata().path("format-version").asInt() > 1
        && IntStream.range(0, links.size())
            .filter(index -> links.get(index).id() == head)
            .mapToObj(index -> metadata().path("snapshots").path(index).path("summary"))
            .anyMatch(summary -> hasEqualityDeletes(summary, ifUncounted));
  }

  private static boolean hasEqualityDeletes(JsonNode summary, boolean ifUncounted) {
    return summary.path(SnapshotSummary.TOTAL_DELETE_FILES_PROP).asLong(1) > 0
        && summary.path(SnapshotSummary.TOTAL_EQ_DELETES_PROP).asLong(ifUncounted ? 1 : 0) > 0;
  }

  /**
   * The table with this snapshot as main's. Its history is the earlier copies, so that no reader
   * can get to a snapshot with equality deletes, and a query that has begun still finds its own.
   */
  private JsonNode showing(Snapshot current) {
    Map<Long, Snapshot> shown = new LinkedHashMap<>();
    loaded.metadata().snapshots().stream()
        .filter(
            one ->
                SummaryKeys.isReadableCopy(one)
                    && one.timestampMillis() < current.timestampMillis())
        .sorted(Comparator.comparingLong(Snapshot::timestampMillis))
        .forEach(one -> shown.put(one.snapshotId(), one));
    shown.put(current.snapshotId(), current);

    ObjectNode answer = Json.MAPPER.createObjectNode().setAll((ObjectNode) loaded.json());
    ObjectNode table = answer.putObject("metadata").setAll((ObjectNode) metadata());
    table.put("current-snapshot-id", current.snapshotId());
    ObjectNode refs = table.putObject("refs");
    refs.putObject(SnapshotRef.MAIN_BRANCH)
        .put(SNAPSHOT_ID, current.snapshotId())
        .put("type", "branch");
    JsonNode tag = metadata().path("refs").path(ReadableView.REF);
    if (shown.containsKey(tag.path(SNAPSHOT_ID).asLong())) {
      refs.set(ReadableView.REF, tag);
    }
    ArrayNode snapshots = table.putArray("snapshots");
    ArrayNode log = table.putArray("snapshot-log");
    for (Snapshot snapshot : shown.values()) {
      snapshots.addRawValue(new RawValue(SnapshotParser.toJson(snapshot, false)));
      log.addObject()
          .put(SNAPSHOT_ID, snapshot.snapshotId())
          .put("timestamp-ms", snapshot.timestampMillis());
    }
    for (String list : List.of("statistics", "partition-statistics")) {
      ArrayNode kept = table.putArray(list);
      metadata()
          .path(list)
          .valueStream()
          .filter(file -> shown.containsKey(file.path(SNAPSHOT_ID).asLong()))
          .forEach(kept::add);
    }
    return answer;
  }
}
