package io.sinter.engine.internal.columnar;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Values of one column, none of them null. Booleans, integers and the bits of floating-point
 * numbers are sign-extended longs. Other types are slices of one array.
 */
final class ValueVector {
  private final boolean isBytes;
  private final boolean prefixed;

  /** Slices that were added lie here in Parquet's plain encoding. */
  final ByteArrayBuilder data = new ByteArrayBuilder();

  long[] numbers = new long[0];
  int[] starts = new int[0];
  int[] lengths = new int[0];
  int count;

  /** Whether each slice lies behind its length, where the plain encoding has one. */
  boolean plain = true;

  ValueVector(LeafColumn leaf) {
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

  /** Lets go of the room that the values do not need. */
  void trim() {
    if (isBytes) {
      data.array = data.copy();
      starts = Arrays.copyOf(starts, count);
      lengths = Arrays.copyOf(lengths, count);
    } else {
      numbers = Arrays.copyOf(numbers, count);
    }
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

  void add(ValueVector source, int index) {
    if (isBytes) {
      add(source.data.array, source.starts[index], source.lengths[index]);
    } else {
      add(source.numbers[index]);
    }
  }

  void addRange(ValueVector source, int from, int to) {
    reserve(to - from);
    if (isBytes && source.plain) {
      addRuns(source, from, to);
    } else if (isBytes) {
      for (int index = from; index < to; index++) {
        add(source, index);
      }
    } else {
      System.arraycopy(source.numbers, from, numbers, count, to - from);
      count += to - from;
    }
  }

  /** Copies neighbouring slices at one go, lengths and all. */
  private void addRuns(ValueVector source, int from, int to) {
    int prefix = prefixed ? Integer.BYTES : 0;
    for (int index = from; index < to; ) {
      int start = source.starts[index] - prefix;
      int shift = data.size - start;
      int end = start;
      for (; index < to && source.starts[index] == end + prefix; index++) {
        starts[count] = end + prefix + shift;
        lengths[count++] = source.lengths[index];
        end += prefix + source.lengths[index];
      }
      data.add(source.data.array, start, end - start);
    }
  }

  /** Adds a range of a batch's values. */
  void addFrom(ColumnBatch batch, int from, int to) {
    if (batch.indexed) {
      addEntries(batch.values, batch.ids, from, to);
    } else {
      addRange(batch.values, from, to);
    }
  }

  /** Adds the entries of a dictionary that a range of {@code ids} names. */
  void addEntries(ValueVector dictionary, int[] ids, int from, int to) {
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

  long heldBytes() {
    return data.array.length + (long) Long.BYTES * (numbers.length + starts.length);
  }

  /** Writes the values that were added. */
  void writePlain(LeafColumn leaf, ByteArrayBuilder output) {
    if (isBytes) {
      output.add(data.array, 0, data.size);
      return;
    }
    int width = leaf.width();
    int length = width == 1 ? (count + 7) / Byte.SIZE : count * width;
    byte[] array = output.reserve(length);
    int start = output.size;
    output.size += length;
    if (width == Long.BYTES) {
      ByteBuffer.wrap(array, start, length)
          .order(ByteOrder.LITTLE_ENDIAN)
          .asLongBuffer()
          .put(numbers, 0, count);
    } else if (width == Integer.BYTES) {
      for (int index = 0; index < count; index++) {
        ByteArrayBuilder.setInt(array, start + index * Integer.BYTES, (int) numbers[index]);
      }
    } else {
      Arrays.fill(array, start, start + length, (byte) 0);
      for (int index = 0; index < count; index++) {
        array[start + (index >>> 3)] |= (byte) (numbers[index] << (index & 7));
      }
    }
  }

  byte[] copyOf(int index) {
    return Arrays.copyOfRange(data.array, starts[index], starts[index] + lengths[index]);
  }
}
