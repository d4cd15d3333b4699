package io.sinter.engine.columnar;

import java.util.Arrays;

/**
 * Values of one column, none of them null. Booleans, integers and the bits of floating-point
 * numbers are sign-extended longs. Other types are slices of one array.
 */
final class Values {
  private final boolean isBytes;
  private final boolean prefixed;

  /** Slices that were added lie here in Parquet's plain encoding. */
  final Bytes data = new Bytes();

  long[] numbers = new long[0];
  int[] starts = new int[0];
  int[] lengths = new int[0];
  int count;

  Values(Leaf leaf) {
    this.isBytes = leaf.isBytes();
    this.prefixed = leaf.width() == 0;
  }

  void clear() {
    truncate(0);
  }

  /** Keeps only the first of the values that were added. */
  void truncate(int kept) {
    count = kept;
    data.size = isBytes && kept > 0 ? starts[kept - 1] + lengths[kept - 1] : 0;
  }

  void reserve(int more) {
    int capacity = isBytes ? starts.length : numbers.length;
    if (count + more > capacity) {
      capacity = Math.max(count + more, capacity * 2);
      if (isBytes) {
        starts = Arrays.copyOf(starts, capacity);
        lengths = Arrays.copyOf(lengths, capacity);
      } else {
        numbers = Arrays.copyOf(numbers, capacity);
      }
    }
  }

  void add(long number) {
    reserve(1);
    numbers[count++] = number;
  }

  void add(byte[] bytes, int start, int length) {
    reserve(1);
    if (prefixed) {
      data.addInt(length);
    }
    starts[count] = data.size;
    lengths[count++] = length;
    data.add(bytes, start, length);
  }

  void add(Values source, int index) {
    if (isBytes) {
      add(source.data.array, source.starts[index], source.lengths[index]);
    } else {
      add(source.numbers[index]);
    }
  }

  void addRange(Values source, int from, int to) {
    reserve(to - from);
    if (isBytes) {
      for (int index = from; index < to; index++) {
        add(source.data.array, source.starts[index], source.lengths[index]);
      }
    } else {
      System.arraycopy(source.numbers, from, numbers, count, to - from);
      count += to - from;
    }
  }

  /** Adds the entries of a dictionary that a range of {@code ids} names. */
  void addEntries(Values dictionary, int[] ids, int from, int to) {
    reserve(to - from);
    if (isBytes) {
      for (int index = from; index < to; index++) {
        add(dictionary.data.array, dictionary.starts[ids[index]], dictionary.lengths[ids[index]]);
      }
    } else {
      long[] entries = dictionary.numbers;
      long[] target = numbers;
      int shift = count - from;
      for (int index = from; index < to; index++) {
        target[index + shift] = entries[ids[index]];
      }
      count += to - from;
    }
  }

  void move(int from, int to, int length) {
    if (isBytes) {
      System.arraycopy(starts, from, starts, to, length);
      System.arraycopy(lengths, from, lengths, to, length);
    } else {
      System.arraycopy(numbers, from, numbers, to, length);
    }
  }

  boolean matches(int index, byte[] bytes, int start, int length) {
    int own = starts[index];
    return Arrays.equals(data.array, own, own + lengths[index], bytes, start, start + length);
  }

  byte[] copyOf(int index) {
    return Arrays.copyOfRange(data.array, starts[index], starts[index] + lengths[index]);
  }
}
