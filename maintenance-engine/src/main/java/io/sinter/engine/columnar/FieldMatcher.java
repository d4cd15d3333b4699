package io.sinter.engine.columnar;

import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.storage.FrozenTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the table's fields in a file: by id, or where a field has none, by the name mapping. */
final class FieldMatcher {
  private final Schema schema;
  private final int lastColumnId;
  private final @Nullable NameMapping mapping;

  FieldMatcher(Table table, Schema schema) {
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.schema = schema;
    this.lastColumnId = FrozenTable.of(table).metadata().lastColumnId();
    this.mapping = json == null ? null : NameMappingParser.fromJson(json);
  }

  /**
   * The position among the stored fields of each wanted field that the file has, by id.
   *
   * @param structId null for the root
   */
  Map<Integer, Integer> match(
      @Nullable Integer structId, Types.StructType wanted, List<StoredField> stored) {
    Map<Integer, Integer> positions = new HashMap<>();
    Map<String, StoredField> unidentified = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int position = 0; position < stored.size(); position++) {
      StoredField field = stored.get(position);
      Integer id = field.id() != null ? field.id() : mappedId(structId, field.name());
      if (id == null || (wanted.field(id) == null && (id < 0 || id > lastColumnId))) {
        unidentified.put(field.name(), field);
      } else if (positions.put(id, position) != null && wanted.field(id) != null) {
        throw unsupported("two of its columns stand for " + schema.findColumnName(id));
      }
    }
    // Readers show nulls for such columns, but a rewrite would destroy what mending could bring
    // back.
    for (Types.NestedField field : wanted.fields()) {
      StoredField namesake = unidentified.get(field.name());
      if (namesake != null && !positions.containsKey(field.fieldId())) {
        throw unidentified(namesake);
      }
    }
    if (positions.isEmpty() && !stored.isEmpty()) {
      throw unidentified(stored.get(0));
    }
    return positions;
  }

  private @Nullable Integer mappedId(@Nullable Integer structId, String name) {
    if (mapping == null) {
      return null;
    } else if (structId == null) {
      return mapping.asMappedFields().id(name);
    }
    MappedField struct = mapping.find(structId);
    return struct == null || struct.nestedMapping() == null
        ? null
        : struct.nestedMapping().id(name);
  }

  private static BadInputException unidentified(StoredField field) {
    return unsupported(
        field.id() != null
            ? "its column %s has the field id %d, which the table has never had"
                .formatted(field.name(), field.id())
            : "its column %s has no field id, and the table property %s gives it none"
                .formatted(field.name(), TableProperties.DEFAULT_NAME_MAPPING));
  }

  private static BadInputException unsupported(String reason) {
    return new BadInputException(RefusedFile.Cause.UNSUPPORTED, reason);
  }
}
