package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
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
  /** If the replaced manifests list more files, they are read twice rather than held. */
  private static final int MAX_HELD = 10_000;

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
    Consumer<Consumer<ContentFile<?>>> readDropped =
        visitor ->
            dropped.values().forEach(one -> LiveManifestEntries.forEachLive(table, one, visitor));
    Object2IntOpenHashMap<UUID> unmatched = new Object2IntOpenHashMap<>();
    List<ContentFile<?>> held = new ArrayList<>();
    readDropped.accept(
        file -> {
          unmatched.addTo(digest(file), 1);
          if (held.size() < MAX_HELD) {
            held.add((ContentFile<?>) file.copyWithoutStats());
          }
        });
    List<ContentFile<?>> added = new ArrayList<>();
    for (ManifestFile manifest : fresh) {
      files.check(manifest.path());
      LiveManifestEntries.forEachLive(
          table,
          manifest,
          file -> {
            files.countEntry();
            if (!take(unmatched, file)) {
              added.add(file);
            }
          });
    }
    List<ContentFile<?>> removed = new ArrayList<>();
    Consumer<ContentFile<?>> collect =
        file -> {
          if (take(unmatched, file)) {
            files.countEntry();
            removed.add((ContentFile<?>) file.copyWithoutStats());
          }
        };
    if (held.size() < MAX_HELD) {
      held.forEach(collect);
    } else if (!unmatched.isEmpty()) {
      readDropped.accept(collect);
    }
    return checked(added, removed, files);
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

  /** One listing of a file, in 16 bytes. A writer that commits a file twice lists it twice. */
  private static UUID digest(ContentFile<?> file) {
    String listing =
        file.dataSequenceNumber() + " " + FileId.of(file).offset() + " " + file.location();
    return UUID.nameUUIDFromBytes(listing.getBytes(StandardCharsets.UTF_8));
  }

  private static boolean take(Object2IntOpenHashMap<UUID> listings, ContentFile<?> file) {
    UUID listing = digest(file);
    int count = listings.removeInt(listing);
    if (count > 1) {
      listings.put(listing, count - 1);
    }
    return count > 0;
  }

  private static <F> List<F> filter(
      List<ContentFile<?>> files, FileContent content, Class<F> type) {
    return files.stream().filter(file -> file.content() == content).map(type::cast).toList();
  }

  private static List<ManifestFile> manifests(
      FrozenTable table, Snapshot snapshot, ClientFileCheck files) {
    files.checkManifestList(snapshot);
    List<ManifestFile> manifests = snapshot.allManifests(table.io());
    manifests.forEach(manifest -> files.countEntry());
    return manifests;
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
