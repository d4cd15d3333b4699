package io.sinter.engine.internal.ownership;

import io.sinter.engine.internal.reachable.TableFolders;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the other tables of all catalogs reference, as one table's jobs see it. */
public interface CrossTableReferences {
  /** For a table that is alone in its storage. */
  CrossTableReferences NONE = locations -> Map.of();

  /**
   * For each location that other tables name, those tables, with every folder that they are known
   * to have used. It may take two files for one, and never misses one.
   */
  Map<String, List<TableFolders>> tablesReferencing(Collection<String> locations);

  /** Why {@link #tablesReferencing} may be incomplete, in which case no file may be deleted. */
  default Optional<String> whyIncomplete() {
    return Optional.empty();
  }

  /** The tables whose manifests could not be read, which may name any file in their folders. */
  default List<TableFolders> unreadableTables() {
    return List.of();
  }

  /** Whether one of the catalogs has a table with this UUID. */
  default boolean hasTable(String uuid) {
    return false;
  }

  /** What is remembered of this table's own folders. */
  default FolderHistory folderHistory() {
    return FolderHistory.NONE;
  }
}
