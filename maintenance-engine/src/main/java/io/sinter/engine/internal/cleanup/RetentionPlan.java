package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.files.LocationHash;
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
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that are past their retention, file by file.
 *
 * @param cuts none unless the preview's verdict is work
 * @param files a selection that has the files of the cuts
 * @param partial whether the cuts are one batch, and further files may have old rows
 */
record RetentionPlan(
    JobPlan preview, List<FileRemoval> cuts, SnapshotFiles files, boolean partial) {
  /** A file, the positions to leave out (old or already deleted), and how many were live. */
  record FileRemoval(MergeInput source, long rows) {
    boolean removesWholeFile() {
      return source.liveRows() == 0;
    }
  }

  static RetentionPlan of(SnapshotFiles head, JobRequest request, Instant now, JobContext context) {
    RunContext runContext = context.runContext();
    Runnable checkpoint = runContext.progress()::checkpoint;
    FrozenTable table = head.table();
    Optional<JobPlan> obstacle = checkPreconditions(table, request);
    if (obstacle.isPresent()) {
      return idle(obstacle.get(), head);
    }
    PlannedRemovals confirmed = request.confirmed();
    PlannedRemovals.Rows shown = confirmed == null ? null : confirmed.rows();
    RetentionCutoff cutoff;
    try {
      cutoff = new RetentionCutoff(table, request.policy(), shown == null ? now : shown.asOf());
    } catch (IllegalArgumentException e) {
      return refused(head, Causes.describe(e));
    }
    if (shown != null && !cutoff.matches(shown)) {
      return refused(
          head,
          "The plan is for rows with %s, and the table's retention settings or that column have changed since. Nothing is removed. Preview again."
              .formatted(shown.cutoff()));
    }
    List<String> warnings = new ArrayList<>();
    OldRows found = OldRows.find(head, cutoff, request, warnings, runContext);
    Map<String, RoaringBitmap> old = found.byFile();
    SnapshotFiles files = head.select(old.keySet());
    ActiveRefusals refusals = new ActiveRefusals(files, request.refused());
    List<DataFile> touched =
        files.dataFiles().stream().filter(file -> old.containsKey(file.location())).toList();
    EqualityDeleteMatcher equalities = context.merger().deleteMatcher(files.table(), checkpoint);
    Map<String, RoaringBitmap> deleted =
        deletedRows(files, OldRows.withoutRefused(touched, refusals), equalities, refusals);
    List<FileRemoval> cuts = new ArrayList<>();
    List<RefusedFile> inTheWay =
        touched.stream()
            .flatMap(file -> refusals.find(file, RunType.RETENTION).stream())
            .distinct()
            .toList();
    ActiveRefusals.describe(inTheWay).ifPresent(text -> warnings.add("Old rows may stay. " + text));
    for (DataFile file : OldRows.withoutRefused(touched, refusals)) {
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
          head,
          "The plan is for %s, but its files now contain %d old rows, which can happen after a rollback. Nothing is removed. Preview again."
              .formatted(Units.plural(shown.count(), "row"), rows));
    }
    if (found.partial() && !cuts.isEmpty()) {
      warnings.add(
          "This is one batch of %s, and further files may have old rows."
              .formatted(Units.plural(cuts.size(), "file")));
    }
    JobPlan preview = preview(cutoff, cuts, warnings);
    if (rows > 0
        && !request.policy().get(RetentionJob.ALLOW_EMPTY)
        && !keepsAYoungRow(head, cutoff, found.allOld(), cuts, equalities, request, checkpoint)) {
      String reason =
          "Every row of the table has %s or null, so nothing is removed. To empty the table, set %s to true."
              .formatted(cutoff, RetentionJob.ALLOW_EMPTY.property());
      return idle(preview.refuse(reason), head);
    }
    JobPlan allowed = UnpublishedWork.of(table).holdBack(preview, request, now);
    return allowed.code() == ReasonCode.UNPUBLISHED_WORK
        ? idle(allowed, head)
        : new RetentionPlan(allowed, cuts, files, found.partial() && confirmed == null);
  }

  /** What stops retention whichever rows are old. */
  static Optional<JobPlan> findObstacle(FrozenTable table, JobRequest request, Instant now) {
    return checkPreconditions(table, request)
        .or(() -> RetentionCutoff.whyUnusable(table, request.policy(), now).map(JobPlan::refused));
  }

  private static RetentionPlan refused(SnapshotFiles head, String reason) {
    return idle(JobPlan.refused(reason), head);
  }

  private static RetentionPlan idle(JobPlan preview, SnapshotFiles head) {
    return new RetentionPlan(preview, List.of(), head, false);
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
              "Row retention needs a column and a number of days. Give both for this run, or set %s and %s on the table."
                  .formatted(RetentionJob.COLUMN.property(), RetentionJob.KEEP.property())));
    }
    return UnsupportedFeatures.whyNotRewritable(table)
        .map(reason -> JobPlan.noWork(ReasonCode.UNSUPPORTED, reason));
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
      SnapshotFiles head,
      RetentionCutoff cutoff,
      LongSet allOld,
      List<FileRemoval> cuts,
      EqualityDeleteMatcher equalities,
      JobRequest request,
      Runnable checkpoint) {
    LongSet dropped =
        LocationHash.of(
            cuts.stream()
                .filter(FileRemoval::removesWholeFile)
                .map(cut -> cut.source().file().location())
                .toList());
    LongList others = new LongArrayList();
    head.index()
        .forEachDataFile(
            file -> {
              if (!dropped.contains(file.hash()) && !allOld.contains(file.hash())) {
                others.add(file.hash());
              }
            });
    for (int end = others.size(); end > 0; end -= head.batchFiles()) {
      SnapshotFiles files =
          head.selectHashes(
              new LongOpenHashSet(others.subList(Math.max(0, end - head.batchFiles()), end)));
      ActiveRefusals refusals = new ActiveRefusals(files, request.refused());
      if (hasAYoungRow(files, cutoff, equalities, refusals, checkpoint)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasAYoungRow(
      SnapshotFiles files,
      RetentionCutoff cutoff,
      EqualityDeleteMatcher equalities,
      ActiveRefusals refusals,
      Runnable checkpoint) {
    return files.dataFiles().stream()
        .filter(file -> UnsupportedFeatures.whyNotRewritable(files, file).isEmpty())
        // The newest file is the likeliest to have one.
        .sorted(Comparator.comparingLong(DataFile::dataSequenceNumber).reversed())
        .anyMatch(
            file -> {
              checkpoint.run();
              RoaringBitmap young =
                  OldRows.readUnlessRefused(file, cutoff::youngRows, refusals)
                      .orElseGet(RoaringBitmap::new);
              if (young.isEmpty()) {
                return false;
              }
              young.andNot(
                  requireNonNull(
                      deletedRows(files, List.of(file), equalities, refusals)
                          .get(file.location())));
              return !young.isEmpty() && !OldRows.withoutRefused(List.of(file), refusals).isEmpty();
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
