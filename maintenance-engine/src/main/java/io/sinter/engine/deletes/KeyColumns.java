package io.sinter.engine.deletes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The key of an equality delete. Its columns may be nested, and may have been dropped since. */
public final class KeyColumns {
  private static final int NUMBER_BYTES = 9;
  private static final int GUESSED_BYTES = 41;

  /** A column of the key, and the positions that lead to it through structs. */
  record Leaf(Type type, List<Integer> path) {
    /** A column inside a null struct is null. */
    @Nullable Object valueIn(StructLike row) {
      Object value = row;
      for (int position : path) {
        value = value == null ? null : ((StructLike) value).get(position, Object.class);
      }
      return value;
    }
  }

  private final Schema schema;
  private final List<Leaf> leaves = new ArrayList<>();

  KeyColumns(Table table, Set<Integer> ids) {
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
    collectLeaves(schema.asStruct(), List.of());
    if (leaves.isEmpty() || !leaves.stream().allMatch(leaf -> leaf.type().isPrimitiveType())) {
      throw unusable(ids, "a key consists of primitive columns outside lists and maps");
    }
  }

  /** What to read from data and delete files. */
  public Schema schema() {
    return schema;
  }

  /** The number of primitive columns. */
  public int width() {
    return leaves.size();
  }

  List<Leaf> leaves() {
    return leaves;
  }

  /** The size of an encoded key, with a guess for strings and bytes. */
  int expectedBytes() {
    return leaves.stream()
        .mapToInt(
            leaf ->
                switch (leaf.type().typeId()) {
                  case STRING, BINARY, FIXED, UUID, DECIMAL -> GUESSED_BYTES;
                  default -> NUMBER_BYTES;
                })
        .sum();
  }

  private void collectLeaves(Types.StructType struct, List<Integer> parent) {
    for (int position = 0; position < struct.fields().size(); position++) {
      List<Integer> path = Stream.concat(parent.stream(), Stream.of(position)).toList();
      Type type = struct.fields().get(position).type();
      if (type.isStructType()) {
        collectLeaves(type.asStructType(), path);
      } else {
        leaves.add(new Leaf(type, path));
      }
    }
  }

  private static IllegalStateException unusable(Set<Integer> ids, String reason) {
    return new IllegalStateException(
        "Cannot apply equality deletes on the columns " + ids + ": " + reason);
  }
}
