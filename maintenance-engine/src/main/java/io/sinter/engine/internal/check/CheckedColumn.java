package io.sinter.engine.internal.check;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.check.ValueRange.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A primitive or variant column of the table.
 *
 * @param topLevel whether it lies in no struct, list or map
 * @param repeats whether it lies in a list or a map
 */
record CheckedColumn(Types.NestedField field, boolean topLevel, boolean repeats) {
  static List<CheckedColumn> of(Schema schema) {
    List<CheckedColumn> columns = new ArrayList<>();
    schema.columns().forEach(field -> collect(field, true, false, columns));
    return columns;
  }

  int id() {
    return field.fieldId();
  }

  boolean isFloating() {
    return field.type().typeId() == Type.TypeID.FLOAT
        || field.type().typeId() == Type.TypeID.DOUBLE;
  }

  boolean isTimestamp() {
    return field.type().typeId() == Type.TypeID.TIMESTAMP
        || field.type().typeId() == Type.TypeID.TIMESTAMP_NANO;
  }

  /** The position in the file's partition of the field that is this column's identity. */
  OptionalInt identityPartitionIndex(Table table, DataFile file) {
    List<PartitionField> fields = requireNonNull(table.specs().get(file.specId())).fields();
    return IntStream.range(0, fields.size())
        .filter(at -> fields.get(at).sourceId() == id() && fields.get(at).transform().isIdentity())
        .findFirst();
  }

  /** What a file that lacks the column gives: its partition's value, the default, or null. */
  ColumnSummary summaryWhenMissing(Table table, DataFile file) {
    OptionalInt identity = identityPartitionIndex(table, file);
    Object value =
        identity.isPresent()
            ? file.partition().get(identity.getAsInt(), Object.class)
            : field.initialDefault();
    CountRange rows = repeats ? CountRange.UNKNOWN : CountRange.exactly(file.recordCount());
    if (value == null) {
      return new ColumnSummary(
          rows, CountRange.ZERO, rows, CountRange.ZERO, Extent.EMPTY, Extent.EMPTY);
    }
    ColumnSummary.Builder builder = new ColumnSummary.Builder();
    builder.add(CanonicalValues.ofIceberg(field.type(), value));
    ColumnSummary one = builder.build();
    CountRange nans = one.nans().most() == 0 ? CountRange.ZERO : CountRange.UNKNOWN;
    // Inside a struct, the value is there only where the struct is.
    return topLevel
        ? new ColumnSummary(rows, rows, CountRange.ZERO, nans, one.within(), one.reaching())
        : new ColumnSummary(
            rows, CountRange.UNKNOWN, CountRange.UNKNOWN, nans, one.within(), Extent.EMPTY);
  }

  private static void collect(
      Types.NestedField field, boolean topLevel, boolean repeats, List<CheckedColumn> columns) {
    Type type = field.type();
    if (type.isNestedType()) {
      for (Types.NestedField child : type.asNestedType().fields()) {
        collect(child, false, repeats || !type.isStructType(), columns);
      }
    } else if (type.typeId() != Type.TypeID.UNKNOWN) {
      columns.add(new CheckedColumn(field, topLevel, repeats));
    }
  }
}
