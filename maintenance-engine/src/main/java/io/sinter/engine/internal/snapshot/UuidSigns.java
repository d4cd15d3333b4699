package io.sinter.engine.internal.snapshot;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * The signs of both halves of each uuid in a partition. Only partitions with equal signs may share
 * a manifest.
 *
 * <p>Iceberg's Java library compares the halves as signed numbers, and other readers as unsigned
 * ones. Across signs no bounds suit both, so one of them would skip the manifest.
 */
public record UuidSigns(BitSet negative) {
  static UuidSigns of(PartitionSpec spec, StructLike partition) {
    return of(spec, position -> partition.get(position, UUID.class));
  }

  /** Those of its lower bounds, which stand for all its partitions if Sinter wrote it. */
  public static UuidSigns of(PartitionSpec spec, ManifestFile manifest) {
    List<ManifestFile.PartitionFieldSummary> summaries = manifest.partitions();
    return of(
        spec,
        position -> {
          ByteBuffer lower =
              summaries == null || position >= summaries.size()
                  ? null
                  : summaries.get(position).lowerBound();
          return lower == null || lower.remaining() != 2 * Long.BYTES
              ? null
              : UUIDUtil.convert(lower.duplicate());
        });
  }

  private static UuidSigns of(PartitionSpec spec, IntFunction<@Nullable UUID> values) {
    BitSet negative = new BitSet();
    List<Types.NestedField> fields = spec.partitionType().fields();
    for (int position = 0; position < fields.size(); position++) {
      UUID value =
          fields.get(position).type().typeId() == Type.TypeID.UUID ? values.apply(position) : null;
      if (value != null) {
        negative.set(2 * position, value.getMostSignificantBits() < 0);
        negative.set(2 * position + 1, value.getLeastSignificantBits() < 0);
      }
    }
    return new UuidSigns(negative);
  }
}
