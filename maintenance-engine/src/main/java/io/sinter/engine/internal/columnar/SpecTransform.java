package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.KeyBlock;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.function.Function;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A transform as Iceberg's specification defines it. Before 1970, the Java library puts a time that
 * lies 0.999999 seconds into an hour, day, month or year into the one before.
 */
final class SpecTransform {
  private static final long HOUR_NANOS = 3_600_000_000_000L;
  private static final int EPOCH_YEAR = 1970;
  private static final String TRUNCATE = "truncate[";
  private static final String BUCKET = "bucket[";

  private final String name;
  private final Type type;
  private final Function<Object, @Nullable Object> library;

  @SuppressWarnings("unchecked") // The transform was checked against the type.
  SpecTransform(Transform<?, ?> transform, Type type) {
    this.name = transform.toString();
    this.type = type;
    this.library = ((Transform<Object, Object>) transform).bind(type);
  }

  /** Takes and gives Iceberg's internal form. */
  @Nullable Object apply(Object value) {
    return switch (name) {
      case "year" -> Integer.valueOf(date(value).getYear() - EPOCH_YEAR);
      case "month" -> {
        LocalDate date = date(value);
        yield Integer.valueOf((date.getYear() - EPOCH_YEAR) * 12 + date.getMonthValue() - 1);
      }
      case "day" -> Integer.valueOf((int) periods(value, StoredType.DAYS));
      case "hour" -> Integer.valueOf((int) periods(value, HOUR_NANOS));
      default -> library.apply(value);
    };
  }

  /** Whether {@link #isUnambiguous} can be false for any value of the type. */
  boolean mayBeAmbiguous() {
    return type.typeId() == Type.TypeID.STRING
        || name.equals("hour")
        || name.startsWith(TRUNCATE)
        || (type.typeId() == Type.TypeID.DECIMAL && name.startsWith(BUCKET));
  }

  /**
   * Whether all readers work out the same result for a value. They do not where it overflows its
   * type, since Java wraps round and others do not, or where text is not UTF-8.
   */
  boolean isUnambiguous(KeyBlock.Column column, int row) {
    if (column.isNull(row)) {
      return true;
    } else if (type.typeId() == Type.TypeID.STRING) {
      byte[] text = column.bytes(row);
      return IcebergValues.isUtf8(text, 0, text.length);
    }
    Object value =
        column.isNumber(row)
            ? IcebergValues.of(type, column.number(row))
            : IcebergValues.of(type, column.bytes(row));
    if (name.equals("hour")) {
      long hours = periods(value, HOUR_NANOS);
      return hours == (int) hours;
    } else if (name.startsWith(BUCKET) && value instanceof BigDecimal decimal) {
      // PyIceberg hashes one byte too many of -128, -32768 and so on.
      BigInteger unscaled = decimal.unscaledValue();
      return unscaled.toByteArray().length == unscaled.abs().toByteArray().length;
    } else if (!name.startsWith(TRUNCATE) || !(value instanceof Number)) {
      return true;
    }
    Number result = (Number) requireNonNull(library.apply(value));
    if (result instanceof BigDecimal decimal) {
      return decimal.precision() <= ((Types.DecimalType) type).precision();
    }
    long width = Long.parseLong(name.substring(TRUNCATE.length(), name.length() - 1));
    long number = ((Number) value).longValue();
    long exact = number - Math.floorMod(number, width);
    return exact <= number && exact == result.longValue();
  }

  private LocalDate date(Object value) {
    return LocalDate.ofEpochDay(periods(value, StoredType.DAYS));
  }

  /** The whole periods since 1970, rounded down. */
  private long periods(Object value, long periodNanos) {
    long unitNanos =
        switch (type.typeId()) {
          case DATE -> StoredType.DAYS;
          case TIMESTAMP -> StoredType.MICROS;
          default -> StoredType.NANOS;
        };
    return Math.floorDiv(((Number) value).longValue(), periodNanos / unitNanos);
  }
}
