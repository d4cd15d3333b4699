package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.StoredField.Shape;
import io.sinter.engine.internal.rewrite.RefusedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Where each output column comes from in files of one schema. */
final class SchemaProjection {
  /** The file's own values for an output column. */
  record Direct(StoredField.Column column, LevelMapping levels, TypeConversion conversion) {}

  /**
   * The innermost group around an output column that the file has.
   *
   * @param witness a stored column that shows where the group is null or repeats; none for the root
   */
  record EnclosingGroup(StoredField.@Nullable Column witness, LevelMapping levels) {}

  /** What the file has for an output column. */
  enum Presence {
    /** Its values, as {@link Column#direct} says. */
    STORED,
    /** Nothing, though it has the struct around it. A constant may take its place. */
    MISSING,
    /** Nothing but nulls, or not even the struct around it. */
    NULL,
    /** A variant whose parts lie in typed columns. */
    SHREDDED
  }

  /** {@code field} is the variant for each of a variant's two columns. */
  record Column(
      LeafColumn output,
      Types.NestedField field,
      Presence presence,
      @Nullable Direct direct,
      EnclosingGroup enclosure) {}

  private static final List<String> VARIANT_PARTS = List.of("metadata", "value");

  private final Schema schema;
  private final FieldMatcher matcher;
  private final List<LeafColumn> outputs;
  private final List<StoredField.Column> stored;
  private final List<Column> columns = new ArrayList<>();

  SchemaProjection(
      Schema schema, List<LeafColumn> outputs, FieldMatcher matcher, StoredField file) {
    this.schema = schema;
    this.matcher = matcher;
    this.outputs = outputs;
    this.stored = file.columns();
    projectStruct(null, schema.asStruct(), file, 0, new EnclosingGroup(null, LevelMapping.ROOT));
  }

  /** In the order of the output's leaves. */
  List<Column> columns() {
    return columns;
  }

  private void projectStruct(
      @Nullable Integer id,
      Types.StructType wanted,
      StoredField file,
      int first,
      EnclosingGroup enclosing) {
    Map<Integer, Integer> positions = matcher.match(id, wanted, file.children());
    int[] firsts = firstColumns(file, first);
    for (Types.NestedField field : wanted.fields()) {
      Integer position = positions.get(field.fieldId());
      if (position != null && field.type().typeId() != Type.TypeID.UNKNOWN) {
        projectNode(field, file.children().get(position), firsts[position], enclosing);
      } else if (field.type().isPrimitiveType()) {
        projectAbsent(field, Presence.MISSING, enclosing);
      } else {
        projectNulls(field, enclosing);
      }
    }
  }

  private void projectNode(
      Types.NestedField field, StoredField file, int first, EnclosingGroup enclosing) {
    if (file.columnCount() == 0) {
      throw mismatch(field, file);
    }
    Type type = field.type();
    LevelMapping levels = enclosing.levels().descend(file.optional(), field.isOptional());
    StoredField.Column witness = stored.get(first);
    Shape shape = file.shape();
    if (type.isPrimitiveType() && shape == Shape.PRIMITIVE) {
      projectDirect(field, type, witness, levels, enclosing);
    } else if (shape == Shape.PRIMITIVE && witness.type().kind() == StoredType.Kind.NULL) {
      projectNulls(field, enclosing);
    } else if (type.isVariantType() && shape == Shape.STRUCT) {
      projectVariant(field, file, first, new EnclosingGroup(witness, levels));
    } else if (type.isStructType() && shape == Shape.STRUCT) {
      projectStruct(
          field.fieldId(), type.asStructType(), file, first, new EnclosingGroup(witness, levels));
    } else if (type.isMapType()
        ? shape == Shape.MAP
        // A map with no values is a set, and so a list of its keys.
        : type.isListType()
            && (shape == Shape.LIST || (shape == Shape.MAP && file.children().size() == 1))) {
      projectEntries(field, file, first, new EnclosingGroup(witness, levels.repeat()));
    } else {
      throw mismatch(field, file);
    }
  }

