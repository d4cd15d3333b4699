package io.sinter.engine.internal.snapshot;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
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
import org.apache.iceberg.io.CloseableGroup;

/** Takes the entries of new manifests, for data and delete files alike. */
public final class ManifestEntryWriter<F extends ContentFile<F>> {
  private final Class<F> type;
  private final PartitionSpec spec;
  private final Supplier<ManifestWriter<F>> newManifest;
  private final long targetBytes;
  private final Map<UuidSigns, RollingManifestWriter<F>> writers = new LinkedHashMap<>();
  private final CloseableGroup open = new CloseableGroup();

  private ManifestEntryWriter(
      Class<F> type,
      PartitionSpec spec,
      Supplier<ManifestWriter<F>> newManifest,
      long targetBytes) {
    this.type = type;
    this.spec = spec;
    this.newManifest = newManifest;
    this.targetBytes = targetBytes;
  }

  /** Writes the entries that {@code fill} gives, into manifests of the table's target size. */
  public static List<ManifestFile> write(
      FrozenTable table,
      ManifestContent content,
      int specId,
      long snapshotId,
      OutputFiles files,
      Consumer<ManifestEntryWriter<?>> fill) {
    TableMetadata metadata = table.metadata();
    PartitionSpec spec = table.spec(specId);
    UnsupportedManifests.requireNone(UnsupportedManifests.whyNotWritable(spec));
    int version = metadata.formatVersion();
    long target =
        metadata.propertyAsLong(
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    Map<String, String> codec = codec(metadata);
    ManifestEntryWriter<?> entries =
        content == ManifestContent.DATA
            ? new ManifestEntryWriter<>(
                DataFile.class,
                spec,
                () -> ManifestFiles.write(version, spec, files.newManifest(), snapshotId, codec),
                target)
            : new ManifestEntryWriter<>(
                DeleteFile.class,
                spec,
                () ->
                    ManifestFiles.writeDeleteManifest(
                        version, spec, files.newManifest(), snapshotId, codec),
                target);
    try (Closeable open = entries.open) {
      fill.accept(entries);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write a manifest", e);
    }
    return entries.writers.values().stream()
        .flatMap(writer -> writer.toManifestFiles().stream())
        .toList();
  }

  void add(ContentFile<?> file) {
    writerFor(file).add(type.cast(file));
  }

  void add(ContentFile<?> file, long sequenceNumber) {
    writerFor(file).add(type.cast(file), sequenceNumber);
  }

  /** Keeps a live file, with its sequence numbers and the snapshot that added it. */
  public void existing(ContentFile<?> file, long addedBy) {
    existingAs(file, file, addedBy);
  }

  /** The same, with another description of the file. */
  public void existingAs(ContentFile<?> file, ContentFile<?> description, long addedBy) {
    writerFor(file)
        .existing(
            type.cast(description), addedBy, file.dataSequenceNumber(), file.fileSequenceNumber());
  }

  /** Lists a file without claiming that this snapshot added it, so that no expiry reverts it. */
  public void existing(ContentFile<?> file, long listedBy, long sequenceNumber) {
    writerFor(file).existing(type.cast(file), listedBy, sequenceNumber, sequenceNumber);
  }

  void delete(ContentFile<?> file) {
    writerFor(file).delete(type.cast(file), file.dataSequenceNumber(), file.fileSequenceNumber());
  }

  private RollingManifestWriter<F> writerFor(ContentFile<?> file) {
    return writers.computeIfAbsent(
        UuidSigns.of(spec, file.partition()),
        signs -> {
          RollingManifestWriter<F> writer = new RollingManifestWriter<>(newManifest, targetBytes);
          open.addCloseable(writer);
          return writer;
        });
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
