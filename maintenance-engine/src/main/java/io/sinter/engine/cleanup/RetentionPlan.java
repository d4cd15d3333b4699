package io.sinter.engine.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.deletes.EqualityDeletes;
import io.sinter.engine.deletes.PositionDeletes;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Manifests;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Obstacles;
import io.sinter.engine.plan.Removals;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.refusal.RefusedFileException;
import io.sinter.engine.rewrite.Source;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Parallel;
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
record RetentionPlan(JobPlan preview, List<Cut> cuts) {
  /**
   * A file, the positions to leave out (old or already deleted), and how many of them were live.
   */
  record Cut(Source source, long rows) {
    boolean isWhole() {
      return source.liveRows() == 0;
    }
  }

  static RetentionPlan of(Layout layout, Request request, Instant now, JobContext context) {
    Surroundings around = context.around();
    Runnable checkpoint = around.progress()::checkpoint;
    FrozenTable table = layout.table();
    Optional<JobPlan> obstacle = obstacle(table, request);
    if (obstacle.isPresent()) {
      return new RetentionPlan(obstacle.get(), List.of());
    }
    Removals confirmed = request.confirmed();
    Removals.Rows shown = confirmed == null ? null : confirmed.rows();
    Cutoff cutoff;
    try {
      cutoff = new Cutoff(table, request.policy(), shown == null ? now : shown.asOf());
    } catch (IllegalArgumentException e) {
      return refused(Causes.describe(e));
    }
    if (shown != null && !cutoff.isThatOf(shown)) {
      return refused(
          "The plan is for rows with %s, and the table's retention settings or that column have changed since. Nothing is removed. Preview again."
              .formatted(shown.cutoff()));
    }
    List<String> warnings = new ArrayList<>();
    Refusals refusals = new Refusals(layout, request.refused());
    Map<String, RoaringBitmap> old = oldRows(layout, cutoff, refusals, warnings, around);
    List<DataFile> touched =
        layout.dataFiles().stream().filter(file -> old.containsKey(file.location())).toList();
    EqualityDeletes equalities = context.merger().equalityDeletes(layout.table(), checkpoint);
    Map<String, RoaringBitmap> deleted =
        deletedRows(layout, usable(touched, refusals), equalities, refusals);
    List<Cut> cuts = new ArrayList<>();
    List<RefusedFile> inTheWay =
        touched.stream()
            .flatMap(file -> refusals.against(file, RunType.RETENTION).stream())
            .distinct()
            .toList();
    Refusals.describe(inTheWay).ifPresent(text -> warnings.add("Old rows may stay. " + text));
    for (DataFile file : usable(touched, refusals)) {
      RoaringBitmap before = requireNonNull(deleted.get(file.location()));
      RoaringBitmap after = RoaringBitmap.or(before, requireNonNull(old.get(file.location())));
      cuts.add(
          new Cut(
              new Source(file, after), after.getLongCardinality() - before.getLongCardinality()));
    }
    if (confirmed != null) {
      keepOnly(confirmed, cuts, warnings);
    }
    long rows = rows(cuts);
    if (shown != null && rows > shown.count()) {
      return refused(
          "The plan is for %s, and its files now hold %d old ones, as after a rollback. Nothing is removed. Preview again."
              .formatted(Values.counted(shown.count(), "row"), rows));
    }
    JobPlan preview = preview(cutoff, cuts, warnings);
    if (rows > 0
        && !request.policy().get(RetentionJob.ALLOW_EMPTY)
        && !keepsAYoungRow(layout, cutoff, cuts, equalities, refusals, checkpoint)) {
      return new RetentionPlan(
          preview.refuse(
              "Every row of the table has "
                  + cutoff
                  + " or null, so nothing is removed. To go on, give --allow-empty or set "
                  + RetentionJob.ALLOW_EMPTY.property()
                  + " to true."),
          List.of());
    }
    return new RetentionPlan(preview, cuts);
  }

  private static RetentionPlan refused(String reason) {
    return new RetentionPlan(JobPlan.refused(reason), List.of());
  }

  /** A file never changes, so those of the preview hold no row that has arrived since. */
  private static void keepOnly(Removals confirmed, List<Cut> cuts, List<String> warnings) {
    long all = rows(cuts);
    cuts.removeIf(cut -> !confirmed.files().contains(cut.source().file().location()));
    if (rows(cuts) < all) {
      warnings.add(
          "Leaving %s in files that the preview did not show. Preview again to remove more."
              .formatted(Values.counted(all - rows(cuts), "old row")));
    }
  }

  private static long rows(List<Cut> cuts) {
    return cuts.stream().mapToLong(Cut::rows).sum();
  }

