package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * A field of a file's schema, without the layers in which its format wraps lists and maps.
 *
 * @param type null unless the shape is primitive
 * @param children a struct's fields, a list's element, or a map's key and, if it has one, its value
 */
record StoredField(
    String name,
    @Nullable Integer id,
    boolean optional,
    Shape shape,
    @Nullable StoredType type,
    List<StoredField> children) {
  /** Bounds the recursion over a schema, which comes from a client. */
  private static final int MAX_DEPTH = 200;

  enum Shape {
    PRIMITIVE,
    STRUCT,
    LIST,
    MAP,
    /** A union, or a group whose annotation does not suit its fields. It matches no column. */
    IRREGULAR
  }

  /** A primitive column of the file, and its place among them. */
  record Column(int index, LeafColumn leaf, StoredType type) {}

  static StoredField primitive(
      String name, @Nullable Integer id, boolean optional, StoredType type) {
    return new StoredField(name, id, optional, Shape.PRIMITIVE, type, List.of());
  }

  static StoredField nested(
      String name,
      @Nullable Integer id,
      boolean optional,
      Shape shape,
      List<StoredField> children) {
    return new StoredField(name, id, optional, shape, null, children);
  }

  static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw BadInputException.unsupported("its schema is nested more than " + MAX_DEPTH + " deep");
    }
  }

  /** The primitive columns under the root of a schema, depth first. */
  List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    children.forEach(child -> child.collect(List.of(), 0, 0, columns));
    return columns;
  }

  int columnCount() {
    return type != null ? 1 : children.stream().mapToInt(StoredField::columnCount).sum();
  }

  String typeName() {
    if (type != null) {
      return type.name();
    }
    return shape == Shape.IRREGULAR
        ? "a union or an irregular group"
        : "a " + shape.name().toLowerCase(Locale.ROOT);
  }

  private void collect(List<String> parent, int repetition, int definition, List<Column> columns) {
    List<String> path = Stream.concat(parent.stream(), Stream.of(name)).toList();
    int repeats = shape == Shape.LIST || shape == Shape.MAP ? 1 : 0;
    int level = definition + (optional ? 1 : 0) + repeats;
    if (type != null) {
      PrimitiveType primitive =
          new PrimitiveType(Type.Repetition.OPTIONAL, type.physical(), type.length(), name);
      ColumnDescriptor descriptor =
          new ColumnDescriptor(path.toArray(String[]::new), primitive, repetition, level);
      columns.add(
          new Column(columns.size(), new LeafColumn(primitive, descriptor, type.width()), type));
    }
    children.forEach(child -> child.collect(path, repetition + repeats, level, columns));
  }
}
