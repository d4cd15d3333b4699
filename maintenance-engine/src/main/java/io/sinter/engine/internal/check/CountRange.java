package io.sinter.engine.internal.check;

/** A number of which only limits may be known. */
record CountRange(long least, long most) {
  static final CountRange ZERO = exactly(0);
  static final CountRange UNKNOWN = new CountRange(0, Long.MAX_VALUE);

  static CountRange exactly(long count) {
    return new CountRange(count, count);
  }

  static CountRange atMost(long count) {
    return new CountRange(0, count);
  }

  CountRange plus(CountRange other) {
    return new CountRange(sum(least, other.least), sum(most, other.most));
  }

  /** After up to {@code gone} have left. */
  CountRange minusAtMost(long gone) {
    return new CountRange(Math.max(0, least - gone), most);
  }

  boolean mayEqual(CountRange other) {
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
