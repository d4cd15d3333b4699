package io.sinter.engine.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** The data files that some snapshots removed, as digests, since that can be a whole table. */
public final class RemovedDataFiles {
  private static final int DELETED = 2;
  private static final Schema ENTRY =
      new Schema(
          required(0, "status", Types.IntegerType.get()),
          required(2, "data_file", Types.StructType.of(DataFile.FILE_PATH)));

  private final Set<UUID> digests = new HashSet<>();

  public RemovedDataFiles(Table table, List<Snapshot> snapshots) {
    for (Snapshot snapshot : snapshots) {
      snapshot.dataManifests(table.io()).stream()
          .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
          .forEach(manifest -> read(table, manifest));
    }
  }

  public boolean contains(String location) {
    return digests.contains(digest(location));
  }

  private void read(Table table, ManifestFile manifest) {
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, table.io().newInputFile(manifest))
            .project(ENTRY)
            .build()) {
      for (StructLike entry : entries) {
        if (entry.get(0, Integer.class) == DELETED) {
          digests.add(digest(entry.get(1, StructLike.class).get(0, Object.class).toString()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
  }

  private static UUID digest(String location) {
    return UUID.nameUUIDFromBytes(location.getBytes(UTF_8));
  }
}
