package io.sinter.engine.internal.columnar;

import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * How a file stores a primitive column, in terms that Parquet, Avro and ORC share.
 *
 * @param name the type as messages give it
 * @param physical the form in which its values are decoded
 * @param length the bytes of a fixed-length value, and otherwise 0
 * @param unitNanos what one step of a date, time or timestamp lasts
 */
record StoredType(
    String name,
    Kind kind,
    PrimitiveTypeName physical,
    int length,
    long unitNanos,
    int precision,
    int scale) {
  static final long NANOS = 1;
  static final long MICROS = 1000;
  static final long MILLIS = 1_000_000;
  static final long DAYS = 86_400_000_000_000L;

  /** An INT96 holds the nanoseconds of a day and then the day, counted so that 1970 begins here. */
  static final int JULIAN_EPOCH_DAY = 2_440_588;

  /** What the stored bits mean. */
  enum Kind {
    BOOLEAN,
    SIGNED,
    UNSIGNED,
    FLOATING,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    /** A timestamp that its writer moved into a zone of its own, as ORC's plain one is. */
    WALL_CLOCK,
    TEXT,
    /** Bytes with no annotation, which older writers also use for text. */
    BYTES,
    /** Bytes in a form of their own, such as BSON or a geometry. */
    ENCODED,
    /** Every value is null. */
    NULL,
    /** It has no counterpart in Iceberg, or its annotation does not suit its physical type. */
    OTHER
  }

  static StoredType of(String name, Kind kind, PrimitiveTypeName physical) {
    return of(name, kind, physical, 0);
  }

  static StoredType of(String name, Kind kind, PrimitiveTypeName physical, int length) {
    return new StoredType(name, kind, physical, length, 0, 0, 0);
  }

  static StoredType date() {
    return new StoredType("date", Kind.DATE, PrimitiveTypeName.INT32, 0, DAYS, 0, 0);
  }

  /** A time or a timestamp. */
  static StoredType temporal(Kind kind, PrimitiveTypeName physical, long unitNanos) {
    String unit = unitNanos == MILLIS ? "ms" : unitNanos == MICROS ? "us" : "ns";
    String name = (kind == Kind.TIME ? "time" : "timestamp") + "[" + unit + "]";
    return new StoredType(name, kind, physical, 0, unitNanos, 0, 0);
  }

  static StoredType decimal(PrimitiveTypeName physical, int length, int precision, int scale) {
    String name = "decimal(" + precision + ", " + scale + ")";
    return new StoredType(name, Kind.DECIMAL, physical, length, 0, precision, scale);
  }

  /** The bytes of a value, or 0 where that varies. */
  int width() {
    return LeafColumn.width(physical, length);
  }
}
