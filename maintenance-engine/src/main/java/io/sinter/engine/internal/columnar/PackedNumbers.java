package io.sinter.engine.internal.columnar;

/**
 * Numbers in an array of bytes, each as its distance from a base, in whole bytes and without the
 * low bits that all of them share.
 */
final class PackedNumbers {
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES + 2;

  private final byte[] bytes;
  private final int start;
  private final int width;
  private final int shift;
  private final long base;
  private final long mask;

  /** The offset of what follows these numbers. */
  final int end;

  /** Numbers that have been measured, and are yet to be written. */
  static final class Packing {
    static final Packing NONE = constant(0);

    private final long[] numbers;
    private final int from;
    private final int count;
    private final long base;
    private final int width;
    private final int shift;

    /** It measures from the first number, which is quicker than to find the least. */
    Packing(long[] numbers, int from, int to) {
      long first = from == to ? 0 : numbers[from];
      long differing = 0;
      long reach = 0;
      for (int index = from; index < to; index++) {
        long distance = numbers[index] - first;
        differing |= distance;
        reach |= distance ^ (distance >> 63);
      }
      int bits = Long.SIZE - Long.numberOfLeadingZeros(reach);
      this.numbers = numbers;
      this.from = from;
      this.count = to - from;
      this.shift = differing == 0 ? 0 : Long.numberOfTrailingZeros(differing);
      this.base = differing == 0 ? first : first - (1L << bits);
      this.width = differing == 0 ? 0 : (bits - shift) / Byte.SIZE + 1;
    }

    static Packing constant(long number) {
      return new Packing(new long[] {number}, 0, 1);
    }

    int bytes() {
      return HEADER_BYTES + Math.multiplyExact(count, width);
    }

    /** Gives the offset of what follows. It may overwrite eight bytes there. */
    int writeTo(byte[] array, int offset) {
      ByteArrayBuilder.setLong(array, offset, base);
      ByteArrayBuilder.setInt(array, offset + Long.BYTES, count);
      int at = offset + HEADER_BYTES;
      array[at - 2] = (byte) shift;
      array[at - 1] = (byte) width;
      // Each store is whole, and the next one overlaps it.
      for (int index = from, to = width == 0 ? from : from + count; index < to; index++) {
        ByteArrayBuilder.setLong(array, at, (numbers[index] - base) >>> shift);
        at += width;
      }
      return at;
    }
  }

  /** The array must go on for eight bytes past the numbers. */
  PackedNumbers(byte[] bytes, int offset) {
    this.bytes = bytes;
    this.start = offset + HEADER_BYTES;
    this.base = ByteArrayBuilder.longAt(bytes, offset);
    this.shift = bytes[start - 2];
    this.width = bytes[start - 1];
    this.mask = width == Long.BYTES ? -1 : (1L << (Byte.SIZE * width)) - 1;
    this.end = start + width * ByteArrayBuilder.intAt(bytes, offset + Long.BYTES);
  }

  /** If all are equal, any index gives that number. */
  long get(int index) {
    return base + ((ByteArrayBuilder.longAt(bytes, start + index * width) & mask) << shift);
  }

  int getInt(int index) {
    return (int) get(index);
  }

  /** Puts {@code count} numbers from {@code first} on where the next of {@code ranks} say. */
  void scatter(int first, int count, int[] ranks, int firstRank, long[] target) {
    int at = start + first * width;
    for (int rank = firstRank; rank < firstRank + count; rank++) {
      target[ranks[rank]] = base + ((ByteArrayBuilder.longAt(bytes, at) & mask) << shift);
      at += width;
    }
  }

  boolean allEqual(long number) {
    return width == 0 && base == number;
  }
}
