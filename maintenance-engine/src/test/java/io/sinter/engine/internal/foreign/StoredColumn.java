package io.sinter.engine.internal.foreign;

import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.Schemas.list;
import static io.sinter.engine.internal.foreign.Schemas.map;
import static io.sinter.engine.internal.foreign.Schemas.struct;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A column for PyArrow to write.
 *
 * @param form an Arrow type such as {@code uint32} or {@code time64[ns]}, or one of the other names
 *     that {@code stored_forms.py} knows
 * @param values one for each row: a number, an ISO time, text, {@code 0x} and bytes, or {@code
 *     null}
 */
record StoredColumn(String name, Place place, String form, List<String> values) {
  /** Where in a column the values are. */
  enum Place {
    TOP_LEVEL,
    IN_STRUCT,
    IN_LIST,
    MAP_KEY,
    MAP_VALUE;

    /** A table that has a column for each place. */
    static Schema schema(String type) {
      return Schemas.withId(
          Stream.of(values())
              .map(place -> field(place.column(), place.around(Schemas.type(type))))
              .toList());
    }

    String column() {
      return name().toLowerCase(Locale.ROOT);
    }

    StoredColumn holding(String form, String values) {
      return new StoredColumn(column(), this, form, split(values));
    }

    private Type around(Type type) {
      return switch (this) {
        case TOP_LEVEL -> type;
        case IN_STRUCT -> struct(field("inner", type));
        case IN_LIST -> list(type);
        case MAP_KEY -> map(type, Types.StringType.get());
        case MAP_VALUE -> map(Types.StringType.get(), type);
      };
    }
  }

  /** The values have spaces between them. */
  static StoredColumn column(String name, String form, String values) {
    return new StoredColumn(name, Place.TOP_LEVEL, form, split(values));
  }

  static List<StoredColumn> inEveryPlace(String form, String values) {
    return Stream.of(Place.values())
        // Parquet requires a map's key, and Arrow's null type cannot be required.
        .filter(place -> place != Place.MAP_KEY || !form.equals("null"))
        .map(place -> place.holding(form, values))
        .toList();
  }

  private static List<String> split(String values) {
    return List.of(values.split(" +"));
  }
}
