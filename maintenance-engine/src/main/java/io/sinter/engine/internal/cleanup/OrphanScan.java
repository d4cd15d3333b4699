package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.ownership.FileNamePatterns;
import io.sinter.engine.internal.ownership.FileProvenance;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.OutputFiles;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.io.FileInfo;

/** One pass over a table's location. It keeps the names of only the old, unreferenced files. */
final class OrphanScan {
  /** What one run takes on. The next run finds the rest. */
  static final int MAX_CANDIDATES = 1_000_000;

  private static final String METADATA_FILE = ".metadata.json";

  /** A file of Kafka Connect can be this much older than the commit that left it out. */
  private static final Duration COMMIT_INTERVAL = Duration.ofHours(1);

  final List<SizedFile> candidates = new ArrayList<>();
  final LongSet listed = new LongOpenHashSet();

  /** The metadata files in the table's location that are not in its log. */
  final List<FileInfo> unlogged = new ArrayList<>();

  /** The tables of any format that the catalogs do not list, known by their logs. */
  final Set<TableFolders> unlisted = new LinkedHashSet<>();

  long contentFiles;
  long contentBytes;

  /** The files that nothing needs, and that lie where Sinter cannot tell whose they are. */
  long unclaimedFiles;

  long unclaimedBytes;

  private final ReachableFiles live;
  private final DeletableLocations deletable;
  private final FileProvenance provenance;
  private final String folder;
  private final long movedIn;
  private final long oldFiles;
  private final long oldContent;
  private final long oldRowMaps;
  private final long givenUp;

  OrphanScan(
      FrozenTable table,
      DeletableLocations deletable,
      FileProvenance provenance,
      ReachableFiles live,
      Policy policy,
      Instant now) {
    Duration age = policy.get(RemoveOrphansJob.OLDER_THAN);
    this.live = live;
    this.deletable = deletable;
    this.provenance = provenance;
    this.folder = Locations.canonical(table.location());
    this.movedIn = provenance.locationUsedSince();
    this.oldFiles = now.minus(age).toEpochMilli();
    this.oldRowMaps =
        Math.min(oldFiles, now.minus(policy.get(PolicyKeys.ROW_MAP_AGE)).toEpochMilli());
    this.givenUp =
        Math.min(oldFiles, now.minus(policy.get(PolicyKeys.MARKER_LIMIT)).toEpochMilli());
    // Kafka Connect commits its source offsets before it appends the files, so it never writes them
    // again. Their age counts up to its last commit.
    long margin = Math.max(age.toMillis(), COMMIT_INTERVAL.toMillis());
    this.oldContent =
        StreamingMarkers.lastKafkaCommits(table.metadata()).stream()
            .filter(time -> time >= givenUp)
            .map(time -> time - margin)
            .reduce(oldFiles, Math::min);
  }

  /** Data and delete files, as opposed to the metadata that a busy table sheds in great numbers. */
  boolean isContent(String path) {
    return !isInMetadataFolder(path) && !path.endsWith(".rowmap") && !path.endsWith("-rowmap");
  }

  /** A file with no time counts as young. */
  boolean isOld(FileInfo file) {
    return isBefore(file, oldFiles);
  }

  void accept(FileInfo file) {
    String path = Locations.canonical(file.location());
    if (!Locations.isWithin(path, folder)) {
      throw new IllegalStateException(
          "The listing of %s returned %s, which Sinter cannot match to that directory."
              .formatted(folder, file.location()));
    }
    boolean needed = live.contains(path);
    if (needed) {
      listed.add(Locations.hash(path));
    }
    if (deletable.nestedOwnerOf(path).isPresent() || file.location().endsWith("/")) {
      return;
    }
    String relative = path.substring(folder.length());
    boolean rowMap = OutputFiles.isInOwnFolder(relative);
    if (!needed) {
      noteOtherFormatLog(path, relative, file);
      if (!rowMap && isHidden(relative)) {
        return;
      } else if (!provenance.isInStandardFolder(path) || file.createdAtMillis() <= movedIn) {
        unclaimedFiles++;
        unclaimedBytes += file.size();
        return;
      }
    }
    if (isContent(path)) {
      contentFiles++;
      contentBytes += file.size();
    }
    if (!needed
        && isBefore(file, rowMap ? oldRowMaps : ageThreshold(path))
        && candidates.size() < MAX_CANDIDATES) {
      candidates.add(new SizedFile(file.location(), file.size()));
    }
  }

  /** A connector that has never committed has no marker, and shows only in its files' names. */
  private long ageThreshold(String path) {
    if (!isContent(path)) {
      return oldFiles;
    }
    return FileNamePatterns.isFromKafkaConnect(path) ? Math.min(givenUp, oldContent) : oldContent;
  }

  private void noteOtherFormatLog(String path, String relative, FileInfo file) {
    OtherTableFormats.fromLogEntry(relative)
        .map(found -> new OtherTableFormats.Found(found.format(), folder + found.folder()))
        .ifPresent(found -> unlisted.add(new TableFolders(found.owner(), List.of(found.folder()))));
    if (!Locations.name(path).contains(METADATA_FILE)) {
      return;
    }
    String parent = Locations.parent(path);
    unlogged.add(file);
    if (!isInMetadataFolder(path) && !parent.equals(folder)) {
      String home = parent.endsWith("/metadata") ? Locations.parent(parent) : parent;
      unlisted.add(new TableFolders("a table outside the catalog, at " + home, List.of(home)));
    }
  }

  private boolean isInMetadataFolder(String path) {
    return Locations.parent(path).equals(folder + "/metadata");
  }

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
}
