package io.sinter.engine.internal.files;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** A partition of one spec, as a key. Null equals null, and NaN equals NaN. */
public record PartitionId(int specId, List<@Nullable Object> values) {
  public static PartitionId of(ContentFile<?> file) {
    return of(file.specId(), file.partition());
  }

  public static PartitionId of(int specId, StructLike tuple) {
    List<@Nullable Object> values = new ArrayList<>(tuple.size());
    for (int position = 0; position < tuple.size(); position++) {
      Object value = tuple.get(position, Object.class);
      if (value instanceof CharSequence) {
        value = value.toString();
      } else if (value instanceof ByteBuffer bytes) {
        value = ByteBuffers.copy(bytes);
      }
      values.add(value);
    }
    return new PartitionId(specId, Collections.unmodifiableList(values));
  }

  /** As Iceberg writes it, such as {@code day=2026-01-31}; empty if the spec has no fields. */
  public String path(Table table) {
    PartitionSpec spec = requireNonNull(table.specs().get(specId));
    GenericRecord tuple = GenericRecord.create(spec.partitionType());
    for (int position = 0; position < values.size(); position++) {
      tuple.set(position, values.get(position));
    }
    return spec.partitionToPath(tuple);
  }
}
