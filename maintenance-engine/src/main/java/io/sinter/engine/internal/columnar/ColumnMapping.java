package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** How one output column is derived from one file. */
sealed interface ColumnMapping {
  /** The column of the file that has to be read for it. */
  StoredField.@Nullable Column storedColumn();

  /** The file's own values. {@code partition} is null unless the file is partitioned by them. */
  record Read(SchemaProjection.Direct direct, @Nullable PartitionValue partition)
      implements ColumnMapping {
    @Override
    public StoredField.Column storedColumn() {
      return direct.column();
    }
  }

  /**
   * The value of an identity partition. Java's readers show it in the place of what the file stores
   * and others do not, so a rewrite keeps what all of them see only if the two are the same.
   */
  record PartitionValue(@Nullable ValueVector value) {
    boolean matchesAll(ColumnBatch batch, LeafColumn leaf) {
      if (value == null || !batch.isDense()) {
        return value == null && batch.present == 0;
      }
      ValueVector stored = batch.values;
      for (int entry = 0; entry < batch.present; entry++) {
        int index = batch.indexOf(entry);
        if (leaf.isBytes()
            ? !stored.matches(index, value.data.array, value.starts[0], value.lengths[0])
            : IcebergValues.canonicalizeNaN(stored.numbers[index], leaf) != value.numbers[0]) {
          return false;
        }
      }
      return true;
    }
  }

  /** One value, or null, wherever the enclosing group is there. */
  record Constant(SchemaProjection.EnclosingGroup enclosure, @Nullable ValueVector value)
      implements ColumnMapping {
    @Override
    public StoredField.@Nullable Column storedColumn() {
      return enclosure.witness();
    }
  }

  /** Row lineage: the stored value, or where that is null {@code first + step * position}. */
  record RowLineage(StoredField.@Nullable Column storedColumn, long first, int step)
      implements ColumnMapping {}

  /** A stored column that is only decoded, and has no output. */
  record Unmapped(StoredField.Column storedColumn) implements ColumnMapping {}

  /** Half of a variant, which {@link ShreddedVariants} puts together. */
  record Unshred(int fieldId) implements ColumnMapping {
    @Override
    public StoredField.@Nullable Column storedColumn() {
      return null;
    }
  }

  /** {@code partition} holds the values of the file's identity partition, by source column. */
  static ColumnMapping of(
      SchemaProjection.Column column,
      ContentFile<?> file,
      Map<Integer, @Nullable Object> partition) {
    Types.NestedField field = column.field();
    int id = field.fieldId();
    SchemaProjection.Direct direct = column.direct();
    boolean isRowId = id == MetadataColumns.ROW_ID.fieldId();
    if (isRowId || id == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId()) {
      Long first = isRowId ? file.firstRowId() : file.dataSequenceNumber();
      if (file.firstRowId() == null || first == null) {
        return new Constant(column.enclosure(), null);
      } else if (direct != null && !direct.conversion().isIdentity()) {
        throw TypeConversion.unsupported(field.name(), direct.column().type().name(), field.type());
      }
      return new RowLineage(direct == null ? null : direct.column(), first, isRowId ? 1 : 0);
    }
    return switch (column.presence()) {
      case STORED ->
          new Read(
              requireNonNull(direct),
              partition.containsKey(id)
                  ? new PartitionValue(constant(partition.get(id), column))
                  : null);
      case MISSING -> {
        Object value = partition.containsKey(id) ? partition.get(id) : field.initialDefault();
        if (value == null && field.isRequired()) {
          throw SchemaProjection.missingColumn(field.name());
        }
        yield new Constant(column.enclosure(), constant(value, column));
      }
      case NULL -> new Constant(column.enclosure(), null);
      case SHREDDED -> new Unshred(id);
    };
  }

  private static @Nullable ValueVector constant(
      @Nullable Object value, SchemaProjection.Column column) {
    return value == null ? null : IcebergValues.single(value, column.output());
  }
}
