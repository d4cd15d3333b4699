package io.sinter.engine.internal.ownership;

import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The folders that a table has been seen to use, which its metadata soon forgets. It is stored as
 * JSON.
 *
 * @param firstSeen for each canonical folder, in epoch milliseconds
 * @param location where the table was last seen
 * @param moved whether it has had another location
 */
public record FolderHistory(Map<String, Long> firstSeen, @Nullable String location, boolean moved) {
  public static final FolderHistory NONE = new FolderHistory(Map.of(), null, false);

  private static final int MAX_FOLDERS = 100;

  /** With what the table shows now. */
  public FolderHistory withCurrent(FrozenTable table, Instant now) {
    return withFolders(TableFolders.ofTable("", table).folders(), table, now);
  }

  /** With what the earlier versions in its metadata log show, each of which it reads. */
  public FolderHistory withMetadataLog(FrozenTable table, Instant now) {
    return withFolders(new FileProvenance(table, this).loggedFolders(), table, now);
  }

  private FolderHistory withFolders(Collection<String> used, FrozenTable table, Instant now) {
    Map<String, Long> folders = new LinkedHashMap<>(firstSeen);
    used.stream()
        .limit(MAX_FOLDERS)
        .forEach(folder -> folders.putIfAbsent(Locations.canonical(folder), now.toEpochMilli()));
    List.copyOf(folders.keySet())
        .subList(0, Math.max(0, folders.size() - MAX_FOLDERS))
        .forEach(folders::remove);
    return new FolderHistory(folders, Locations.canonical(table.location()), hasMoved(table));
  }

  boolean hasMoved(FrozenTable table) {
    String here = Locations.canonical(table.location());
    return moved
        || (location != null && !location.equals(here))
        || TableFolders.metadataFolders(table)
            .filter(folder -> folder.endsWith("/metadata"))
            .anyMatch(folder -> !Locations.canonical(Locations.parent(folder)).equals(here));
  }
}
