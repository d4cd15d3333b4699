package io.sinter.engine.internal.erase;

import io.sinter.engine.api.ErasureReport.Holder;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.UnreferencedFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.StoredRecords;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.io.FileInfo;

/** Finds the files and records that may hold deleted rows, and that no snapshot names. */
final class LeftoverSurvey {
  private final JobContext context;
  private final ExposedSnapshots exposed;
  private final FrozenTable table;
  private final Holders holders;
  private final Optional<ErasureDeadline> deadline;
  private final Instant now;
  private final SparedFiles spared;

  /** The hashes of the files that a holder has counted, and that are therefore no orphans. */
  private final LongSet counted = new LongOpenHashSet();

  LeftoverSurvey(JobContext context, ExposedSnapshots exposed, Holders holders) {
    this.context = context;
    this.exposed = exposed;
    this.table = exposed.table();
    this.holders = holders;
    this.deadline = ErasureDeadline.of(context.request().policy());
    this.now = context.now();
    this.spared = SparedFiles.of(context);
  }

  void addOwnFiles() {
    StoredRecords records = context.cleanup().records();
    List<Instant> rowMaps = new ArrayList<>();
    long withPaths = records.countPartitionPaths() + spared.countPartitionPaths();
    for (StoredRecords.Commit commit : records.commits()) {
      commit.rowMaps().forEach(this::count);
      Optional<Instant> since = ErasureScope.exposureOf(commit, exposed);
      if (since.isPresent()) {
        rowMaps.addAll(Collections.nCopies(commit.rowMaps().size(), since.get()));
        withPaths += commit.rowMaps().isEmpty() ? 1 : 0;
      }
    }
    holders.add(
        Kind.ROW_MAPS,
        rowMaps.size(),
        0,
        rowMaps.stream().min(Comparator.naturalOrder()).orElse(null),
        "They have the positions of deleted rows and the paths of their files, until publish.row-map-age."
            + Holders.BY_DEADLINE);
    holders.add(
        Kind.STORE_RECORDS,
        withPaths,
        0,
        null,
        "Sinter's store names files whose paths have partition values." + Holders.BY_DEADLINE);
    long uncommitted =
        context.cleanup().protection().forPlanning().claimed().stream().filter(this::count).count();
    holders.add(
        Kind.UNCOMMITTED_FILES,
        uncommitted,
        0,
        null,
        "A run has written them and not committed them. Sinter removes them once it knows that no commit took them.");
  }

  void addUnneededFiles() {
    addQueuedFiles();
    spared.present().values().forEach(files -> files.forEach(file -> count(file.location())));
    UnreferencedFiles unreferenced =
        new UnreferencedFiles(
            context, table, path -> !counted.contains(Locations.hash(path)) && mayHoldValues(path));
    spared
        .present()
        .forEach(
            (why, files) ->
                addSpared(
                    why,
                    files.stream()
                        .filter(file -> !unreferenced.isNeeded(file.location()))
                        .toList()));
    addOrphans(unreferenced.inStandardFolders());
    addBeyondOrphanRemoval(unreferenced.inOtherFolders());
  }

  private void addQueuedFiles() {
    LongSummaryStatistics queued = new LongSummaryStatistics();
    ErasureScope.forEachQueued(
        context.cleanup().queue(),
        page ->
            page.stream()
                .filter(file -> count(file.location()))
                .forEach(file -> queued.accept(file.bytes())));
    deadline
        .filter(
            limit ->
                context
                    .request()
                    .policy()
                    .fixedValue(PolicyKeys.DELETE_DELAY)
                    .filter(delay -> delay.compareTo(limit.eighths(2)) > 0)
                    .isPresent())
        .ifPresent(
            limit ->
                holders.blockIfNotYet(
                    Kind.QUEUED_FILES,
                    "The catalog fixes delete-delay at more than a quarter of erase.within."));
    holders.add(
        Kind.QUEUED_FILES,
        queued.getCount(),
        queued.getSum(),
        null,
        "They wait in the deletion queue until their delete-delay has passed.");
  }

