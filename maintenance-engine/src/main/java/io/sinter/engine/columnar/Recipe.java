package io.sinter.engine.columnar;

import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** How one output column is had from one file. */
sealed interface Recipe {
  /** The column of the file that has to be read for it. */
  Projection.@Nullable Stored stored();

  /** The file's own values. */
  record Read(Projection.Direct direct) implements Recipe {
    @Override
    public Projection.Stored stored() {
      return direct.column();
    }
  }

  /** One value, or null, wherever the enclosing group is there. */
  record Fill(Projection.Enclosure enclosure, @Nullable Values value) implements Recipe {
    @Override
    public Projection.@Nullable Stored stored() {
      return enclosure.witness();
    }
  }

  /** Row lineage: the stored value, or where that is null {@code first + step * position}. */
  record Inherit(Projection.@Nullable Stored stored, long first, int step) implements Recipe {}

  static Recipe of(
      Projection.Column column,
      Types.NestedField field,
      ContentFile<?> file,
      Map<Integer, @Nullable Object> partition)
      throws NeedsRecords {
    int id = field.fieldId();
    Projection.Direct direct = column.direct();
    boolean isRowId = id == MetadataColumns.ROW_ID.fieldId();
    if (isRowId || id == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId()) {
      Long first = isRowId ? file.firstRowId() : file.dataSequenceNumber();
      if (file.firstRowId() == null || first == null) {
        return new Fill(column.enclosure(), null);
      }
      return new Inherit(direct == null ? null : direct.column(), first, isRowId ? 1 : 0);
    }
    if (direct != null && !partition.containsKey(id)) {
      return new Read(direct);
    } else if (!column.enclosure().isParent()) {
      return new Fill(column.enclosure(), null);
    }
    Object value = partition.containsKey(id) ? partition.get(id) : field.initialDefault();
    if (value == null && field.isRequired()) {
      throw new NeedsRecords("the file lacks the required column " + column.output().name());
    }
    return new Fill(
        column.enclosure(), value == null ? null : Conversion.constant(value, column.output()));
  }
}
