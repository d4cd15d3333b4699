package io.sinter.engine.internal.storage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;

/** The Parquet schema in which Sinter writes a table's columns. */
public final class ParquetWriteSchema {
  private ParquetWriteSchema() {}

  /**
   * Iceberg's own, which escapes names as Avro needs them. Readers go by id, so a name that is
   * empty, or that escaping would make the same as its neighbour's, can take another.
   */
  public static MessageType of(Schema schema) {
    return ParquetSchemaUtil.convert(
        new Schema(withDistinctNames(schema.asStruct()).asStructType().fields()), "table");
  }

  private static Type withDistinctNames(Type type) {
    if (type instanceof Types.ListType list) {
      Type element = withDistinctNames(list.elementType());
      return list.isElementOptional()
          ? Types.ListType.ofOptional(list.elementId(), element)
          : Types.ListType.ofRequired(list.elementId(), element);
    } else if (type instanceof Types.MapType map) {
      Type key = withDistinctNames(map.keyType());
      Type value = withDistinctNames(map.valueType());
      return map.isValueOptional()
          ? Types.MapType.ofOptional(map.keyId(), map.valueId(), key, value)
          : Types.MapType.ofRequired(map.keyId(), map.valueId(), key, value);
    } else if (!type.isStructType()) {
      return type;
    }
    Set<String> taken = new HashSet<>();
    List<Types.NestedField> fields = new ArrayList<>();
    for (Types.NestedField field : type.asStructType().fields()) {
      String name = field.name().isEmpty() ? "_" : AvroSchemaUtil.makeCompatibleName(field.name());
      while (!taken.add(name)) {
        name += "_";
      }
      fields.add(
          Types.NestedField.from(field)
              .withName(name)
              .ofType(withDistinctNames(field.type()))
              .build());
    }
    return Types.StructType.of(fields);
  }
}
