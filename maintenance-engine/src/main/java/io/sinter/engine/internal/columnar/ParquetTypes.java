package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.StoredType.Kind;
import java.util.Locale;
import java.util.UUID;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Says what a Parquet column stores, from its physical type and its annotation. */
final class ParquetTypes {
  private final PrimitiveTypeName physical;
  private final int length;

  private ParquetTypes(SchemaElement element) {
    this.physical =
        switch (element.getType()) {
          case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
          case INT32 -> PrimitiveTypeName.INT32;
          case INT64 -> PrimitiveTypeName.INT64;
          case INT96 -> PrimitiveTypeName.INT96;
          case FLOAT -> PrimitiveTypeName.FLOAT;
          case DOUBLE -> PrimitiveTypeName.DOUBLE;
          case BYTE_ARRAY -> PrimitiveTypeName.BINARY;
          case FIXED_LEN_BYTE_ARRAY -> PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
        };
    boolean fixed = physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    this.length = fixed ? element.getType_length() : 0;
    if (fixed && length <= 0) {
      throw new BadInputException("its schema gives " + element.getName() + " no length");
    }
  }

  static StoredType of(SchemaElement element) {
    ParquetTypes types = new ParquetTypes(element);
    LogicalType logical = element.getLogicalType();
    if (logical != null && logical.isSet()) {
      return types.fromLogicalType(logical);
    } else if (element.isSetConverted_type()) {
      return types.fromConvertedType(element);
    }
    return logical == null
        ? types.unannotated()
        : types.bytes("an unknown logical type", Kind.ENCODED);
  }

  private StoredType unannotated() {
    return switch (physical) {
      case BOOLEAN -> type("boolean", Kind.BOOLEAN);
      case INT32 -> integer(Integer.SIZE, Kind.SIGNED);
      case INT64 -> integer(Long.SIZE, Kind.SIGNED);
      case INT96 -> type("int96", Kind.TIMESTAMP);
      case FLOAT -> type("float", Kind.FLOATING);
      case DOUBLE -> type("double", Kind.FLOATING);
      case BINARY -> type("binary", Kind.BYTES);
      case FIXED_LEN_BYTE_ARRAY -> type("fixed[" + length + "]", Kind.BYTES);
    };
  }

  private StoredType fromLogicalType(LogicalType logical) {
    String name = logical.getSetField().name().toLowerCase(Locale.ROOT);
    return switch (logical.getSetField()) {
      case STRING, ENUM, JSON -> bytes(name, Kind.TEXT);
      case UUID -> bytes(name, Kind.BYTES);
      case BSON, GEOMETRY, GEOGRAPHY -> bytes(name, Kind.ENCODED);
      case DECIMAL -> decimal(logical.getDECIMAL().getPrecision(), logical.getDECIMAL().getScale());
      case DATE -> date();
      case TIME -> temporal(Kind.TIME, nanos(logical.getTIME().getUnit()));
      case TIMESTAMP -> temporal(Kind.TIMESTAMP, nanos(logical.getTIMESTAMP().getUnit()));
      case INTEGER ->
          integer(
              logical.getINTEGER().getBitWidth(),
              logical.getINTEGER().isIsSigned() ? Kind.SIGNED : Kind.UNSIGNED);
      case FLOAT16 -> length == 2 ? type(name, Kind.FLOATING) : invalidAnnotation(name);
      case UNKNOWN -> type("null", Kind.NULL);
      case MAP, LIST, VARIANT -> invalidAnnotation(name);
    };
  }

  private StoredType fromConvertedType(SchemaElement element) {
    String name = element.getConverted_type().name().toLowerCase(Locale.ROOT);
    return switch (element.getConverted_type()) {
      case UTF8 -> bytes("string", Kind.TEXT);
      case ENUM, JSON -> bytes(name, Kind.TEXT);
      case BSON, INTERVAL -> bytes(name, Kind.ENCODED);
      case DECIMAL -> decimal(element.getPrecision(), element.getScale());
      case DATE -> date();
      case TIME_MILLIS -> temporal(Kind.TIME, StoredType.MILLIS);
      case TIME_MICROS -> temporal(Kind.TIME, StoredType.MICROS);
      case TIMESTAMP_MILLIS -> temporal(Kind.TIMESTAMP, StoredType.MILLIS);
      case TIMESTAMP_MICROS -> temporal(Kind.TIMESTAMP, StoredType.MICROS);
      case INT_8 -> integer(Byte.SIZE, Kind.SIGNED);
      case INT_16 -> integer(Short.SIZE, Kind.SIGNED);
      case INT_32 -> integer(Integer.SIZE, Kind.SIGNED);
      case INT_64 -> integer(Long.SIZE, Kind.SIGNED);
      case UINT_8 -> integer(Byte.SIZE, Kind.UNSIGNED);
      case UINT_16 -> integer(Short.SIZE, Kind.UNSIGNED);
      case UINT_32 -> integer(Integer.SIZE, Kind.UNSIGNED);
      case UINT_64 -> integer(Long.SIZE, Kind.UNSIGNED);
      case MAP, MAP_KEY_VALUE, LIST -> invalidAnnotation(name);
    };
  }

  private StoredType integer(int bits, Kind kind) {
    String name = (kind == Kind.SIGNED ? "int" : "uint") + bits;
    return isInteger() ? type(name, kind) : invalidAnnotation(name);
  }

  private StoredType bytes(String name, Kind kind) {
    return isBytes() ? type(name, kind) : invalidAnnotation(name);
  }

  private StoredType decimal(int precision, int scale) {
    StoredType type = StoredType.decimal(physical, length, precision, scale);
    return isInteger() || isBytes() ? type : invalidAnnotation(type.name());
  }

  private StoredType date() {
    return physical == PrimitiveTypeName.INT32 ? StoredType.date() : invalidAnnotation("date");
  }

  private StoredType temporal(Kind kind, long unitNanos) {
    StoredType type = StoredType.temporal(kind, physical, unitNanos);
    return isInteger() && unitNanos > 0 ? type : invalidAnnotation(type.name());
  }

  /** Zero for a unit that is newer than this code. */
  private static long nanos(TimeUnit unit) {
    if (unit.isSetMILLIS()) {
      return StoredType.MILLIS;
    } else if (unit.isSetMICROS()) {
      return StoredType.MICROS;
    }
    return unit.isSetNANOS() ? StoredType.NANOS : 0;
  }

  private boolean isInteger() {
    return physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.INT64;
  }

  private boolean isBytes() {
    return physical == PrimitiveTypeName.BINARY || length > 0;
  }

  private StoredType invalidAnnotation(String annotation) {
    return type(unannotated().name() + " annotated as " + annotation, Kind.OTHER);
  }

  private StoredType type(String name, Kind kind) {
    return StoredType.of(name, kind, physical, length);
  }
}
