package io.sinter.engine.internal.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.internal.rewrite.RefusedFile;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Between the values of an output column and Iceberg's internal form of them, in which partition
 * tuples and defaults hold values, and transforms take them.
 */
final class IcebergValues {
  private IcebergValues() {}

  static ValueVector single(Object value, LeafColumn leaf) {
    ValueVector values = new ValueVector(leaf);
    add(value, leaf, values);
    return values;
  }

  static void add(Object value, LeafColumn leaf, ValueVector target) {
    if (value instanceof BigDecimal decimal) {
      addDecimal(decimal.unscaledValue(), leaf, target);
    } else if (value instanceof Boolean flag) {
      target.add(flag ? 1 : 0);
    } else if (value instanceof Number number) {
      target.add(
          switch (leaf.kind()) {
            case FLOAT -> Float.floatToIntBits(number.floatValue());
            case DOUBLE -> Double.doubleToLongBits(number.doubleValue());
            default -> number.longValue();
          });
    } else {
      byte[] bytes = bytesOf(value);
      target.add(bytes, 0, bytes.length);
    }
  }

  static Object of(Type type, long number) {
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(number != 0);
      case INTEGER, DATE -> Integer.valueOf((int) number);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) number));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(number));
      case DECIMAL -> BigDecimal.valueOf(number, ((Types.DecimalType) type).scale());
      default -> Long.valueOf(number);
    };
  }

  static Object of(Type type, byte[] bytes) {
    // Iceberg's conversion refuses text that is not UTF-8, which its readers let through.
    return type.typeId() == Type.TypeID.STRING
        ? new String(bytes, UTF_8)
        : Conversions.fromByteBuffer(type, ByteBuffer.wrap(bytes));
  }

  /** The number with every NaN alike, as keys and partitions compare them. */
  static long canonicalizeNaN(long bits, LeafColumn leaf) {
    return switch (leaf.kind()) {
      case FLOAT -> Float.floatToIntBits(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Double.doubleToLongBits(Double.longBitsToDouble(bits));
      default -> bits;
    };
  }

  static boolean isUtf8(byte[] bytes, int start, int length) {
    int ascii = 0;
    while (ascii < length && bytes[start + ascii] >= 0) {
      ascii++;
    }
    try {
      if (ascii < length) {
        UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start + ascii, length - ascii));
      }
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  private static byte[] bytesOf(Object value) {
    if (value instanceof CharSequence text) {
      return text.toString().getBytes(UTF_8);
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    }
    return value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : (byte[]) value;
  }

  private static void addDecimal(BigInteger unscaled, LeafColumn leaf, ValueVector target) {
    if (unscaled.bitLength() >= leaf.width() * Byte.SIZE) {
      throw new BadInputException(
          RefusedFile.Cause.VALUE,
          "the column " + leaf.name() + " has a value beyond its precision");
    } else if (!leaf.isBytes()) {
      target.add(unscaled.longValue());
      return;
    }
    byte[] shortest = unscaled.toByteArray();
    byte[] padded = new byte[leaf.width()];
    Arrays.fill(padded, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
    target.add(padded, 0, padded.length);
  }
}
