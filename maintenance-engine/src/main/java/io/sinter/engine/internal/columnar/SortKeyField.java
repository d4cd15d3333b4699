package io.sinter.engine.internal.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.internal.policy.RowOrder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Writes one field of an order as bytes that compare, unsigned, as Iceberg's comparator compares
 * the values. No such encoding is the beginning of another.
 */
final class SortKeyField {
  private final int index;
  private final SortColumn column;
  private final Type type;
  private final Type.TypeID typeId;
  private final boolean descending;
  private final int nullMarker;
  private final @Nullable SpecTransform transform;

  SortKeyField(RowOrder.Field field, Schema schema, SortColumns columns) {
    this.index = columns.indexOf(field.sourceId());
    this.column = columns.get(index);
    this.type = schema.findType(field.sourceId());
    this.typeId = type.typeId();
    this.descending = field.direction() == SortDirection.DESC;
    this.nullMarker = field.nullOrder() == NullOrder.NULLS_FIRST ? 0 : 2;
    this.transform =
        field.transform().isIdentity() ? null : new SpecTransform(field.transform(), type);
  }

  void write(BlockColumn[] block, int row, ByteArrayBuilder key) {
    BlockColumn cells = block[index];
    boolean present = column.hasValue(cells, row);
    Object result = present && transform != null ? transform.apply(value(cells, row)) : null;
    if (!present || (transform != null && result == null)) {
      key.addByte(nullMarker);
      return;
    }
    key.addByte(1);
    int start = key.size;
    if (result != null) {
      writeTransformed(result, key);
    } else if (column.leaf.isBytes()) {
      writeSlice(column.array(cells), column.start(cells, row), column.length(cells, row), key);
    } else {
      writeSigned(ordered(cells.numbers.get(row)), column.leaf.width(), key);
    }
    for (int at = start; descending && at < key.size; at++) {
      key.array[at] ^= (byte) 0xff;
    }
  }

  /** The length of what {@link #write} gives for any row of the block, or 0 if that may vary. */
  int fixedBytes(BlockColumn[] block) {
    boolean fixed =
        transform == null
            && !column.leaf.isBytes()
            && block[index].definitions.allEqual(column.leaf.maxDefinition());
    return fixed ? 1 + column.leaf.width() : 0;
  }

  /**
   * As {@link #write} for all rows, where the field has {@link #fixedBytes}. It goes into the first
   * sixteen bytes of the keys, from an offset on, and must fit there.
   */
  void writeAll(BlockColumn[] block, int rows, int offset, long[] highs, long[] lows) {
    PackedNumbers numbers = block[index].numbers;
    int width = column.leaf.width();
    long marker = 1L << (Long.SIZE - Byte.SIZE * (offset % Long.BYTES + 1));
    long highMarker = offset < Long.BYTES ? marker : 0;
    long lowMarker = offset < Long.BYTES ? 0 : marker;
    long flip = descending ? -1L << (Long.SIZE - Byte.SIZE * width) : 0;
    int shift = Byte.SIZE * (offset + 1);
    for (int row = 0; row < rows; row++) {
      long word = topAligned(ordered(numbers.get(row)), width) ^ flip;
      highs[row] |= highMarker | (shift < Long.SIZE ? word >>> shift : 0);
      lows[row] |= lowMarker | (shift < Long.SIZE ? word << -shift : word >>> shift);
    }
  }

  /** As in Java, every NaN is the same and above infinity, and minus zero is below zero. */
  private long ordered(long number) {
    if (typeId == Type.TypeID.FLOAT) {
      int bits = Float.floatToIntBits(Float.intBitsToFloat((int) number));
      return bits ^ ((bits >> 31) >>> 1);
    } else if (typeId == Type.TypeID.DOUBLE) {
      long bits = Double.doubleToLongBits(Double.longBitsToDouble(number));
      return bits ^ ((bits >> 63) >>> 1);
    }
    return number;
  }

  private void writeSlice(byte[] bytes, int start, int length, ByteArrayBuilder key) {
    if (column.leaf.width() == 0) {
      writeTerminated(bytes, start, length, key);
      return;
    }
    int first = key.size;
    key.add(bytes, start, length);
    if (typeId != Type.TypeID.FIXED) {
      key.array[first] ^= (byte) 0x80;
    }
    // Iceberg's comparator takes a UUID for two signed numbers.
    if (typeId == Type.TypeID.UUID) {
      key.array[first + Long.BYTES] ^= (byte) 0x80;
    }
  }

  /** What the field gives for a row, in Iceberg's internal form. */
  @Nullable Object transformed(BlockColumn[] block, int row) {
    if (!column.hasValue(block[index], row)) {
      return null;
    }
    Object value = value(block[index], row);
    return transform == null ? value : transform.apply(value);
  }

  private Object value(BlockColumn cells, int row) {
    if (!column.leaf.isBytes()) {
      return IcebergValues.of(type, cells.numbers.get(row));
    }
    int start = column.start(cells, row);
    return IcebergValues.of(
        type, Arrays.copyOfRange(column.array(cells), start, start + column.length(cells, row)));
  }

  private static void writeTransformed(Object result, ByteArrayBuilder key) {
    if (result instanceof BigDecimal decimal) {
      BigInteger unscaled = decimal.unscaledValue();
      writeSigned(unscaled.signum(), 1, key);
      writeSigned(unscaled.shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE, Long.BYTES, key);
      writeSigned(unscaled.longValue() ^ Long.MIN_VALUE, Long.BYTES, key);
    } else if (result instanceof Number number) {
      writeSigned(number.longValue(), result instanceof Integer ? Integer.BYTES : Long.BYTES, key);
    } else {
      byte[] bytes =
          result instanceof ByteBuffer buffer
              ? ByteBuffers.toByteArray(buffer)
              : result.toString().getBytes(UTF_8);
      writeTerminated(bytes, 0, bytes.length, key);
    }
  }

  /** A signed number of that many bytes as an unsigned one, in the top bytes of the result. */
  private static long topAligned(long number, int width) {
    return (number << (Long.SIZE - Byte.SIZE * width)) ^ Long.MIN_VALUE;
  }

  private static void writeSigned(long number, int width, ByteArrayBuilder key) {
    long unsigned = topAligned(number, width);
    ByteArrayBuilder.setLong(key.reserve(Long.BYTES), key.size, Long.reverseBytes(unsigned));
    key.size += width;
  }

  /** Two zeros end the value, and a zero within it is followed by a one. */
  private static void writeTerminated(byte[] bytes, int start, int length, ByteArrayBuilder key) {
    byte[] array = key.reserve(Math.multiplyExact(2, length + 1));
    int size = key.size;
    for (int at = start; at < start + length; at++) {
      array[size++] = bytes[at];
      if (bytes[at] == 0) {
        array[size++] = 1;
      }
    }
    array[size++] = 0;
    array[size++] = 0;
    key.size = size;
  }
}
