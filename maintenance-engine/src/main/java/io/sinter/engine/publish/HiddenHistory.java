package io.sinter.engine.publish;

import io.sinter.engine.storage.FrozenTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Recognises a catalog that keeps more snapshots than it shows, as Nessie does. What its metadata
 * does not reach may still be needed, and what is not in it may still have happened.
 */
public final class HiddenHistory {
  /** Completes "because". */
  static final String MOVED_ON =
      "the catalog shows only the newest snapshot, so the work cannot be validated against what was committed meanwhile";

  private static final String NESSIE_COMMIT = "nessie.commit.id";

  private HiddenHistory() {}

  /** It may read the table's metadata file, and throws if that is there and cannot be read. */
  public static boolean of(FrozenTable table) {
    TableMetadata shown = table.metadata();
    int snapshots = shown.snapshots().size();
    if (snapshots > Math.max(1, shown.refs().size())) {
      return false;
    }
    // Expiry can leave one snapshot too, but it leaves the earlier metadata files in the log.
    return shown.properties().containsKey(NESSIE_COMMIT)
        || (shown.previousFiles().isEmpty() && shown.lastSequenceNumber() > snapshots)
        || storesMore(table);
  }

  private static boolean storesMore(FrozenTable table) {
    String location = table.metadata().metadataFileLocation();
    try {
      return location != null
          && TableMetadataParser.read(table.io(), location).snapshots().stream()
              .anyMatch(snapshot -> table.snapshot(snapshot.snapshotId()) == null);
    } catch (NotFoundException e) {
      return false;
    }
  }
}
