package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/** Names the files that Sinter writes for a table, and announces each before it exists. */
public class OutputFiles {
  /** Sinter's own folder, under the table's location. */
  public static final String FOLDER = "_sinter";

  /** Where that folder is if storage takes files only under {@code data} and {@code metadata}. */
  private static final String FOLDER_IN_DATA = "data/" + FOLDER;

  private static final String PREFIX = "sinter-";

  /** What file systems allow. */
  private static final int MAX_FOLDER_NAME = 255;

  /** Half of what object stores allow for a whole key. */
  private static final int MAX_PARTITION_PATH = 512;

  private final FrozenTable table;
  private final Consumer<String> creating;
  private final AtomicReference<@Nullable String> ownFolder;

  public OutputFiles(FrozenTable table, Consumer<String> creating) {
    this.table = table;
    this.creating = creating;
    this.ownFolder = new AtomicReference<>();
  }

  /** For the same table, without asking storage again what {@code other} has found out. */
  public OutputFiles(OutputFiles other, Consumer<String> creating) {
    this.table = other.table;
    this.creating = creating;
    this.ownFolder = other.ownFolder;
  }

  /** Whether a file was named with this label. A hint for planning: anyone can choose a name. */
  public static boolean hasLabel(ContentFile<?> file, String label) {
    return file.location().startsWith(PREFIX + label + "-", file.location().lastIndexOf('/') + 1);
  }

  /** A data or delete file, where the table's {@code write.*} properties put it. */
  public OutputFile newContentFile(
      String label, FileFormat format, PartitionSpec spec, StructLike partition) {
    return register(contentLocation(label, format, spec, partition));
  }

  protected final String contentLocation(
      String label, FileFormat format, PartitionSpec spec, StructLike partition) {
    String name = format.addExtension(PREFIX + label + "-" + UUID.randomUUID());
    LocationProvider locations = table.locationProvider();
    return spec.isUnpartitioned() || !fitsNameLimit(spec.partitionToPath(partition))
        ? locations.newDataLocation(name)
        : locations.newDataLocation(spec, partition, name);
  }

  public OutputFile newManifest() {
    return register(table.operations().metadataFileLocation(UUID.randomUUID() + "-m0.avro"));
  }

  public OutputFile newManifestList(long snapshotId) {
    return register(
        table
            .operations()
            .metadataFileLocation("snap-" + snapshotId + "-1-" + UUID.randomUUID() + ".avro"));
  }

  public OutputFile newTableStatistics(long snapshotId) {
    return register(
        table.operations().metadataFileLocation(snapshotId + "-" + UUID.randomUUID() + ".stats"));
  }

  /** Readers tell its format by its name. Iceberg's library reads none in ORC. */
  public OutputFile newPartitionStatistics(long snapshotId) {
    boolean avro =
        "avro".equalsIgnoreCase(table.properties().get(TableProperties.DEFAULT_FILE_FORMAT));
    // Under metadata, storage that limits names takes no Parquet, and Avro only as a manifest.
    String name =
        limitsNames()
            ? UUID.randomUUID() + ".avro"
            : (avro ? FileFormat.AVRO : FileFormat.PARQUET)
                .addExtension("partition-stats-" + snapshotId + "-" + UUID.randomUUID());
    return register(table.operations().metadataFileLocation(name));
  }

  public OutputFile newRowMap() {
    return register(rowMapLocation());
  }

  protected final String rowMapLocation() {
    // Under data, storage that limits names refuses every extension but those of data files.
    return knownFolder() + "/" + UUID.randomUUID() + (limitsNames() ? "-rowmap" : ".rowmap");
  }

  private String knownFolder() {
    return requireNonNull(
        ownFolder.updateAndGet(known -> known == null ? ownFolder(table) : known));
  }

  private boolean limitsNames() {
    return !knownFolder().equals(under(table, FOLDER));
  }

  /**
   * Sinter's own folder for this table. A table bucket of SeaweedFS denies every request for a name
   * outside Iceberg's layout, so it takes one request to find out.
   */
  public static String ownFolder(Table table) {
    String usual = under(table, FOLDER);
    try {
      if (usual.startsWith("s3")) {
        table.io().newInputFile(usual + "/probe").exists();
      }
      return usual;
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof AccessDeniedException) {
        return under(table, FOLDER_IN_DATA);
      }
      throw e;
    }
  }

  /** Whether a path, which starts at a table's location with a slash, is in Sinter's own folder. */
  public static boolean isInOwnFolder(String relative) {
    return Stream.of(FOLDER, FOLDER_IN_DATA).anyMatch(own -> relative.startsWith("/" + own + "/"));
  }

  private static String under(Table table, String folder) {
    return LocationUtil.stripTrailingSlash(table.location()) + "/" + folder;
  }

  /** The path is URL-encoded, so each character is a byte. No reader goes by it. */
  private static boolean fitsNameLimit(String path) {
    return path.length() <= MAX_PARTITION_PATH
        && Stream.of(path.split("/")).allMatch(folder -> folder.length() <= MAX_FOLDER_NAME);
  }

  private OutputFile register(String location) {
    creating.accept(location);
    return table.io().newOutputFile(location);
  }
}
