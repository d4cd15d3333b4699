package io.sinter.engine.internal.check;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Which column of a Parquet file stands for which field of the table, as parquet-java sees it. */
final class FooterColumns {
  /** A column, and its place among those of the file. */
  record Found(int index, ColumnDescriptor descriptor) {
    PrimitiveType type() {
      return descriptor.getPrimitiveType();
    }
  }

  private final NameMapping mapping;
  private final IdentityHashMap<Type, Found> leaves = new IdentityHashMap<>();
  private final Map<Integer, Found> byField = new HashMap<>();

  FooterColumns(MessageType file, Schema schema, NameMapping mapping) {
    this.mapping = mapping;
    for (ColumnDescriptor column : file.getColumns()) {
      leaves.put(column.getPrimitiveType(), new Found(leaves.size(), column));
    }
    matchStruct(schema.asStruct(), file);
  }

  /** Null if the file lacks the column. Of a variant, it gives the metadata. */
  @Nullable Found find(CheckedColumn column) {
    return byField.get(column.id());
  }

  private void matchStruct(Types.StructType struct, GroupType group) {
    Map<Object, Type> stored = new HashMap<>();
    for (Type child : group.getFields()) {
      stored.put(child.getId() == null ? child.getName() : child.getId().intValue(), child);
    }
    for (Types.NestedField field : struct.fields()) {
      MappedField mapped = mapping.find(field.fieldId());
      Stream.<Object>concat(
              Stream.of(field.fieldId()), mapped == null ? Stream.empty() : mapped.names().stream())
          .map(stored::get)
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(
              child -> matchField(field, child, child.isRepetition(Type.Repetition.REPEATED)));
    }
  }

  /** {@code bare} says that the node's own repetition is the list that the field stands for. */
  private void matchField(Types.NestedField field, Type node, boolean bare) {
    if (bare && field.type().isListType()) {
      matchField(field.type().asListType().fields().get(0), node, false);
    } else if (node.isPrimitive()) {
      byField.put(field.fieldId(), requireNonNull(leaves.get(node)));
    } else if (field.type().isVariantType()) {
      matchField(field, node.asGroupType().getType("metadata"), false);
    } else if (field.type().isStructType()) {
      matchStruct(field.type().asStructType(), node.asGroupType());
    } else {
      List<Types.NestedField> parts = field.type().asNestedType().fields();
      Type repeated = node.asGroupType().getType(0);
      List<Type> stored =
          field.type().isListType() && isElement(repeated, node.getName())
              ? List.of(repeated)
              : repeated.asGroupType().getFields();
      for (int part = 0; part < Math.min(parts.size(), stored.size()); part++) {
        Type child = stored.get(part);
        matchField(
            parts.get(part),
            child,
            !child.equals(repeated) && child.isRepetition(Type.Repetition.REPEATED));
      }
    }
  }

  private static boolean isElement(Type repeated, String list) {
    return repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        || Set.of("array", list + "_tuple").contains(repeated.getName());
  }
}
