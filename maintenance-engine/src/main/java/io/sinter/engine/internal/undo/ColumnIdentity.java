package io.sinter.engine.internal.undo;

import io.sinter.engine.internal.columnar.FileColumns;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;

/**
 * Holds what a file's columns mean now against what they meant at a compaction. When a column is
 * added or renamed, Iceberg's name mapping hands it the values that imported files have under that
 * name, so such a file would show other values than the compaction's output.
 */
record ColumnIdentity(FrozenTable table, Schema atRun) {
  void requireUnchanged(DataFile file, List<FileColumns.Column> columns) {
    Optional<Integer> changed =
        columns.stream().filter(this::hasGainedValues).map(FileColumns.Column::id).findFirst();
    if (changed.isEmpty() && columns.stream().anyMatch(column -> column.mappedName() != null)) {
      changed = table.schema().idToName().keySet().stream().filter(this::hasLostName).findFirst();
    }
    if (changed.isPresent()) {
      throw new UndoRefusedException(
          "The imported file %s may show other values in the column %s than the run's output, because a column was added or renamed since. To change the layout, run a Full compaction."
              .formatted(file.location(), table.schema().findColumnName(changed.get())));
    }
  }

  private boolean hasGainedValues(FileColumns.Column column) {
    String name = table.schema().findField(column.id()).name();
    return atRun.findField(column.id()) == null
        || (name.equals(column.mappedName()) && !name.equals(atRun.findField(column.id()).name()));
  }

  private boolean hasLostName(int id) {
    String name = atRun.findColumnName(id);
    MappedField now =
        name == null ? null : table.nameMapping().map(mapping -> mapping.find(name)).orElse(null);
    return now != null && now.id() != null && now.id() != id;
  }
}
