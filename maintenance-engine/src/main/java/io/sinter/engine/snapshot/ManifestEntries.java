package io.sinter.engine.snapshot;

import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RollingManifestWriter;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Takes the entries of new manifests, for data and delete files alike. */
public final class ManifestEntries<F extends ContentFile<F>> {
  private final Class<F> type;
  private final RollingManifestWriter<F> writer;

  private ManifestEntries(Class<F> type, Supplier<ManifestWriter<F>> writers, long targetBytes) {
    this.type = type;
    this.writer = new RollingManifestWriter<>(writers, targetBytes);
  }

  /** Writes the entries that {@code fill} gives, into manifests of the table's target size. */
  public static List<ManifestFile> write(
      FrozenTable table,
      ManifestContent content,
      int specId,
      long snapshotId,
      NewFiles files,
      Consumer<ManifestEntries<?>> fill) {
    TableMetadata metadata = table.metadata();
    PartitionSpec spec = metadata.spec(specId);
    int version = metadata.formatVersion();
    long target =
        metadata.propertyAsLong(
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    Map<String, String> codec = codec(metadata);
    ManifestEntries<?> entries =
        content == ManifestContent.DATA
            ? new ManifestEntries<>(
                DataFile.class,
                () -> ManifestFiles.write(version, spec, files.manifest(), snapshotId, codec),
                target)
            : new ManifestEntries<>(
                DeleteFile.class,
                () ->
                    ManifestFiles.writeDeleteManifest(
                        version, spec, files.manifest(), snapshotId, codec),
                target);
    try (Closeable open = entries.writer) {
      fill.accept(entries);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write a manifest", e);
    }
    return entries.writer.toManifestFiles();
  }

  void add(ContentFile<?> file) {
    writer.add(type.cast(file));
  }

  void add(ContentFile<?> file, long sequenceNumber) {
    writer.add(type.cast(file), sequenceNumber);
  }

  /** Keeps a live file, with its sequence numbers and the snapshot that added it. */
  public void existing(ContentFile<?> file, long addedBy) {
    writer.existing(type.cast(file), addedBy, file.dataSequenceNumber(), file.fileSequenceNumber());
  }

  void delete(ContentFile<?> file) {
    writer.delete(type.cast(file), file.dataSequenceNumber(), file.fileSequenceNumber());
  }

  private static Map<String, String> codec(TableMetadata metadata) {
    Map<String, String> codec = new HashMap<>();
    codec.put(
        TableProperties.AVRO_COMPRESSION,
        metadata.property(
            TableProperties.MANIFEST_COMPRESSION, TableProperties.MANIFEST_COMPRESSION_DEFAULT));
    String level = metadata.properties().get(TableProperties.MANIFEST_COMPRESSION_LEVEL);
    if (level != null) {
      codec.put(TableProperties.AVRO_COMPRESSION_LEVEL, level);
    }
    return codec;
  }
}
