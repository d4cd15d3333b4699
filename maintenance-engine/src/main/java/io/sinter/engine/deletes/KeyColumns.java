package io.sinter.engine.deletes;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The key of an equality delete. Its columns may be nested, and may have been dropped since. */
final class KeyColumns {
  private final Schema schema;
  private final List<List<Integer>> paths = new ArrayList<>();

  KeyColumns(Table table, Set<Integer> ids) {
    // The newest schema has the widest types, and every older file can be read in those.
    Schema newest =
        Stream.concat(
                Stream.of(table.schema()),
                table.schemas().values().stream()
                    .sorted(Comparator.comparingInt(Schema::schemaId).reversed()))
            .filter(candidate -> ids.stream().allMatch(id -> candidate.findField(id) != null))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "Cannot apply equality deletes on the columns "
                            + ids
                            + ": no schema of the table has them"));
    this.schema = TypeUtil.select(newest, ids);
    collectLeaves(schema.asStruct(), List.of());
  }

  /** What to read from data and delete files. */
  Schema schema() {
    return schema;
  }

  /** A row's key. A column inside a null struct is null, and null matches null. */
  List<@Nullable Object> of(Record row) {
    List<@Nullable Object> key = new ArrayList<>(paths.size());
    for (List<Integer> path : paths) {
      Object value = row;
      for (int position : path) {
        value = value == null ? null : ((Record) value).get(position);
      }
      key.add(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
    }
    return key;
  }

  private void collectLeaves(Types.StructType struct, List<Integer> parent) {
    for (int position = 0; position < struct.fields().size(); position++) {
      List<Integer> path = Stream.concat(parent.stream(), Stream.of(position)).toList();
      Type type = struct.fields().get(position).type();
      if (type.isStructType()) {
        collectLeaves(type.asStructType(), path);
      } else {
        paths.add(path);
      }
    }
  }
}
