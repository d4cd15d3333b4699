package io.sinter.engine.internal.columnar;

/** The arrays in which one thread works on one column, and which it passes on to the next. */
final class SortBuffers {
  /** What {@link #numbers} and {@link #definitions} take for each row. */
  static final int ROW_BYTES = 2 * Long.BYTES;

  private final ByteArrayBuilder data = new ByteArrayBuilder();
  private long[] numbers = new long[0];
  private long[] definitions = new long[0];
  private long[] offsets = new long[0];

  long[] numbers(int count) {
    numbers = atLeast(numbers, count);
    return numbers;
  }

  long[] definitions(int count) {
    definitions = atLeast(definitions, count);
    return definitions;
  }

  long[] offsets(int count) {
    offsets = atLeast(offsets, count);
    return offsets;
  }

  ByteArrayBuilder emptyData() {
    data.size = 0;
    return data;
  }

  private static long[] atLeast(long[] array, int count) {
    return array.length < count ? new long[count + count / 8] : array;
  }
}
