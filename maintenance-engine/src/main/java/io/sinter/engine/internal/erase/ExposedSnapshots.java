package io.sinter.engine.internal.erase;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that are <i>exposed</i>: their files or manifests may hold a row that main no
 * longer has, its key or its bounds.
 *
 * <p>A data file is <i>clean</i> if main has had it at some time since its last deletion, and no
 * delete applies to it. Nothing records which rows a compaction has moved where, so a file that was
 * compacted before that deletion counts as exposed, like one that the deletion removed.
 */
final class ExposedSnapshots {
  /** Stands for the place in main's history of a snapshot that is not in it. */
  private static final int UNKNOWN = Integer.MAX_VALUE;

  /** A manifest with entries of removed files, and the depth of the snapshot that removed them. */
  private record Removal(long bytes, int depth) {}

  private final FrozenTable table;
  private final SnapshotFilesCache fileCache;
  private final Runnable checkpoint;
  private final FilesWithDeletes inHead;

  /** Main from its head back. */
  private final List<Snapshot> history;

  private final Map<Long, Integer> depths = new HashMap<>();
  private final AbandonedSnapshots abandoned;

  /** For each depth, the time of the first deletion at that snapshot or after it. */
  private final List<@Nullable Instant> nextDeletion = new ArrayList<>();

  /** How many of the newest snapshots of main show a file to be clean. */
  private final int vouching;

  private @Nullable LongSet cleanFiles;
  private final Map<String, Boolean> listsExposedFile = new HashMap<>();
  private final Long2LongMap exposedFileBytes = new Long2LongOpenHashMap();
  private final Map<String, Removal> removals = new HashMap<>();
  private final Map<String, Long> exposedManifests = new HashMap<>();
  private final Map<Long, Instant> exposed = new HashMap<>();
  private boolean headListsRemovedFiles;

  ExposedSnapshots(SnapshotFiles head, SnapshotFilesCache fileCache, Runnable checkpoint) {
    this.table = head.table();
    this.fileCache = fileCache;
    this.checkpoint = checkpoint;
    this.inHead = FilesWithDeletes.of(head);
    this.history = new ArrayList<>();
    SnapshotUtil.currentAncestors(table).forEach(history::add);
    history.forEach(snapshot -> depths.put(snapshot.snapshotId(), depths.size()));
    this.abandoned = new AbandonedSnapshots(table, depths.keySet());
    surveyManifestLists();
    this.vouching = countVouchingSnapshots();
    surveyFilesOfMain();
    surveyOthers();
  }

  FrozenTable table() {
    return table;
  }

  FilesWithDeletes inHead() {
    return inHead;
  }

  /** The exposed snapshots, each with the earliest time at which its rows were deleted. */
  Map<Long, Instant> all() {
    return exposed;
  }

  /** Whether the head's manifests still have entries of removed files that were exposed. */
  boolean headListsRemovedFiles() {
    return headListsRemovedFiles;
  }

  /** The sizes of the manifests that have bounds or partition values of exposed files. */
  Collection<Long> manifestBytes() {
    return exposedManifests.values();
  }

  long dataBytes() {
    return exposedFileBytes.values().longStream().sum();
  }

  boolean isClean(String location) {
    return cleanFiles().contains(LocationHash.of(location));
  }

  boolean isOnMain(long snapshotId) {
    return depths.containsKey(snapshotId);
  }

  /** When main left each snapshot that was rolled back. */
  Map<Long, Instant> abandonedAt() {
    return abandoned.leftAt();
  }

  /** When a sequence number was committed, or at the latest, if its snapshot has expired. */
  Instant timeOf(long sequenceNumber) {
    int newer = 0;
    for (int older = history.size(); newer + 1 < older; ) {
      int middle = (newer + older) >>> 1;
      if (history.get(middle).sequenceNumber() >= sequenceNumber) {
        newer = middle;
      } else {
        older = middle;
      }
    }
    return timeOf(history.get(newer));
  }

  static Instant timeOf(Snapshot snapshot) {
    return Instant.ofEpochMilli(snapshot.timestampMillis());
  }

