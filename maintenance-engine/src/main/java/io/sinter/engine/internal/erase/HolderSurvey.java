package io.sinter.engine.internal.erase;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ErasureReport.Holder;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.SelectiveExpiry;
import io.sinter.engine.internal.cleanup.SelectiveExpiry.Keeper;
import io.sinter.engine.internal.cleanup.UnreferencedFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.StoredRecords;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.readable.ReadableView;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Finds what still holds deleted rows. It changes nothing. */
final class HolderSurvey {
  private static final String BY_DEADLINE = " An erasure with erase.within removes them.";

  private final JobContext context;
  private final ExposedSnapshots exposed;
  private final FrozenTable table;
  private final Map<Kind, String> obstacles;
  private final Optional<ErasureDeadline> deadline;
  private final Instant now;
  private final SparedFiles spared;
  private final List<Holder> holders = new ArrayList<>();

  /** The hashes of the files that a holder has counted, and that are therefore no orphans. */
  private final LongSet counted = new LongOpenHashSet();

  private HolderSurvey(JobContext context, ExposedSnapshots exposed, Map<Kind, String> obstacles) {
    this.context = context;
    this.exposed = exposed;
    this.table = exposed.table();
    this.obstacles = new HashMap<>(obstacles);
    this.deadline = ErasureDeadline.of(context.request().policy());
    this.now = context.now();
    this.spared = SparedFiles.of(context);
  }

  /** {@code obstacles} say why an erasure cannot remove the holders of some kinds. */
  static ErasureReport of(
      JobContext context, ExposedSnapshots exposed, Map<Kind, String> obstacles) {
    return new HolderSurvey(context, exposed, obstacles).survey();
  }

  private ErasureReport survey() {
    context
        .cleanup()
        .queue()
        .suspension()
        .ifPresent(
            why ->
                Stream.of(Kind.QUEUED_FILES, Kind.ROW_MAPS)
                    .forEach(kind -> obstacles.put(kind, why)));
    new SelectiveExpiry(context)
        .problem(table)
        .ifPresent(why -> obstacles.put(Kind.SNAPSHOTS, why));
    ErasureScope.whyFixedOff(context, RunType.EXPIRE)
        .ifPresent(why -> obstacles.put(Kind.SNAPSHOTS, why));
    ErasureScope.whyFixedOff(context, RunType.ORPHANS)
        .ifPresent(why -> obstacles.put(Kind.UNREFERENCED_FILES, why));
    addLiveFiles();
    addSnapshots();
    addMetadata();
    addOwnFiles();
    Optional<String> impossible = SelectiveExpiry.whyImpossible(table);
    if (impossible.isPresent()) {
      holders.add(new Holder(Kind.CATALOG, null, 0, 0, null, true, impossible.get()));
    } else {
      addUnneededFiles();
    }
    addOldVersions();
    holders.sort(Comparator.comparing(Holder::kind));
    Snapshot head = table.currentSnapshot();
    return new ErasureReport(now, head == null ? null : head.snapshotId(), holders);
  }

  private void addLiveFiles() {
    FilesWithDeletes live = exposed.inHead();
    if (!live.deleteFiles().isEmpty()) {
      Instant since = exposed.timeOf(live.oldestDelete());
      addFiles(
          Kind.DATA_FILES,
          live.dataFiles(),
          since,
          "Deletes apply to these files of the current snapshot. An erasure rewrites them.");
      addFiles(
          Kind.DELETE_FILES,
          live.deleteFiles(),
          since,
          "They can hold the keys or values of deleted rows. An erasure drops them.");
    }
  }

  private void addSnapshots() {
    Instant oldest = oldest(exposed.all().keySet());
    add(
        Kind.SNAPSHOTS,
        exposed.all().size(),
        exposed.dataBytes(),
        oldest,
        "Their files or manifests may have rows that main no longer has." + BY_DEADLINE);
    add(
        Kind.MANIFESTS,
        exposed.manifestBytes().size(),
        exposed.manifestBytes().stream().mapToLong(Long::longValue).sum(),
        oldest,
        "They have the bounds and partition values of such files, and go with those snapshots.");
    for (Keeper keeper : ErasureScope.keepers(context, exposed)) {
      List<Long> held = keeper.snapshots().stream().filter(exposed.all()::containsKey).toList();
      if (!held.isEmpty()) {
        holders.add(ofKeeper(keeper, held.size(), requireNonNull(oldest(held))));
      }
    }
  }

  private Holder ofKeeper(Keeper keeper, int snapshots, Instant since) {
    Kind kind =
        keeper.kind() == Kind.TAG && ReadableView.REF.equals(keeper.name())
            ? Kind.READABLE_VIEW
            : keeper.kind();
    String detail =
        switch (kind) {
          case TAG ->
              "Sinter removes no tag for an erasure. Drop it, or move it to a newer snapshot.";
          case BRANCH ->
              "Sinter erases only on main. Drop the branch, or create it again from main.";
          case HOLD ->
              "Sinter removes no hold. Advance or unset sinter.hold.%s.".formatted(keeper.name());
          case STAGED_SNAPSHOT -> "It may be unpublished work. Publish or expire it.";
          case MARKER ->
              "This writer needs the history back to its last commit. Let it commit, or lower expire.marker-limit.";
          case READABLE_VIEW -> "The view moves on with its next update.";
          default ->
              "The catalog's fixed-policy, or the retention settings of the branch main, keep these snapshots. Shorten that history.";
        };
    boolean endsByItself =
        Set.of(Kind.MARKER, Kind.READABLE_VIEW, Kind.REQUIRED_HISTORY).contains(kind);
    return new Holder(
        kind, keeper.name(), snapshots, 0, since, !endsByItself || isLate(since), detail);
  }

