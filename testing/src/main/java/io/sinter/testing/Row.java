package io.sinter.testing;

import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * A live row and where it was found.
 *
 * @param record the row in the schema that it was read with
 * @param rowId null where the table keeps no row lineage yet, as is {@code lastUpdated}
 */
public record Row(
    Record record, Position position, @Nullable Long rowId, @Nullable Long lastUpdated) {

  /** The columns by name, as values that compare deeply. */
  public Map<String, Object> values() {
    return PlainValues.ofStruct(record);
  }

  public @Nullable Object get(String column) {
    return PlainValues.of(record.getField(column));
  }

  /** The column named {@code id}, which most test tables have. */
  public long id() {
    return ((Number) Objects.requireNonNull(get("id"), "The row has no id")).longValue();
  }
}
