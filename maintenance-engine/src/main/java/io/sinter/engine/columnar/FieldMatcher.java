package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.refusal.RefusedFile;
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
  private final @Nullable NameMapping mapping;

  FieldMatcher(Table table, Schema schema) {
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.schema = schema;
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
    Map<String, String> unidentified = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int position = 0; position < stored.size(); position++) {
      StoredField field = stored.get(position);
      Integer id = field.id() != null ? field.id() : mappedId(structId, field.name());
      if (id == null) {
        unidentified.put(field.name(), field.name());
      } else if (positions.put(id, position) != null && wanted.field(id) != null) {
        throw unsupported("two of its columns stand for " + schema.findColumnName(id));
      }
    }
    // Readers show nulls for such columns, but a rewrite would destroy what mending could bring
    // back.
    for (Types.NestedField field : wanted.fields()) {
      if (!positions.containsKey(field.fieldId()) && unidentified.containsKey(field.name())) {
        throw unmapped(requireNonNull(unidentified.get(field.name())));
      }
    }
    if (positions.isEmpty() && !stored.isEmpty()) {
      throw unmapped(stored.get(0).name());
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

  private static BadInputException unmapped(String name) {
    return unsupported(
        "its column %s has no field id, and the table property %s gives it none"
            .formatted(name, TableProperties.DEFAULT_NAME_MAPPING));
  }

  private static BadInputException unsupported(String reason) {
    return new BadInputException(RefusedFile.Cause.UNSUPPORTED, reason);
  }
}
