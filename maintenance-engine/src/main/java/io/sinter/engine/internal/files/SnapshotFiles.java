package io.sinter.engine.internal.files;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** The live files of one snapshot. They are read when first asked for. */
public final class SnapshotFiles {
  private record Contents(
      List<DataFile> data,
      Map<String, DataFile> byLocation,
      Set<String> repeated,
      Set<Integer> statsColumns,
      DeleteIndex deletes) {}

  private final SnapshotFilesCache source;
  private final FrozenTable table;
  private final @Nullable Snapshot snapshot;
  private @Nullable Contents contents;
  private @Nullable Map<String, ManifestFile> manifestsByFile;

  SnapshotFiles(SnapshotFilesCache source, FrozenTable table, @Nullable Snapshot snapshot) {
    this.source = source;
    this.table = table;
    this.snapshot = snapshot;
  }

  public FrozenTable table() {
    return table;
  }

  /** The files of another snapshot of the same table. */
  public SnapshotFiles at(Snapshot other) {
    return source.of(table, other);
  }

  /** Null if the table has never been written. */
  public @Nullable Snapshot snapshot() {
    return snapshot;
  }

  /** The manifests that hold live files. */
  public List<ManifestFile> manifests() {
    return snapshot == null
        ? List.of()
        : snapshot.allManifests(table.io()).stream()
            .filter(LiveManifestEntries::hasLiveFiles)
            .toList();
  }

  /** In the order of their arrival. They have stats only for the keys of equality deletes. */
  public List<DataFile> dataFiles() {
    return contents().data();
  }

  public Optional<DataFile> dataFile(String location) {
    return Optional.ofNullable(contents().byLocation().get(location));
  }

  /** Whether the snapshot lists this data file more than once, so that its rows are read twice. */
  public boolean isListedTwice(String location) {
    return contents().repeated().contains(location);
  }

  public DeleteIndex deletes() {
    return contents().deletes();
  }

  /** The live files of one of {@link #manifests}. */
  public List<ContentFile<?>> filesOf(ManifestFile manifest) {
    boolean data = manifest.content() == ManifestContent.DATA;
    return source.files(table, manifest, data ? contents().statsColumns() : Set.of());
  }

  /** Some of {@link #dataFiles} by location, with the stats of other columns. */
  public Map<String, DataFile> withStats(List<DataFile> files, Set<Integer> columns) {
    Set<String> wanted = files.stream().map(DataFile::location).collect(toSet());
    List<ManifestFile> manifests = wanted.stream().map(manifestsByFile()::get).distinct().toList();
    return Parallel.map(manifests, manifest -> source.files(table, manifest, columns)).stream()
        .flatMap(List::stream)
        .filter(file -> wanted.contains(file.location()))
        .collect(toMap(ContentFile::location, DataFile.class::cast, (first, again) -> first));
  }

  private synchronized Map<String, ManifestFile> manifestsByFile() {
    if (manifestsByFile == null) {
      Map<String, ManifestFile> byFile = new HashMap<>();
      manifests()
          .forEach(
              manifest -> filesOf(manifest).forEach(file -> byFile.put(file.location(), manifest)));
      manifestsByFile = byFile;
    }
    return manifestsByFile;
  }

  private synchronized Contents contents() {
    if (contents == null) {
      contents = read();
    }
    return contents;
  }

  private Contents read() {
    List<DeleteFile> deletes = files(ManifestContent.DELETES, Set.of(), DeleteFile.class);
    Set<Integer> keys = new HashSet<>(table.schema().identifierFieldIds());
    deletes.stream()
        .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
        .forEach(file -> keys.addAll(file.equalityFieldIds()));

    List<DataFile> data = files(ManifestContent.DATA, keys, DataFile.class);
    data.sort(Comparator.comparingLong(DataFile::dataSequenceNumber));
    Map<String, DataFile> byLocation = new HashMap<>();
    Set<String> repeated = new HashSet<>();
    for (DataFile file : data) {
      if (byLocation.putIfAbsent(file.location(), file) != null) {
        repeated.add(file.location());
      }
    }
    return new Contents(
        List.copyOf(data),
        byLocation,
        repeated,
        keys,
        new DeleteIndex(table, data, deletes, file -> source.deletedRowsByFile(table, file)));
  }

  private <F> List<F> files(ManifestContent content, Set<Integer> statsColumns, Class<F> type) {
    List<ManifestFile> manifests =
        manifests().stream()
            .filter(manifest -> manifest.content() == content)
            .collect(toCollection(ArrayList::new));
    // Writers put the newest manifest first, and format version 1 has no other record of order.
    Collections.reverse(manifests);
    return Parallel.map(manifests, manifest -> source.files(table, manifest, statsColumns)).stream()
        .flatMap(List::stream)
        .map(type::cast)
        .collect(toCollection(ArrayList::new));
  }
}
