package io.sinter.engine.internal.columnar;

/** The values of a page, in order. Slices last until the next call. */
interface ValueSource {
  /** About the most bytes that a source gives at once, unless one value is larger. */
  int PIECE_BYTES = 256 << 10;

  /** The most values to ask for next. */
  int maxCount();

  ValueVector read(int count);
}
