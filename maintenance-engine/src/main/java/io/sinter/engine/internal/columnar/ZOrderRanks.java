package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Says how far through a column's rows a value lies, by a sample. Ranks are spread evenly however
 * small, skewed or alike the values are, so each of their bits halves the rows.
 */
final class ZOrderRanks {
  private static final int BITS = 16;

  /** The sample's distinct values, in order. */
  private final byte[][] values;

  /** The rank of what lies below the first value, of that value, of what follows it, and so on. */
  private final int[] ranks;

  /** Takes values as {@link SortKeyField} writes them, or their beginnings. */
  ZOrderRanks(List<byte[]> sample) {
    List<byte[]> sorted = sample.stream().sorted(Arrays::compareUnsigned).toList();
    List<byte[]> distinct = new ArrayList<>();
    this.ranks = new int[2 * sorted.size() + 1];
    for (int from = 0, to = 0; from < sorted.size(); from = to) {
      while (to < sorted.size() && Arrays.equals(sorted.get(from), sorted.get(to))) {
        to++;
      }
      distinct.add(sorted.get(from));
      ranks[2 * distinct.size() - 1] = scaled((from + to) / 2.0, sorted.size());
      ranks[2 * distinct.size()] = scaled(to, sorted.size());
    }
    this.values = distinct.toArray(byte[][]::new);
  }

  /** A number of two bytes. */
  int rankOf(byte[] key, int from, int to) {
    int low = 0;
    int high = values.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      byte[] value = values[middle];
      int order = Arrays.compareUnsigned(value, 0, value.length, key, from, to);
      if (order == 0) {
        return ranks[2 * middle + 1];
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return ranks[2 * low];
  }

  private static int scaled(double position, int size) {
    return (int) Math.min((1 << BITS) - 1, position / size * (1 << BITS));
  }
}
