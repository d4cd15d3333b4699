package io.sinter.engine.internal.reachable;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.view.View;

/**
 * The folders in which a table or view keeps files.
 *
 * @param owner in words, such as "table sales.orders"
 */
public record TableFolders(String owner, List<String> folders) {
  /** The table properties that name a directory. */
  public static final List<String> PATH_PROPERTIES =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  /** Where the table writes now, and where its kept metadata shows that it once did. */
  public static TableFolders ofTable(String owner, Table table) {
    Set<String> folders = new LinkedHashSet<>(currentFolders(table.location(), table.properties()));
    metadataFolders(FrozenTable.of(table))
        .forEach(
            folder ->
                folders.add(folder.endsWith("/metadata") ? Locations.parent(folder) : folder));
    return new TableFolders(owner, List.copyOf(folders));
  }

  public static TableFolders ofView(String owner, View view) {
    return new TableFolders(owner, currentFolders(view.location(), view.properties()));
  }

  /** Whether a {@link Locations#resolved resolved} location lies in one of the folders. */
  public boolean contains(String path) {
    return folders.stream()
        .anyMatch(folder -> Locations.isWithin(path, Locations.resolved(folder)));
  }

  /** Where its kept metadata lies, other than where a property puts it now. */
  public static Stream<String> metadataFolders(FrozenTable table) {
    TableMetadata metadata = table.metadata();
    String pointedAt =
        Locations.canonical(metadata.property(TableProperties.WRITE_METADATA_LOCATION, ""));
    return Stream.concat(
            ManifestWalker.metadataFiles(metadata, id -> false).stream(),
            metadata.snapshots().stream().map(Snapshot::manifestListLocation))
        .filter(Objects::nonNull)
        .map(Locations::parent)
        .distinct()
        .filter(folder -> !Locations.canonical(folder).equals(pointedAt));
  }

  /** The location first, and then the folders that properties point at. */
  public static List<String> currentFolders(String location, Map<String, String> properties) {
    return Stream.concat(Stream.of(location), PATH_PROPERTIES.stream().map(properties::get))
        .filter(folder -> folder != null && !folder.isBlank())
        .toList();
  }
}
