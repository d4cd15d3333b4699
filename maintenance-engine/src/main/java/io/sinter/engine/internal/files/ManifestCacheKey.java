package io.sinter.engine.internal.files;

import io.sinter.engine.internal.storage.FrozenTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * All that decides what reading a manifest gives. Its bytes never change, but entries inherit from
 * the manifest list, and partition values are read by the ids and types that the table gives them.
 *
 * <p>It holds the partition type itself. The ids of schemas and specs would not do, since a table
 * that was registered twice can come to use one id for two things.
 */
public record ManifestCacheKey(
    FrozenTable.Identity table,
    String path,
    long length,
    @Nullable Long snapshotId,
    long sequenceNumber,
    @Nullable Long firstRowId,
    int specId,
    Types.StructType partitionType) {
  public static ManifestCacheKey of(FrozenTable table, ManifestFile manifest) {
    return new ManifestCacheKey(
        table.identity(),
        manifest.path(),
        manifest.length(),
        manifest.snapshotId(),
        manifest.sequenceNumber(),
        manifest.firstRowId(),
        manifest.partitionSpecId(),
        table.spec(manifest.partitionSpecId()).partitionType());
  }
}
