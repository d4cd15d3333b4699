package io.sinter.engine.plan;

import io.sinter.engine.storage.FrozenTable;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Finds the partition spec of an upsert job that has not noticed a newer one. Its equality deletes
 * reach that spec alone, so rows that Full moved out of it would never be replaced again.
 */
final class LaggingUpserts {
  private LaggingUpserts() {}

  /** The outdated specs of the latest equality deletes, if those are newer than {@code time}. */
  static Set<Integer> since(FrozenTable table, Instant time) {
    if (table.specs().size() == 1) {
      return Set.of();
    }
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (snapshot.timestampMillis() <= time.toEpochMilli()) {
        break;
      }
      if (snapshot.summary() != null
          && snapshot.summary().containsKey(SnapshotSummary.ADD_EQ_DELETE_FILES_PROP)) {
        return outdatedSpecs(table, snapshot);
      }
    }
    return Set.of();
  }

  private static Set<Integer> outdatedSpecs(FrozenTable table, Snapshot snapshot) {
    Set<Integer> specs =
        snapshot.deleteManifests(table.io()).stream()
            .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
            .filter(ManifestFile::hasAddedFiles)
            .map(ManifestFile::partitionSpecId)
            .filter(id -> id != table.spec().specId() && table.metadata().spec(id).isPartitioned())
            .collect(Collectors.toCollection(TreeSet::new));
    if (!specs.isEmpty()) {
      specs.remove(defaultSpecAt(table, snapshot));
    }
    return specs;
  }

  /** Where the metadata of that time is gone, a later spec stands in, which errs to caution. */
  private static Integer defaultSpecAt(FrozenTable table, Snapshot snapshot) {
    return table.metadata().previousFiles().stream()
        .filter(entry -> entry.timestampMillis() >= snapshot.timestampMillis())
        .map(entry -> table.io().newInputFile(entry.file()))
        .filter(InputFile::exists)
        .findFirst()
        .map(TableMetadataParser::read)
        .orElse(table.metadata())
        .defaultSpecId();
  }
}
