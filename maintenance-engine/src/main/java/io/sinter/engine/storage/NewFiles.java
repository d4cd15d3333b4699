package io.sinter.engine.storage;

import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.LocationUtil;

/** Names the files that Sinter writes for a table, and announces each before it exists. */
public final class NewFiles {
  /** Sinter's own folder, under the table's location. */
  public static final String FOLDER = "_sinter";

  private static final String PREFIX = "sinter-";

  private final FrozenTable table;
  private final Consumer<String> creating;

  public NewFiles(FrozenTable table, Consumer<String> creating) {
    this.table = table;
    this.creating = creating;
  }

  /** Whether a file was named with this label. A hint for planning: anyone can choose a name. */
  public static boolean hasLabel(ContentFile<?> file, String label) {
    return file.location().startsWith(PREFIX + label + "-", file.location().lastIndexOf('/') + 1);
  }

  /** A data or delete file, where the table's {@code write.*} properties put it. */
  public OutputFile content(
      String label, FileFormat format, PartitionSpec spec, StructLike partition) {
    String name = format.addExtension(PREFIX + label + "-" + UUID.randomUUID());
    LocationProvider locations = table.locationProvider();
    return announce(
        spec.isUnpartitioned()
            ? locations.newDataLocation(name)
            : locations.newDataLocation(spec, partition, name));
  }

  public OutputFile manifest() {
    return announce(table.operations().metadataFileLocation(UUID.randomUUID() + "-m0.avro"));
  }

  public OutputFile manifestList(long snapshotId) {
    return announce(
        table
            .operations()
            .metadataFileLocation("snap-" + snapshotId + "-1-" + UUID.randomUUID() + ".avro"));
  }

  public OutputFile rowMap() {
    return announce(
        LocationUtil.stripTrailingSlash(table.location())
            + "/"
            + FOLDER
            + "/"
            + UUID.randomUUID()
            + ".rowmap");
  }

  private OutputFile announce(String location) {
    creating.accept(location);
    return table.io().newOutputFile(location);
  }
}