  private void addSpared(String why, List<SizedFile> files) {
    if (!files.isEmpty()) {
      String detail =
          "Sinter has not deleted them, for this reason: %s. Delete them yourself. One is %s."
              .formatted(why, files.get(0).location());
      holders.add(
          new Holder(
              Kind.SPARED_FILES, null, files.size(), Units.totalBytes(files), null, true, detail));
    }
  }

  private void addOrphans(List<FileInfo> files) {
    Instant oldest = files.stream().map(this::timeOf).min(Comparator.naturalOrder()).orElse(null);
    if (oldest != null && holders.isLate(oldest)) {
      holders.blockIfNotYet(
          Kind.UNREFERENCED_FILES,
          "Orphan removal has left them, as it leaves all that is younger than orphans.older-than. Lower that, or preview orphan removal to see why.");
    }
    holders.add(
        Kind.UNREFERENCED_FILES,
        files.size(),
        files.stream().mapToLong(FileInfo::size).sum(),
        oldest,
        "No snapshot needs them, and they may be a write in progress. An erasure with erase.within removes them after orphans.older-than.");
  }

  private void addBeyondOrphanRemoval(List<FileInfo> files) {
    FileInfo oldest = files.stream().min(Comparator.comparing(this::timeOf)).orElse(null);
    if (oldest != null) {
      String detail =
          "No snapshot needs them, and Sinter removes no orphans outside the table's standard directories. Delete them yourself, unless a write or something else needs them. The oldest is %s."
              .formatted(oldest.location());
      holders.add(
          new Holder(
              Kind.UNREFERENCED_FILES,
              null,
              files.size(),
              files.stream().mapToLong(FileInfo::size).sum(),
              timeOf(oldest),
              holders.isLate(timeOf(oldest)),
              detail));
    }
  }

  void addOldVersions() {
    LongSummaryStatistics bytes = new LongSummaryStatistics();
    LongSummaryStatistics times = new LongSummaryStatistics();
    List<String> folders = TableFolders.currentFolders(table.location(), table.properties());
    String unknown = null;
    LongSet seen = new LongOpenHashSet();
    for (String folder : folders) {
      try {
        BulkDeletion.forEachOldVersion(
            table.io(),
            folder,
            version -> {
              if (mayHoldValues(version.location())
                  && seen.add(Locations.hash(version.location()))) {
                bytes.accept(version.size());
                times.accept(version.createdAtMillis());
              }
            });
      } catch (CancellationException e) {
        throw e;
      } catch (RuntimeException e) {
        unknown = "Sinter cannot tell whether storage keeps deleted files. " + Causes.describe(e);
      }
    }
    if (bytes.getCount() > 0) {
      Instant oldest = Instant.ofEpochMilli(times.getMin());
      // A lifecycle rule has until the next run to remove them.
      boolean stays =
          deadline.map(limit -> !oldest.plus(limit.eighths(1)).isAfter(now)).orElse(true);
      String detail =
          "The bucket keeps deleted files as old versions, which Sinter never deletes. Give it a lifecycle rule that expires noncurrent versions.";
      holders.add(
          new Holder(
              Kind.OLD_VERSIONS, null, bytes.getCount(), bytes.getSum(), oldest, stays, detail));
    } else if (unknown != null) {
      holders.add(new Holder(Kind.OLD_VERSIONS, null, 0, 0, null, false, unknown));
    }
  }

  private boolean mayHoldValues(String location) {
    return !OldMetadataFiles.isMetadataFile(location)
        || OldMetadataFiles.mayHavePartitionValues(table);
  }

  /** False if it was counted before. */
  private boolean count(String location) {
    return counted.add(Locations.hash(Locations.canonical(location)));
  }

  /** A file with no time counts as young. */
  private Instant timeOf(FileInfo file) {
    return file.createdAtMillis() > 0 ? Instant.ofEpochMilli(file.createdAtMillis()) : now;
  }
}
