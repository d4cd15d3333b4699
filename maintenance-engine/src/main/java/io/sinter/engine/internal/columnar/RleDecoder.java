package io.sinter.engine.internal.columnar;

import java.util.Arrays;

/** Decodes Parquet's hybrid of run lengths and bit packing, many numbers at a time. */
final class RleDecoder {
  private final ByteCursor input;
  private final int width;
  private int left;
  private boolean packed;
  private int repeatedValue;
  private long bit;

  RleDecoder(ByteCursor input, int width) {
    if (width > Integer.SIZE) {
      throw new BadInputException("a page packs numbers of " + width + " bits");
    }
    this.input = input;
    this.width = width;
  }

  /** Reads the deprecated {@code BIT_PACKED} encoding, which begins at the highest bit. */
  static RleDecoder ofBitPacked(ByteCursor page, int count, int width) {
    int start = page.take(((long) count * width + 7) / Byte.SIZE);
    ByteArrayBuilder run = new ByteArrayBuilder();
    int groups = (count + 7) / Byte.SIZE;
    run.addVarint(groups << 1 | 1);
    byte[] array = run.reserve(groups * width);
    for (long bit = 0; bit < (long) count * width; bit++) {
      int value = page.array[start + (int) (bit >>> 3)] >> (7 - (int) (bit & 7)) & 1;
      long target = bit - bit % width + width - 1 - bit % width;
      array[run.size + (int) (target >>> 3)] |= (byte) (value << (int) (target & 7));
    }
    return new RleDecoder(new ByteCursor(array, 0, run.size + groups * width), width);
  }

  static int widthOf(int maximum) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(maximum);
  }

  /** Passes over the next numbers if one run shows that they all equal {@code value}. */
  boolean skipRun(int value, int count) {
    if (left == 0) {
      nextRun();
    }
    boolean skips = !packed && repeatedValue == value && left >= count;
    left -= skips ? count : 0;
    return skips;
  }

  void read(int[] target, int from, int to) {
    for (int next = from; next < to; ) {
      if (left == 0) {
        nextRun();
      }
      int count = Math.min(left, to - next);
      if (packed) {
        unpack(target, next, next + count);
      } else {
        Arrays.fill(target, next, next + count, repeatedValue);
      }
      left -= count;
      next += count;
    }
  }

  private void unpack(int[] target, int from, int to) {
    int bits = width;
    long mask = (1L << bits) - 1;
    long position = bit;
    bit += (long) bits * (to - from);
    byte[] array = input.array;
    if ((bit >>> 3) + Long.BYTES <= array.length) {
      for (int index = from; index < to; index++, position += bits) {
        target[index] =
            (int)
                (ByteArrayBuilder.longAt(array, (int) (position >>> 3)) >>> (position & 7) & mask);
      }
    } else {
      for (int index = from; index < to; index++, position += bits) {
        target[index] = (int) (input.wordAt((int) (position >>> 3)) >>> (position & 7) & mask);
      }
    }
  }

  private void nextRun() {
    long header = input.readVarint();
    long count = Math.min(header >>> 1, Integer.MAX_VALUE);
    packed = (header & 1) == 1;
    if (packed) {
      // Some writers leave out the padding of a page's last run.
      long length = Math.min(count * width, input.remaining());
      bit = input.take(length) * 8L;
      left = (int) Math.min(width == 0 ? count * 8 : length * 8 / width, Integer.MAX_VALUE);
    } else {
      left = (int) count;
      repeatedValue = 0;
      for (int shift = 0; shift < width; shift += 8) {
        repeatedValue |= input.readByte() << shift;
      }
    }
  }
}
