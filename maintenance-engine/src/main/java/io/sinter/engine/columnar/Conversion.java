package io.sinter.engine.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Turns the values that a file stores into those that Iceberg writes for the column today. */
enum Conversion {
  /** Also from 32-bit to 64-bit integers, which {@link Values} holds alike. */
  NONE,
  FLOAT_TO_DOUBLE,
  MILLIS_TO_MICROS,
  DECIMAL;

  static Conversion between(Leaf from, Leaf to) throws NeedsRecords {
    LogicalTypeAnnotation stored = meaning(from);
    LogicalTypeAnnotation wanted = meaning(to);
    boolean sameKind = from.kind() == to.kind() && from.width() == to.width();
    boolean fits =
        sameKind
            || (from.kind() == PrimitiveTypeName.INT32 && to.kind() == PrimitiveTypeName.INT64);
    if (stored instanceof DecimalLogicalTypeAnnotation narrow
        && wanted instanceof DecimalLogicalTypeAnnotation wide) {
      if (narrow.getScale() == wide.getScale() && narrow.getPrecision() <= wide.getPrecision()) {
        return fits ? NONE : DECIMAL;
      }
    } else if (Objects.equals(stored, wanted)) {
      if (fits) {
        return NONE;
      } else if (from.kind() == PrimitiveTypeName.FLOAT && to.kind() == PrimitiveTypeName.DOUBLE) {
        return FLOAT_TO_DOUBLE;
      }
    } else if (stored != null
        && wanted != null
        && stored.getClass() == wanted.getClass()
        && fits
        && unit(stored) == TimeUnit.MILLIS
        && unit(wanted) == TimeUnit.MICROS) {
      return MILLIS_TO_MICROS;
    }
    throw new NeedsRecords(
        "the column "
            + to.name()
            + " is stored as "
            + from.kind()
            + (stored == null ? "" : " " + stored));
  }

  /** Replaces the content of {@code target}. */
  void apply(Values source, int count, Leaf from, Leaf to, Values target) {
    target.clear();
    for (int index = 0; index < count; index++) {
      switch (this) {
        case NONE -> target.add(source, index);
        case FLOAT_TO_DOUBLE ->
            target.add(
                Double.doubleToRawLongBits(Float.intBitsToFloat((int) source.numbers[index])));
        case MILLIS_TO_MICROS -> target.add(Math.multiplyExact(source.numbers[index], 1000));
        case DECIMAL ->
            addDecimal(
                from.isBytes()
                    ? new BigInteger(source.data.array, source.starts[index], source.lengths[index])
                    : BigInteger.valueOf(source.numbers[index]),
                to,
                target);
      }
    }
  }

  /** One value, given in Iceberg's internal form, as partition tuples and defaults hold it. */
  static Values constant(Object value, Leaf to) {
    Values target = new Values(to);
    if (value instanceof BigDecimal decimal) {
      addDecimal(decimal.unscaledValue(), to, target);
    } else if (value instanceof Boolean flag) {
      target.add(flag ? 1 : 0);
    } else if (value instanceof Number number) {
      target.add(
          switch (to.kind()) {
            case FLOAT -> Float.floatToIntBits(number.floatValue());
            case DOUBLE -> Double.doubleToLongBits(number.doubleValue());
            default -> number.longValue();
          });
    } else {
      byte[] bytes = bytesOf(value);
      target.add(bytes, 0, bytes.length);
    }
    return target;
  }

  private static byte[] bytesOf(Object value) {
    if (value instanceof CharSequence text) {
      return text.toString().getBytes(UTF_8);
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    }
    return value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : (byte[]) value;
  }

  private static void addDecimal(BigInteger unscaled, Leaf to, Values target) {
    if (unscaled.bitLength() >= to.width() * Byte.SIZE) {
      throw new CorruptInput("the column " + to.name() + " holds a decimal beyond its precision");
    } else if (!to.isBytes()) {
      target.add(unscaled.longValue());
      return;
    }
    byte[] shortest = unscaled.toByteArray();
    byte[] padded = new byte[to.width()];
    Arrays.fill(padded, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
    target.add(padded, 0, padded.length);
  }

  /** The annotation, less whatever does not change how the stored bits are to be taken. */
  private static @Nullable LogicalTypeAnnotation meaning(Leaf leaf) {
    LogicalTypeAnnotation annotation = leaf.type().getLogicalTypeAnnotation();
    if (annotation instanceof IntLogicalTypeAnnotation integer) {
      return integer.isSigned() || integer.getBitWidth() < Integer.SIZE ? null : annotation;
    } else if (annotation instanceof TimeLogicalTypeAnnotation time) {
      return LogicalTypeAnnotation.timeType(false, time.getUnit());
    } else if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      return LogicalTypeAnnotation.timestampType(false, timestamp.getUnit());
    }
    boolean onlyBytes =
        annotation instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation
            || annotation instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation
            || annotation instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation
            || annotation instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
    return onlyBytes ? null : annotation;
  }

  private static @Nullable TimeUnit unit(LogicalTypeAnnotation annotation) {
    if (annotation instanceof TimeLogicalTypeAnnotation time) {
      return time.getUnit();
    }
    return annotation instanceof TimestampLogicalTypeAnnotation timestamp
        ? timestamp.getUnit()
        : null;
  }
}
