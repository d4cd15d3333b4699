package io.sinter.engine.internal.columnar;

/** A position in part of an array. Reading past the end of that part is a corrupt input. */
final class ByteCursor {
  final byte[] array;
  final int end;
  int position;

  ByteCursor(byte[] array, int start, int length) {
    this.array = array;
    this.position = start;
    this.end = start + length;
  }

  static ByteCursor empty() {
    return new ByteCursor(new byte[0], 0, 0);
  }

  int remaining() {
    return end - position;
  }

  /** Passes over some bytes, and gives the offset of the first. */
  int take(long length) {
    if (length < 0 || length > remaining()) {
      throw new BadInputException("a page ends before its values do");
    }
    int start = position;
    position += (int) length;
    return start;
  }

  ByteCursor slice(int length) {
    return new ByteCursor(array, take(length), length);
  }

  int readByte() {
    return array[take(1)] & 0xff;
  }

  int readInt() {
    return ByteArrayBuilder.intAt(array, take(Integer.BYTES));
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new BadInputException("a number in a page has no end");
  }

  long readZigZag() {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }

  /** The 64 bits from an offset on, with zeros past the end of the array. */
  long wordAt(int offset) {
    if (offset <= array.length - Long.BYTES) {
      return ByteArrayBuilder.longAt(array, offset);
    }
    long word = 0;
    for (int index = array.length - 1; index >= offset; index--) {
      word = word << 8 | (array[index] & 0xff);
    }
    return word;
  }
}
