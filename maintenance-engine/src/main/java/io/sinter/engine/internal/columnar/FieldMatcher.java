package io.sinter.engine.internal.columnar;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the table's fields in a file: by id, or where a field has none, by the name mapping. */
final class FieldMatcher {
  private final Schema schema;
  private final Collection<Schema> history;
  private final int lastColumnId;
  private final @Nullable NameMapping mapping;

  FieldMatcher(Table table, Schema schema) {

    this.schema = schema;
    this.history = table.schemas().values();
    this.lastColumnId = FrozenTable.of(table).metadata().lastColumnId();
    this.mapping = FrozenTable.of(table).nameMapping().orElse(null);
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
      if (id == null || (wanted.field(id) == null && isUnknownId(id))) {
        unidentified.put(field.name(), field);
      } else if (positions.put(id, position) != null && wanted.field(id) != null) {
        throw BadInputException.unsupported(
            "two of its columns map to " + schema.findColumnName(id));
      }
    }
    // Readers show nulls for such columns, but a rewrite would destroy what repairing could bring
    // back.
    for (Types.NestedField field :
        unidentified.isEmpty() ? List.<Types.NestedField>of() : wanted.fields()) {
      for (String name : namesOf(field)) {
        StoredField namesake = unidentified.get(name);
        // A writer that numbers columns its own way can give the field's id to another column.
        if (namesake != null
            && (namesake.id() != null || !positions.containsKey(field.fieldId()))) {
          throw unidentified(namesake);
        }
      }
    }
    if (positions.isEmpty() && !stored.isEmpty()) {
      throw unidentified(stored.get(0));
    }
    return positions;
  }

  /** Expiry removes old schemas, so any id in the table's range may have been its own. */
  private boolean isUnknownId(int id) {
    return id > lastColumnId
        || (id <= 0 && history.stream().allMatch(old -> old.findField(id) == null));
  }

  /** The names that the field has had, also as Iceberg's writers escape them. */
  private Set<String> namesOf(Types.NestedField field) {
    return Stream.concat(
            Stream.of(field),
            history.stream().map(old -> old.findField(field.fieldId())).filter(Objects::nonNull))
        .map(Types.NestedField::name)
        .flatMap(
            name ->
                name.isEmpty()
                    ? Stream.of(name)
                    : Stream.of(name, AvroSchemaUtil.makeCompatibleName(name)))
        .collect(toSet());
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
    return BadInputException.unsupported(
        field.id() != null
            ? "its column %s has the field id %d, which the table has never had"
                .formatted(field.name(), field.id())
            : "its column %s has no field id, and the table property %s gives it none"
                .formatted(field.name(), TableProperties.DEFAULT_NAME_MAPPING));
  }
}
