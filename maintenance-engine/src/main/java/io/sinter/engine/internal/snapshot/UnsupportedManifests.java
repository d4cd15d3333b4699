package io.sinter.engine.internal.snapshot;

import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.ManifestHeaders;
import java.util.Optional;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.UnknownTransform;

/** The manifests whose partition values would not survive being written again. */
public final class UnsupportedManifests {
  private UnsupportedManifests() {}

  /** Why no manifest may be written under the spec. It reads no storage. */
  public static Optional<String> whyNotWritable(PartitionSpec spec) {
    // The specification forbids it, and Iceberg's library would turn the values into strings.
    return spec.fields().stream()
        .filter(field -> field.transform() instanceof UnknownTransform)
        .findFirst()
        .map(
            field ->
                ("The field %s of partition spec %d has the transform %s, which Sinter does not"
                        + " know. Maintain that spec's files with an engine that does.")
                    .formatted(field.name(), spec.specId(), field.transform()));
  }

  /** Why the manifest's entries must stay where they are. */
  public static Optional<String> whyNotRewritable(FrozenTable table, ManifestFile manifest) {
    PartitionSpec spec = table.spec(manifest.partitionSpecId());
    return whyNotWritable(spec).or(() -> missingField(table, manifest, spec));
  }

  /** The same, given one of its files, which mostly saves reading the manifest's header. */
  static Optional<String> whyNotRewritable(
      FrozenTable table, ManifestFile manifest, ContentFile<?> sample) {
    return PartitionId.of(sample).values().contains(null)
        ? whyNotRewritable(table, manifest)
        : whyNotWritable(table.spec(manifest.partitionSpecId()));
  }

  static void requireNone(Optional<String> obstacle) {
    if (obstacle.isPresent()) {
      throw new IllegalStateException(obstacle.get());
    }
  }

  /** Java reads such a field as null, and PyIceberg, which goes by position, reads its values. */
  private static Optional<String> missingField(
      FrozenTable table, ManifestFile manifest, PartitionSpec spec) {
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .filter(
            field -> !ManifestHeaders.partitionTypes(table, manifest).containsKey(field.fieldId()))
        .findFirst()
        .map(
            field ->
                ("%s lacks the partition field %s (id %d), as if it was written for another table."
                        + " Remove its files from the table and add them again.")
                    .formatted(manifest.path(), field.name(), field.fieldId()));
  }
}
