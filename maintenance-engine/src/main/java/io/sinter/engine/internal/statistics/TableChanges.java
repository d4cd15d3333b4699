package io.sinter.engine.internal.statistics;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/**
 * What some snapshots did to a table's rows. The new rows are taken from the files in which they
 * arrived, which those snapshots keep, so it makes no difference where a compaction has put them.
 *
 * @param manifests those in which the snapshots list the data files that they added
 */
record TableChanges(
    FrozenTable table, List<ManifestFile> manifests, boolean mayRemoveRows, Runnable checkpoint) {

  static TableChanges of(FrozenTable table, List<Snapshot> snapshots, Runnable checkpoint) {
    List<Snapshot> changing = snapshots.stream().filter(one -> !keepsRows(one)).toList();
    List<ManifestFile> manifests =
        Parallel.map(
                changing,
                snapshot -> {
                  checkpoint.run();
                  return snapshot.dataManifests(table.io()).stream()
                      .filter(one -> Objects.equals(one.snapshotId(), snapshot.snapshotId()))
                      .filter(ManifestFile::hasAddedFiles)
                      .toList();
                })
            .stream()
            .flatMap(List::stream)
            .toList();
    return new TableChanges(
        table,
        manifests,
        changing.stream().anyMatch(one -> !DataOperations.APPEND.equals(one.operation())),
        checkpoint);
  }

  /** The visitor is called from several threads at once. */
  void forEachAddedFile(Consumer<DataFile> visitor) {
    Parallel.forEach(
        manifests,
        manifest -> {
          checkpoint.run();
          if (manifest.hasExistingFiles()) {
            LiveManifestEntries.forEachLiveEntry(
                table,
                manifest,
                (file, addedBy) -> {
                  if (addedBy == manifest.snapshotId()) {
                    visitor.accept((DataFile) file.copyWithoutStats());
                  }
                });
          } else {
            LiveManifestEntries.forEachLiveWithoutStats(
                table, manifest, file -> visitor.accept((DataFile) file.copyWithoutStats()));
          }
        });
  }

  /**
   * Lite converts deletes in an {@code overwrite}. A client that forges its mark gains only what
   * writing wrong statistics would.
   */
  private static boolean keepsRows(Snapshot snapshot) {
    String job = snapshot.summary() == null ? null : snapshot.summary().get(SummaryKeys.RUN_TYPE);
    return DataOperations.REPLACE.equals(snapshot.operation())
        || Stream.of(RunType.LITE, RunType.MEDIUM, RunType.FULL)
            .anyMatch(type -> type.toString().equals(job));
  }
}
