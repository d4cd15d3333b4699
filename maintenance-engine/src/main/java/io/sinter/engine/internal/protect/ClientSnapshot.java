package io.sinter.engine.internal.protect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.files.AddedDeletes;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/** A snapshot in a client's commit, and what can be told of it without reading storage. */
record ClientSnapshot(JsonNode json) {
  private static final String SUMMARY = "summary";

  private static final List<String> PLACE =
      List.of(
          "parent-snapshot-id",
          "sequence-number",
          "timestamp-ms",
          "manifest-list",
          "first-row-id",
          "added-rows");

  long id() {
    return json.path("snapshot-id").asLong();
  }

  @Nullable Long parentId() {
    JsonNode parent = json.path("parent-snapshot-id");
    return parent.isIntegralNumber() ? parent.asLong() : null;
  }

  long sequenceNumber() {
    return json.path("sequence-number").asLong();
  }

  boolean hasOperation(String operation) {
    return json.path(SUMMARY).path("operation").asText().equals(operation);
  }

  Optional<String> appId() {
    return Optional.ofNullable(json.path(SUMMARY).path("app-id").textValue());
  }

  long summaryCount(String key) {
    return json.path(SUMMARY).path(key).asLong();
  }

  Map<String, String> summary() {
    Map<String, String> summary = new HashMap<>();
    json.path(SUMMARY).forEachEntry((key, value) -> summary.put(key, value.asText()));
    return summary;
  }

  /** Format version 1, which has no sequence numbers, has no delete files either. */
  boolean mayAddDeletes() {
    Map<String, String> summary = summary();
    return sequenceNumber() > 0
        && !AddedDeletes.isRuledOutBySummary(summary.get("operation"), summary);
  }

  /**
   * False only if its summary shows none added, and either keeps count of them or is an append's.
   * That is the writer's word, and counts only where the manifests cannot be read.
   */
  boolean mayAddPositionDeletes() {
    return (!hasOperation(DataOperations.APPEND)
            && !json.path(SUMMARY).has(SnapshotSummary.TOTAL_POS_DELETES_PROP))
        || summaryCount(SnapshotSummary.ADDED_POS_DELETES_PROP) > 0
        || summaryCount(SnapshotSummary.ADD_POS_DELETE_FILES_PROP) > 0
        || summaryCount(SnapshotSummary.ADDED_DVS_PROP) > 0
        || summaryCount(SnapshotSummary.ADDED_DELETE_FILES_PROP)
            > summaryCount(SnapshotSummary.ADD_EQ_DELETE_FILES_PROP);
  }

  /** Whether it takes rows away by removing data files, which a compaction does not. */
  boolean removesData() {
    return !hasOperation(DataOperations.REPLACE)
        && summaryCount(SnapshotSummary.DELETED_FILES_PROP) > 0;
  }

  /** Whether it is another compactor's, which fails if Sinter rewrites the same files first. */
  boolean compactsData() {
    return hasOperation(DataOperations.REPLACE)
        && summaryCount(SnapshotSummary.DELETED_FILES_PROP) > 0;
  }

  /** Whether it is of a row-level statement that happened to match no row, as its next one may. */
  boolean matchedNoRows() {
    JsonNode summary = json.path(SUMMARY);
    // Flink, which names no application, commits an empty checkpoint among upserts in the same way.
    boolean changesNoFile =
        hasOperation(DataOperations.OVERWRITE)
            && appId().isPresent()
            && summaryCount(SnapshotSummary.ADDED_FILES_PROP) == 0
            && summaryCount(SnapshotSummary.DELETED_FILES_PROP) == 0
            && summaryCount(SnapshotSummary.ADDED_DELETE_FILES_PROP) == 0
            && summaryCount(SnapshotSummary.REMOVED_DELETE_FILES_PROP) == 0;
    return changesNoFile
        || (hasOperation(DataOperations.APPEND)
            && summary.has("spark.merge-into.num-target-rows-inserted"));
  }

  boolean isMetadataOnlyDelete() {
    return removesData()
        && summaryCount(SnapshotSummary.ADDED_FILES_PROP) == 0
        && summaryCount(SnapshotSummary.ADDED_DELETE_FILES_PROP) == 0;
  }

  Snapshot parse() {
    return SnapshotParser.fromJson(json.toString());
  }

  /** This snapshot with the position and files of {@code replayed}. The rest is the client's. */
  ClientSnapshot rebasedAs(Snapshot replayed) {
    JsonNode source = Json.read(SnapshotParser.toJson(replayed, false), JsonNode.class);
    ObjectNode moved = json.deepCopy();
    PLACE.stream().filter(source::has).forEach(field -> moved.set(field, source.get(field)));
    ObjectNode summary = moved.withObjectProperty(SUMMARY);
    summary.remove(
        summary.propertyStream().map(Map.Entry::getKey).filter(SummaryKeys::isComputed).toList());
    replayed.summary().entrySet().stream()
        .filter(entry -> SummaryKeys.isComputed(entry.getKey()))
        .forEach(entry -> summary.put(entry.getKey(), entry.getValue()));
    return new ClientSnapshot(moved);
  }
}
