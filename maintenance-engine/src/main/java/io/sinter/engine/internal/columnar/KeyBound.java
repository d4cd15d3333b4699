package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A place in the order of a sort. It ends with a row's origin, so that it can lie between rows with
 * equal keys. The key is divided as in a {@link SortBlock}, and need not be that of any row.
 */
final class KeyBound implements Comparable<KeyBound> {
  private final long high;
  private final long low;
  private final byte[] rest;
  private final long origin;

  KeyBound(ByteArrayBuilder key, long origin) {
    byte[] bytes = key.reserve(SortKeys.HEAD_BYTES);
    this.high = BlockColumn.prefixOf(bytes, 0, key.size);
    this.low = BlockColumn.prefixOf(bytes, Long.BYTES, key.size - Long.BYTES);
    this.rest =
        Arrays.copyOfRange(bytes, SortKeys.HEAD_BYTES, Math.max(SortKeys.HEAD_BYTES, key.size));
    this.origin = origin;
  }

  /** The rows from one bound up to another. Null stands for the beginning or the end. */
  record Range(@Nullable KeyBound from, @Nullable KeyBound to) {
    static final Range ALL = new Range(null, null);

    boolean contains(SortBlock block, int row) {
      return (from == null || !from.isAfter(block, row)) && (to == null || to.isAfter(block, row));
    }
  }

  @Override
  public int compareTo(KeyBound other) {
    int order = compareHead(other.high, other.low);
    order = order != 0 ? order : Arrays.compareUnsigned(rest, other.rest);
    return order != 0 ? order : Long.compare(origin, other.origin);
  }

  private boolean isAfter(SortBlock block, int row) {
    int order = compareHead(block.keyHighs.get(row), block.keyLows.get(row));
    if (order == 0) {
      BlockColumn rests = block.keyRests;
      order =
          Arrays.compareUnsigned(
              rest, 0, rest.length, rests.bytes, rests.start(row), rests.start(row + 1));
    }
    return order != 0 ? order > 0 : origin > block.origins.get(row);
  }

  private int compareHead(long otherHigh, long otherLow) {
    return high != otherHigh
        ? Long.compareUnsigned(high, otherHigh)
        : Long.compareUnsigned(low, otherLow);
  }
}
