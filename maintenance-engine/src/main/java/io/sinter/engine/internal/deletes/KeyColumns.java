package io.sinter.engine.internal.deletes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** The key of an equality delete. Its columns may be nested, and may have been dropped since. */
public final class KeyColumns {
  private static final int NUMBER_BYTES = 9;
  private static final int GUESSED_BYTES = 41;

  private final Schema schema;
  private final List<Type> leaves = new ArrayList<>();

  public KeyColumns(Table table, Set<Integer> ids) {
    // The newest schema has the widest types, and every older file can be read in those.
    Schema newest =
        Stream.concat(
                Stream.of(table.schema()),
                table.schemas().values().stream()
                    .sorted(Comparator.comparingInt(Schema::schemaId).reversed()))
            .filter(candidate -> ids.stream().allMatch(id -> candidate.findField(id) != null))
            .findFirst()
            .orElseThrow(() -> unusable(ids, "no schema of the table has them"));
    this.schema = TypeUtil.select(newest, ids);
    collectLeaves(schema.asStruct());
    if (leaves.isEmpty() || !leaves.stream().allMatch(Type::isPrimitiveType)) {
      throw unusable(ids, "a key must consist of primitive columns outside lists and maps");
    }
  }

  /** What to read from data and delete files. */
  public Schema schema() {
    return schema;
  }

  /** The size of an encoded key, with a guess for strings and bytes. */
  int expectedBytes() {
    return leaves.stream()
        .mapToInt(
            leaf ->
                switch (leaf.typeId()) {
                  case STRING, BINARY, FIXED, UUID, DECIMAL -> GUESSED_BYTES;
                  default -> NUMBER_BYTES;
                })
        .sum();
  }

  private void collectLeaves(Type type) {
    if (type.isStructType()) {
      type.asStructType().fields().forEach(field -> collectLeaves(field.type()));
    } else {
      leaves.add(type);
    }
  }

  private static IllegalStateException unusable(Set<Integer> ids, String reason) {
    return new IllegalStateException(
        "Cannot apply equality deletes on the columns " + ids + ": " + reason);
  }
}
