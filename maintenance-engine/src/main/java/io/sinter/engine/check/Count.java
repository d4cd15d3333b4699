package io.sinter.engine.check;

/** A number of which only limits may be known. */
record Count(long least, long most) {
  static final Count ZERO = exactly(0);
  static final Count UNKNOWN = new Count(0, Long.MAX_VALUE);

  static Count exactly(long count) {
    return new Count(count, count);
  }

  static Count atMost(long count) {
    return new Count(0, count);
  }

  Count plus(Count other) {
    return new Count(sum(least, other.least), sum(most, other.most));
  }

  /** After up to {@code gone} have left. */
  Count lessUpTo(long gone) {
    return new Count(Math.max(0, least - gone), most);
  }

  boolean mayEqual(Count other) {
    return least <= other.most && other.least <= most;
  }

  @Override
  public String toString() {
    if (least == most) {
      return String.valueOf(least);
    }
    return most == Long.MAX_VALUE ? "at least " + least : least + " to " + most;
  }

  private static long sum(long one, long other) {
    return one > Long.MAX_VALUE - Math.max(0, other) ? Long.MAX_VALUE : one + other;
  }
}
