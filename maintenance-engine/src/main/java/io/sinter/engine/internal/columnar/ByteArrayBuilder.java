package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.HashCommon;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes, and little-endian access to any array. */
final class ByteArrayBuilder {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] array = new byte[0];
  int size;

  static int intAt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  static long longAt(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  static void setInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  static void setLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  static long hash(byte[] bytes, int start, int length) {
    long hash = length;
    int end = start + length;
    int offset = start;
    for (; offset + Long.BYTES <= end; offset += Long.BYTES) {
      hash = mix(hash ^ longAt(bytes, offset));
    }
    long tail = 0;
    for (; offset < end; offset++) {
      tail = tail << 8 | (bytes[offset] & 0xff);
    }
    return mix(mix(hash) ^ tail);
  }

  static long mix(long value) {
    return HashCommon.mix(value);
  }

  /** Makes room for more bytes, and gives the array that has it. */
  byte[] reserve(int more) {
    int needed = Math.addExact(size, more);
    if (needed > array.length) {
      array = Arrays.copyOf(array, Math.max(needed, array.length + array.length / 2));
    }
    return array;
  }

  void add(byte[] bytes, int start, int length) {
    System.arraycopy(bytes, start, reserve(length), size, length);
    size += length;
  }

  void addByte(int value) {
    reserve(1)[size++] = (byte) value;
  }

  void addInt(int value) {
    setInt(reserve(Integer.BYTES), size, value);
    size += Integer.BYTES;
  }

  void addVarint(int value) {
    int rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      addByte(rest | 0x80);
    }
    addByte(rest);
  }

  byte[] copy() {
    return Arrays.copyOf(array, size);
  }
}
