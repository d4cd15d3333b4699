package io.sinter.engine.internal.statistics;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The smallest hashes of a column's values, in the compact form of Apache DataSketches. That
 * library serves only in tests, because none of its releases runs on both Java 17 and Java 25.
 */
final class ThetaSketch {
  /**
   * Its standard error is 0.55%, so that 3% is out of reach even beside the drift that is allowed.
   * Spark and Trino keep 4,096, with 1.6%, and a union of any two sizes is valid.
   */
  static final int ENTRIES = 1 << 15;

  static final int MAX_BYTES = (3 + ENTRIES) * Long.BYTES;
  static final ThetaSketch EMPTY = new ThetaSketch(Long.MAX_VALUE, new long[0]);

  private static final byte VERSION = 3;
  private static final byte COMPACT_FAMILY = 3;
  private static final byte READ_ONLY_COMPACT_ORDERED = 0x1a;
  private static final byte IS_EMPTY = 0x04;
  private static final byte IS_SINGLE = 0x20;
  private static final short SEED_HASH = (short) 0x93cc;

  /** Every hash of the column that is below this is in {@link #hashes}. */
  private final long theta;

  private final long[] hashes;

  private ThetaSketch(long theta, long[] hashes) {
    this.theta = theta;
    this.hashes = hashes;
  }

  /** Of the first {@code count} hashes, which must be distinct, ascending and below theta. */
  static ThetaSketch of(long theta, long[] hashes, int count) {
    return new ThetaSketch(
        count > ENTRIES ? hashes[ENTRIES] : theta, Arrays.copyOf(hashes, Math.min(count, ENTRIES)));
  }

  /** Reads what {@link #toBytes} wrote, and throws for anything else. */
  static ThetaSketch fromBytes(ByteBuffer stored) {
    ByteBuffer bytes = stored.slice().order(ByteOrder.LITTLE_ENDIAN);
    int preamble = bytes.hasRemaining() ? bytes.get(0) : 0;
    int count = bytes.remaining() / Long.BYTES - preamble;
    if (preamble >= 1 && preamble <= 3 && count >= 0) {
      long theta = preamble == 3 ? bytes.getLong(2 * Long.BYTES) : Long.MAX_VALUE;
      long[] hashes = new long[count];
      bytes.asLongBuffer().get(preamble, hashes);
      boolean ascending = true;
      for (int index = 0; index < count; index++) {
        ascending &= hashes[index] > (index == 0 ? 0 : hashes[index - 1]) && hashes[index] < theta;
      }
      ThetaSketch sketch = of(theta, hashes, count);
      if (ascending && (count == ENTRIES || preamble < 3) && sketch.toBytes().equals(bytes)) {
        return sketch;
      }
    }
    throw new IllegalArgumentException("it is not a Theta sketch as Sinter writes them");
  }

  long theta() {
    return theta;
  }

  long estimate() {
    return (long) (hashes.length / (theta / (double) Long.MAX_VALUE));
  }

  ThetaSketch union(ThetaSketch other) {
    long limit = Math.min(theta, other.theta);
    long[] both = new long[Math.min(ENTRIES + 1, hashes.length + other.hashes.length)];
    int count = 0;
    for (int own = 0, theirs = 0; count < both.length; count++) {
      long left = own < hashes.length ? hashes[own] : limit;
      long right = theirs < other.hashes.length ? other.hashes[theirs] : limit;
      both[count] = Math.min(left, right);
      if (both[count] >= limit) {
        break;
      }
      own += left <= right ? 1 : 0;
      theirs += right <= left ? 1 : 0;
    }
    return of(limit, both, count);
  }

  ByteBuffer toBytes() {
    int count = hashes.length;
    int preamble = theta < Long.MAX_VALUE ? 3 : count > 1 ? 2 : 1;
    int flags = preamble > 1 ? 0 : count == 0 ? IS_EMPTY : IS_SINGLE;
    ByteBuffer bytes =
        ByteBuffer.allocate((preamble + count) * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put((byte) preamble).put(VERSION).put(COMPACT_FAMILY).putShort((short) 0);
    bytes.put((byte) (READ_ONLY_COMPACT_ORDERED | flags));
    bytes.putShort(flags == IS_EMPTY ? 0 : SEED_HASH);
    if (preamble > 1) {
      // The second is the probability with which values were sampled beforehand.
      bytes.putInt(count).putFloat(1);
    }
    if (preamble > 2) {
      bytes.putLong(theta);
    }
    bytes.asLongBuffer().put(hashes);
    return bytes.rewind();
  }
}
