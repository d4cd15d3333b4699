package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.StoredField.Shape;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Reads a footer's schema, by parquet-format's rules for older encodings of lists and maps. */
final class ParquetSchemaReader {
  private record Node(SchemaElement element, List<Node> children) {
    boolean is(FieldRepetitionType repetition) {
      return element.getRepetition_type() == repetition;
    }

    @Nullable Integer id() {
      return element.isSetField_id() ? element.getField_id() : null;
    }
  }

  private ParquetSchemaReader() {}

  static StoredField read(List<SchemaElement> elements) {
    Iterator<SchemaElement> rest = elements.iterator();
    Node root = tree(rest, 0);
    if (rest.hasNext()) {
      throw new BadInputException("its schema goes on past its last field");
    }
    return StoredField.nested("", null, false, Shape.STRUCT, fields(root.children()));
  }

  private static Node tree(Iterator<SchemaElement> rest, int depth) {
    StoredField.checkDepth(depth);
    if (!rest.hasNext()) {
      throw new BadInputException("its schema ends before its last field");
    }
    SchemaElement element = rest.next();
    List<Node> children = new ArrayList<>();
    for (int left = element.getNum_children(); left > 0; left--) {
      children.add(tree(rest, depth + 1));
    }
    return new Node(element, children);
  }

  private static List<StoredField> fields(List<Node> nodes) {
    return nodes.stream().map(ParquetSchemaReader::field).toList();
  }

  /** A repeated field outside a list or map is a required list of required elements. */
  private static StoredField field(Node node) {
    if (node.is(FieldRepetitionType.REPEATED)) {
      return StoredField.nested(
          node.element().getName(), node.id(), false, Shape.LIST, List.of(value(node, null)));
    }
    return value(node, node.id());
  }

  /** One instance of a node, whether or not that repeats. */
  private static StoredField value(Node node, @Nullable Integer id) {
    SchemaElement element = node.element();
    String name = element.getName();
    boolean optional = node.is(FieldRepetitionType.OPTIONAL);
    if (node.children().isEmpty() && element.isSetType()) {
      return StoredField.primitive(name, id, optional, ParquetTypes.of(element));
    }
    Shape shape = declaredShape(element);
    if (shape == Shape.STRUCT) {
      return StoredField.nested(name, id, optional, shape, fields(node.children()));
    }
    if (node.children().size() == 1 && node.children().get(0).is(FieldRepetitionType.REPEATED)) {
      Node repeated = node.children().get(0);
      int fields = repeated.children().size();
      if (shape == Shape.LIST) {
        return StoredField.nested(name, id, optional, shape, List.of(element(name, repeated)));
      } else if (fields == 1 || fields == 2) {
        return StoredField.nested(name, id, optional, shape, fields(repeated.children()));
      }
    }
    return StoredField.nested(name, id, optional, Shape.IRREGULAR, fields(node.children()));
  }

  private static StoredField element(String list, Node repeated) {
    String name = repeated.element().getName();
    boolean isTheElement =
        repeated.children().size() != 1
            || repeated.children().get(0).is(FieldRepetitionType.REPEATED)
            || name.equals("array")
            || name.equals(list + "_tuple");
    return isTheElement ? value(repeated, repeated.id()) : field(repeated.children().get(0));
  }

  private static Shape declaredShape(SchemaElement group) {
    LogicalType logical = group.getLogicalType();
    ConvertedType converted = group.getConverted_type();
    if (converted == ConvertedType.LIST || (logical != null && logical.isSetLIST())) {
      return Shape.LIST;
    }
    return converted == ConvertedType.MAP
            || converted == ConvertedType.MAP_KEY_VALUE
            || (logical != null && logical.isSetMAP())
        ? Shape.MAP
        : Shape.STRUCT;
  }
}
