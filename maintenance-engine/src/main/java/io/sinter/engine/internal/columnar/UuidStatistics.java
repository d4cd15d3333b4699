package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.UuidBounds;
import java.util.Optional;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.LogicalTypeAnnotation;

/**
 * Makes the bounds of a {@code uuid} chunk hold for Iceberg's Java readers too, which skip row
 * groups by comparing them in an order of their own. {@link UuidBounds} has the rule.
 */
final class UuidStatistics {
  private UuidStatistics() {}

  static boolean hasUuids(Statistics<?> statistics) {
    return LogicalTypeAnnotation.uuidType().equals(statistics.type().getLogicalTypeAnnotation())
        && statistics.hasNonNullValue();
  }

  /** Bounds that hold in both orders, if there are any. They count no nulls. */
  static Optional<Statistics<?>> safeBounds(Statistics<?> exact) {
    return UuidBounds.safeBounds(
            UUIDUtil.convert(exact.getMinBytes()), UUIDUtil.convert(exact.getMaxBytes()))
        .map(
            bounds ->
                Statistics.getBuilderForReading(exact.type())
                    .withMin(UUIDUtil.convert(bounds.least()))
                    .withMax(UUIDUtil.convert(bounds.greatest()))
                    .withNumNulls(0)
                    .build());
  }

  /** Whether a chunk of any type can keep these statistics as they are. */
  static boolean areSafe(Statistics<?> stated) {
    return !hasUuids(stated)
        || safeBounds(stated).filter(bounds -> PageBounds.areSame(bounds, stated)).isPresent();
  }
}
