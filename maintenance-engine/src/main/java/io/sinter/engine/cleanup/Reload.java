package io.sinter.engine.cleanup;

import io.sinter.engine.storage.FrozenTable;
import java.util.UUID;
import org.apache.iceberg.Table;

/** Loads a table again, and makes sure that it is still the same one. */
final class Reload {
  private Reload() {}

  static FrozenTable of(Table table) {
    UUID uuid = table.uuid();
    table.refresh();
    FrozenTable head = FrozenTable.of(table);
    if (!uuid.equals(head.uuid())) {
      throw new IllegalStateException(
          "Cannot clean up " + table.name() + ": it was dropped and created again.");
    }
    return head;
  }
}