  private static Optional<JobPlan> obstacle(FrozenTable table, Request request) {
    Policy policy = request.policy();
    for (Key<?> key :
        request.byPerson()
            ? RetentionJob.KEYS
            : Stream.concat(Stream.of(Keys.enabled(RunType.RETENTION)), RetentionJob.KEYS.stream())
                .toList()) {
      Optional<Policy.Setting> inherited =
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
            request.byPerson()
                ? JobPlan.refused(reason)
                : JobPlan.nothing(ReasonCode.UNSUPPORTED, reason));
      }
    }
    if (policy.find(RetentionJob.COLUMN).isEmpty() || policy.find(RetentionJob.KEEP).isEmpty()) {
      return Optional.of(
          JobPlan.refused(
              "Row retention needs a column and a number of days. Give --column and --keep, or set %s and %s on the table."
                  .formatted(RetentionJob.COLUMN.property(), RetentionJob.KEEP.property())));
    }
    return Obstacles.toRewriting(table)
        .map(reason -> JobPlan.nothing(ReasonCode.UNSUPPORTED, reason));
  }

  /**
   * The positions of the old rows of each file that has any. A refused file that may is listed too.
   */
  private static Map<String, RoaringBitmap> oldRows(
      Layout layout, Cutoff cutoff, Refusals refusals, List<String> warnings, Surroundings around) {
    Runnable checkpoint = around.progress()::checkpoint;
    Map<String, RoaringBitmap> old = new ConcurrentHashMap<>();
    List<DataFile> unknown = new ArrayList<>();
    for (ManifestFile manifest : layout.manifests()) {
      checkpoint.run();
      if (manifest.content() == ManifestContent.DATA) {
        Manifests.forEachLive(
            layout.table(),
            manifest,
            entry -> {
              Cutoff.Side side = cutoff.sideOf(entry);
              if (side == Cutoff.Side.NONE_OLD) {
                return;
              }
              DataFile file = layout.dataFile(entry.location()).orElseThrow();
              Optional<String> obstacle = Obstacles.toRewriting(layout, file);
              if (obstacle.isPresent()) {
                warnings.add("Old rows may stay because " + obstacle.get());
              } else if (side == Cutoff.Side.ALL_OLD) {
                old.put(file.location(), RoaringBitmap.bitmapOfRange(0, file.recordCount()));
              } else {
                unknown.add(file);
              }
            });
      }
    }
    refusals.refuseForeign(usable(unknown, refusals), around.ownership());
    Parallel.map(
            unknown,
            file -> {
              checkpoint.run();
              RoaringBitmap positions =
                  read(file, cutoff::oldRows, refusals).orElseGet(() -> RoaringBitmap.bitmapOf(0));
              positions.runOptimize();
              return Map.entry(file.location(), positions);
            })
        .stream()
        .filter(file -> !file.getValue().isEmpty())
        .forEach(file -> old.put(file.getKey(), file.getValue()));
    return old;
  }

  /** Empty if the file was refused before, or is now. */
  private static Optional<RoaringBitmap> read(
      DataFile file, Function<DataFile, RoaringBitmap> reader, Refusals refusals) {
    try {
      return usable(List.of(file), refusals).stream().map(reader).findAny();
    } catch (RefusedFileException e) {
      refusals.add(e);
      return Optional.empty();
    }
  }

  private static List<DataFile> usable(List<DataFile> files, Refusals refusals) {
    return files.stream()
        .filter(file -> refusals.against(file, RunType.RETENTION).isEmpty())
        .toList();
  }

  /** It can refuse some of the files, for which the result then means nothing. */
  private static Map<String, RoaringBitmap> deletedRows(
      Layout layout, List<DataFile> files, EqualityDeletes equalities, Refusals refusals) {
    Map<String, RoaringBitmap> deleted =
        PositionDeletes.of(layout.table(), files, layout.deletes()::positions, refusals::add);
    for (List<DataFile> partition :
        files.stream().collect(Collectors.groupingBy(Partition::of)).values()) {
      equalities
          .match(partition, layout.deletes()::equalities, refusals::add)
          .forEach((location, matched) -> requireNonNull(deleted.get(location)).or(matched));
    }
    return deleted;
  }

  /** Rows with a null do not count, or one of them would let a wrong unit take all the others. */
  private static boolean keepsAYoungRow(
      Layout layout,
      Cutoff cutoff,
      List<Cut> cuts,
      EqualityDeletes equalities,
      Refusals refusals,
      Runnable checkpoint) {
    Set<String> dropped =
        cuts.stream()
            .filter(Cut::isWhole)
            .map(cut -> cut.source().file().location())
            .collect(Collectors.toSet());
    return layout.dataFiles().stream()
        .filter(
            file ->
                !dropped.contains(file.location()) && Obstacles.toRewriting(layout, file).isEmpty())
        // The newest file is the likeliest to have one.
        .sorted(Comparator.comparingLong(DataFile::dataSequenceNumber).reversed())
        .anyMatch(
            file -> {
              checkpoint.run();
              RoaringBitmap young =
                  read(file, cutoff::youngRows, refusals).orElseGet(RoaringBitmap::new);
              if (young.isEmpty()) {
                return false;
              }
              young.andNot(
                  requireNonNull(
                      deletedRows(layout, List.of(file), equalities, refusals)
                          .get(file.location())));
              return !young.isEmpty() && !usable(List.of(file), refusals).isEmpty();
            });
  }

  private static JobPlan preview(Cutoff cutoff, List<Cut> cuts, List<String> warnings) {
    Map<String, Long> counts = counts(cuts);
    long whole = cuts.stream().filter(Cut::isWhole).count();
    return new JobPlan(
        cuts.isEmpty() ? ReasonCode.NO_WORK : null,
        cuts.isEmpty()
            ? (warnings.isEmpty() ? "No row has " + cutoff + "." : warnings.get(0))
            : "Would remove %s with %s, by dropping %s and rewriting %d."
                .formatted(
                    Values.counted(counts.getOrDefault("rows", 0L), "row"),
                    cutoff,
                    Values.counted(whole, "file"),
                    cuts.size() - whole),
        counts,
        files(cuts),
        warnings,
        JobPlan.Rewrites.NONE,
        JobPlan.Expiring.NONE,
        cutoff.of(rows(cuts)));
  }

  static Map<String, Long> counts(List<Cut> cuts) {
    return JobPlan.counts(
        "rows",
        rows(cuts),
        "files",
        cuts.size(),
        "bytes",
        SizedFile.bytes(files(cuts)),
        "rewritten-files",
        cuts.stream().filter(cut -> !cut.isWhole()).count());
  }

  private static List<SizedFile> files(List<Cut> cuts) {
    return cuts.stream()
        .map(cut -> cut.source().file())
        .map(file -> new SizedFile(file.location(), file.fileSizeInBytes()))
        .toList();
  }
}
