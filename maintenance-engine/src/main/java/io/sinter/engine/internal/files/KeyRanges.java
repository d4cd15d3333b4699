package io.sinter.engine.internal.files;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;

/** Uses column stats to rule out that an equality delete matches any row of a data file. */
final class KeyRanges {
  private record Range(Object lower, Object upper, Comparator<Object> order, boolean mayHoldNull) {
    boolean isDisjointFrom(Range other) {
      return !(mayHoldNull && other.mayHoldNull)
          && (order.compare(upper, other.lower) < 0 || order.compare(other.upper, lower) < 0);
    }
  }

  private final Schema schema;
  private final Map<ContentFile<?>, Map<Integer, Range>> decoded =
      Collections.synchronizedMap(new IdentityHashMap<>());

  KeyRanges(Schema schema) {
    this.schema = schema;
  }

  boolean mayMatch(DeleteFile deletes, DataFile data) {
    return mayMatch(deletes, decoded.computeIfAbsent(data, this::ranges));
  }

  /** For a data file that is only passing by, and is not to be remembered. */
  Predicate<DeleteFile> matcherOf(DataFile data) {
    Map<Integer, Range> present = ranges(data);
    return deletes -> mayMatch(deletes, present);
  }

  private boolean mayMatch(DeleteFile deletes, Map<Integer, Range> present) {
    Map<Integer, Range> deleted = decoded.computeIfAbsent(deletes, this::ranges);
    for (int column : deletes.equalityFieldIds()) {
      Range left = deleted.get(column);
      Range right = present.get(column);
      if (left != null && right != null && left.isDisjointFrom(right)) {
        return false;
      }
    }
    return true;
  }

  private Map<Integer, Range> ranges(ContentFile<?> file) {
    Map<Integer, Range> ranges = new HashMap<>();
    if (file.lowerBounds() == null || file.upperBounds() == null) {
      return ranges;
    }
    Map<Integer, Long> nulls = Objects.requireNonNullElse(file.nullValueCounts(), Map.of());
    file.lowerBounds()
        .forEach(
            (column, lower) -> {
              Type type = schema.findType(column);
              ByteBuffer upper = file.upperBounds().get(column);
              if (type != null && upper != null && isOrdered(type)) {
                ranges.put(
                    column,
                    new Range(
                        Conversions.fromByteBuffer(type, lower),
                        Conversions.fromByteBuffer(type, upper),
                        Comparators.forType(type.asPrimitiveType()),
                        nulls.getOrDefault(column, 1L) > 0));
              }
            });
    return ranges;
  }

  private static boolean isOrdered(Type type) {
    return switch (type.typeId()) {
      // Not floats, whose bounds leave NaN out, nor UUIDs, which Java and Parquet order
      // differently.
      case BOOLEAN,
          INTEGER,
          LONG,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMP_NANO,
          STRING,
          FIXED,
          BINARY,
          DECIMAL ->
          true;
      default -> false;
    };
  }
}
