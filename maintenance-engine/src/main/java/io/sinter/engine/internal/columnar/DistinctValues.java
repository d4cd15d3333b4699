package io.sinter.engine.internal.columnar;

import java.util.OptionalDouble;

/**
 * Estimates how many values a column has in all, from how often its first ones repeat. Where values
 * are drawn from a fixed set, the share of repeats is the share of the set that has been seen.
 */
final class DistinctValues {
  /** Fewer would leave the estimate to chance. */
  private static final int MIN_REPEATS = 100;

  /** Where values repeat only beside each other, the second half's estimate is thrice the first. */
  private static final double MAX_DRIFT = 1.3;

  private DistinctValues() {}

  /**
   * Empty unless the two halves of the sample agree.
   *
   * @param ids of a dictionary that numbers the values in the order of their first use
   */
  static OptionalDouble estimate(int[] ids, int count) {
    int half = count / 2;
    int early = distinct(ids, half);
    int all = distinct(ids, 2 * half);
    int earlyRepeats = half - early;
    int lateRepeats = half - (all - early);
    if (Math.min(earlyRepeats, lateRepeats) < MIN_REPEATS) {
      return OptionalDouble.empty();
    }
    double first = early / 2.0 * half / earlyRepeats;
    double second = (early + all) / 2.0 * half / lateRepeats;
    return second <= MAX_DRIFT * first ? OptionalDouble.of(second) : OptionalDouble.empty();
  }

  private static int distinct(int[] ids, int count) {
    int highest = -1;
    for (int index = 0; index < count; index++) {
      highest = Math.max(highest, ids[index]);
    }
    return highest + 1;
  }
}