  /** Finds the snapshots of main that have delete files, or entries of exposed files that went. */
  private void surveyManifestLists() {
    int[] oldestRemoval = new int[history.size()];
    Instant deletion = null;
    for (int depth = 0; depth < history.size(); depth++) {
      Snapshot snapshot = history.get(depth);
      List<ManifestFile> manifests = manifestsOf(snapshot);
      OptionalLong deletes = noteDeleteManifests(manifests);
      if (deletes.isPresent()) {
        deletion = earlier(deletion, timeOf(deletes.getAsLong()));
        expose(snapshot, deletion);
      }
      if (deletesRows(snapshot, manifests)) {
        deletion = earlier(deletion, timeOf(snapshot));
      }
      nextDeletion.add(deletion);
      oldestRemoval[depth] = noteRemovals(manifests);
    }
    for (int depth = 0; depth < history.size(); depth++) {
      Instant since = exposureOfRemoval(oldestRemoval[depth]);
      if (since != null) {
        expose(history.get(depth), since);
        headListsRemovedFiles |= depth == 0;
      }
    }
    removals.forEach(
        (path, removal) -> {
          if (exposureOfRemoval(removal.depth()) != null) {
            exposedManifests.put(path, removal.bytes());
          }
        });
  }

  /** An exposed snapshot vouches for no file, or the result would change once it has expired. */
  private int countVouchingSnapshots() {
    int count = Math.min(1, history.size());
    while (count < history.size()
        && nextDeletion.get(count - 1) == null
        && !exposed.containsKey(history.get(count - 1).snapshotId())
        && !exposed.containsKey(history.get(count).snapshotId())) {
      count++;
    }
    return count;
  }

  private void surveyFilesOfMain() {
    for (int depth = inHead.dataFiles().isEmpty() ? vouching : 0; depth < history.size(); depth++) {
      Snapshot snapshot = history.get(depth);
      if (hasExposedFile(manifestsOf(snapshot))) {
        Instant deletion = nextDeletion.get(Math.max(0, depth - 1));
        expose(snapshot, requireNonNullElse(deletion, timeOf(snapshot)));
      }
    }
  }

  /**
   * Work that builds on main, on a branch or staged, is as exposed as the snapshot that it began
   * with. Of any other snapshot that main was not seen to leave, nothing shows when main lost its
   * rows, so it goes by its own time.
   */
  private void surveyOthers() {
    List<Snapshot> others =
        table.metadata().snapshots().stream()
            .filter(snapshot -> !isOnMain(snapshot.snapshotId()))
            .sorted(
                Comparator.comparingLong(Snapshot::sequenceNumber)
                    .thenComparingLong(Snapshot::timestampMillis))
            .toList();
    for (Snapshot snapshot : others) {
      abandoned
          .firstLoss(snapshot)
          .ifPresent(
              loss -> surveyFiles(snapshot, earlier(exposed.get(snapshot.parentId()), loss)));
    }
    LongSet lostByMain = new LongOpenHashSet(exposedFileBytes.keySet());
    Set<Long> work = new HashSet<>();
    for (Snapshot snapshot : others) {
      if (abandoned.firstLoss(snapshot).isPresent()) {
        continue;
      }
      Integer depth = depths.get(snapshot.parentId());
      if (work.contains(snapshot.parentId())
          || (depth != null && abandoned.logCovers(history.get(depth), snapshot))) {
        work.add(snapshot.snapshotId());
        surveyWork(snapshot, lostByMain);
      } else {
        surveyFiles(snapshot, timeOf(snapshot));
      }
    }
  }

  private void surveyWork(Snapshot snapshot, LongSet lostByMain) {
    List<ManifestFile> manifests = manifestsOf(snapshot);
    Instant since = exposed.get(snapshot.parentId());
    if (since != null) {
      expose(snapshot, since);
    } else if (!lostByMain.isEmpty()
        && manifests.stream().anyMatch(manifest -> listsAny(manifest, lostByMain))) {
      // A cherry-pick has given its files to main.
      expose(snapshot, timeOf(snapshot));
    }
  }

  private void surveyFiles(Snapshot snapshot, Instant since) {
    List<ManifestFile> manifests = manifestsOf(snapshot);
    boolean hasDeletes = noteDeleteManifests(manifests).isPresent();
    List<ManifestFile> withRemovals =
        manifests.stream().filter(ManifestFile::hasDeletedFiles).toList();
    withRemovals.forEach(manifest -> exposedManifests.put(manifest.path(), manifest.length()));
    if (hasExposedFile(manifests) || hasDeletes || !withRemovals.isEmpty()) {
      expose(snapshot, hasDeletes ? earlier(since, timeOf(snapshot)) : since);
    }
  }

