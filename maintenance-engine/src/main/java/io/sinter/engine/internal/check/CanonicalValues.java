package io.sinter.engine.internal.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Values in forms that do not depend on how they are stored. Exact numbers are {@link BigDecimal}s,
 * with dates and times in nanoseconds. Floating-point ones are {@link Double}s with one zero. Bytes
 * are strings of one character a byte, which compare as unsigned bytes do.
 */
final class CanonicalValues {
  private static final BigDecimal DAY_NANOS = BigDecimal.valueOf(Duration.ofDays(1).toNanos());
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private CanonicalValues() {}

  static int compare(Object one, Object other) {
    if (one instanceof BigDecimal left && other instanceof BigDecimal right) {
      return left.compareTo(right);
    } else if (one instanceof Double left && other instanceof Double right) {
      return left.compareTo(right);
    } else if (one instanceof String left && other instanceof String right) {
      return left.compareTo(right);
    }
    return one.getClass().getName().compareTo(other.getClass().getName());
  }

  /** Of a value in Iceberg's internal form. */
  static Object ofIceberg(Type type, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN -> (Boolean) value ? BigDecimal.ONE : BigDecimal.ZERO;
      case INTEGER, LONG, TIMESTAMP_NANO -> BigDecimal.valueOf(((Number) value).longValue());
      case TIME, TIMESTAMP -> BigDecimal.valueOf(((Number) value).longValue(), -3);
      case DATE -> BigDecimal.valueOf(((Number) value).longValue()).multiply(DAY_NANOS);
      case FLOAT, DOUBLE -> ofFloating(((Number) value).doubleValue());
      case DECIMAL -> value;
      default ->
          new String(
              value instanceof byte[] bytes
                  ? bytes
                  : ByteBuffers.toByteArray(Conversions.toByteBuffer(type, value)),
              ISO_8859_1);
    };
  }

  static Object ofFloating(double value) {
    return value + 0.0;
  }

  /** Of a boolean or an integer, as Parquet stores it. */
  static Object ofParquet(PrimitiveType type, long stored) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
      return type.getPrimitiveTypeName() == PrimitiveTypeName.INT32
          ? BigDecimal.valueOf(Integer.toUnsignedLong((int) stored))
          : new BigDecimal(Long.toUnsignedString(stored));
    } else if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return BigDecimal.valueOf(stored, decimal.getScale());
    } else if (annotation instanceof DateLogicalTypeAnnotation) {
      return BigDecimal.valueOf(stored).multiply(DAY_NANOS);
    } else if (annotation instanceof TimeLogicalTypeAnnotation time) {
      return inNanos(stored, time.getUnit());
    } else if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      return inNanos(stored, timestamp.getUnit());
    }
    return BigDecimal.valueOf(stored);
  }

  /** Of any value in Parquet's plain encoding, without a length in front. */
  static Object ofParquet(PrimitiveType type, byte[] plain) {
    ByteBuffer bytes = ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN);
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> ofParquet(type, bytes.get() & 1);
      case INT32 -> ofParquet(type, bytes.getInt());
      case INT64 -> ofParquet(type, bytes.getLong());
      case FLOAT -> ofFloating(bytes.getFloat());
      case DOUBLE -> ofFloating(bytes.getDouble());
      case INT96 ->
          BigDecimal.valueOf(bytes.getLong())
              .add(BigDecimal.valueOf(bytes.getInt() - JULIAN_DAY_OF_1970).multiply(DAY_NANOS));
      case BINARY, FIXED_LEN_BYTE_ARRAY -> ofBytes(type, plain);
    };
  }

  private static Object ofBytes(PrimitiveType type, byte[] bytes) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return new BigDecimal(new BigInteger(bytes), decimal.getScale());
    } else if (annotation instanceof Float16LogicalTypeAnnotation) {
      // parquet-java shows its decoder only as a way to print values.
      return ofFloating(
          Float.parseFloat(type.stringifier().stringify(Binary.fromConstantByteArray(bytes))));
    }
    return new String(bytes, ISO_8859_1);
  }

  private static BigDecimal inNanos(long stored, LogicalTypeAnnotation.TimeUnit unit) {
    return BigDecimal.valueOf(
        stored,
        switch (unit) {
          case MILLIS -> -6;
          case MICROS -> -3;
          case NANOS -> 0;
        });
  }
}
