package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.RefusedFileException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells from a data file's footer or header which of the table's fields it has values for. */
public final class FileColumns {
  private final Table table;
  private final FieldMatcher matcher;
  private final PageScan scan;

  public FileColumns(Table table, PageScan scan) {
    this.table = table;
    this.matcher = new FieldMatcher(table, table.schema());
    this.scan = scan;
  }

  /**
   * The ids of the fields, at any depth.
   *
   * @throws RefusedFileException if the file is missing or damaged, or a column is unidentified
   */
  public Set<Integer> of(DataFile file) {
    StoredField stored = scan.readSchema(file);
    Set<Integer> ids = new TreeSet<>();
    try {
      collect(null, table.schema().asStruct(), stored, ids);
    } catch (BadInputException e) {
      throw BadInputException.withFile(file, e);
    }
    return ids;
  }

  private void collect(@Nullable Integer id, Type type, StoredField stored, Set<Integer> ids) {
    List<StoredField> children = stored.children();
    if (type instanceof Types.StructType struct) {
      matcher
          .match(id, struct, children)
          .forEach(
              (child, position) -> {
                if (struct.field(child) != null) {
                  ids.add(child);
                  collect(child, struct.field(child).type(), children.get(position), ids);
                }
              });
    } else if (type.isNestedType()) {
      // A list's element and a map's key and value match by position.
      List<Types.NestedField> parts = type.asNestedType().fields();
      for (int at = 0; at < Math.min(parts.size(), children.size()); at++) {
        collect(parts.get(at).fieldId(), parts.get(at).type(), children.get(at), ids);
      }
    }
  }
}
