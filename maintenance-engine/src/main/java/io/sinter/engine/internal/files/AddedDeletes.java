package io.sinter.engine.internal.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The delete files that a snapshot adds, read from manifests as a summary may lack counts. */
public final class AddedDeletes {
  private AddedDeletes() {}

  /**
   * Whether there is no need to look. The specification lets an append add data files alone, but it
   * is also the operation that a careless writer gives to everything. So an append must keep count
   * of delete files too, and count none as added.
   */
  public static boolean isRuledOutBySummary(
      @Nullable String operation, Map<String, String> summary) {
    return DataOperations.APPEND.equals(operation)
        && summary.containsKey(SnapshotSummary.TOTAL_DELETE_FILES_PROP)
        && Stream.of(
                SnapshotSummary.ADDED_DELETE_FILES_PROP,
                SnapshotSummary.ADD_POS_DELETE_FILES_PROP,
                SnapshotSummary.ADD_EQ_DELETE_FILES_PROP,
                SnapshotSummary.ADDED_DVS_PROP,
                SnapshotSummary.ADDED_POS_DELETES_PROP,
                SnapshotSummary.ADDED_EQ_DELETES_PROP)
            .allMatch(key -> summary.getOrDefault(key, "0").equals("0"));
  }

  /**
   * Reads the manifest list, and the delete manifests that the snapshot wrote.
   *
   * @param opening told of each manifest before it is read
   * @param reading told of each of its entries
   */
  public static List<DeleteFile> read(
      Table table, Snapshot snapshot, Consumer<String> opening, Runnable reading) {
    List<DeleteFile> added = new ArrayList<>();
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      if (Objects.equals(manifest.snapshotId(), snapshot.snapshotId())
          || manifest.sequenceNumber() >= snapshot.sequenceNumber()) {
        opening.accept(manifest.path());
        LiveManifestEntries.forEachLiveEntry(
            table,
            manifest,
            (file, addedBy) -> {
              reading.run();
              if (addedBy == snapshot.snapshotId()
                  || Objects.equals(file.dataSequenceNumber(), snapshot.sequenceNumber())) {
                added.add((DeleteFile) file);
              }
            });
      }
    }
    return added;
  }
}
