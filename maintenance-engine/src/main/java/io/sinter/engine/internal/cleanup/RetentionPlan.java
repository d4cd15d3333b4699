package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that are past their retention, file by file.
 *
 * @param cuts none unless the preview's verdict is work
 */
record RetentionPlan(JobPlan preview, List<FileRemoval> cuts) {
  /** A file, the positions to leave out (old or already deleted), and how many were live. */
  record FileRemoval(MergeInput source, long rows) {
    boolean removesWholeFile() {
      return source.liveRows() == 0;
    }
  }

  static RetentionPlan of(
      SnapshotFiles files, JobRequest request, Instant now, JobContext context) {
    RunContext runContext = context.runContext();
    Runnable checkpoint = runContext.progress()::checkpoint;
    FrozenTable table = files.table();
    Optional<JobPlan> obstacle = checkPreconditions(table, request);
    if (obstacle.isPresent()) {
      return new RetentionPlan(obstacle.get(), List.of());
    }
    PlannedRemovals confirmed = request.confirmed();
    PlannedRemovals.Rows shown = confirmed == null ? null : confirmed.rows();
    RetentionCutoff cutoff;
    try {
      cutoff = new RetentionCutoff(table, request.policy(), shown == null ? now : shown.asOf());
    } catch (IllegalArgumentException e) {
      return refused(Causes.describe(e));
    }
    if (shown != null && !cutoff.matches(shown)) {
      return refused(
          "The plan is for rows with %s, and the table's retention settings or that column have changed since. Nothing is removed. Preview again."
              .formatted(shown.cutoff()));
    }
    List<String> warnings = new ArrayList<>();
    ActiveRefusals refusals = new ActiveRefusals(files, request.refused());
    Map<String, RoaringBitmap> old = oldRows(files, cutoff, refusals, warnings, runContext);
    List<DataFile> touched =
        files.dataFiles().stream().filter(file -> old.containsKey(file.location())).toList();
    EqualityDeleteMatcher equalities = context.merger().deleteMatcher(files.table(), checkpoint);
    Map<String, RoaringBitmap> deleted =
        deletedRows(files, withoutRefused(touched, refusals), equalities, refusals);
    List<FileRemoval> cuts = new ArrayList<>();
    List<RefusedFile> inTheWay =
        touched.stream()
            .flatMap(file -> refusals.find(file, RunType.RETENTION).stream())
            .distinct()
            .toList();
    ActiveRefusals.describe(inTheWay).ifPresent(text -> warnings.add("Old rows may stay. " + text));
    for (DataFile file : withoutRefused(touched, refusals)) {
      RoaringBitmap before = requireNonNull(deleted.get(file.location()));
      RoaringBitmap after = RoaringBitmap.or(before, requireNonNull(old.get(file.location())));
      cuts.add(
          new FileRemoval(
              new MergeInput(file, after),
              after.getLongCardinality() - before.getLongCardinality()));
    }
    if (confirmed != null) {
      limitToConfirmed(confirmed, cuts, warnings);
    }
    long rows = rows(cuts);
    if (shown != null && rows > shown.count()) {
      return refused(
          "The plan is for %s, but its files now contain %d old rows, which can happen after a rollback. Nothing is removed. Preview again."
              .formatted(Units.plural(shown.count(), "row"), rows));
    }
    JobPlan preview = preview(cutoff, cuts, warnings);
    if (rows > 0
        && !request.policy().get(RetentionJob.ALLOW_EMPTY)
        && !keepsAYoungRow(files, cutoff, cuts, equalities, refusals, checkpoint)) {
      String reason =
          "Every row of the table has %s or null, so nothing is removed. To empty the table, pass --allow-empty or set %s to true."
              .formatted(cutoff, RetentionJob.ALLOW_EMPTY.property());
      return new RetentionPlan(preview.refuse(reason), List.of());
    }
    JobPlan allowed = UnpublishedWork.of(table).holdBack(preview, request, now);
    return new RetentionPlan(
        allowed, allowed.code() == ReasonCode.UNPUBLISHED_WORK ? List.of() : cuts);
  }

  private static RetentionPlan refused(String reason) {
    return new RetentionPlan(JobPlan.refused(reason), List.of());
  }