  /** A list's element and a map's key and value match by position. */
  private void projectEntries(
      Types.NestedField field, StoredField file, int first, EnclosingGroup enclosing) {
    List<Types.NestedField> parts = field.type().asNestedType().fields();
    int[] firsts = firstColumns(file, first);
    for (int position = 0; position < parts.size(); position++) {
      Types.NestedField part = parts.get(position);
      if (position == file.children().size()) {
        projectNulls(part, enclosing);
        continue;
      }
      StoredField match = file.children().get(position);
      if (match.id() != null && match.id() != part.fieldId()) {
        throw BadInputException.unsupported(
            "it gives %s the field id %d, and the table gives it %d"
                .formatted(name(part), match.id(), part.fieldId()));
      }
      projectNode(part, match, firsts[position], enclosing);
    }
  }

  private void projectVariant(
      Types.NestedField field, StoredField file, int first, EnclosingGroup inside) {
    List<String> names = file.children().stream().map(StoredField::name).toList();
    if (names.size() == VARIANT_PARTS.size()
        && names.containsAll(VARIANT_PARTS)
        && file.children().stream().allMatch(part -> part.shape() == Shape.PRIMITIVE)) {
      for (String part : VARIANT_PARTS) {
        int position = names.indexOf(part);
        LevelMapping levels =
            inside.levels().descend(file.children().get(position).optional(), false);
        projectDirect(field, Types.BinaryType.get(), stored.get(first + position), levels, inside);
      }
    } else if (names.containsAll(List.of("metadata", "typed_value"))
        && inside.levels().repetition() == 0
        && stored.subList(first, first + file.columnCount()).stream()
            .allMatch(column -> ShreddedVariants.isShreddable(column.type()))) {
      projectAbsent(field, Presence.SHREDDED, inside);
    } else {
      throw mismatch(field, file);
    }
  }

  private void projectDirect(
      Types.NestedField field,
      Type type,
      StoredField.Column from,
      LevelMapping levels,
      EnclosingGroup enclosing) {
    LeafColumn output = outputs.get(columns.size());
    TypeConversion conversion = new TypeConversion(name(field), from.type(), type, output);
    columns.add(
        new Column(
            output, field, Presence.STORED, new Direct(from, levels, conversion), enclosing));
  }

  private void projectNulls(Types.NestedField field, EnclosingGroup enclosing) {
    if (field.isRequired() || field.initialDefault() != null) {
      throw missingColumn(name(field));
    }
    projectAbsent(field, Presence.NULL, enclosing);
  }

  private void projectAbsent(Types.NestedField field, Presence presence, EnclosingGroup enclosing) {
    for (int left = leafCount(field.type()); left > 0; left--) {
      columns.add(new Column(outputs.get(columns.size()), field, presence, null, enclosing));
    }
  }

  static BadInputException missingColumn(String column) {
    return new BadInputException(
        RefusedFile.Cause.VALUE,
        "it has no values for the column " + column + ", which requires a value");
  }

  private BadInputException mismatch(Types.NestedField field, StoredField file) {
    return TypeConversion.unsupported(name(field), file.typeName(), field.type());
  }

  private String name(Types.NestedField field) {
    return schema.findColumnName(field.fieldId());
  }

  private static int[] firstColumns(StoredField parent, int first) {
    int[] firsts = new int[parent.children().size()];
    for (int position = 0, next = first; position < firsts.length; position++) {
      firsts[position] = next;
      next += parent.children().get(position).columnCount();
    }
    return firsts;
  }

  /** The Parquet columns that Iceberg writes for a type. */
  private static int leafCount(Type type) {
    if (type.isNestedType()) {
      return type.asNestedType().fields().stream().mapToInt(field -> leafCount(field.type())).sum();
    }
    return type.isVariantType() ? 2 : type.typeId() == Type.TypeID.UNKNOWN ? 0 : 1;
  }
}