  private void addMetadata() {
    add(
        Kind.METADATA_FILES,
        OldMetadataFiles.exposed(table).size(),
        0,
        null,
        "They have the partition values in the summaries of expired snapshots." + BY_DEADLINE);
    OutdatedStatistics statistics = new OutdatedStatistics(context, exposed);
    statistics
        .since()
        .ifPresent(
            since ->
                holders.add(
                    new Holder(
                        Kind.STATISTICS_FILES,
                        null,
                        statistics.files().size(),
                        Units.totalBytes(List.copyOf(statistics.files())),
                        since,
                        isLate(since),
                        "They have hashes of an older snapshot's values, or the values of partitions that are gone. Run `sinter statistics --force`, and expire the earlier snapshots that have them.")));
  }

  private void addOwnFiles() {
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
    add(
        Kind.ROW_MAPS,
        rowMaps.size(),
        0,
        rowMaps.stream().min(Comparator.naturalOrder()).orElse(null),
        "They have the positions of deleted rows and the paths of their files, until publish.row-map-age."
            + BY_DEADLINE);
    add(
        Kind.STORE_RECORDS,
        withPaths,
        0,
        null,
        "Sinter's store names files whose paths have partition values." + BY_DEADLINE);
    long uncommitted =
        context.cleanup().protection().forPlanning().claimed().stream().filter(this::count).count();
    add(
        Kind.UNCOMMITTED_FILES,
        uncommitted,
        0,
        null,
        "A run has written them and not committed them. Sinter removes them once it knows that no commit took them.");
  }

  private void addUnneededFiles() {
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
                obstacles.putIfAbsent(
                    Kind.QUEUED_FILES,
                    "The catalog fixes delete-delay at more than a quarter of erase.within."));
    add(
        Kind.QUEUED_FILES,
        queued.getCount(),
        queued.getSum(),
        null,
        "They wait in the deletion queue until their delete-delay has passed.");

    spared.present().values().forEach(files -> files.forEach(file -> count(file.location())));
    UnreferencedFiles unreferenced =
        new UnreferencedFiles(
            context, table, path -> !counted.contains(Locations.hash(path)) && mayHoldValues(path));
    spared
        .present()
        .forEach(
            (why, files) -> {
              List<SizedFile> left =
                  files.stream().filter(file -> !unreferenced.isNeeded(file.location())).toList();
              if (!left.isEmpty()) {
                String detail =
                    "Sinter has not deleted them, for this reason: %s. Delete them yourself. One is %s."
                        .formatted(why, left.get(0).location());
                holders.add(
                    new Holder(
                        Kind.SPARED_FILES,
                        null,
                        left.size(),
                        Units.totalBytes(left),
                        null,
                        true,
                        detail));
              }
            });
    List<FileInfo> files = unreferenced.inStandardFolders();
    Instant oldest = files.stream().map(this::timeOf).min(Comparator.naturalOrder()).orElse(null);
    if (oldest != null && isLate(oldest)) {
      obstacles.putIfAbsent(
          Kind.UNREFERENCED_FILES,
          "Orphan removal has left them, as it leaves all that is younger than orphans.older-than. Lower that, or preview `sinter orphans` to see why.");
    }
    add(
        Kind.UNREFERENCED_FILES,
        files.size(),
        files.stream().mapToLong(FileInfo::size).sum(),
        oldest,
        "No snapshot needs them, and they may be a write in progress. An erasure with erase.within removes them after orphans.older-than.");
    addBeyondOrphanRemoval(unreferenced.inOtherFolders());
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
              isLate(timeOf(oldest)),
              detail));
    }
  }

  private void addOldVersions() {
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

  private void addFiles(Kind kind, List<SizedFile> files, @Nullable Instant since, String detail) {
    add(kind, files.size(), Units.totalBytes(files), since, detail);
  }

  private void add(Kind kind, long count, long bytes, @Nullable Instant since, String detail) {
    if (count > 0) {
      String obstacle = obstacles.get(kind);
      holders.add(
          new Holder(
              kind,
              null,
              count,
              bytes,
              since,
              obstacle != null,
              requireNonNullElse(obstacle, detail)));
    }
  }

  private @Nullable Instant oldest(Collection<Long> snapshots) {
    return snapshots.stream().map(exposed.all()::get).min(Comparator.naturalOrder()).orElse(null);
  }

  private boolean isLate(Instant since) {
    return deadline.filter(limit -> limit.isLate(since, now)).isPresent();
  }

  /** A file with no time counts as young. */
  private Instant timeOf(FileInfo file) {
    return file.createdAtMillis() > 0 ? Instant.ofEpochMilli(file.createdAtMillis()) : now;
  }
}
