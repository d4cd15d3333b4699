package io.sinter.engine.internal.check;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.check.ValueRange.Extent;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** What a file's manifest entry says of a column. */
final class ManifestMetrics {
  private ManifestMetrics() {}

  /** Over all rows of the file, deleted or not. */
  static ColumnSummary summary(ContentFile<?> file, CheckedColumn column) {
    Long entries = of(file.valueCounts(), column);
    Long nulls = of(file.nullValueCounts(), column);
    Long nans = of(file.nanValueCounts(), column);
    // Writers disagree on whether a null struct counts as a null of the columns in it.
    boolean counted = column.topLevel() && entries != null && nulls != null;
    ValueRange within = column.repeats() ? Extent.ALL : bounds(file, column);
    return new ColumnSummary(
        counted ? CountRange.exactly(requireNonNull(entries)) : CountRange.UNKNOWN,
        counted
            ? CountRange.exactly(requireNonNull(entries) - requireNonNull(nulls))
            : CountRange.UNKNOWN,
        counted ? CountRange.exactly(requireNonNull(nulls)) : CountRange.UNKNOWN,
        nans == null ? CountRange.UNKNOWN : CountRange.exactly(nans),
        within,
        within != Extent.ALL && hasExactBounds(column.field().type()) ? within : Extent.EMPTY);
  }

  private static ValueRange bounds(ContentFile<?> file, CheckedColumn column) {
    Type type = column.field().type();
    ByteBuffer min = of(file.lowerBounds(), column);
    ByteBuffer max = of(file.upperBounds(), column);
    if (min == null || max == null || type.isVariantType()) {
      return Extent.ALL;
    }
    try {
      Object lower = CanonicalValues.ofIceberg(type, Conversions.fromByteBuffer(type, min));
      Object upper = CanonicalValues.ofIceberg(type, Conversions.fromByteBuffer(type, max));
      return lower.equals(Double.NaN) || upper.equals(Double.NaN)
          ? Extent.ALL
          : new ValueRange.Between(lower, upper);
    } catch (RuntimeException e) {
      // An imported bound can be in the file's type, and not in the table's.
      return Extent.ALL;
    }
  }

  /** Text and bytes are cut short, and ORC keeps the bounds of timestamps in milliseconds. */
  private static boolean hasExactBounds(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL, DATE, TIME -> true;
      default -> false;
    };
  }

  private static <T> @Nullable T of(@Nullable Map<Integer, T> metrics, CheckedColumn column) {
    return metrics == null ? null : metrics.get(column.id());
  }
}
