package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** The files that a table's metadata names. Each method refreshes the table first. */
public final class TableFiles {
  private TableFiles() {}

  /** The live data files, with their column metrics. */
  public static List<DataFile> data(Table table) {
    List<DataFile> files = new ArrayList<>();
    liveManifests(table, ManifestContent.DATA).forEach(each -> files.addAll(data(table, each)));
    return files;
  }

  /** The live delete files, also those that no longer apply to anything. */
  public static List<DeleteFile> deletes(Table table) {
    List<DeleteFile> files = new ArrayList<>();
    liveManifests(table, ManifestContent.DELETES)
        .forEach(each -> files.addAll(deletes(table, each)));
    return files;
  }

  public static List<DeleteFile> equalityDeletes(Table table) {
    return deletes(table).stream()
        .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
        .toList();
  }

  /** The live position-delete files and deletion vectors. */
  public static List<DeleteFile> positionDeletes(Table table) {
    return deletes(table).stream()
        .filter(file -> file.content() == FileContent.POSITION_DELETES)
        .toList();
  }

  public static Set<String> locations(Collection<? extends ContentFile<?>> files) {
    return files.stream().map(ContentFile::location).collect(Collectors.toCollection(TreeSet::new));
  }

  /** Every manifest list, manifest, data file and delete file that a kept snapshot needs. */
  public static Set<String> reachable(Table table) {
    table.refresh();
    Set<String> locations = new TreeSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      locations.add(snapshot.manifestListLocation());
      if (!exists(table, snapshot.manifestListLocation())) {
        continue;
      }
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (locations.add(manifest.path()) && exists(table, manifest.path())) {
          locations.addAll(
              manifest.content() == ManifestContent.DATA
                  ? locations(data(table, manifest))
                  : locations(deletes(table, manifest)));
        }
      }
    }
    table.statisticsFiles().forEach(file -> locations.add(file.path()));
    table.partitionStatisticsFiles().forEach(file -> locations.add(file.path()));
    return locations;
  }

  /** The {@link #reachable} files that are not in storage: none, in a sound table. */
  public static List<String> missing(Table table) {
    return reachable(table).stream().filter(location -> !exists(table, location)).toList();
  }

  /** Everything under the location of a table on local disk, needed or not. */
  public static Set<String> onDisk(Table table) {
    try (Stream<Path> paths = Files.walk(Path.of(DiskIO.path(table.location())))) {
      return paths
          .filter(Files::isRegularFile)
          .map(Path::toString)
          .collect(Collectors.toCollection(TreeSet::new));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean exists(Table table, String location) {
    return table.io().newInputFile(location).exists();
  }

  private static List<ManifestFile> liveManifests(Table table, ManifestContent content) {
    table.refresh();
    Snapshot head = table.currentSnapshot();
    return head == null
        ? List.of()
        : head.allManifests(table.io()).stream().filter(each -> each.content() == content).toList();
  }

  private static List<DataFile> data(Table table, ManifestFile manifest) {
    return RowScan.drain(ManifestFiles.read(manifest, table.io(), table.specs()));
  }

  private static List<DeleteFile> deletes(Table table, ManifestFile manifest) {
    return RowScan.drain(ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()));
  }
}
