package io.sinter.engine.internal.columnar;

/** Encodes Parquet's hybrid of run lengths and bit packing. */
final class RleEncoder {
  private static final int GROUP = 8;

  /** With more groups a run's header would need a second byte. */
  private static final int MAX_PACKED = 63 * GROUP;

  /** Two numbers of this width fit into a long behind seven bits. */
  private static final int MAX_PAIRED_WIDTH = 28;

  private RleEncoder() {}

  static void encode(int[] numbers, int count, int width, ByteArrayBuilder output) {
    int pending = 0;
    int next = 0;
    while (next + GROUP <= count) {
      int value = numbers[next];
      int end = next + 1;
      if (numbers[next + GROUP - 1] == value) {
        while (end < count && numbers[end] == value) {
          end++;
        }
      }
      if (end - next >= GROUP) {
        pack(numbers, pending, next, width, output);
        run(value, end - next, width, output);
        next = end;
        pending = end;
      } else {
        next += GROUP;
      }
    }
    pack(numbers, pending, count, width, output);
  }

  static void run(int value, int count, int width, ByteArrayBuilder output) {
    output.addVarint(count << 1);
    for (int shift = 0; shift < width; shift += 8) {
      output.addByte(value >>> shift);
    }
  }

  private static void pack(int[] numbers, int from, int to, int width, ByteArrayBuilder output) {
    for (int start = from; start < to; start += MAX_PACKED) {
      int end = Math.min(to, start + MAX_PACKED);
      int groups = (end - start + GROUP - 1) / GROUP;
      output.addByte(groups << 1 | 1);
      packBits(numbers, start, end, width, groups * width, output);
    }
  }

  private static void packBits(
      int[] numbers, int from, int to, int width, int length, ByteArrayBuilder output) {
    byte[] array = output.reserve(length + Long.BYTES);
    int offset = output.size;
    int index = from;
    if (width <= Byte.SIZE) {
      for (; index + GROUP <= to; index += GROUP, offset += width) {
        long low = pair(numbers, index, width) | pair(numbers, index + 2, width) << (2 * width);
        long high =
            pair(numbers, index + 4, width) | pair(numbers, index + 6, width) << (2 * width);
        ByteArrayBuilder.setLong(array, offset, low | high << (4 * width));
      }
    }
    // Each store is whole, and the next one overlaps it, so that no branch depends on the width.
    long word = 0;
    int bits = 0;
    while (index < to) {
      boolean two = width <= MAX_PAIRED_WIDTH && index + 1 < to;
      word |= (two ? pair(numbers, index, width) : numbers[index]) << bits;
      bits += two ? 2 * width : width;
      index += two ? 2 : 1;
      ByteArrayBuilder.setLong(array, offset, word);
      offset += bits >>> 3;
      word >>>= bits & ~7;
      bits &= 7;
    }
    output.size += length;
    for (; offset < output.size; offset++, word >>>= 8) {
      array[offset] = (byte) word;
    }
  }

  private static long pair(int[] numbers, int index, int width) {
    return numbers[index] | (long) numbers[index + 1] << width;
  }
}
