package io.sinter.engine.internal.undo;

import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.util.SnapshotUtil;

/** The locations of the data files that one snapshot removed and added. */
record ChangedFiles(Snapshot snapshot, Set<String> removed, Set<String> added) {
  static ChangedFiles of(FrozenTable table, Snapshot snapshot) {
    SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(snapshot).build();
    return new ChangedFiles(
        snapshot, locations(changes.removedDataFiles()), locations(changes.addedDataFiles()));
  }

  /** The table's schema at the snapshot. */
  Schema schema(FrozenTable table) {
    return SnapshotUtil.schemaFor(table, snapshot.snapshotId());
  }

  /** The removed files, as the snapshot's parent had them. */
  SnapshotFiles before(SnapshotFiles head) {
    return head.at(head.table().snapshot(snapshot.parentId())).select(removed);
  }

  /** The added files, as the snapshot had them. */
  SnapshotFiles after(SnapshotFiles head) {
    return head.at(snapshot).select(added);
  }

  private static Set<String> locations(Iterable<DataFile> files) {
    Set<String> locations = new HashSet<>();
    files.forEach(file -> locations.add(file.location()));
    return locations;
  }
}
