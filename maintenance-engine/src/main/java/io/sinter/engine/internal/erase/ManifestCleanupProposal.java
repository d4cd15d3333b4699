package io.sinter.engine.internal.erase;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.ManifestCacheKey;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.ManifestEntryWriter;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;

/**
 * A snapshot with the head's files, whose manifests have no entry of a removed file. Such an entry
 * keeps the file's bounds and partition values, and later snapshots can inherit it.
 */
final class ManifestCleanupProposal implements SnapshotProposal {
  private final JobContext context;
  private final Map<ManifestCacheKey, List<ManifestFile>> written = new HashMap<>();

  ManifestCleanupProposal(JobContext context) {
    this.context = context;
  }

  @Override
  public Optional<Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
    FrozenTable table = head.table();
    Snapshot parent = head.snapshot();
    if (parent == null
        || parent.allManifests(table.io()).stream().noneMatch(ManifestFile::hasDeletedFiles)) {
      return Optional.empty();
    }
    List<ManifestFile> manifests = new ArrayList<>();
    for (ManifestFile manifest : head.manifests()) {
      manifests.addAll(
          manifest.hasDeletedFiles()
              ? written.computeIfAbsent(
                  ManifestCacheKey.of(table, manifest),
                  key -> copyLiveEntries(table, manifest, writer.snapshotId()))
              : List.of(manifest));
    }
    Snapshot snapshot =
        writer.write(
            table,
            SnapshotRef.MAIN_BRANCH,
            DataOperations.REPLACE,
            manifests,
            context.snapshotProperties());
    return Optional.of(
        new Draft(
            snapshot,
            new SnapshotEdit(),
            CommitReceipt.Effect.KEEPS_ROWS,
            List.of(),
            List.of(),
            0));
  }

  private List<ManifestFile> copyLiveEntries(
      FrozenTable table, ManifestFile manifest, long snapshotId) {
    context.progress().checkpoint();
    Optional<String> obstacle =
        context
            .runContext()
            .ownership()
            .findForeignFiles(table, List.of(manifest.path()))
            .values()
            .stream()
            .findAny()
            .map(problem -> "Cannot rewrite " + manifest.path() + ": " + problem + ".")
            .or(() -> UnsupportedManifests.whyNotRewritable(table, manifest));
    if (obstacle.isPresent()) {
      throw new IllegalStateException(obstacle.get());
    }
    return ManifestEntryWriter.write(
        table,
        manifest.content(),
        manifest.partitionSpecId(),
        snapshotId,
        new OutputFiles(table, context.runContext().journal()::recordNewFile),
        entries -> LiveManifestEntries.forEachLiveEntry(table, manifest, entries::existing));
  }
}
