package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * The files that a client's snapshot adds to and removes from its parent.
 *
 * <p>They come from comparing the two snapshots' live files, not from the status of entries: a
 * writer may merge manifests, or drop one without a trace.
 */
record SnapshotDiff(List<ContentFile<?>> added, List<ContentFile<?>> removed) {
  /** One listing of a file. A writer that commits a file twice lists it twice. */
  private record Entry(FileId file, @Nullable Long sequenceNumber) {
    static Entry of(ContentFile<?> file) {
      return new Entry(FileId.of(file), file.dataSequenceNumber());
    }
  }

  /** {@code parent} is null for the first snapshot of a branch. */
  static SnapshotDiff between(
      FrozenTable table, @Nullable Snapshot parent, Snapshot snapshot, ClientFileCheck files) {
    Map<String, ManifestFile> dropped = new LinkedHashMap<>();
    if (parent != null) {
      parent.allManifests(table.io()).forEach(manifest -> dropped.put(manifest.path(), manifest));
    }
    List<ManifestFile> fresh = new ArrayList<>();
    for (ManifestFile manifest : manifests(table, snapshot, files)) {
      if (dropped.remove(manifest.path()) == null) {
        fresh.add(manifest);
      }
    }
    Map<Entry, Deque<ContentFile<?>>> before = new LinkedHashMap<>();
    for (ManifestFile manifest : dropped.values()) {
      LiveManifestEntries.forEachLive(
          table,
          manifest,
          file ->
              before
                  .computeIfAbsent(Entry.of(file), key -> new ArrayDeque<>(1))
                  .add((ContentFile<?>) file.copyWithoutStats()));
    }
    List<ContentFile<?>> added = new ArrayList<>();
    for (ManifestFile manifest : fresh) {
      files.check(manifest.path());
      LiveManifestEntries.forEachLive(
          table,
          manifest,
          file -> {
            files.countEntry();
            Deque<ContentFile<?>> same = before.get(Entry.of(file));
            if (same == null || same.poll() == null) {
              added.add(file);
            }
          });
    }
    return checked(added, before.values().stream().flatMap(Deque::stream).toList(), files);
  }

  /** For a snapshot whose parent has expired, so that only its additions can be known. */
  static SnapshotDiff additionsOf(FrozenTable table, Snapshot snapshot, ClientFileCheck files) {
    List<ContentFile<?>> added = new ArrayList<>();
    for (ManifestFile manifest : manifests(table, snapshot, files)) {
      if (Objects.equals(manifest.snapshotId(), snapshot.snapshotId())) {
        files.check(manifest.path());
        LiveManifestEntries.forEachLiveEntry(
            table,
            manifest,
            (file, addedBy) -> {
              files.countEntry();
              if (addedBy == snapshot.snapshotId()) {
                added.add(file);
              }
            });
      }
    }
    return checked(added, List.of(), files);
  }

  /** The data files that it adds, by location. */
  Map<String, DataFile> addedData() {
    Map<String, DataFile> byLocation = new HashMap<>();
    filter(added, FileContent.DATA, DataFile.class)
        .forEach(file -> byLocation.put(file.location(), file));
    return byLocation;
  }

  List<DeleteFile> addedPositionDeletes() {
    return filter(added, FileContent.POSITION_DELETES, DeleteFile.class);
  }

  List<DeleteFile> addedEqualityDeletes() {
    return filter(added, FileContent.EQUALITY_DELETES, DeleteFile.class);
  }

  List<DataFile> removedData() {
    return filter(removed, FileContent.DATA, DataFile.class);
  }

  List<DeleteFile> removedDeletes() {
    return removed.stream()
        .filter(DeleteFile.class::isInstance)
        .map(DeleteFile.class::cast)
        .toList();
  }

  private static <F> List<F> filter(
      List<ContentFile<?>> files, FileContent content, Class<F> type) {
    return files.stream().filter(file -> file.content() == content).map(type::cast).toList();
  }

  private static List<ManifestFile> manifests(
      FrozenTable table, Snapshot snapshot, ClientFileCheck files) {
    files.checkManifestList(snapshot);
    return snapshot.allManifests(table.io());
  }

  private static SnapshotDiff checked(
      List<ContentFile<?>> added, List<ContentFile<?>> removed, ClientFileCheck files) {
    SnapshotDiff change = new SnapshotDiff(added, removed);
    // The others name their data file in the manifest, and admitting one costs a request.
    change.addedPositionDeletes().stream()
        .filter(file -> !ContentFileUtil.isFileScoped(file))
        .forEach(file -> files.check(file.location()));
    return change;
  }
}
