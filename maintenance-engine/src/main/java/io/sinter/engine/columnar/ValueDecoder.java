package io.sinter.engine.columnar;

import java.util.function.IntFunction;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Decodes the values of pages that use no dictionary. Slices last until the next call. */
final class ValueDecoder {
  private static final int MAX_REBUILT_BYTES = 1 << 20;

  private final Leaf leaf;
  private final Values values;
  private final Values rebuilt;
  private final Bytes previous = new Bytes();
  private IntFunction<Values> decoding = this::unopened;
  private int maxCount;

  ValueDecoder(Leaf leaf) {
    this.leaf = leaf;
    this.values = new Values(leaf);
    this.rebuilt = new Values(leaf);
  }

  /** The entries of a dictionary page. Slices point into the page's array. */
  static Values dictionary(Leaf leaf, Cursor page, int count) {
    if (count < 0 || count > page.remaining() * 8L / (leaf.width() == 1 ? 1 : 8)) {
      throw new BadInputException(
          "a dictionary of " + page.remaining() + " bytes claims " + count + " values");
    }
    ValueDecoder decoder = new ValueDecoder(leaf);
    decoder.open(Encoding.PLAIN, page, count);
    return decoder.read(count);
  }

  void open(Encoding encoding, Cursor page, int entries) {
    maxCount = Batch.CAPACITY;
    boolean isBoolean = leaf.kind() == PrimitiveTypeName.BOOLEAN;
    if (page.remaining() == 0) {
      decoding = this::unopened;
    } else if (encoding == Encoding.PLAIN) {
      decoding =
          isBoolean
              ? bits(page)
              : leaf.isBytes() ? count -> slices(page, count) : count -> numbers(page, count);
    } else if (encoding == Encoding.RLE && isBoolean) {
      decoding = runs(new RleDecoder(page.slice(page.readInt()), 1));
    } else if (encoding == Encoding.DELTA_BINARY_PACKED && !leaf.isBytes() && !isBoolean) {
      decoding = deltas(new DeltaDecoder(page));
    } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && leaf.width() == 0) {
      decoding = deltaLengths(DeltaDecoder.take(page, entries), page);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY && leaf.isBytes()) {
      // No value is longer than its page, but shared prefixes can make a batch far longer.
      maxCount = Math.min(maxCount, Math.max(16, MAX_REBUILT_BYTES * 16 / page.remaining()));
      decoding = prefixed(DeltaDecoder.take(page, entries), DeltaDecoder.take(page, entries), page);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT && leaf.width() > 0 && !isBoolean) {
      open(Encoding.PLAIN, joinStreams(page), entries);
    } else {
      throw new BadInputException("a page of " + leaf.kind() + " has the encoding " + encoding);
    }
  }

  /** The most values to ask for at once. */
  int maxCount() {
    return maxCount;
  }

  Values read(int count) {
    values.count = 0;
    values.reserve(count);
    values.count = count;
    return count == 0 ? values : decoding.apply(count);
  }

  private Values unopened(int count) {
    throw new BadInputException("a page lacks " + count + " of its values");
  }

  private Values numbers(Cursor page, int count) {
    int start = page.take((long) count * leaf.width());
    byte[] array = page.array;
    long[] numbers = values.numbers;
    if (leaf.width() == Long.BYTES) {
      for (int index = 0; index < count; index++) {
        numbers[index] = Bytes.longAt(array, start + index * Long.BYTES);
      }
    } else {
      for (int index = 0; index < count; index++) {
        numbers[index] = Bytes.intAt(array, start + index * Integer.BYTES);
      }
    }
    return values;
  }

  private Values slices(Cursor page, int count) {
    values.data.array = page.array;
    values.plain = true;
    int width = leaf.width();
    for (int index = 0; index < count; index++) {
      int length = width == 0 ? page.readInt() : width;
      values.starts[index] = page.take(length);
      values.lengths[index] = length;
    }
    return values;
  }

  private IntFunction<Values> bits(Cursor page) {
    // Plain booleans are one bit-packed run without its header.
    Bytes run = new Bytes();
    run.addVarint(page.remaining() << 1 | 1);
    run.add(page.array, page.position, page.remaining());
    return runs(new RleDecoder(new Cursor(run.array, 0, run.size), 1));
  }

  private IntFunction<Values> runs(RleDecoder runs) {
    return count -> {
      int[] bits = new int[count];
      runs.read(bits, 0, count);
      for (int index = 0; index < count; index++) {
        values.numbers[index] = bits[index] & 1;
      }
      return values;
    };
  }

  private IntFunction<Values> deltas(DeltaDecoder deltas) {
    boolean wide = leaf.width() == Long.BYTES;
    return count -> {
      for (int index = 0; index < count; index++) {
        long number = deltas.next();
        values.numbers[index] = wide ? number : (int) number;
      }
      return values;
    };
  }

  private IntFunction<Values> deltaLengths(DeltaDecoder lengths, Cursor page) {
    return count -> {
      values.data.array = page.array;
      values.plain = false;
      for (int index = 0; index < count; index++) {
        values.lengths[index] = (int) lengths.next();
        values.starts[index] = page.take(values.lengths[index]);
      }
      return values;
    };
  }

  private IntFunction<Values> prefixed(DeltaDecoder prefixes, DeltaDecoder suffixes, Cursor page) {
    return count -> {
      rebuilt.clear();
      for (int index = 0; index < count; index++) {
        int prefix = (int) prefixes.next();
        int suffix = (int) suffixes.next();
        if (prefix < 0
            || prefix > previous.size
            || (leaf.width() > 0 && prefix + suffix != leaf.width())) {
          throw new BadInputException("a page holds a value of impossible length");
        }
        previous.size = prefix;
        previous.add(page.array, page.take(suffix), suffix);
        rebuilt.add(previous.array, 0, previous.size);
      }
      return rebuilt;
    };
  }

  private Cursor joinStreams(Cursor page) {
    int width = leaf.width();
    int count = page.remaining() / width;
    byte[] plain = new byte[count * width];
    for (int stream = 0; stream < width; stream++) {
      int start = page.take(count);
      for (int index = 0; index < count; index++) {
        plain[index * width + stream] = page.array[start + index];
      }
    }
    return new Cursor(plain, 0, plain.length);
  }
}
