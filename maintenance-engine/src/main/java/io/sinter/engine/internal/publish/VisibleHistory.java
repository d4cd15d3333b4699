package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import io.sinter.engine.internal.storage.MetadataFiles;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;

/** How much of a table's history its catalog shows, and all that follows from that. */
public enum VisibleHistory {
  COMPLETE,
  /**
   * The catalog keeps more snapshots than it shows, as Nessie does. A file that the metadata does
   * not reach may still be needed, and a commit that is not in it may still have happened.
   */
  HEAD_ONLY;

  private static final String NESSIE_COMMIT = "nessie.commit.id";

  /** This may read the table's metadata file, and throws if that exists and cannot be read. */
  public static VisibleHistory of(FrozenTable table) {
    TableMetadata shown = table.metadata();
    int snapshots = shown.snapshots().size();
    if (snapshots > Math.max(1, shown.refs().size())) {
      return COMPLETE;
    }
    // Expiry can leave one snapshot too, but it leaves the earlier metadata files in the log.
    return shown.properties().containsKey(NESSIE_COMMIT)
            || (shown.previousFiles().isEmpty() && shown.lastSequenceNumber() > snapshots)
            || fileHasMoreSnapshots(table)
        ? HEAD_ONLY
        : COMPLETE;
  }

  /** Whether the table needs only the files that its metadata reaches. */
  public boolean showsAllNeededFiles() {
    return this == COMPLETE;
  }

  /**
   * One of Sinter's snapshots, as it must be sent. Where it will hide its parent, it takes over the
   * summary keys by which streaming writers know what they have committed. It also names no schema
   * there, because Nessie makes that one current, and would undo a concurrent change.
   */
  Snapshot prepareToFollow(FrozenTable table, Snapshot snapshot) {
    Snapshot parent = table.currentSnapshot();
    if (this == COMPLETE || parent == null) {
      return snapshot;
    }
    ObjectNode json = Json.read(SnapshotParser.toJson(snapshot, false), ObjectNode.class);
    json.remove("schema-id");
    ObjectNode summary = json.withObjectProperty("summary");
    requireNonNullElse(parent.summary(), Map.<String, String>of())
        .forEach(
            (key, value) -> {
              if (SummaryKeys.mayRecordProgress(key) && !summary.has(key)) {
                summary.put(key, value);
              }
            });
    return SnapshotParser.fromJson(json.toString());
  }

  /** Records a commit that the table does not show as lost, and keeps its files if in doubt. */
  void resolveAsLost(RunJournal journal, CommitReceipt receipt) {
    if (!showsAllNeededFiles()) {
      // It may have landed and been overwritten, and the hidden history then needs its files.
      journal.forgetFiles(receipt.files());
    }
    journal.resolve(receipt, false);
  }

  private static boolean fileHasMoreSnapshots(FrozenTable table) {
    String location = table.metadata().metadataFileLocation();
    try {
      return location != null
          && MetadataFiles.read(table.io(), location).snapshots().stream()
              .anyMatch(snapshot -> table.snapshot(snapshot.snapshotId()) == null);
    } catch (NotFoundException e) {
      return false;
    }
  }
}
