package io.sinter.engine.check;

/** The values from one to another, both included, in the forms of {@link Meanings}. */
sealed interface Interval {
  /** No value, or every value. */
  enum Extent implements Interval {
    EMPTY,
    ALL
  }

  record Between(Object lower, Object upper) implements Interval {}

  default Interval span(Interval other) {
    if (this instanceof Between one && other instanceof Between two) {
      return new Between(
          Meanings.compare(one.lower(), two.lower()) <= 0 ? one.lower() : two.lower(),
          Meanings.compare(one.upper(), two.upper()) >= 0 ? one.upper() : two.upper());
    }
    return this == Extent.ALL || other == Extent.EMPTY ? this : other;
  }

  default boolean contains(Interval other) {
    if (this instanceof Between outer && other instanceof Between inner) {
      return Meanings.compare(outer.lower(), inner.lower()) <= 0
          && Meanings.compare(inner.upper(), outer.upper()) <= 0;
    }
    return this == Extent.ALL || other == Extent.EMPTY;
  }
}
