package io.sinter.engine.internal.check;

/** The values from one to another, both included, in the forms of {@link CanonicalValues}. */
sealed interface ValueRange {
  /** No value, or every value. */
  enum Extent implements ValueRange {
    EMPTY,
    ALL
  }

  record Between(Object lower, Object upper) implements ValueRange {}

  default ValueRange union(ValueRange other) {
    if (this instanceof Between one && other instanceof Between two) {
      return new Between(
          CanonicalValues.compare(one.lower(), two.lower()) <= 0 ? one.lower() : two.lower(),
          CanonicalValues.compare(one.upper(), two.upper()) >= 0 ? one.upper() : two.upper());
    }
    return this == Extent.ALL || other == Extent.EMPTY ? this : other;
  }

  default boolean contains(ValueRange other) {
    if (this instanceof Between outer && other instanceof Between inner) {
      return CanonicalValues.compare(outer.lower(), inner.lower()) <= 0
          && CanonicalValues.compare(inner.upper(), outer.upper()) <= 0;
    }
    return this == Extent.ALL || other == Extent.EMPTY;
  }
}
