package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.StoredType.Kind;
import io.sinter.engine.internal.rewrite.RefusedFile;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values that a file stores into those that Iceberg writes for the table's column. {@link
 * #converter} is the one table of the pairs that are converted. Any other pair is refused, and so
 * is any value that would change.
 */
final class TypeConversion {
  /** Adds one converted value, or throws {@link ArithmeticException} if it would change. */
  private interface Converter {
    void add(ValueVector source, int index, ValueVector target);
  }

  /** Also from 32-bit to 64-bit integers, which {@link ValueVector} holds alike. */
  private static final Converter SAME = (source, index, target) -> target.add(source, index);

  /** More digits than any Iceberg decimal has, which bounds the cost of rescaling. */
  private static final int MAX_SCALE = 100;

  private final String column;
  private final StoredType from;
  private final Type to;
  private final LeafColumn output;
  private final Converter converter;

  /** Throws unless values of the one type can be converted to the other. */
  TypeConversion(String column, StoredType from, Type to, LeafColumn output) {
    this.column = column;
    this.from = from;
    this.to = to;
    this.output = output;
    Converter found = converter();
    if (found == null) {
      throw unsupported(column, from.name(), to);
    }
    this.converter = found;
  }

  static BadInputException unsupported(String column, String stored, Type wanted) {
    return new BadInputException(
        RefusedFile.Cause.TYPE,
        "it stores the column %s as %s, which has no exact conversion to the table's type, %s"
            .formatted(column, stored, wanted));
  }

  /** Whether the decoded values are right as they are. */
  boolean isIdentity() {
    return converter == SAME;
  }

  /** Replaces the content of {@code target}. */
  void apply(ValueVector source, int count, ValueVector target) {
    target.clear();
    try {
      for (int index = 0; index < count; index++) {
        converter.add(source, index, target);
      }
    } catch (ArithmeticException e) {
      // The value is left out: whoever reads this may have no right to the table's rows.
      throw new BadInputException(
          RefusedFile.Cause.VALUE,
          "it stores the column %s as %s, with a value that the table's type, %s, cannot hold"
              .formatted(column, from.name(), to));
    }
  }

  private @Nullable Converter converter() {
    Kind kind = from.kind();
    if (kind == Kind.NULL) {
      return (source, index, target) -> requireExact(false);
    }
    return switch (to.typeId()) {
      case BOOLEAN -> kind == Kind.BOOLEAN ? SAME : null;
      case INTEGER, LONG -> kind == Kind.SIGNED || kind == Kind.UNSIGNED ? toInteger() : null;
      case FLOAT, DOUBLE -> kind == Kind.FLOATING ? toFloating() : null;
      case DECIMAL -> toDecimal((Types.DecimalType) to);
      case DATE -> kind == Kind.DATE ? SAME : null;
      case TIME -> kind == Kind.TIME ? rescale(StoredType.MICROS) : null;
      case TIMESTAMP ->
          toTimestamp(StoredType.MICROS, ((Types.TimestampType) to).shouldAdjustToUTC());
      case TIMESTAMP_NANO ->
          toTimestamp(StoredType.NANOS, ((Types.TimestampNanoType) to).shouldAdjustToUTC());
      case STRING ->
          kind == Kind.TEXT ? toBytes() : kind == Kind.BYTES ? TypeConversion::addUtf8 : null;
      case BINARY ->
          kind == Kind.BYTES || kind == Kind.ENCODED || kind == Kind.TEXT ? toBytes() : null;
      case FIXED -> kind == Kind.BYTES || kind == Kind.ENCODED ? toBytes() : null;
      case UUID -> kind == Kind.BYTES ? toBytes() : null;
      default -> null;
    };
  }

  private Converter toInteger() {
    if (from.kind() == Kind.SIGNED && from.width() <= output.width()) {
      return SAME;
    }
    boolean unsigned = from.kind() == Kind.UNSIGNED;
    long mask = unsigned && from.width() == Integer.BYTES ? 0xffffffffL : -1L;
    boolean narrow = output.width() == Integer.BYTES;
    return (source, index, target) -> {
      long value = source.numbers[index] & mask;
      requireExact(!(unsigned && value < 0) && (!narrow || value == (int) value));
      target.add(value);
    };
  }

  private @Nullable Converter toFloating() {
    if (from.width() >= output.width()) {
      return from.width() == output.width() ? SAME : null;
    }
    boolean half = from.length() > 0;
    boolean wide = output.width() == Double.BYTES;
    return (source, index, target) -> {
      float value =
          half
              ? float16At(source.data.array, source.starts[index])
              : Float.intBitsToFloat((int) source.numbers[index]);
      target.add(wide ? Double.doubleToRawLongBits(value) : Float.floatToRawIntBits(value));
    };
  }

