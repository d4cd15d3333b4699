package io.sinter.engine.internal.columnar;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** About what each row of a row group takes once it is decoded. Any thread may add to it. */
final class RowSizes {
  private static final int MAX_BUCKETS = 1 << 16;

  /** Where rows are many, neighbours share a bucket, and each counts as large as the bucket. */
  private final int shift;

  private final AtomicLongArray buckets;

  RowSizes(int rows) {
    this.shift = RleDecoder.widthOf(Math.max(0, rows - 1) / MAX_BUCKETS);
    this.buckets = new AtomicLongArray((rows >>> shift) + 1);
  }

  void add(int row, long bytes) {
    buckets.addAndGet(row >>> shift, bytes);
  }

  /** How many of these rows fit into so many bytes. The first always counts as fitting. */
  int rowsWithin(int from, int rows, double bytes) {
    long end = from;
    double left = bytes;
    for (int bucket = from >>> shift; end < from + rows; bucket++) {
      left -= (double) buckets.get(bucket);
      if (left < 0) {
        break;
      }
      end = (bucket + 1L) << shift;
    }
    return (int) Math.max(1, Math.min(rows, end - from));
  }

  long bytesOf(int from, int rows) {
    return IntStream.rangeClosed(from >>> shift, (from + rows - 1) >>> shift)
        .mapToLong(buckets::get)
        .sum();
  }

  long largest() {
    return IntStream.range(0, buckets.length()).mapToLong(buckets::get).max().orElse(0);
  }
}
