package io.sinter.engine.internal.columnar;

import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * One primitive column of a Parquet schema.
 *
 * @param width the bytes of a value, or 0 where that varies
 */
record LeafColumn(PrimitiveType type, ColumnDescriptor descriptor, int width) {
  static List<LeafColumn> of(MessageType schema) {
    return schema.getColumns().stream()
        .map(
            column -> {
              PrimitiveType type = column.getPrimitiveType();
              return new LeafColumn(
                  type, column, width(type.getPrimitiveTypeName(), type.getTypeLength()));
            })
        .toList();
  }

  PrimitiveTypeName kind() {
    return type.getPrimitiveTypeName();
  }

  /** Whether values are slices of bytes rather than numbers. */
  boolean isBytes() {
    return kind() == PrimitiveTypeName.BINARY
        || kind() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
        || kind() == PrimitiveTypeName.INT96;
  }

  boolean isFloatingPoint() {
    return kind() == PrimitiveTypeName.FLOAT || kind() == PrimitiveTypeName.DOUBLE;
  }

  /** Whether pages of the two decode alike. Descriptors are equal as soon as their paths are. */
  boolean isSameAs(LeafColumn other) {
    return equals(other)
        && maxDefinition() == other.maxDefinition()
        && maxRepetition() == other.maxRepetition();
  }

  /** Negative for the two columns of a variant, which have none. */
  int fieldId() {
    return type.getId() == null ? -1 : type.getId().intValue();
  }

  int maxDefinition() {
    return descriptor.getMaxDefinitionLevel();
  }

  int maxRepetition() {
    return descriptor.getMaxRepetitionLevel();
  }

  String name() {
    return String.join(".", descriptor.getPath());
  }

  static int width(PrimitiveTypeName kind, int length) {
    return switch (kind) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> 4;
      case INT64, DOUBLE -> 8;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> length;
      case BINARY -> 0;
    };
  }
}
