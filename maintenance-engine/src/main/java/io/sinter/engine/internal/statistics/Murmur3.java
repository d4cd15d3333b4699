package io.sinter.engine.internal.statistics;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The first half of the 128-bit MurmurHash3, with the default seed of Apache DataSketches. It
 * allocates nothing, since it runs for each value of a table.
 */
final class Murmur3 {
  private static final long SEED = 9001;
  private static final long C1 = 0x87c37b91114253d5L;
  private static final long C2 = 0x4cf5ad432745937fL;
  private static final int BLOCK = 16;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Murmur3() {}

  /** Of up to eight bytes, the first of which is the lowest of {@code bytes}. */
  static long of(long bytes, int length) {
    return finish(SEED ^ mixLow(bytes), SEED, length);
  }

  static long of(byte[] bytes, int start, int length) {
    long low = SEED;
    long high = SEED;
    int end = start + length;
    int at = start;
    for (; end - at >= BLOCK; at += BLOCK) {
      low ^= mixLow((long) LONGS.get(bytes, at));
      low = (Long.rotateLeft(low, 27) + high) * 5 + 0x52dce729;
      high ^= mixHigh((long) LONGS.get(bytes, at + Long.BYTES));
      high = (Long.rotateLeft(high, 31) + low) * 5 + 0x38495ab5;
    }
    return finish(
        low ^ mixLow(word(bytes, at, end)),
        high ^ mixHigh(word(bytes, at + Long.BYTES, end)),
        length);
  }

  /** The eight bytes from {@code at}, with zeros from {@code end} on. */
  private static long word(byte[] bytes, int at, int end) {
    int count = Math.min(Long.BYTES, end - at);
    if (count <= 0) {
      return 0;
    } else if (bytes.length - at >= Long.BYTES) {
      return (long) LONGS.get(bytes, at) & (-1L >>> (Long.SIZE - count * Byte.SIZE));
    }
    long word = 0;
    for (int index = count - 1; index >= 0; index--) {
      word = (word << Byte.SIZE) | (bytes[at + index] & 0xff);
    }
    return word;
  }

  private static long mixLow(long word) {
    return Long.rotateLeft(word * C1, 31) * C2;
  }

  private static long mixHigh(long word) {
    return Long.rotateLeft(word * C2, 33) * C1;
  }

  private static long finish(long low, long high, int length) {
    long first = (low ^ length) + (high ^ length);
    return avalanche(first) + avalanche((high ^ length) + first);
  }

  private static long avalanche(long word) {
    long mixed = (word ^ (word >>> 33)) * 0xff51afd7ed558ccdL;
    mixed = (mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L;
    return mixed ^ (mixed >>> 33);
  }
}