  /** A file never changes, so those of the preview hold no row that has arrived since. */
  private static void limitToConfirmed(
      PlannedRemovals confirmed, List<FileRemoval> cuts, List<String> warnings) {
    long all = rows(cuts);
    cuts.removeIf(cut -> !confirmed.files().contains(cut.source().file().location()));
    if (rows(cuts) < all) {
      warnings.add(
          "Leaving %s in files that the preview did not show. Preview again to remove more."
              .formatted(Units.plural(all - rows(cuts), "old row")));
    }
  }

  private static long rows(List<FileRemoval> cuts) {
    return cuts.stream().mapToLong(FileRemoval::rows).sum();
  }

  private static Optional<JobPlan> checkPreconditions(FrozenTable table, JobRequest request) {
    Policy policy = request.policy();
    for (PolicyKey<?> key :
        request.manual()
            ? RetentionJob.KEYS
            : Stream.concat(
                    Stream.of(PolicyKeys.enabled(RunType.RETENTION)), RetentionJob.KEYS.stream())
                .toList()) {
      Optional<Policy.Entry> inherited =
          policy
              .setting(key)
              .filter(setting -> !Boolean.FALSE.equals(setting.value()) && !setting.isOfRun())
              .filter(
                  setting ->
                      table.properties().keySet().stream()
                          .noneMatch(
                              property -> property.strip().equalsIgnoreCase(key.property())));
      if (inherited.isPresent()) {
        String reason =
            "%s comes from %s, and row retention is never inherited. Set it on the table."
                .formatted(key.property(), inherited.get().source());
        return Optional.of(
            request.manual()
                ? JobPlan.refused(reason)
                : JobPlan.noWork(ReasonCode.UNSUPPORTED, reason));
      }
    }
    if (policy.find(RetentionJob.COLUMN).isEmpty() || policy.find(RetentionJob.KEEP).isEmpty()) {
      return Optional.of(
          JobPlan.refused(
              "Row retention needs a column and a number of days. Pass --column and --keep, or set %s and %s on the table."
                  .formatted(RetentionJob.COLUMN.property(), RetentionJob.KEEP.property())));
    }
    return UnsupportedFeatures.whyNotRewritable(table)
        .map(reason -> JobPlan.noWork(ReasonCode.UNSUPPORTED, reason));
  }

  /**
   * The positions of the old rows of each file that has any. A refused file that may is listed too.
   */
  private static Map<String, RoaringBitmap> oldRows(
      SnapshotFiles files,
      RetentionCutoff cutoff,
      ActiveRefusals refusals,
      List<String> warnings,
      RunContext context) {
    Runnable checkpoint = context.progress()::checkpoint;
    Map<String, RoaringBitmap> old = new ConcurrentHashMap<>();
    List<DataFile> unknown = new ArrayList<>();
    for (ManifestFile manifest : files.manifests()) {
      checkpoint.run();
      if (manifest.content() == ManifestContent.DATA) {
        LiveManifestEntries.forEachLive(
            files.table(),
            manifest,
            entry -> {
              RetentionCutoff.RowAges side = cutoff.classify(entry);
              if (side == RetentionCutoff.RowAges.NONE_OLD) {
                return;
              }
              DataFile file = files.dataFile(entry.location()).orElseThrow();
              Optional<String> obstacle = UnsupportedFeatures.whyNotRewritable(files, file);
              if (obstacle.isPresent()) {
                warnings.add("Old rows may stay because " + obstacle.get());
              } else if (side == RetentionCutoff.RowAges.ALL_OLD) {
                old.put(file.location(), RoaringBitmap.bitmapOfRange(0, file.recordCount()));
              } else {
                unknown.add(file);
              }
            });
      }
    }
    refusals.refuseForeign(withoutRefused(unknown, refusals), context.ownership());
    Parallel.map(
            unknown,
            file -> {
              checkpoint.run();
              RoaringBitmap positions =
                  readUnlessRefused(file, cutoff::oldRows, refusals)
                      .orElseGet(() -> RoaringBitmap.bitmapOf(0));
              positions.runOptimize();
              return Map.entry(file.location(), positions);
            })
        .stream()
        .filter(file -> !file.getValue().isEmpty())
        .forEach(file -> old.put(file.getKey(), file.getValue()));
    return old;
  }

