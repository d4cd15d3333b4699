package io.sinter.engine.cleanup;

import io.sinter.engine.storage.FrozenTable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Where a table's cleanup may delete: in its own folders, and in nobody else's. */
final class Territory {
  private final Map<String, String> spellings = new TreeMap<>();
  private final Map<String, String> foreign = new TreeMap<>();

  Territory(FrozenTable table, List<Footprint> neighbours) {
    for (String folder : Footprint.current(table.location(), table.properties())) {
      spellings.putIfAbsent(Locations.canonical(folder), folder);
    }
    for (String own : spellings.keySet()) {
      String real = real(own);
      for (Footprint neighbour : neighbours) {
        for (String folder : neighbour.folders()) {
          String other = real(Locations.canonical(folder));
          if (Locations.isWithin(real, other)) {
            foreign.put(own, neighbour.owner());
          } else if (Locations.isWithin(other, real)) {
            foreign.put(own + other.substring(real.length()), neighbour.owner());
          }
        }
      }
    }
  }

  /** The outermost of the table's folders, as it spells them. */
  List<String> folders() {
    return spellings.entrySet().stream()
        .filter(
            folder ->
                spellings.keySet().stream()
                    .noneMatch(
                        other ->
                            !other.equals(folder.getKey())
                                && Locations.isWithin(folder.getKey(), other)))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Whether a canonical location is in one of the table's folders. */
  boolean contains(String path) {
    return !folderOf(path).isEmpty();
  }

  /** The outermost of the table's folders that holds a canonical location, or else "". */
  String folderOf(String path) {
    return path.contains("/../")
        ? ""
        : spellings.keySet().stream()
            .filter(folder -> Locations.isWithin(path, folder))
            .findFirst()
            .orElse("");
  }

  /**
   * Why the file at a canonical location is not this table's to delete, in words that follow
   * "because".
   */
  Optional<String> objection(String path) {
    if (!contains(path)) {
      return Optional.of("they lie outside the table's locations");
    }
    for (String folder = foreign.isEmpty() ? "" : path;
        !folder.isEmpty();
        folder = Locations.parent(folder)) {
      String owner = foreign.get(folder);
      if (owner != null) {
        return Optional.of("they lie in a location of " + owner);
      }
    }
    return Optional.empty();
  }

  /** The parts of the table's folders that are another's too, with their owners. */
  Map<String, String> overlaps() {
    return foreign;
  }

  /** Who else has all of this folder. */
  Optional<String> sharer(String folder) {
    return Optional.ofNullable(foreign.get(Locations.canonical(folder)));
  }

  /** On local disk, links give one folder several names. */
  static String real(String folder) {
    String local = "file://";
    if (!folder.startsWith(local + "/")) {
      return folder;
    }
    try {
      return Locations.canonical(new File(folder.substring(local.length())).getCanonicalPath());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot resolve " + folder, e);
    }
  }
}
