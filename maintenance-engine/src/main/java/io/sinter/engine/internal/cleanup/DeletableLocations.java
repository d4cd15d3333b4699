package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.Locations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which parts of a table's folder are its alone, given the folders of other tables and views. */
final class DeletableLocations {
  private final String folder;
  private final Map<String, String> inside = new TreeMap<>();
  private @Nullable String sharer;

  /** {@code folder} is canonical. */
  DeletableLocations(String folder, List<TableFolders> neighbours) {
    this.folder = folder;
    String real = Locations.realPath(folder);
    for (TableFolders neighbour : neighbours) {
      for (String theirs : neighbour.folders()) {
        String other = Locations.resolved(theirs);
        if (other.equals(real)) {
          sharer = neighbour.owner();
        } else if (Locations.isWithin(other, real)) {
          inside.put(folder + other.substring(real.length()), neighbour.owner());
        }
      }
    }
  }

  /** Who else has this very folder. One that has a folder above it writes no files here. */
  Optional<String> sharedWith() {
    return Optional.ofNullable(sharer);
  }

  /** The folders of others that lie inside this one, with their owners. */
  Map<String, String> nestedFolders() {
    return inside;
  }

  /** Whose nested folder holds a canonical location. */
  Optional<String> nestedOwnerOf(String path) {
    for (String above = inside.isEmpty() ? "" : path;
        above.length() > folder.length();
        above = Locations.parent(above)) {
      if (inside.containsKey(above)) {
        return Optional.of(inside.get(above));
      }
    }
    return Optional.empty();
  }
}
