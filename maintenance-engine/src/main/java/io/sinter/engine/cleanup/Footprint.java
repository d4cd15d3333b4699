package io.sinter.engine.cleanup;

import io.sinter.engine.storage.FrozenTable;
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
public record Footprint(String owner, List<String> folders) {
  private static final List<String> PATH_PROPERTIES =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  /** Where the table writes now, and where its kept metadata shows that it once did. */
  public static Footprint ofTable(String owner, Table table) {
    TableMetadata metadata = FrozenTable.of(table).metadata();
    Set<String> folders = new LinkedHashSet<>(current(table.location(), table.properties()));
    Stream.of(
            Stream.of(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file),
            metadata.snapshots().stream().map(Snapshot::manifestListLocation))
        .flatMap(files -> files)
        .filter(Objects::nonNull)
        .map(Locations::parent)
        .distinct()
        .filter(
            folder ->
                !folder.equals(table.properties().get(TableProperties.WRITE_METADATA_LOCATION)))
        .forEach(
            folder ->
                folders.add(folder.endsWith("/metadata") ? Locations.parent(folder) : folder));
    return new Footprint(owner, List.copyOf(folders));
  }

  public static Footprint ofView(String owner, View view) {
    return new Footprint(owner, current(view.location(), view.properties()));
  }

  static List<String> current(String location, Map<String, String> properties) {
    return Stream.concat(Stream.of(location), PATH_PROPERTIES.stream().map(properties::get))
        .filter(folder -> folder != null && !folder.isBlank())
        .toList();
  }
}
