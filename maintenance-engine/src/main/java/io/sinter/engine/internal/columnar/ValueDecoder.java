package io.sinter.engine.internal.columnar;

import java.util.function.IntFunction;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Decodes the values of pages that use no dictionary. Slices last until the next call. */
final class ValueDecoder implements ValueSource {
  private static final int MAX_REBUILT_BYTES = 1 << 20;

  private final LeafColumn leaf;
  private final ValueVector values;
  private final ValueVector rebuilt;
  private final ByteArrayBuilder previous = new ByteArrayBuilder();
  private IntFunction<ValueVector> decoding = this::failUnopened;
  private int maxCount;

  ValueDecoder(LeafColumn leaf) {
    this.leaf = leaf;
    this.values = new ValueVector(leaf);
    this.rebuilt = new ValueVector(leaf);
  }

  /** The entries of a dictionary page. Slices point into the page's array. */
  static ValueVector dictionary(LeafColumn leaf, ByteCursor page, int count) {
    if (count < 0 || count > page.remaining() * 8L / (leaf.width() == 1 ? 1 : 8)) {
      throw new BadInputException(
          "a dictionary of " + page.remaining() + " bytes claims " + count + " values");
    }
    ValueDecoder decoder = new ValueDecoder(leaf);
    decoder.open(Encoding.PLAIN, page, count);
    return decoder.read(count);
  }

  void open(Encoding encoding, ByteCursor page, int entries) {
    maxCount = ColumnBatch.CAPACITY;
    boolean isBoolean = leaf.kind() == PrimitiveTypeName.BOOLEAN;
    if (page.remaining() == 0) {
      decoding = this::failUnopened;
    } else if (encoding == Encoding.PLAIN) {
      decoding =
          isBoolean
              ? plainBooleans(page)
              : leaf.isBytes()
                  ? count -> plainBytes(page, count)
                  : count -> plainNumbers(page, count);
    } else if (encoding == Encoding.RLE && isBoolean) {
      decoding = rleBooleans(new RleDecoder(page.slice(page.readInt()), 1));
    } else if (encoding == Encoding.DELTA_BINARY_PACKED && !leaf.isBytes() && !isBoolean) {
      decoding = deltaBinaryPacked(new DeltaDecoder(page));
    } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && leaf.width() == 0) {
      decoding = deltaLengthByteArray(DeltaDecoder.take(page, entries), page);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY && leaf.isBytes()) {
      // No value is longer than its page, but shared prefixes can make a batch far longer.
      maxCount = Math.min(maxCount, Math.max(16, MAX_REBUILT_BYTES * 16 / page.remaining()));
      decoding =
          deltaByteArray(DeltaDecoder.take(page, entries), DeltaDecoder.take(page, entries), page);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT && leaf.width() > 0 && !isBoolean) {
      open(Encoding.PLAIN, joinByteStreamSplit(page), entries);
    } else {
      throw new BadInputException("a page of " + leaf.kind() + " has the encoding " + encoding);
    }
  }

  @Override
  public int maxCount() {
    return maxCount;
  }

  @Override
  public ValueVector read(int count) {
    values.count = 0;
    values.reserve(count);
    values.count = count;
    return count == 0 ? values : decoding.apply(count);
  }

  private ValueVector failUnopened(int count) {
    throw new BadInputException("a page lacks " + count + " of its values");
  }

  private ValueVector plainNumbers(ByteCursor page, int count) {
    int start = page.take((long) count * leaf.width());
    byte[] array = page.array;
    long[] numbers = values.numbers;
    if (leaf.width() == Long.BYTES) {
      for (int index = 0; index < count; index++) {
        numbers[index] = ByteArrayBuilder.longAt(array, start + index * Long.BYTES);
      }
    } else {
      for (int index = 0; index < count; index++) {
        numbers[index] = ByteArrayBuilder.intAt(array, start + index * Integer.BYTES);
      }
    }
    return values;
  }

  private ValueVector plainBytes(ByteCursor page, int count) {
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

  private IntFunction<ValueVector> plainBooleans(ByteCursor page) {
    // Plain booleans are one bit-packed run without its header.
    ByteArrayBuilder run = new ByteArrayBuilder();
    run.addVarint(page.remaining() << 1 | 1);
    run.add(page.array, page.position, page.remaining());
    return rleBooleans(new RleDecoder(new ByteCursor(run.array, 0, run.size), 1));
  }

  private IntFunction<ValueVector> rleBooleans(RleDecoder runs) {
    return count -> {
      int[] bits = new int[count];
      runs.read(bits, 0, count);
      for (int index = 0; index < count; index++) {
        values.numbers[index] = bits[index] & 1;
      }
      return values;
    };
  }

  private IntFunction<ValueVector> deltaBinaryPacked(DeltaDecoder deltas) {
    boolean wide = leaf.width() == Long.BYTES;
    return count -> {
      for (int index = 0; index < count; index++) {
        long number = deltas.next();
        values.numbers[index] = wide ? number : (int) number;
      }
      return values;
    };
  }

  private IntFunction<ValueVector> deltaLengthByteArray(DeltaDecoder lengths, ByteCursor page) {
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

  private IntFunction<ValueVector> deltaByteArray(
      DeltaDecoder prefixes, DeltaDecoder suffixes, ByteCursor page) {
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

  private ByteCursor joinByteStreamSplit(ByteCursor page) {
    int width = leaf.width();
    int count = page.remaining() / width;
    byte[] plain = new byte[count * width];
    for (int stream = 0; stream < width; stream++) {
      int start = page.take(count);
      for (int index = 0; index < count; index++) {
        plain[index * width + stream] = page.array[start + index];
      }
    }
    return new ByteCursor(plain, 0, plain.length);
  }
}
