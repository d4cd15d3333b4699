package io.sinter.engine.internal.check;

import io.sinter.engine.internal.check.ValueRange.Extent;
import io.sinter.engine.internal.rewrite.MergeInput;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column over some rows.
 *
 * @param entries its values, nulls and empty collections
 * @param values those that are not null
 * @param within no value but NaN lies outside
 * @param reaching there is a value at or beyond each end
 */
record ColumnSummary(
    CountRange entries,
    CountRange values,
    CountRange nulls,
    CountRange nans,
    ValueRange within,
    ValueRange reaching) {
  static final ColumnSummary NO_ROWS =
      new ColumnSummary(
          CountRange.ZERO,
          CountRange.ZERO,
          CountRange.ZERO,
          CountRange.ZERO,
          Extent.EMPTY,
          Extent.EMPTY);

  static final ColumnSummary UNKNOWN =
      new ColumnSummary(
          CountRange.UNKNOWN,
          CountRange.UNKNOWN,
          CountRange.UNKNOWN,
          CountRange.UNKNOWN,
          Extent.ALL,
          Extent.EMPTY);

  /** Takes a column's entries one by one. */
  static final class Builder {
    private long values;
    private long nulls;
    private long nans;
    private @Nullable Object least;
    private @Nullable Object greatest;

    /** {@code value} is in a form of {@link CanonicalValues}. */
    void add(@Nullable Object value) {
      if (value == null) {
        nulls++;
        return;
      }
      values++;
      if (value instanceof Double number && number.isNaN()) {
        nans++;
      } else {
        least = least == null || CanonicalValues.compare(value, least) < 0 ? value : least;
        greatest =
            greatest == null || CanonicalValues.compare(value, greatest) > 0 ? value : greatest;
      }
    }

    ColumnSummary build() {
      ValueRange bounds =
          least == null || greatest == null
              ? Extent.EMPTY
              : new ValueRange.Between(least, greatest);
      return new ColumnSummary(
          CountRange.exactly(values + nulls),
          CountRange.exactly(values),
          CountRange.exactly(nulls),
          CountRange.exactly(nans),
          bounds,
          bounds);
    }
  }

  ColumnSummary plus(ColumnSummary other) {
    return new ColumnSummary(
        entries.plus(other.entries),
        values.plus(other.values),
        nulls.plus(other.nulls),
        nans.plus(other.nans),
        within.union(other.within),
        reaching.union(other.reaching));
  }

  /** What still holds of a file's column once its deleted rows are gone. */
  ColumnSummary ofLiveRows(MergeInput source, CheckedColumn column) {
    if (source.liveRows() == 0) {
      return NO_ROWS;
    } else if (source.deleted().isEmpty()) {
      return this;
    }
    long gone = column.repeats() ? Long.MAX_VALUE : source.deleted().getLongCardinality();
    return new ColumnSummary(
        entries.minusAtMost(gone),
        values.minusAtMost(gone),
        nulls.minusAtMost(gone),
        nans.minusAtMost(gone),
        within,
        Extent.EMPTY);
  }

  ColumnSummary withoutBounds() {
    return new ColumnSummary(entries, values, nulls, nans, Extent.ALL, Extent.EMPTY);
  }

  /** Whether it says how many values there are, and between which bounds. */
  boolean isComplete() {
    return values.least() == values.most() && within != Extent.ALL;
  }

  /** Whether all rows are known to be alike. */
  boolean isUniform() {
    return values.most() == 0
        || (nulls.most() == 0
            && within instanceof ValueRange.Between bounds
            && CanonicalValues.compare(bounds.lower(), bounds.upper()) == 0);
  }

  /** Why outputs with that summary cannot hold these inputs' rows. The text names no value. */
  Optional<String> findMismatch(ColumnSummary outputs) {
    return describeDifference("nulls", nulls, outputs.nulls)
        .or(() -> describeDifference("values", values, outputs.values))
        .or(() -> describeDifference("entries", entries, outputs.entries))
        .or(() -> describeDifference("NaNs", nans, outputs.nans))
        .or(
            () ->
                within.contains(outputs.reaching) && outputs.within.contains(reaching)
                    ? Optional.empty()
                    : Optional.of("its least or greatest value is not that of the inputs"));
  }

  private static Optional<String> describeDifference(
      String what, CountRange inputs, CountRange outputs) {
    return inputs.mayEqual(outputs)
        ? Optional.empty()
        : Optional.of(
            "the inputs have %s %s in it, and the outputs %s".formatted(inputs, what, outputs));
  }
}
