package io.sinter.engine.internal.erase;

import static org.apache.iceberg.TableProperties.METADATA_PREVIOUS_VERSIONS_MAX;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.MetadataFiles;
import java.util.List;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * The earlier versions of a table's metadata. They have no bounds. They have partition values only
 * where writers put those into the summaries of their snapshots.
 */
final class OldMetadataFiles {
  /** The table's own limit while its log is cut, so that any later run can restore it. */
  private static final String OWN_LIMIT = METADATA_PREVIOUS_VERSIONS_MAX + ".before-erasure";

  private static final String UNSET = "unset";

  private OldMetadataFiles() {}

  static boolean isMetadataFile(String location) {
    return Locations.name(location).contains(".metadata.json");
  }

  static boolean mayHavePartitionValues(FrozenTable table) {
    return !table
        .properties()
        .getOrDefault(TableProperties.WRITE_PARTITION_SUMMARY_LIMIT, "0")
        .equals("0");
  }

  /** The metadata log up to its last file that has partition values of an expired snapshot. */
  static List<String> exposed(FrozenTable table) {
    List<String> log = log(table);
    int end = mayHavePartitionValues(table) ? log.size() : 0;
    while (end > 0 && !hasExpiredPartitions(table, log.get(end - 1))) {
      end--;
    }
    return log.subList(0, end);
  }

  static List<String> log(FrozenTable table) {
    return table.metadata().previousFiles().stream()
        .map(TableMetadata.MetadataLogEntry::file)
        .toList();
  }

  /**
   * Takes all earlier versions out of the log. No update does that, but a catalog obeys the limit.
   */
  static void cutLog(Table table) {
    String own = table.properties().getOrDefault(METADATA_PREVIOUS_VERSIONS_MAX, UNSET);
    table.updateProperties().set(OWN_LIMIT, own).set(METADATA_PREVIOUS_VERSIONS_MAX, "1").commit();
    restoreLimit(table);
  }

  static void restoreLimit(Table table) {
    String own = table.properties().get(OWN_LIMIT);
    if (own == null) {
      return;
    }
    UpdateProperties update = table.updateProperties().remove(OWN_LIMIT);
    if (own.equals(UNSET)) {
      update.remove(METADATA_PREVIOUS_VERSIONS_MAX);
    } else {
      update.set(METADATA_PREVIOUS_VERSIONS_MAX, own);
    }
    update.commit();
  }

  private static boolean hasExpiredPartitions(FrozenTable table, String location) {
    try {
      return MetadataFiles.readJson(table.io(), location)
          .path("snapshots")
          .valueStream()
          .filter(snapshot -> table.snapshot(snapshot.path("snapshot-id").asLong()) == null)
          .flatMap(snapshot -> snapshot.path("summary").propertyStream())
          .anyMatch(entry -> entry.getKey().startsWith(SnapshotSummary.CHANGED_PARTITION_PREFIX));
    } catch (NotFoundException e) {
      return false;
    }
  }
}
