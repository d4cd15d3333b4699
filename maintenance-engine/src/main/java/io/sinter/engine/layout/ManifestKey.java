package io.sinter.engine.layout;

import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * All that decides what reading a manifest gives. Its bytes never change, but entries inherit from
 * the manifest list, and partition values are read in the types of the current schema.
 */
public record ManifestKey(
    String path, long sequenceNumber, @Nullable Long firstRowId, int schemaId) {
  public static ManifestKey of(Table table, ManifestFile manifest) {
    return new ManifestKey(
        manifest.path(),
        manifest.sequenceNumber(),
        manifest.firstRowId(),
        table.schema().schemaId());
  }
}
