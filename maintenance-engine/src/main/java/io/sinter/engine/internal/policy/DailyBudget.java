package io.sinter.engine.internal.policy;

/** How many bytes may be rewritten in a day. */
public record DailyBudget(long bytes) {
  public static final DailyBudget NONE = new DailyBudget(Long.MAX_VALUE);

  static DailyBudget parse(String text) {
    if (Units.normalize(text).equals("none")) {
      return NONE;
    }
    long bytes = Units.parseSize(text);
    if (bytes < 1024) {
      throw Units.unreadable(
          text, "a budget of 1KB or more", "Give a unit, as in 500GB, or use \"none\".");
    }
    return new DailyBudget(bytes);
  }
}