  /** A snapshot keeps its list once it has read it, so a copy reads it. */
  private List<ManifestFile> manifestsOf(Snapshot snapshot) {
    checkpoint.run();
    try {
      return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot, false))
          .allManifests(table.io());
    } catch (NotFoundException e) {
      expose(snapshot, timeOf(snapshot));
      return List.of();
    }
  }

  /** Gives the least sequence number of their live files. */
  private OptionalLong noteDeleteManifests(List<ManifestFile> manifests) {
    List<ManifestFile> deletes =
        manifests.stream()
            .filter(manifest -> manifest.content() == ManifestContent.DELETES)
            .filter(LiveManifestEntries::hasLiveFiles)
            .toList();
    deletes.forEach(manifest -> exposedManifests.put(manifest.path(), manifest.length()));
    return deletes.stream().mapToLong(ManifestFile::minSequenceNumber).min();
  }

  /** Gives the depth of the oldest snapshot whose removed files they list, or -1. */
  private int noteRemovals(List<ManifestFile> manifests) {
    int oldest = -1;
    for (ManifestFile manifest : manifests) {
      if (manifest.hasDeletedFiles()) {
        int depth = depths.getOrDefault(manifest.snapshotId(), UNKNOWN);
        removals.put(manifest.path(), new Removal(manifest.length(), depth));
        oldest = Math.max(oldest, depth);
      }
    }
    return oldest;
  }

  /** Null if main still has all rows of the files that the snapshot at this depth removed. */
  private @Nullable Instant exposureOfRemoval(int depth) {
    if (depth == UNKNOWN) {
      return timeOf(history.get(history.size() - 1));
    }
    return depth < 0 ? null : nextDeletion.get(depth);
  }

  private boolean hasExposedFile(List<ManifestFile> manifests) {
    boolean any = false;
    for (ManifestFile manifest : manifests) {
      if (listsDataFiles(manifest)
          && listsExposedFile.computeIfAbsent(
              manifest.path(), path -> noteExposedFiles(manifest))) {
        exposedManifests.put(manifest.path(), manifest.length());
        any = true;
      }
    }
    return any;
  }

  private boolean noteExposedFiles(ManifestFile manifest) {
    LongSet clean = cleanFiles();
    try {
      List<ManifestSummary.Entry> files =
          fileCache.entries(table, manifest).filter(file -> !clean.contains(file.hash())).toList();
      files.forEach(file -> exposedFileBytes.put(file.hash(), file.bytes()));
      return !files.isEmpty();
    } catch (NotFoundException e) {
      return true;
    }
  }

  private boolean listsAny(ManifestFile manifest, LongSet hashes) {
    return listsDataFiles(manifest)
        && fileCache.entries(table, manifest).anyMatch(file -> hashes.contains(file.hash()));
  }

  /** Read on first use, since a table that has had no deletion needs none of it. */
  private LongSet cleanFiles() {
    if (cleanFiles == null) {
      LongSet hashes = new LongOpenHashSet();
      Set<String> read = new HashSet<>();
      for (Snapshot snapshot : history.subList(0, vouching)) {
        manifestsOf(snapshot).stream()
            .filter(manifest -> listsDataFiles(manifest) && read.add(manifest.path()))
            .forEach(
                manifest ->
                    fileCache.entries(table, manifest).forEach(file -> hashes.add(file.hash())));
      }
      inHead.dataFiles().forEach(file -> hashes.remove(LocationHash.of(file.location())));
      cleanFiles = hashes;
    }
    return cleanFiles;
  }

  private void expose(Snapshot snapshot, Instant since) {
    exposed.merge(snapshot.snapshotId(), since, ExposedSnapshots::earlier);
  }

  /** A compaction counts too if it has left out rows or dropped delete files. */
  private static boolean deletesRows(Snapshot snapshot, List<ManifestFile> manifests) {
    if (AbandonedSnapshots.mayDeleteRows(snapshot)) {
      return true;
    }
    long lost = 0;
    for (ManifestFile manifest : manifests) {
      if (Objects.equals(manifest.snapshotId(), snapshot.snapshotId())) {
        if (manifest.hasDeletedFiles()
            && (manifest.content() == ManifestContent.DELETES
                || manifest.deletedRowsCount() == null)) {
          return true;
        }
        lost +=
            requireNonNullElse(manifest.deletedRowsCount(), 0L)
                - requireNonNullElse(manifest.addedRowsCount(), 0L);
      }
    }
    return lost > 0;
  }

  private static boolean listsDataFiles(ManifestFile manifest) {
    return manifest.content() == ManifestContent.DATA && LiveManifestEntries.hasLiveFiles(manifest);
  }

  private static Instant earlier(@Nullable Instant one, Instant other) {
    return one != null && one.isBefore(other) ? one : other;
  }
}
