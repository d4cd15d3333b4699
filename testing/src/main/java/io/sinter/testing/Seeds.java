package io.sinter.testing;

import java.util.stream.LongStream;

/**
 * The seeds of a randomised test. A plain {@code mvn verify} tries the first few. The profile
 * {@code outside}, and a test that is named with {@code -Dtest}, try them all.
 */
public final class Seeds {
  private Seeds() {}

  /** {@code -Dseeds} and {@code -Dfirst-seed} override it. */
  public static LongStream range(int few, int all) {
    long first = Long.getLong("first-seed", 0);
    return LongStream.range(first, first + Long.getLong("seeds", count(few, all)));
  }

  public static int count(int few, int all) {
    return Boolean.getBoolean("sinter.test.few-seeds") ? few : all;
  }
}
