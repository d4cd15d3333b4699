package io.sinter.engine.internal.cleanup;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotIdGeneratorUtil;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The updates that add expired snapshots to a table again, each with its own id, parent, manifest
 * list and sequence number. A higher number would hide later deletes from a writer that validates
 * from that snapshot.
 *
 * <p>A catalog takes a snapshot with a parent only if its number is above the table's last, takes
 * any number from one without a parent, and then makes that number the last. So placeholders, which
 * the same commit removes, step the last number down and up again. The table ends with the number
 * that it had, and no writer can tell.
 *
 * <p>No update changes a snapshot, so one that is to get another parent is removed and added again.
 */
final class SnapshotRestorer {
  private static final String PARENT = "parent-snapshot-id";
  private static final String SEQUENCE_NUMBER = "sequence-number";
  private static final String TIMESTAMP = "timestamp-ms";

  private final TableMetadata head;
  private final TableMetadata.Builder updated;
  private final Instant now;
  private final List<Long> placeholders = new ArrayList<>();

  /** The time that a snapshot comes back with. Some catalogs refuse one in the past. */
  enum Timestamps {
    ORIGINAL,
    FRESH
  }

  private SnapshotRestorer(TableMetadata head, TableMetadata.Builder updated, Instant now) {
    this.head = head;
    this.updated = updated;
    this.now = now;
  }

  /** {@code head} with these snapshots of {@code before}, and with their statistics. */
  static TableMetadata.Builder restore(
      TableMetadata head, TableMetadata before, Set<Long> ids, Timestamps timestamps, Instant now) {
    List<Snapshot> snapshots =
        before.snapshots().stream().filter(old -> ids.contains(old.snapshotId())).toList();
    return new SnapshotRestorer(head, TableMetadata.buildFrom(head), now)
        .put(snapshots, before, timestamps);
  }

  /** Adds to {@code updated}, which builds on {@code head}, that these lose their parents. */
  static TableMetadata.Builder cut(
      TableMetadata head, TableMetadata.Builder updated, Set<Long> roots, Instant now) {
    List<Snapshot> snapshots =
        roots.stream()
            .map(id -> Json.read(SnapshotParser.toJson(head.snapshot(id)), ObjectNode.class))
            .map(json -> SnapshotParser.fromJson(json.without(PARENT).toString()))
            .toList();
    return new SnapshotRestorer(head, updated, now).put(snapshots, head, Timestamps.ORIGINAL);
  }

  private TableMetadata.Builder put(
      List<Snapshot> snapshots, TableMetadata statistics, Timestamps timestamps) {
    if (snapshots.isEmpty()) {
      return updated;
    }
    Set<Long> ids = ReachableFiles.ids(snapshots);
    updated.removeSnapshots(ids.stream().filter(id -> head.snapshot(id) != null).toList());
    addAll(snapshots, timestamps);
    head.refs()
        .forEach(
            (name, ref) -> {
              if (ids.contains(ref.snapshotId())) {
                updated.setRef(name, ref);
              }
            });
    statistics.statisticsFiles().stream()
        .filter(file -> ids.contains(file.snapshotId()))
        .forEach(updated::setStatistics);
    statistics.partitionStatisticsFiles().stream()
        .filter(file -> ids.contains(file.snapshotId()))
        .forEach(updated::setPartitionStatistics);
    return updated;
  }

  private void addAll(List<Snapshot> snapshots, Timestamps timestamps) {
    Snapshot model = snapshots.get(0);
    boolean numbered = head.formatVersion() > 1;
    if (numbered) {
      // The catalog refuses this one if a writer has raised the last number since it was read.
      addPlaceholder(model, head.lastSequenceNumber() + 1, model.snapshotId());
    }
    for (Snapshot snapshot : snapshots) {
      ObjectNode json = copy(snapshot);
      if (timestamps == Timestamps.FRESH) {
        json.put(TIMESTAMP, now.toEpochMilli());
      } else {
        json.put(TIMESTAMP, timeInOrder(snapshot));
      }
      if (snapshot.sequenceNumber() > 0) {
        addPlaceholder(model, snapshot.sequenceNumber() - 1, null);
      } else if (numbered) {
        // It was written under format version 1, and no number lies below its zero.
        json.remove(PARENT);
      }
      add(json);
    }
    if (numbered) {
      addPlaceholder(model, head.lastSequenceNumber(), null);
      updated.removeSnapshots(placeholders);
    }
  }

  /**
   * The head of main enters the snapshot log again with its own time, and the log must not go back.
   * Its last entry is later if a fast-forward or a rollback made that snapshot the head.
   */
  private long timeInOrder(Snapshot snapshot) {
    List<HistoryEntry> log = head.snapshotLog();
    HistoryEntry last = log.isEmpty() ? null : log.get(log.size() - 1);
    return last != null && last.snapshotId() == snapshot.snapshotId()
        ? Math.max(snapshot.timestampMillis(), last.timestampMillis())
        : snapshot.timestampMillis();
  }

  private void addPlaceholder(Snapshot model, long sequenceNumber, @Nullable Long parent) {
    long id = SnapshotIdGeneratorUtil.generateSnapshotID();
    ObjectNode json =
        copy(model)
            .put("snapshot-id", id)
            .put(SEQUENCE_NUMBER, sequenceNumber)
            .put(TIMESTAMP, now.toEpochMilli());
    add(parent == null ? json.without(PARENT) : json.put(PARENT, parent));
    placeholders.add(id);
  }

  private ObjectNode copy(Snapshot snapshot) {
    ObjectNode json = Json.read(SnapshotParser.toJson(snapshot), ObjectNode.class);
    // Rows take their ids from the manifest list, so the snapshot assigns no new ones.
    return head.formatVersion() < 3
        ? json
        : json.put("first-row-id", head.nextRowId()).put("added-rows", 0);
  }

  private void add(ObjectNode snapshot) {
    updated.addSnapshot(SnapshotParser.fromJson(snapshot.toString()));
  }
}
