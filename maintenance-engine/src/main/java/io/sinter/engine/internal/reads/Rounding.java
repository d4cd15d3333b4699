package io.sinter.engine.internal.reads;

import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/** Means and estimates, with no more digits than they deserve. */
public final class Rounding {
  private static final MathContext DIGITS = new MathContext(4);

  private Rounding() {}

  public static double rounded(double value) {
    return BigDecimal.valueOf(value).round(DIGITS).doubleValue();
  }

  /** Null if there is nothing to take the mean of. */
  public static @Nullable Double mean(double sum, double count) {
    return count > 0 ? rounded(sum / count) : null;
  }

  /** Such as "75%". */
  public static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
