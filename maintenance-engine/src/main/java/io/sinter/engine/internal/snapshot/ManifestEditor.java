package io.sinter.engine.internal.snapshot;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.ManifestCacheKey;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
  private final OutputFiles files;
  private final Map<Key, List<ManifestFile>> written = new ConcurrentHashMap<>();

  ManifestEditor(long snapshotId, OutputFiles files) {
    this.snapshotId = snapshotId;
    this.files = files;
  }

  /** All manifests of the snapshot, newest first. */
  List<ManifestFile> apply(SnapshotFiles parent, SnapshotEdit edit) {
    FrozenTable table = parent.table();
    List<ManifestFile> manifests = new ArrayList<>();
    edit.additions().stream()
        .collect(groupingBy(addition -> Kind.of(addition.file()), LinkedHashMap::new, toList()))
        .forEach((kind, additions) -> manifests.addAll(writeAdded(table, kind, additions)));
    if (edit.removed().isEmpty()) {
      manifests.addAll(
          edit.mergesManifests()
              ? new ManifestMerger(table, snapshotId, files, () -> {})
                  .mergeIfMany(parent.manifests())
              : parent.manifests());
      return manifests;
    }
    IdentityHashMap<ManifestFile, SnapshotFiles.Listed> touched =
        parent.listingsOf(edit.removed().stream().map(ContentFile::location).toList());
    Parallel.map(
            parent.manifests(),
            manifest -> {
              SnapshotFiles.Listed listed = touched.get(manifest);
              return listed == null
                  ? List.of(manifest)
                  : writeSurvivors(table, manifest, listed, edit);
            })
        .forEach(manifests::addAll);

    // The removals get manifests of their own, which scans skip and the next snapshot can drop.
    Map<Kind, List<ContentFile<?>>> removed = new LinkedHashMap<>();
    parent.manifests().stream()
        .flatMap(manifest -> Stream.ofNullable(touched.get(manifest)))
        .flatMap(listed -> listed.files().stream())
        .filter(edit::removes)
        .forEach(
            file -> removed.computeIfAbsent(Kind.of(file), kind -> new ArrayList<>()).add(file));
    if (removed.values().stream().mapToInt(list -> FileId.of(list).size()).sum()
        < edit.removed().size()) {
      throw new IllegalStateException(
          "Cannot remove a file that the parent snapshot does not contain");
    }
    removed.forEach((kind, gone) -> manifests.addAll(writeDeleted(table, kind, gone)));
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
            .filter(isNew.and(LiveManifestEntries::hasLiveFiles))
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
              UnsupportedManifests.requireNone(
                  UnsupportedManifests.whyNotRewritable(table, manifest));
              return copyWithout(table, manifest, Set.of());
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<ManifestFile> writeAdded(
      FrozenTable table, Kind kind, List<SnapshotEdit.Addition> additions) {
    Set<FileId> ids =
        additions.stream().map(addition -> FileId.of(addition.file())).collect(toSet());
    return write(
        table,
        kind,
        "added",
        ids,
        entries -> {
          for (SnapshotEdit.Addition addition : additions) {
            Long sequenceNumber = addition.sequenceNumber();
            if (sequenceNumber == null) {
              entries.add(addition.file());
            } else {
              entries.add(addition.file(), sequenceNumber);
            }
          }
        });
  }

  private List<ManifestFile> writeDeleted(FrozenTable table, Kind kind, List<ContentFile<?>> gone) {
    return write(table, kind, "deleted", FileId.of(gone), entries -> gone.forEach(entries::delete));
  }

  private List<ManifestFile> writeSurvivors(
      FrozenTable table, ManifestFile manifest, SnapshotFiles.Listed listed, SnapshotEdit edit) {
    List<ContentFile<?>> gone = listed.files().stream().filter(edit::removes).toList();
    if (gone.isEmpty()) {
      return List.of(manifest);
    }
    UnsupportedManifests.requireNone(
        UnsupportedManifests.whyNotRewritable(table, manifest, gone.get(0)));
    return gone.size() == listed.live() ? List.of() : copyWithout(table, manifest, FileId.of(gone));
  }

  private List<ManifestFile> copyWithout(
      FrozenTable table, ManifestFile manifest, Set<FileId> gone) {
    return write(
        table,
        new Kind(manifest.content(), manifest.partitionSpecId()),
        ManifestCacheKey.of(table, manifest),
        gone,
        entries ->
            LiveManifestEntries.forEachLiveEntry(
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
      Consumer<ManifestEntryWriter<?>> fill) {
    Key key =
        new Key(source, ids, table.formatVersion(), table.spec(kind.specId()).partitionType());
    List<ManifestFile> manifests = written.get(key);
    if (manifests == null) {
      manifests =
          ManifestEntryWriter.write(table, kind.content(), kind.specId(), snapshotId, files, fill);
      written.put(key, manifests);
    }
    return manifests;
  }
}
