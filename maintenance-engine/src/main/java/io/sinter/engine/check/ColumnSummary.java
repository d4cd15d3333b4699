package io.sinter.engine.check;

import io.sinter.engine.check.Interval.Extent;
import io.sinter.engine.rewrite.Source;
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
    Count entries, Count values, Count nulls, Count nans, Interval within, Interval reaching) {
  static final ColumnSummary NO_ROWS =
      new ColumnSummary(Count.ZERO, Count.ZERO, Count.ZERO, Count.ZERO, Extent.EMPTY, Extent.EMPTY);

  static final ColumnSummary UNKNOWN =
      new ColumnSummary(
          Count.UNKNOWN, Count.UNKNOWN, Count.UNKNOWN, Count.UNKNOWN, Extent.ALL, Extent.EMPTY);

  /** Takes a column's entries one by one. */
  static final class Tally {
    private long values;
    private long nulls;
    private long nans;
    private @Nullable Object least;
    private @Nullable Object greatest;

    /** {@code value} is in a form of {@link Meanings}. */
    void add(@Nullable Object value) {
      if (value == null) {
        nulls++;
        return;
      }
      values++;
      if (value instanceof Double number && number.isNaN()) {
        nans++;
      } else {
        least = least == null || Meanings.compare(value, least) < 0 ? value : least;
        greatest = greatest == null || Meanings.compare(value, greatest) > 0 ? value : greatest;
      }
    }

    ColumnSummary summary() {
      Interval bounds =
          least == null || greatest == null ? Extent.EMPTY : new Interval.Between(least, greatest);
      return new ColumnSummary(
          Count.exactly(values + nulls),
          Count.exactly(values),
          Count.exactly(nulls),
          Count.exactly(nans),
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
        within.span(other.within),
        reaching.span(other.reaching));
  }

  /** What still holds of a file's column once its deleted rows are gone. */
  ColumnSummary ofLiveRows(Source source, CheckedColumn column) {
    if (source.liveRows() == 0) {
      return NO_ROWS;
    } else if (source.deleted().isEmpty()) {
      return this;
    }
    long gone = column.repeats() ? Long.MAX_VALUE : source.deleted().getLongCardinality();
    return new ColumnSummary(
        entries.lessUpTo(gone),
        values.lessUpTo(gone),
        nulls.lessUpTo(gone),
        nans.lessUpTo(gone),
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
            && within instanceof Interval.Between bounds
            && Meanings.compare(bounds.lower(), bounds.upper()) == 0);
  }

  /**
   * Why outputs with that summary cannot hold the rows of inputs with this one. It names no value.
   */
  Optional<String> contradiction(ColumnSummary outputs) {
    return differ("nulls", nulls, outputs.nulls)
        .or(() -> differ("values", values, outputs.values))
        .or(() -> differ("entries", entries, outputs.entries))
        .or(() -> differ("NaNs", nans, outputs.nans))
        .or(
            () ->
                within.contains(outputs.reaching) && outputs.within.contains(reaching)
                    ? Optional.empty()
                    : Optional.of("its least or greatest value is not that of the inputs"));
  }

  private static Optional<String> differ(String what, Count inputs, Count outputs) {
    return inputs.mayEqual(outputs)
        ? Optional.empty()
        : Optional.of(
            "the inputs have %s %s in it, and the outputs %s".formatted(inputs, what, outputs));
  }
}
