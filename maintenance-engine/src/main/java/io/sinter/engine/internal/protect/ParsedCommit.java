package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of a client's commit, read against one version of the table.
 *
 * @param table the table, with the schemas and specs that the commit brings
 */
record ParsedCommit(FrozenTable table, List<Step> steps, ClientFileCheck files) {
  /**
   * One of the snapshots.
   *
   * @param base the files of its parent; null if the commit builds on a snapshot that has expired
   */
  record Step(ClientSnapshot snapshot, @Nullable SnapshotFiles base, SnapshotDiff change) {}

  static ParsedCommit read(CommitRequest commit, FrozenTable stored, SnapshotFilesCache fileCache) {
    return read(commit, stored, fileCache, new ClientFileCheck(stored));
  }

  static ParsedCommit read(
      CommitRequest commit,
      FrozenTable stored,
      SnapshotFilesCache fileCache,
      ClientFileCheck files) {
    FrozenTable table = commit.applyMetadataUpdates(stored);
    List<Step> steps = new ArrayList<>();
    Map<Long, Snapshot> earlier = new HashMap<>();
    for (ClientSnapshot snapshot : commit.snapshots()) {
      Snapshot parsed = snapshot.parse();
      Long parentId = snapshot.parentId();
      Snapshot parent =
          parentId == null ? null : earlier.getOrDefault(parentId, stored.snapshot(parentId));
      if (parent == null && parentId != null) {
        // With no parent to compare it to, the manifests that it kept were not admitted, and may be
        // gone.
        steps.add(new Step(snapshot, null, SnapshotDiff.additionsOf(table, parsed, files)));
      } else {
        SnapshotFiles base = fileCache.of(table, parent);
        steps.add(new Step(snapshot, base, SnapshotDiff.between(table, parent, parsed, files)));
        earlier.put(snapshot.id(), parsed);
      }
    }
    return new ParsedCommit(table, steps, files);
  }

  /** To be called before any position deletes are read for more than the files that they name. */
  void checkPositionDeleteFiles() {
    steps.forEach(
        step -> step.change().addedPositionDeletes().forEach(file -> files.check(file.location())));
  }
}
