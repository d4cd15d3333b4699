package io.sinter.engine.internal.ownership;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.check.ParquetJavaFiles;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.MetadataFiles;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.engine.internal.storage.StorageRoots;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * Tells the files that a table wrote from those that it only references. An owner can point a table
 * at any folder and register what lies there, so neither makes a file the table's.
 */
public final class FileProvenance {
  private static final List<String> OWN_FOLDERS = List.of("data", "metadata", OutputFiles.FOLDER);

  private final FrozenTable table;
  private final FolderHistory history;
  private final String location;
  private final boolean moved;
  private final boolean madeForIt;
  private final Set<String> knownFolders = new HashSet<>();
  private final Map<String, Long> arrivals = new ConcurrentHashMap<>();

  /** For each folder in the metadata log, the oldest metadata file that has it. */
  private @Nullable Map<String, String> logged;

  public FileProvenance(FrozenTable table, FolderHistory history) {
    this(table, history, List.of());
  }

  /** {@code warehouses} are where the catalogs put new tables, as far as they say. */
  public FileProvenance(FrozenTable table, FolderHistory history, List<String> warehouses) {
    this.table = table;
    this.history = history;
    this.location = Locations.canonical(table.location());
    this.moved = history.hasMoved(table);
    this.madeForIt =
        FileNamePatterns.hasGeneratedLocation(table)
            && (warehouses.isEmpty()
                || warehouses.stream()
                    .anyMatch(root -> Locations.isWithin(location, Locations.canonical(root))));
    knownFolders.addAll(history.firstSeen().keySet());
    TableFolders.ofTable("", table)
        .folders()
        .forEach(folder -> knownFolders.add(Locations.canonical(folder)));
  }

  /** Whether a canonical location is in one of the table's default directories. */
  public boolean isInStandardFolder(String path) {
    return OWN_FOLDERS.stream().anyMatch(name -> Locations.isWithin(path, location + "/" + name));
  }

  /** The innermost folder that the table uses or once used, and that holds a canonical location. */
  public Optional<String> folderOf(String path) {
    return path.contains("/../")
        ? Optional.empty()
        : innermost(knownFolders, path).or(() -> innermost(loggedFolders(), path));
  }

  /** The time before which a file in the table's location is somebody else's. */
  public long locationUsedSince() {
    return moved ? firstUseOf(location) : Long.MIN_VALUE;
  }

  /**
   * For a file in {@link #folderOf one of its folders}. It may ask the storage, and read a footer.
   */
  public boolean wasWrittenByTable(SizedFile file) {
    String path = Locations.canonical(file.location());
    boolean atHome = isInStandardFolder(path) && !moved;
    if ((atHome && madeForIt) || FileNamePatterns.isFromIcebergWriter(path)) {
      return true;
    } else if (!FileNamePatterns.hasTableFormat(path)
        || (!isInStandardFolder(path) && FileNamePatterns.isOrcOrAvro(path))) {
      return false;
    }
    if (FileNamePatterns.isParquet(path)) {
      // Every Iceberg writer gives columns ids. A write that failed leaves no footer to tell by.
      Optional<Boolean> hasIds =
          ParquetJavaFiles.hasFieldIds(table.io(), file.location(), file.bytes());
      if (!hasIds.orElse(isInStandardFolder(path))) {
        return false;
      } else if (atHome && hasIds.isPresent()) {
        return true;
      }
    }
    return writtenAt(file.location()).orElse(Long.MIN_VALUE)
        > firstUseOf(folderOf(path).orElseThrow());
  }

  /** The folders of the versions in the table's metadata log, which it reads. */
  Set<String> loggedFolders() {
    return loggedVersions().keySet();
  }

  /** The earliest time at which the table is known to have used the folder. */
  private long firstUseOf(String folder) {
    return arrivals.computeIfAbsent(
        folder,
        key -> {
          long seen = history.firstSeen().getOrDefault(folder, Long.MAX_VALUE);
          String version = loggedVersions().get(folder);
          // The times inside a metadata file are a client's word, and on another clock.
          return version == null ? seen : Math.min(seen, writtenAt(version).orElse(seen));
        });
  }

  private synchronized Map<String, String> loggedVersions() {
    if (logged == null) {
      List<String> versions = ManifestWalker.metadataFiles(table.metadata(), id -> false);
      List<List<String>> folders = Parallel.map(versions, this::foldersIn);
      Map<String, String> oldest = new HashMap<>();
      // The current version comes first, and then the log from its oldest entry.
      for (int step = 1; step <= versions.size(); step++) {
        int index = step % versions.size();
        folders
            .get(index)
            .forEach(
                folder -> oldest.putIfAbsent(Locations.canonical(folder), versions.get(index)));
      }
      logged = oldest;
    }
    return logged;
  }

  private List<String> foldersIn(String version) {
    try {
      if (!StorageRoots.allows(table.io(), version)) {
        return List.of();
      }
      JsonNode metadata = MetadataFiles.readJson(table.io(), version);
      return TableFolders.currentFolders(
          JsonUtil.getString("location", metadata),
          metadata.has("properties") ? JsonUtil.getStringMap("properties", metadata) : Map.of());
    } catch (NotFoundException | UncheckedIOException | IllegalArgumentException e) {
      // Knowing fewer folders only keeps files.
      return List.of();
    }
  }

  /** When the file was written, if the storage lists it with a time. Throws if it cannot list. */
  private OptionalLong writtenAt(String path) {
    if (table.io() instanceof SupportsPrefixOperations listing) {
      for (FileInfo file : listing.listPrefix(path)) {
        if (Locations.name(file.location()).equals(Locations.name(path))
            && file.createdAtMillis() > 0) {
          return OptionalLong.of(file.createdAtMillis());
        }
      }
    }
    return OptionalLong.empty();
  }

  private static Optional<String> innermost(Set<String> folders, String path) {
    return folders.stream()
        .filter(folder -> Locations.isWithin(path, folder))
        .max(Comparator.comparingInt(String::length));
  }
}
