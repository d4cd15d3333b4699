package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.RefusedFileException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells from a data file's footer or header which of the table's fields it has values for. */
public final class FileColumns {
  /** {@code mappedName} is the file's name for the field, and null if it has the field's id. */
  public record Column(int id, @Nullable String mappedName) {}

  private final Table table;
  private final FieldMatcher matcher;
  private final PageScan scan;

  public FileColumns(Table table, PageScan scan) {
    this.table = table;
    this.matcher = new FieldMatcher(table, table.schema());
    this.scan = scan;
  }

  /**
   * The fields of structs at any depth.
   *
   * @throws RefusedFileException if the file is missing or damaged, or a column is unidentified
   */
  public List<Column> of(DataFile file) {
    StoredField stored = scan.readSchema(file);
    List<Column> found = new ArrayList<>();
    try {
      collect(null, table.schema().asStruct(), stored, found);
    } catch (BadInputException e) {
      throw BadInputException.withFile(file, e);
    }
    return found;
  }

  private void collect(@Nullable Integer id, Type type, StoredField stored, List<Column> found) {
    List<StoredField> children = stored.children();
    if (type instanceof Types.StructType struct) {
      matcher
          .match(id, struct, children)
          .forEach(
              (child, position) -> {
                if (struct.field(child) != null) {
                  StoredField field = children.get(position);
                  found.add(new Column(child, field.id() == null ? field.name() : null));
                  collect(child, struct.field(child).type(), field, found);
                }
              });
    } else if (type.isNestedType()) {
      // A list's element and a map's key and value match by position.
      List<Types.NestedField> parts = type.asNestedType().fields();
      for (int at = 0; at < Math.min(parts.size(), children.size()); at++) {
        collect(parts.get(at).fieldId(), parts.get(at).type(), children.get(at), found);
      }
    }
  }
}
