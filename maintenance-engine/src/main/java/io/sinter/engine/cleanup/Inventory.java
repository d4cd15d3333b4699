package io.sinter.engine.cleanup;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a table's folders, which remembers by name only the old files that nothing needs.
 */
final class Inventory {
  /** What one run takes on. The next run finds the rest. */
  static final int MAX_CANDIDATES = 1_000_000;

  private static final String METADATA_FILE = ".metadata.json";
  private static final Pattern VERSION = Pattern.compile("v?(\\d{1,9})[-.].*");

  final List<SizedFile> candidates = new ArrayList<>();
  final LongSet listed = new LongOpenHashSet();

  /** The folders of tables that the catalogs do not list, known by their metadata files. */
  final Set<String> strangers = new TreeSet<>();

  long contentFiles;
  long contentBytes;

  private final Reach live;
  private final Territory territory;
  private final Set<String> metadataFolders = new HashSet<>();

  private final long oldFiles;
  private final long oldRowMaps;

  /** Of the metadata files that are not in the log, the one with the highest version. */
  private @Nullable FileInfo highest;

  Inventory(FrozenTable table, Territory territory, Reach live, Policy policy, Instant now) {
    this.live = live;
    this.territory = territory;
    this.oldFiles = now.minus(policy.get(Keys.ORPHANS_OLDER_THAN)).toEpochMilli();
    this.oldRowMaps = Math.min(oldFiles, now.minus(policy.get(Keys.ROW_MAP_AGE)).toEpochMilli());
    metadataFolders.add(Locations.canonical(table.location() + "/metadata"));
    metadataFolders.add(Locations.canonical(table.operations().metadataFileLocation("")));
  }

  /** Data and delete files, as opposed to the metadata that a busy table sheds in great numbers. */
  boolean isContent(String path) {
    return !metadataFolders.contains(Locations.parent(path)) && !path.endsWith(".rowmap");
  }

  /** Takes a listed file of the canonical {@code folder}. */
  void take(String folder, FileInfo file) {
    String path = Locations.canonical(file.location());
    if (!Locations.isWithin(path, folder)) {
      throw new IllegalStateException(
          "Listing "
              + folder
              + " gave "
              + file.location()
              + ", a spelling that Sinter does not know.");
    }
    if (territory.objection(path).isPresent() || file.location().endsWith("/")) {
      return;
    }
    boolean needed = live.contains(path);
    if (needed) {
      listed.add(Locations.hash(path));
    } else if (Locations.name(path).contains(METADATA_FILE)) {
      noticeMetadata(path, file);
    }
    String relative = path.substring(folder.length());
    boolean rowMap = relative.startsWith("/" + NewFiles.FOLDER + "/");
    if (!needed && !rowMap && isHidden(relative)) {
      return;
    }
    if (isContent(path)) {
      contentFiles++;
      contentBytes += file.size();
    }
    if (!needed
        && isBefore(file, rowMap ? oldRowMaps : oldFiles)
        && candidates.size() < MAX_CANDIDATES) {
      candidates.add(new SizedFile(file.location(), file.size()));
    }
  }

  /**
   * A metadata file that another catalog may have written, going by the table as it was loaded
   * after the listing. A commit that is under way has a young file one version ahead.
   */
  Optional<String> aheadOf(TableMetadata table) {
    long current = version(requireNonNullElse(table.metadataFileLocation(), ""));
    return Optional.ofNullable(highest)
        .filter(
            file ->
                current >= 0
                    && version(file.location()) > current + (isBefore(file, oldFiles) ? 0 : 1))
        .map(FileInfo::location);
  }

  private void noticeMetadata(String path, FileInfo file) {
    String folder = Locations.parent(path);
    if (!metadataFolders.contains(folder)) {
      strangers.add(folder.endsWith("/metadata") ? Locations.parent(folder) : folder);
    } else if (highest == null || version(path) > version(highest.location())) {
      highest = file;
    }
  }

  /** A file with no time counts as young. */
  private static boolean isBefore(FileInfo file, long time) {
    return file.createdAtMillis() > 0 && file.createdAtMillis() < time;
  }

  /** Other tools keep checkpoints and markers under such names. A partition folder has an "=". */
  private static boolean isHidden(String relative) {
    return relative.endsWith("/version-hint.text")
        || Arrays.stream(relative.split("/", -1))
            .anyMatch(
                name -> name.startsWith(".") || (name.startsWith("_") && !name.contains("=")));
  }

  private static long version(String location) {
    Matcher name = VERSION.matcher(Locations.name(location));
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }
}
