package io.sinter.engine.internal.columnar;

/** Numbers in an array of bytes, each as its distance from the least, in the fewest whole bytes. */
final class PackedNumbers {
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES + 1;

  private final byte[] bytes;
  private final int start;
  private final int width;
  private final long least;
  private final long mask;

  /** The offset of what follows these numbers. */
  final int end;

  /** The array must go on for eight bytes past the numbers. */
  PackedNumbers(byte[] bytes, int offset) {
    this.bytes = bytes;
    this.start = offset + HEADER_BYTES;
    this.least = ByteArrayBuilder.longAt(bytes, offset);
    this.width = bytes[start - 1];
    this.mask = width == Long.BYTES ? -1 : (1L << (Byte.SIZE * width)) - 1;
    this.end = start + width * ByteArrayBuilder.intAt(bytes, offset + Long.BYTES);
  }

  static void write(long[] numbers, int count, ByteArrayBuilder output) {
    long least = count == 0 ? 0 : numbers[0];
    long most = least;
    for (int index = 1; index < count; index++) {
      least = Math.min(least, numbers[index]);
      most = Math.max(most, numbers[index]);
    }
    int width = (Long.SIZE - Long.numberOfLeadingZeros(most - least) + 7) / Byte.SIZE;
    byte[] array = output.reserve(HEADER_BYTES + Math.multiplyExact(count, width) + Long.BYTES);
    ByteArrayBuilder.setLong(array, output.size, least);
    output.size += Long.BYTES;
    output.addInt(count);
    output.addByte(width);
    int start = output.size;
    // Each store is whole, and the next one overlaps it.
    for (int index = 0; width > 0 && index < count; index++) {
      ByteArrayBuilder.setLong(array, start + index * width, numbers[index] - least);
    }
    output.size += count * width;
  }

  /** If all are equal, any index gives that number. */
  long get(int index) {
    return least + (ByteArrayBuilder.longAt(bytes, start + index * width) & mask);
  }

  int getInt(int index) {
    return (int) get(index);
  }

  boolean allEqual(long number) {
    return width == 0 && least == number;
  }
}
