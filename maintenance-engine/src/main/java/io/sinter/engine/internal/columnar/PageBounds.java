package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import org.apache.parquet.column.statistics.BinaryStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Finds the least and greatest values of pages, in the order that Parquet defines for the type. */
final class PageBounds {
  private PageBounds() {}

  /** Not for floating-point columns, which {@link FloatMetrics} takes. */
  static void update(Statistics<?> statistics, LeafColumn leaf, ValueVector values, int maxBytes) {
    if (values.count == 0) {
      return;
    } else if (leaf.isBytes()) {
      ofBytes(
          statistics,
          values,
          leaf.type().getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation,
          leaf.width() == 0 ? maxBytes : Integer.MAX_VALUE);
      return;
    }
    long[] numbers = values.numbers;
    long least = numbers[0];
    long greatest = least;
    for (int index = 1; index < values.count; index++) {
      least = Math.min(least, numbers[index]);
      greatest = Math.max(greatest, numbers[index]);
    }
    for (long bound : new long[] {least, greatest}) {
      if (leaf.kind() == PrimitiveTypeName.BOOLEAN) {
        statistics.updateStats(bound != 0);
      } else if (leaf.kind() == PrimitiveTypeName.INT32) {
        statistics.updateStats((int) bound);
      } else {
        statistics.updateStats(bound);
      }
    }
  }

  /** Looser bounds of at most {@code length} bytes. Exact ones can far outweigh their page. */
  static Statistics<?> truncate(Statistics<?> page, int length) {
    if (!(page instanceof BinaryStatistics exact) || !page.hasNonNullValue()) {
      return page;
    }
    BinaryTruncator truncator = BinaryTruncator.getTruncator(page.type());
    // A truncated value still refers to the whole array.
    return between(
        Binary.fromConstantByteArray(
            truncator.truncateMin(exact.genericGetMin(), length).getBytes()),
        Binary.fromConstantByteArray(
            truncator.truncateMax(exact.genericGetMax(), length).getBytes()),
        page);
  }

  /** Narrows shortened bounds to the chunk's exact ones, which its pages then add up to again. */
  static Statistics<?> narrowTo(Statistics<?> page, Statistics<?> chunk) {
    if (!(page instanceof BinaryStatistics loose && chunk instanceof BinaryStatistics exact)
        || !page.hasNonNullValue()) {
      return page;
    }
    return between(
        (loose.compareMinToValue(exact.genericGetMin()) < 0 ? exact : loose).genericGetMin(),
        (loose.compareMaxToValue(exact.genericGetMax()) > 0 ? exact : loose).genericGetMax(),
        page);
  }

  static <T extends Comparable<T>> boolean areInOrder(Statistics<T> statistics) {
    return !statistics.hasNonNullValue()
        || statistics.compareMinToValue(statistics.genericGetMax()) <= 0;
  }

  static boolean areSame(Statistics<?> one, Statistics<?> other) {
    return Arrays.equals(one.getMinBytes(), other.getMinBytes())
        && Arrays.equals(one.getMaxBytes(), other.getMaxBytes());
  }

  private static Statistics<?> between(Binary lower, Binary upper, Statistics<?> page) {
    Statistics<?> statistics = Statistics.createStats(page.type());
    statistics.updateStats(lower);
    statistics.updateStats(upper);
    statistics.incrementNumNulls(page.getNumNulls());
    return statistics;
  }

  /** The first eight bytes, taken as a number, settle nearly every comparison. */
  private static void ofBytes(
      Statistics<?> statistics, ValueVector values, boolean signed, int maxBytes) {
    long flip = signed ? 0 : Long.MIN_VALUE;
    int least = 0;
    int greatest = 0;
    long leastHead = prefix(values, 0) ^ flip;
    long greatestHead = leastHead;
    for (int index = 1; index < values.count; index++) {
      long head = prefix(values, index) ^ flip;
      if (head <= leastHead && (head < leastHead || compare(values, index, least) < 0)) {
        least = index;
        leastHead = head;
      }
      if (head >= greatestHead && (head > greatestHead || compare(values, index, greatest) > 0)) {
        greatest = index;
        greatestHead = head;
      }
    }
    statistics.updateStats(Binary.fromConstantByteArray(head(values, least, maxBytes)));
    statistics.updateStats(upperBound(values, greatest, maxBytes, statistics.type()));
  }

  /** A value, or of a longer one some more than {@code bytes}, up to the end of a character. */
  private static byte[] head(ValueVector values, int index, int bytes) {
    int start = values.starts[index];
    int length = values.lengths[index];
    int kept = (int) Math.min(length, bytes + 1L);
    for (int left = 3;
        left > 0 && kept < length && (values.data.array[start + kept] & 0xc0) == 0x80;
        left--) {
      kept++;
    }
    return Arrays.copyOfRange(values.data.array, start, start + kept);
  }

  private static Binary upperBound(ValueVector values, int index, int bytes, PrimitiveType type) {
    Binary head = Binary.fromConstantByteArray(head(values, index, bytes));
    if (head.length() == values.lengths[index]) {
      return head;
    }
    Binary raised = BinaryTruncator.getTruncator(type).truncateMax(head, bytes);
    // A value that begins with nothing but the highest bytes has no shorter bound.
    return type.comparator().compare(raised, head) > 0
        ? raised
        : Binary.fromConstantByteArray(values.copyOf(index));
  }

  private static long prefix(ValueVector values, int index) {
    byte[] array = values.data.array;
    int start = values.starts[index];
    int length = values.lengths[index];
    if (length >= Long.BYTES) {
      return Long.reverseBytes(ByteArrayBuilder.longAt(array, start));
    }
    long head = 0;
    for (int offset = 0; offset < length; offset++) {
      head |= (array[start + offset] & 0xffL) << (Long.SIZE - Byte.SIZE * (offset + 1));
    }
    return head;
  }

  private static int compare(ValueVector values, int left, int right) {
    byte[] array = values.data.array;
    int[] starts = values.starts;
    return Arrays.compareUnsigned(
        array,
        starts[left],
        starts[left] + values.lengths[left],
        array,
        starts[right],
        starts[right] + values.lengths[right]);
  }
}