  /** Empty if the file was refused before, or is now. */
  private static Optional<RoaringBitmap> readUnlessRefused(
      DataFile file, Function<DataFile, RoaringBitmap> reader, ActiveRefusals refusals) {
    try {
      return withoutRefused(List.of(file), refusals).stream().map(reader).findAny();
    } catch (RefusedFileException e) {
      refusals.add(e);
      return Optional.empty();
    }
  }

  private static List<DataFile> withoutRefused(List<DataFile> files, ActiveRefusals refusals) {
    return files.stream().filter(file -> refusals.find(file, RunType.RETENTION).isEmpty()).toList();
  }

  /** It can refuse some of the files, for which the result then means nothing. */
  private static Map<String, RoaringBitmap> deletedRows(
      SnapshotFiles snapshotFiles,
      List<DataFile> files,
      EqualityDeleteMatcher equalities,
      ActiveRefusals refusals) {
    Map<String, RoaringBitmap> deleted =
        PositionDeleteReader.readAll(
            snapshotFiles.table(),
            files,
            snapshotFiles.deletes()::positionDeletesOf,
            refusals::add);
    for (List<DataFile> partition :
        files.stream().collect(Collectors.groupingBy(PartitionId::of)).values()) {
      equalities
          .match(partition, snapshotFiles.deletes()::equalityDeletesOf, refusals::add)
          .forEach((location, matched) -> requireNonNull(deleted.get(location)).or(matched));
    }
    return deleted;
  }

  /** Rows with a null do not count, or one of them would let a wrong unit take all the others. */
  private static boolean keepsAYoungRow(
      SnapshotFiles files,
      RetentionCutoff cutoff,
      List<FileRemoval> cuts,
      EqualityDeleteMatcher equalities,
      ActiveRefusals refusals,
      Runnable checkpoint) {
    Set<String> dropped =
        cuts.stream()
            .filter(FileRemoval::removesWholeFile)
            .map(cut -> cut.source().file().location())
            .collect(Collectors.toSet());
    return files.dataFiles().stream()
        .filter(
            file ->
                !dropped.contains(file.location())
                    && UnsupportedFeatures.whyNotRewritable(files, file).isEmpty())
        // The newest file is the likeliest to have one.
        .sorted(Comparator.comparingLong(DataFile::dataSequenceNumber).reversed())
        .anyMatch(
            file -> {
              checkpoint.run();
              RoaringBitmap young =
                  readUnlessRefused(file, cutoff::youngRows, refusals)
                      .orElseGet(RoaringBitmap::new);
              if (young.isEmpty()) {
                return false;
              }
              young.andNot(
                  requireNonNull(
                      deletedRows(files, List.of(file), equalities, refusals)
                          .get(file.location())));
              return !young.isEmpty() && !withoutRefused(List.of(file), refusals).isEmpty();
            });
  }

  private static JobPlan preview(
      RetentionCutoff cutoff, List<FileRemoval> cuts, List<String> warnings) {
    Map<String, Long> counts = counts(cuts);
    long whole = cuts.stream().filter(FileRemoval::removesWholeFile).count();
    return new JobPlan(
        cuts.isEmpty() ? ReasonCode.NO_WORK : null,
        cuts.isEmpty()
            ? (warnings.isEmpty() ? "No row has " + cutoff + "." : warnings.get(0))
            : "Would remove %s with %s, by dropping %s and rewriting %d."
                .formatted(
                    Units.plural(counts.getOrDefault("rows", 0L), "row"),
                    cutoff,
                    Units.plural(whole, "file"),
                    cuts.size() - whole),
        counts,
        files(cuts),
        warnings,
        JobPlan.Rewrites.NONE,
        JobPlan.Expiring.NONE,
        cutoff.toPlanRows(rows(cuts)));
  }

  static Map<String, Long> counts(List<FileRemoval> cuts) {
    return JobPlan.counts(
        "rows",
        rows(cuts),
        "files",
        cuts.size(),
        "bytes",
        Units.totalBytes(files(cuts)),
        "rewritten-files",
        cuts.stream().filter(cut -> !cut.removesWholeFile()).count());
  }

  private static List<SizedFile> files(List<FileRemoval> cuts) {
    return cuts.stream()
        .map(cut -> cut.source().file())
        .map(file -> new SizedFile(file.location(), file.fileSizeInBytes()))
        .toList();
  }
}
