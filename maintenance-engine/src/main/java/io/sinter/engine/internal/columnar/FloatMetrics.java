package io.sinter.engine.internal.columnar;

import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Iceberg's metrics of a floating-point column. A footer cannot give them: they count NaN, and
 * leave it out of the bounds.
 */
final class FloatMetrics {
  private final LeafColumn leaf;
  private long entries;
  private long nulls;
  private long nans;

  // Math.min and Math.max put -0.0 below 0.0, as Iceberg does.
  private double least = Double.POSITIVE_INFINITY;
  private double greatest = Double.NEGATIVE_INFINITY;

  FloatMetrics(LeafColumn leaf) {
    this.leaf = leaf;
  }

  /** Counts a page, and sets its statistics, in which parquet-java puts NaN above all else. */
  void addPage(ValueVector values, int pageEntries, Statistics<?> statistics) {
    boolean single = leaf.kind() == PrimitiveTypeName.FLOAT;
    double pageLeast = Double.POSITIVE_INFINITY;
    double pageGreatest = Double.NEGATIVE_INFINITY;
    int pageNans = 0;
    for (int index = 0; index < values.count; index++) {
      long bits = values.numbers[index];
      double value = single ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
      if (Double.isNaN(value)) {
        pageNans++;
      } else {
        pageLeast = value <= pageLeast ? Math.min(pageLeast, value) : pageLeast;
        pageGreatest = value >= pageGreatest ? Math.max(pageGreatest, value) : pageGreatest;
      }
    }
    if (pageNans < values.count) {
      update(statistics, pageLeast);
      update(statistics, pageGreatest);
    }
    if (pageNans > 0) {
      update(statistics, Double.NaN);
    }
    entries += pageEntries;
    nulls += pageEntries - values.count;
    nans += pageNans;
    least = Math.min(least, pageLeast);
    greatest = Math.max(greatest, pageGreatest);
  }

  void add(FloatMetrics other) {
    entries += other.entries;
    nulls += other.nulls;
    nans += other.nans;
    least = Math.min(least, other.least);
    greatest = Math.max(greatest, other.greatest);
  }

  FieldMetrics<?> toFieldMetrics() {
    if (entries == nulls + nans) {
      return new FieldMetrics<>(leaf.fieldId(), entries, nulls, nans);
    } else if (leaf.kind() == PrimitiveTypeName.FLOAT) {
      return new FieldMetrics<>(
          leaf.fieldId(), entries, nulls, nans, (float) least, (float) greatest);
    }
    return new FieldMetrics<>(leaf.fieldId(), entries, nulls, nans, least, greatest);
  }

  private void update(Statistics<?> statistics, double value) {
    if (leaf.kind() == PrimitiveTypeName.FLOAT) {
      statistics.updateStats((float) value);
    } else {
      statistics.updateStats(value);
    }
  }
}
