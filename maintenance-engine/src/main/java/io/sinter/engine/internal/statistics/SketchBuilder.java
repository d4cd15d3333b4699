package io.sinter.engine.internal.statistics;

import io.sinter.engine.internal.columnar.ValueSet;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.Arrays;
import org.apache.iceberg.types.Type;

/** Sketches a column's values in Iceberg's single-value serialisation, as Puffin requires. */
final class SketchBuilder implements ValueSet {
  /** The most that a table of twice the sketch's size takes without growing. */
  private static final int MAX_HASHES = ThetaSketch.ENTRIES * 3 / 2;

  /** That table, and a copy of its hashes. */
  static final int MAX_BYTES = 4 * ThetaSketch.MAX_BYTES;

  private final boolean isDecimal;
  private final int width;
  private final LongOpenHashSet hashes = new LongOpenHashSet();
  private long theta;

  /** {@code theta} is that of the sketch which this one will join. */
  SketchBuilder(Type type, long theta) {
    this.isDecimal = type.typeId() == Type.TypeID.DECIMAL;
    this.width =
        switch (type.typeId()) {
          case BOOLEAN -> 1;
          case INTEGER, DATE, FLOAT -> Integer.BYTES;
          default -> Long.BYTES;
        };
    this.theta = theta;
  }

  @Override
  public void add(long number) {
    if (isDecimal) {
      // Big-endian, in as few bytes as hold it with its sign.
      int length = (Long.SIZE - Long.numberOfLeadingZeros(number ^ (number >> 63))) / Byte.SIZE + 1;
      addHash(Murmur3.of(Long.reverseBytes(number) >>> (Long.SIZE - length * Byte.SIZE), length));
    } else {
      addHash(Murmur3.of(number & (-1L >>> (Long.SIZE - width * Byte.SIZE)), width));
    }
  }

  @Override
  public void add(byte[] bytes, int start, int length) {
    int first = start;
    int end = start + length;
    while (isDecimal && end - first > 1 && bytes[first] == bytes[first + 1] >> 7) {
      first++;
    }
    // DataSketches leaves out an empty value.
    if (length > 0) {
      addHash(Murmur3.of(bytes, first, end - first));
    }
  }

  ThetaSketch build() {
    long[] all = hashes.toLongArray();
    long limit = all.length > ThetaSketch.ENTRIES ? select(all, ThetaSketch.ENTRIES) : theta;
    int count = Math.min(all.length, ThetaSketch.ENTRIES);
    Arrays.sort(all, 0, count);
    return ThetaSketch.of(limit, all, count);
  }

  private void addHash(long signed) {
    long hash = signed >>> 1;
    if (hash < theta && hash != 0 && hashes.add(hash) && hashes.size() == MAX_HASHES) {
      dropLargest();
    }
  }

  private void dropLargest() {
    long[] all = hashes.toLongArray();
    theta = select(all, ThetaSketch.ENTRIES);
    hashes.clear();
    for (int index = 0; index < ThetaSketch.ENTRIES; index++) {
      hashes.add(all[index]);
    }
  }

  /** The hash with this rank, before which it moves the smaller ones. A sort takes much longer. */
  private static long select(long[] distinct, int rank) {
    int from = 0;
    for (int to = distinct.length; to - from > 1; ) {
      long pivot = distinct[to - 1];
      int smaller = from;
      for (int index = from; index < to; index++) {
        long hash = distinct[index];
        distinct[index] = distinct[smaller];
        distinct[smaller] = hash;
        // Without a branch, which would be guessed wrong half of the time.
        smaller += (int) ((hash - pivot) >>> 63);
      }
      if (rank == smaller) {
        return pivot;
      } else if (rank < smaller) {
        to = smaller;
      } else {
        from = smaller + 1;
      }
    }
    return distinct[from];
  }
}
