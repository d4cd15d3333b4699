package io.sinter.engine.internal.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Builds table schemas with no field id spelled out. All is optional unless it says otherwise. */
final class Schemas {
  private static final AtomicInteger IDS = new AtomicInteger();

  private Schemas() {}

  /** A required {@code id} and these columns, numbered from 1 as a catalog numbers them. */
  static Schema withId(List<NestedField> columns) {
    List<NestedField> all = new ArrayList<>(columns);
    all.add(0, required(IDS.incrementAndGet(), "id", Types.LongType.get()));
    return TypeUtil.assignIncreasingFreshIds(new Schema(all));
  }

  static Schema withId(NestedField... columns) {
    return withId(List.of(columns));
  }

  static Type type(String name) {
    return Types.fromTypeName(name);
  }

  static NestedField field(String name, String type) {
    return field(name, type(type));
  }

  static NestedField field(String name, Type type) {
    return optional(IDS.incrementAndGet(), name, type);
  }

  static Type struct(NestedField... fields) {
    return Types.StructType.of(fields);
  }

  static Type list(Type element) {
    return Types.ListType.ofOptional(IDS.incrementAndGet(), element);
  }

  static Type map(Type key, Type value) {
    return Types.MapType.ofOptional(IDS.incrementAndGet(), IDS.incrementAndGet(), key, value);
  }

  static int formatVersion(Schema schema) {
    return TypeUtil.indexById(schema.asStruct()).values().stream()
            .map(NestedField::type)
            .anyMatch(type -> type.isVariantType() || type instanceof Types.TimestampNanoType)
        ? 3
        : 2;
  }
}