  /** IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. */
  private static float float16At(byte[] bytes, int start) {
    int bits = (bytes[start] & 0xff) | bytes[start + 1] << Byte.SIZE;
    int exponent = bits >> 10 & 0x1f;
    int fraction = bits & 0x3ff;
    float magnitude =
        exponent == 0x1f
            ? Float.intBitsToFloat(0x7f800000 | fraction << 13)
            : Math.scalb(
                (float) (exponent == 0 ? fraction : fraction | 0x400), Math.max(1, exponent) - 25);
    return bits < 0 ? -magnitude : magnitude;
  }

  private @Nullable Converter toDecimal(Types.DecimalType wanted) {
    // With a scale, some readers would take a plain integer for the unscaled value.
    boolean whole =
        (from.kind() == Kind.SIGNED || from.kind() == Kind.UNSIGNED) && wanted.scale() == 0;
    if (!whole && (from.kind() != Kind.DECIMAL || from.scale() < 0 || from.scale() > MAX_SCALE)) {
      return null;
    }
    boolean sameForm =
        from.physical() == output.kind()
            ? from.width() == output.width()
            : from.physical() == PrimitiveTypeName.INT32 && !output.isBytes();
    if (!whole
        && sameForm
        && from.scale() == wanted.scale()
        && from.precision() <= wanted.precision()) {
      return SAME;
    }
    return (source, index, target) -> {
      BigDecimal value =
          new BigDecimal(unscaled(source, index), from.scale())
              .setScale(wanted.scale(), RoundingMode.UNNECESSARY);
      requireExact(value.precision() <= wanted.precision());
      IcebergValues.add(value, output, target);
    };
  }

  private BigInteger unscaled(ValueVector source, int index) {
    if (from.physical() == PrimitiveTypeName.BINARY || from.length() > 0) {
      requireExact(source.lengths[index] > 0);
      return new BigInteger(source.data.array, source.starts[index], source.lengths[index]);
    }
    BigInteger value = BigInteger.valueOf(source.numbers[index]);
    return from.kind() == Kind.UNSIGNED && value.signum() < 0
        ? value.add(BigInteger.ONE.shiftLeft(from.width() * Byte.SIZE))
        : value;
  }

  /** Whether the file's flag says UTC makes no difference to the number that any reader gives. */
  private @Nullable Converter toTimestamp(long unitNanos, boolean instant) {
    Kind kind = from.kind();
    if (kind != Kind.TIMESTAMP && (instant || (kind != Kind.DATE && kind != Kind.WALL_CLOCK))) {
      return null;
    }
    return from.physical() == PrimitiveTypeName.INT96 ? fromInt96(unitNanos) : rescale(unitNanos);
  }

  private Converter rescale(long unitNanos) {
    if (from.unitNanos() == unitNanos) {
      return SAME;
    } else if (from.unitNanos() > unitNanos) {
      long factor = from.unitNanos() / unitNanos;
      return (source, index, target) ->
          target.add(Math.multiplyExact(source.numbers[index], factor));
    }
    long divisor = unitNanos / from.unitNanos();
    return (source, index, target) -> target.add(divideExact(source.numbers[index], divisor));
  }

  /** Before 1970, Arrow counts the nanoseconds back from the end of the day. */
  private static Converter fromInt96(long unitNanos) {
    long unitsPerDay = StoredType.DAYS / unitNanos;
    return (source, index, target) -> {
      int start = source.starts[index];
      long nanos = ByteArrayBuilder.longAt(source.data.array, start);
      long days =
          (long) ByteArrayBuilder.intAt(source.data.array, start + Long.BYTES)
              - StoredType.JULIAN_EPOCH_DAY;
      requireExact(nanos > -StoredType.DAYS && nanos <= StoredType.DAYS);
      // The first day that a type can hold begins before its first value.
      int borrowed = days < 0 ? 1 : 0;
      target.add(
          Math.addExact(
              Math.multiplyExact(days + borrowed, unitsPerDay),
              divideExact(nanos, unitNanos) - borrowed * unitsPerDay));
    };
  }

  private @Nullable Converter toBytes() {
    int width = output.width();
    if (from.width() == width) {
      return SAME;
    } else if (from.width() > 0 && width > 0) {
      return null;
    }
    return (source, index, target) -> {
      requireExact(width == 0 || source.lengths[index] == width);
      target.add(source, index);
    };
  }

  /** Readers that took these bytes as they were would reject an output that calls them text. */
  private static void addUtf8(ValueVector source, int index, ValueVector target) {
    requireExact(
        IcebergValues.isUtf8(source.data.array, source.starts[index], source.lengths[index]));
    target.add(source, index);
  }

  private static long divideExact(long value, long divisor) {
    requireExact(value % divisor == 0);
    return value / divisor;
  }

  private static void requireExact(boolean exact) {
    if (!exact) {
      throw new ArithmeticException();
    }
  }
}
