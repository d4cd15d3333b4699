package io.sinter.engine.internal.snapshot;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.ManifestHeaders;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The long and double partition fields whose column is gone. Java's reader no longer promotes their
 * values, so an int in one manifest does not match a long in another, and it fails or misses
 * deletes.
 */
final class WideDroppedFields {
  private WideDroppedFields() {}

  static boolean existIn(FrozenTable table, int specId) {
    return !ids(table, specId).isEmpty();
  }

  /** Whether the manifest was written before such a column was widened. */
  static boolean areNarrowIn(FrozenTable table, ManifestFile manifest) {
    Map<Integer, Type> stored = ManifestHeaders.partitionTypes(table, manifest);
    return ids(table, manifest.partitionSpecId()).stream()
        .map(stored::get)
        .anyMatch(type -> type instanceof Types.IntegerType || type instanceof Types.FloatType);
  }

  private static List<Integer> ids(FrozenTable table, int specId) {
    PartitionSpec spec = table.spec(specId);
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .filter(field -> table.schema().findField(field.sourceId()) == null)
        .map(PartitionField::fieldId)
        .filter(id -> isWide(spec.partitionType().field(id).type()))
        .toList();
  }

  private static boolean isWide(Type type) {
    return type instanceof Types.LongType || type instanceof Types.DoubleType;
  }
}
