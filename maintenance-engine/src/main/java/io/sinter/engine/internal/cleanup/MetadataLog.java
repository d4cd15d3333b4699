package io.sinter.engine.internal.cleanup;

import static org.apache.iceberg.TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
import static org.apache.iceberg.TableProperties.METADATA_PREVIOUS_VERSIONS_MAX;

import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MetadataFiles;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * A table's earlier versions. The one that an expiry replaced is the only record of a ref that was
 * set at the last moment, so it must last until Sinter has read it.
 */
final class MetadataLog {
  /**
   * A lengthened log has this limit plus the table's own, or plus zero if it had none. The table
   * thus says how to undo the change, even if the store is lost.
   */
  private static final int LENGTHENED = 1_999_000_000;

  private static final int LONGEST_OWN = 999_999;

  private MetadataLog() {}

  /**
   * The newest earlier version that passes the test. Past the end of the log, it goes on in the log
   * of the oldest version.
   *
   * @param known a version that need not be read again
   */
  static Optional<TableMetadata> findNewest(
      FrozenTable head, @Nullable TableMetadata known, Predicate<TableMetadata> test) {
    Deque<TableMetadata.MetadataLogEntry> log = new ArrayDeque<>(head.metadata().previousFiles());
    Set<String> seen = new HashSet<>();
    while (!log.isEmpty() && seen.add(log.getLast().file())) {
      String location = log.removeLast().file();
      TableMetadata version;
      try {
        version =
            known != null && location.equals(known.metadataFileLocation())
                ? known
                : MetadataFiles.read(head.io(), location);
      } catch (NotFoundException e) {
        break;
      }
      if (test.test(version)) {
        return Optional.of(version);
      } else if (log.isEmpty()) {
        log.addAll(version.previousFiles());
      }
    }
    return Optional.empty();
  }

  /** The properties that keep the catalog from deleting old versions; none if it does not. */
  static Map<String, String> extensionProperties(TableMetadata table) {
    int own = limit(table);
    return table.propertyAsBoolean(METADATA_DELETE_AFTER_COMMIT_ENABLED, false)
            && own >= 0
            && own <= LONGEST_OWN
        ? Map.of(METADATA_PREVIOUS_VERSIONS_MAX, String.valueOf(LENGTHENED + own))
        : Map.of();
  }

  /**
   * Gives a lengthened log its own limit again, upon which the catalog deletes what lies beyond.
   *
   * @param before the version that the lengthening replaced, whose limit may be newer
   */
  static void restoreLimit(Table table, @Nullable TableMetadata before, Consumer<String> log) {
    TableMetadata current = FrozenTable.of(table).metadata();
    if (!isExtended(current)) {
      return;
    }
    int own = before == null || isExtended(before) ? limit(current) - LENGTHENED : limit(before);
    UpdateProperties update = table.updateProperties();
    if (own > 0) {
      update.set(METADATA_PREVIOUS_VERSIONS_MAX, String.valueOf(own));
    } else {
      update.remove(METADATA_PREVIOUS_VERSIONS_MAX);
    }
    try {
      update.commit();
    } catch (RuntimeException e) {
      log.accept(
          "Cannot restore the limit on the metadata log, so it keeps all versions until the next expiry: "
              + Causes.describe(e));
    }
  }

  private static boolean isExtended(TableMetadata table) {
    return limit(table) >= LENGTHENED && limit(table) <= LENGTHENED + LONGEST_OWN;
  }

  /** Zero if it is unset, and negative if it is no number. Iceberg keeps at least one version. */
  private static int limit(TableMetadata table) {
    String text = table.properties().get(METADATA_PREVIOUS_VERSIONS_MAX);
    try {
      return text == null ? 0 : Math.max(1, Integer.parseInt(text));
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
