package io.sinter.engine.internal.storage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gives a partition spec back the types of its source columns that were dropped.
 *
 * <p>Iceberg binds every spec to the current schema, so such a field gets the type {@code unknown},
 * and its values are written as null. Deletes still find their files by those values.
 */
final class DroppedPartitionColumns {
  /** Each transform takes one of these. They serve where nothing depends on the true type. */
  private static final List<Type> STAND_INS =
      List.of(Types.IntegerType.get(), Types.TimestampType.withoutZone());

  private DroppedPartitionColumns() {}

  /** The spec, bound to the current schema with the dropped sources as further columns. */
  static PartitionSpec restore(FrozenTable table, PartitionSpec spec) {
    Schema current = table.schema();
    List<Integer> dropped =
        spec.fields().stream()
            .map(PartitionField::sourceId)
            .filter(id -> current.findField(id) == null)
            .distinct()
            .toList();
    if (dropped.isEmpty()) {
      return spec;
    }
    Set<String> names = new HashSet<>(TypeUtil.indexByName(current.asStruct()).keySet());
    spec.fields().forEach(field -> names.add(field.name()));
    List<Types.NestedField> columns = new ArrayList<>(current.columns());
    for (int id : dropped) {
      columns.add(
          Types.NestedField.optional(
              id, uniqueName("dropped_" + id, names), typeOf(table, spec, id)));
    }
    JsonNode json = JsonUtil.parse(PartitionSpecParser.toJson(spec), node -> node);
    for (int position = 0; position < spec.fields().size(); position++) {
      PartitionField field = spec.fields().get(position);
      // A newer column may have taken the name, and Iceberg refuses a field named after another.
      if (dropped.contains(field.sourceId()) && current.findField(field.name()) != null) {
        ((ObjectNode) json.path("fields").path(position))
            .put("name", uniqueName(field.name() + "_" + field.fieldId(), names));
      }
    }
    return PartitionSpecParser.fromJson(
        new Schema(current.schemaId(), columns, current.identifierFieldIds()), json);
  }

  private static String uniqueName(String wanted, Set<String> taken) {
    String name = wanted;
    while (!taken.add(name)) {
      name += "_";
    }
    return name;
  }

  /** The widest type that the column had. */
  private static Type typeOf(FrozenTable table, PartitionSpec spec, int sourceId) {
    List<Schema> schemas =
        table.metadata().schemas().stream()
            .sorted(Comparator.comparingInt(Schema::schemaId))
            .toList();
    Type type =
        schemas.stream()
            .map(schema -> schema.findType(sourceId))
            .filter(Objects::nonNull)
            .reduce(DroppedPartitionColumns::wider)
            .orElse(null);
    List<PartitionField> fields = spec.getFieldsBySourceId(sourceId);
    // Expiry can remove schemas, and then only the manifests know.
    if (type == null || schemas.get(schemas.size() - 1).schemaId() >= schemas.size()) {
      for (PartitionField field : fields) {
        type = keepsSourceType(field) ? widestStoredType(table, spec, field, type) : type;
      }
    }
    return Stream.concat(Stream.ofNullable(type), STAND_INS.stream())
        .filter(each -> fields.stream().allMatch(field -> field.transform().canTransform(each)))
        .findFirst()
        .orElse(Types.UnknownType.get());
  }

  private static boolean keepsSourceType(PartitionField field) {
    return field.transform().isIdentity() || field.transform().toString().startsWith("truncate[");
  }

  /** The widest of {@code known} and the types in which the main branch stores the field. */
  private static @Nullable Type widestStoredType(
      FrozenTable table, PartitionSpec spec, PartitionField field, @Nullable Type known) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return known;
    }
    Type type = known;
    for (ManifestFile manifest : head.allManifests(table.io())) {
      if (mayWiden(type)
          && manifest.partitionSpecId() == spec.specId()
          && FileFormat.fromFileName(manifest.path()) == FileFormat.AVRO) {
        Type stored = ManifestHeaders.partitionTypes(table, manifest).get(field.fieldId());
        if (stored != null && stored.typeId() != Type.TypeID.UNKNOWN) {
          type = type == null ? stored : wider(type, stored);
        }
      }
    }
    return type;
  }

  private static boolean mayWiden(@Nullable Type type) {
    return type == null
        || Set.of(Type.TypeID.INTEGER, Type.TypeID.FLOAT, Type.TypeID.DECIMAL)
            .contains(type.typeId());
  }

  private static Type wider(Type earlier, Type later) {
    return earlier.isPrimitiveType()
            && TypeUtil.isPromotionAllowed(later, earlier.asPrimitiveType())
        ? earlier
        : later;
  }
}
