package io.sinter.testing;

import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Turns Iceberg's generic values into ones that are equal, and print alike, when the data is. */
final class PlainValues {
  private PlainValues() {}

  static Map<String, Object> ofStruct(Record record) {
    Map<String, Object> values = new LinkedHashMap<>();
    List<NestedField> fields = record.struct().fields();
    for (int i = 0; i < fields.size(); i++) {
      values.put(fields.get(i).name(), of(record.get(i)));
    }
    return values;
  }

  static @Nullable Object of(@Nullable Object value) {
    if (value instanceof Record record) {
      return ofStruct(record);
    } else if (value instanceof List<?> list) {
      return list.stream().map(PlainValues::of).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> sorted = new LinkedHashMap<>();
      map.entrySet().stream()
          .sorted(Comparator.comparing(entry -> String.valueOf(of(entry.getKey()))))
          .forEachOrdered(entry -> sorted.put(of(entry.getKey()), of(entry.getValue())));
      return sorted;
    } else if (value instanceof ByteBuffer buffer) {
      return of(ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof CharSequence text) {
      return text.toString();
    } else if (value instanceof OffsetDateTime time) {
      return time.withOffsetSameInstant(ZoneOffset.UTC);
    }
    return value;
  }
}
