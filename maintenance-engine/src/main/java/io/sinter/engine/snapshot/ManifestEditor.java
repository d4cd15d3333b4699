package io.sinter.engine.snapshot;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.layout.FileId;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.ManifestKey;
import io.sinter.engine.layout.Manifests;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import io.sinter.engine.storage.Parallel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.types.Types;

/**
 * Writes the manifests of one new snapshot. It remembers them, so trying the snapshot again on a
 * newer parent costs only what differs.
 */
final class ManifestEditor {
  private record Kind(ManifestContent content, int specId) {
    static Kind of(ContentFile<?> file) {
      return new Kind(
          file instanceof DataFile ? ManifestContent.DATA : ManifestContent.DELETES, file.specId());
    }
  }

  /** {@code source} is the manifest that is filtered, or a word for the entries that are listed. */
  private record Key(
      Object source, Set<FileId> files, int formatVersion, Types.StructType partitionType) {}

  private final long snapshotId;
  private final NewFiles files;
  private final Map<Key, List<ManifestFile>> written = new ConcurrentHashMap<>();

  ManifestEditor(long snapshotId, NewFiles files) {
    this.snapshotId = snapshotId;
    this.files = files;
  }

  /** All manifests of the snapshot, newest first. */
  List<ManifestFile> apply(Layout parent, Edit edit) {
    FrozenTable table = parent.table();
    List<ManifestFile> manifests = new ArrayList<>();
    edit.additions().stream()
        .collect(groupingBy(addition -> Kind.of(addition.file()), LinkedHashMap::new, toList()))
        .forEach((kind, additions) -> manifests.addAll(added(table, kind, additions)));
    if (edit.removed().isEmpty()) {
      manifests.addAll(parent.manifests());
      return manifests;
    }
    Parallel.map(parent.manifests(), manifest -> survivors(parent, manifest, edit))
        .forEach(manifests::addAll);
    // The removals get manifests of their own, which scans skip and the next snapshot can drop.
    Map<Kind, List<ContentFile<?>>> removed = new LinkedHashMap<>();
    for (ManifestFile manifest : parent.manifests()) {
      parent.filesOf(manifest).stream()
          .filter(edit::removes)
          .forEach(
              file -> removed.computeIfAbsent(Kind.of(file), kind -> new ArrayList<>()).add(file));
    }
    if (removed.values().stream().mapToInt(list -> FileId.of(list).size()).sum()
        < edit.removed().size()) {
      throw new IllegalStateException(
          "Cannot remove a file that the parent snapshot does not hold");
    }
    removed.forEach((kind, gone) -> manifests.addAll(deleted(table, kind, gone)));
    return manifests;
  }

  /**
   * Makes all manifests of each spec under which the snapshot has written agree on the types of
   * {@link WideDroppedFields}.
   */
  List<ManifestFile> widenDroppedColumns(FrozenTable table, List<ManifestFile> manifests) {
    Predicate<ManifestFile> isNew = manifest -> Objects.equals(manifest.snapshotId(), snapshotId);
    Set<Integer> specs =
        manifests.stream()
            .filter(isNew.and(Manifests::hasLiveFiles))
            .map(ManifestFile::partitionSpecId)
            .filter(id -> WideDroppedFields.existIn(table, id))
            .collect(toSet());
    if (specs.isEmpty()) {
      return manifests;
    }
    return Parallel.map(
            manifests,
            manifest -> {
              if (!specs.contains(manifest.partitionSpecId())
                  || isNew.test(manifest)
                  || !WideDroppedFields.areNarrowIn(table, manifest)) {
                return List.of(manifest);
              }
              ManifestObstacles.requireNone(ManifestObstacles.toRewriting(table, manifest));
              return copyWithout(table, manifest, Set.of());
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<ManifestFile> added(FrozenTable table, Kind kind, List<Edit.Addition> additions) {
    Set<FileId> ids =
        additions.stream().map(addition -> FileId.of(addition.file())).collect(toSet());
    return write(
        table,
        kind,
        "added",
        ids,
        entries -> {
          for (Edit.Addition addition : additions) {
            Long sequenceNumber = addition.sequenceNumber();
            if (sequenceNumber == null) {
              entries.add(addition.file());
            } else {
              entries.add(addition.file(), sequenceNumber);
            }
          }
        });
  }

  private List<ManifestFile> deleted(FrozenTable table, Kind kind, List<ContentFile<?>> gone) {
    return write(table, kind, "deleted", FileId.of(gone), entries -> gone.forEach(entries::delete));
  }

  private List<ManifestFile> survivors(Layout parent, ManifestFile manifest, Edit edit) {
    List<ContentFile<?>> live = parent.filesOf(manifest);
    List<ContentFile<?>> gone = live.stream().filter(edit::removes).toList();
    if (gone.isEmpty()) {
      return List.of(manifest);
    }
    ManifestObstacles.requireNone(
        ManifestObstacles.toRewriting(parent.table(), manifest, gone.get(0)));
    return gone.size() == live.size()
        ? List.of()
        : copyWithout(parent.table(), manifest, FileId.of(gone));
  }

  private List<ManifestFile> copyWithout(
      FrozenTable table, ManifestFile manifest, Set<FileId> gone) {
    return write(
        table,
        new Kind(manifest.content(), manifest.partitionSpecId()),
        ManifestKey.of(table, manifest),
        gone,
        entries ->
            Manifests.forEachLiveEntry(
                table,
                manifest,
                (file, addedBy) -> {
                  if (!gone.contains(FileId.of(file))) {
                    entries.existing(file, addedBy);
                  }
                }));
  }

  private List<ManifestFile> write(
      FrozenTable table,
      Kind kind,
      Object source,
      Set<FileId> ids,
      Consumer<ManifestEntries<?>> fill) {
    Key key =
        new Key(source, ids, table.formatVersion(), table.spec(kind.specId()).partitionType());
    List<ManifestFile> manifests = written.get(key);
    if (manifests == null) {
      manifests =
          ManifestEntries.write(table, kind.content(), kind.specId(), snapshotId, files, fill);
      written.put(key, manifests);
    }
    return manifests;
  }
}
