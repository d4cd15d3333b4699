package io.sinter.engine.internal.plan;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.StaleEqualityDeletes;
import io.sinter.engine.internal.policy.LayoutSetting;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyException;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
import io.sinter.engine.internal.storage.OutputFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** Decides what a compaction does. It reads metadata and changes nothing. */
public final class CompactionPlanner {
  private record PartitionFiles(
      PartitionId partition, List<DataFile> data, List<DeleteFile> deletes) {}

  /** The work in one partition, whose delete files all leave with it. */
  private record PartitionPlan(
      PartitionFiles contents, List<List<DataFile>> groups, List<DeleteFile> deletes, long gain) {
    List<DataFile> files() {
      return groups.stream().flatMap(List::stream).toList();
    }
  }

  private final SnapshotFiles snapshotFiles;
  private final RunType type;
  private final Policy policy;
  private final boolean waived;
  private final @Nullable ReplanScope scope;
  private final FileSelector selector;
  private final ActiveRefusals refusals;
  private final Map<String, String> removedOnBranches;

  /** The deletes, over the data files that cannot be read for a refusal. */
  private final DeleteIndex overRefused;

  /** Null if this run sorts nothing. */
  private final @Nullable SortedFileSelector sorting;

  private final UpsertSpecs lagging;
  private final List<String> warnings = new ArrayList<>();
  private final Set<PartitionId> blocked = new HashSet<>();
  private long bestGainRefused;
  private int tooYoung;

  private CompactionPlanner(
      SnapshotFiles files,
      JobRequest request,
      @Nullable ReplanScope scope,
      Map<String, String> removedOnBranches) {
    this.snapshotFiles = files;
    this.removedOnBranches = removedOnBranches;
    this.type = request.type();
    this.policy = request.policy();
    this.waived = request.manual() || scope != null;
    this.scope = scope;
    this.refusals = new ActiveRefusals(files, request.refused());
    this.overRefused = files.deletes().forDataFiles(this::isRefused);
    this.lagging =
        type == RunType.FULL && !policy.get(PolicyKeys.FORCE_REPARTITION)
            ? UpsertSpecs.of(files)
            : UpsertSpecs.NONE;
    this.selector =
        new FileSelector(
            files.deletes(),
            policy.fileSizes(),
            file ->
                type == RunType.FULL
                    && (scope == null
                        ? !request.finished().contains(file.location()) && !keepsFullOutput(file)
                        : scope.needsRewrite(file)));
    this.sorting =
        type == RunType.LITE
            ? null
            : RowOrder.of(files.table(), policy)
                .map(order -> new SortedFileSelector(files, request, scope, order))
                .orElse(null);
  }

  /**
   * The plan for one snapshot.
   *
   * @param scope null in the first pass of a run
   */
  public static JobPlan plan(
      SnapshotFiles files, JobRequest request, @Nullable ReplanScope scope, Instant now) {
    Optional<String> obstacle = UnsupportedFeatures.whyNotRewritable(files.table());
    if (obstacle.isPresent()) {
      return JobPlan.noWork(ReasonCode.UNSUPPORTED, obstacle.get());
    }
    if (request.type() != RunType.LITE) {
      try {
        request.policy().validateAgainst(files.table().schema());
      } catch (PolicyException e) {
        return JobPlan.noWork(ReasonCode.UNSUPPORTED, requireNonNull(e.getMessage()));
      }
    }
    if (files.manifests().isEmpty()) {
      return JobPlan.noWork(ReasonCode.NO_WORK, "The table has no files.");
    }
    UnpublishedWork unpublished = UnpublishedWork.of(files.table());
    JobPlan plan =
        new CompactionPlanner(files, request, scope, unpublished.removedFiles(files)).decide(now);
    return unpublished.holdBack(plan, request, now);
  }

  private JobPlan decide(Instant now) {
    Duration minAge = policy.get(PolicyKeys.minAge(type));
    Set<PartitionId> young =
        waived || minAge.isZero()
            ? Set.of()
            : RecentWrites.partitionsWrittenSince(snapshotFiles, now.minus(minAge));
    List<PartitionPlan> qualified = new ArrayList<>();
    for (PartitionFiles contents : partitions()) {
      PartitionPlan part = planPartition(contents, Integer.MAX_VALUE);
      if (isEmpty(part) || isBlocked(contents) || isUnchangedSinceFull(part)) {
        continue;
      }
      if (!waived && part.gain() < policy.get(PolicyKeys.minFiles(type)) && !isUrgent(part)) {
        bestGainRefused = Math.max(bestGainRefused, Math.max(1, part.gain()));
      } else if (young.contains(contents.partition())) {
        tooYoung++;
      } else {
        qualified.add(part);
      }
    }
    qualified.sort(Comparator.comparingLong(PartitionPlan::gain).reversed());
    List<PartitionPlan> parts = withinLimit(qualified);
    List<FileGroup> groups = groups(parts);
    List<String> notes =
        Stream.of(
                staleDeleteProblem(),
                lagging.describe(),
                ActiveRefusals.describe(refusals.all()),
                UnpublishedWork.describe(removedOnBranches))
            .flatMap(Optional::stream)
            .toList();
    if (!groups.isEmpty() && type != RunType.LITE) {
      RowOrder.whyIgnored(snapshotFiles.table(), policy).ifPresent(warnings::add);
    }
    if (groups.isEmpty()) {
      JobPlan idle = whyNoWork(!qualified.isEmpty());
      return JobPlan.noWork(
          requireNonNull(idle.code()),
          idle.summary() + notes.stream().map(text -> " " + text).collect(joining()));
    }
    warnings.addAll(notes);
    long files = groups.stream().mapToLong(group -> group.files().size()).sum();
    long bytes = groups.stream().mapToLong(FileGroup::bytes).sum();
    return new JobPlan(
        null,
        "Would work on %s in %s."
            .formatted(Units.describe(files, bytes), Units.plural(parts.size(), "partition")),
        JobPlan.counts("files", files, "bytes", bytes),
        List.of(),
        warnings,
        new JobPlan.Rewrites(groups, parts.stream().map(this::candidate).toList()),
        JobPlan.Expiring.NONE,
        null);
  }

  /** The delete check refuses such a delete, so this one bypassed the proxy. */
  private Optional<String> staleDeleteProblem() {
    List<DeleteFile> equalities =
        snapshotFiles.deletes().all().stream().filter(DeleteIndex::isEquality).toList();
    String advice = "Restart its writer, and look for rows that it should have deleted.";
    return StaleEqualityDeletes.findProblem(snapshotFiles, equalities)
        .map(fault -> "The equality delete " + fault + ". " + advice);
  }

  private Collection<PartitionFiles> partitions() {
    Map<PartitionId, PartitionFiles> partitions = new LinkedHashMap<>();
    Function<ContentFile<?>, PartitionFiles> home =
        file ->
            partitions.computeIfAbsent(
                PartitionId.of(file),
                key -> new PartitionFiles(key, new ArrayList<>(), new ArrayList<>()));
    snapshotFiles.dataFiles().stream()
        .filter(file -> isInScope(file) && !isRefused(file))
        .forEach(file -> home.apply(file).data().add(file));
    snapshotFiles.deletes().all().stream()
        .filter(file -> isInScope(file) && !overRefused.hasTargets(file))
        .filter(
            file ->
                UnsupportedManifests.whyNotWritable(snapshotFiles.table().spec(file.specId()))
                    .isEmpty())
        .forEach(file -> home.apply(file).deletes().add(file));
    return partitions.values();
  }

  private boolean isInScope(ContentFile<?> file) {
    return scope == null || scope.covers(file);
  }

  private boolean isRefused(DataFile file) {
    return removedOnBranches.containsKey(file.location()) || refusals.find(file, type).isPresent();
  }

  private PartitionPlan planPartition(PartitionFiles contents, int limit) {
    List<List<DataFile>> groups = select(contents.data(), limit);
    Set<FileId> rewritten = groups.stream().flatMap(List::stream).map(FileId::of).collect(toSet());
    List<DeleteFile> leaving =
        contents.deletes().stream()
            .filter(
                file ->
                    DeleteIndex.isEquality(file)
                        || snapshotFiles
                            .deletes()
                            .targets(file)
                            .map(FileId::of)
                            .allMatch(rewritten::contains))
            .toList();
    return new PartitionPlan(
        contents,
        groups,
        leaving,
        groups.stream().mapToLong(selector::filesSaved).sum() + leaving.size());
  }

  private List<List<DataFile>> select(List<DataFile> files, int limit) {
    if (type == RunType.LITE && wantsOrder()) {
      // Lite does not sort, so to merge a sorted file would undo its order.
      return selector.groups(
          type, files.stream().filter(file -> SortLabel.of(file).isEmpty()).toList(), limit);
    }
    return sorting == null || files.stream().anyMatch(this::changesSpec)
        ? selector.groups(type, files, limit)
        : sorting.groups(files, limit);
  }

  private boolean wantsOrder() {
    return policy.get(PolicyKeys.LAYOUT).kind() == LayoutSetting.Kind.ZORDER
        || RowOrder.of(snapshotFiles.table(), policy).isPresent();
  }

  private boolean sortsWholePartition(List<DataFile> files) {
    return type == RunType.FULL
        && sorting != null
        && !files.isEmpty()
        && !changesSpec(files.get(0));
  }

  private static boolean isEmpty(PartitionPlan part) {
    return part.groups().isEmpty() && part.deletes().isEmpty();
  }

  private boolean isBlocked(PartitionFiles contents) {
    Optional<String> obstacle =
        contents.data().stream()
            .flatMap(file -> UnsupportedFeatures.whyNotRewritable(snapshotFiles, file).stream())
            .findFirst();
    obstacle.ifPresent(
        text -> {
          warnings.add("A partition is skipped because " + text);
          blocked.add(contents.partition());
        });
    return obstacle.isPresent();
  }

  private boolean isUnchangedSinceFull(PartitionPlan part) {
    return type == RunType.FULL
        && sorting == null
        && !waived
        && part.deletes().isEmpty()
        && part.files().stream().allMatch(this::isFromFull);
  }

  /** A Full that can be cut short must not begin each day with what the last one wrote. */
  private boolean keepsFullOutput(DataFile file) {
    return !waived
        && policy.hasWindowOrBudget(type)
        && isFromFull(file)
        && snapshotFiles.deletes().positionDeletesOf(file).isEmpty();
  }

  private boolean isFromFull(DataFile file) {
    return OutputFiles.hasLabel(file, RunType.FULL.toString())
        && !changesSpec(file)
        && snapshotFiles.deletes().equalityDeletesOf(file).isEmpty();
  }

  /** Work whose point is not the number of files. */
  private boolean isUrgent(PartitionPlan part) {
    if (sortsWholePartition(part.files()) && requireNonNull(sorting).isOutOfOrder(part.files())) {
      return true;
    }
    return type != RunType.LITE
        && part.files().stream()
            .anyMatch(file -> selector.isHeavilyDeleted(file) || changesSpec(file));
  }

  private boolean changesSpec(DataFile file) {
    return type == RunType.FULL
        && file.specId() != snapshotFiles.table().spec().specId()
        && !lagging.specs().contains(file.specId())
        && UnsupportedManifests.whyNotWritable(snapshotFiles.table().spec()).isEmpty();
  }

  private List<PartitionPlan> withinLimit(List<PartitionPlan> qualified) {
    int most = policy.find(PolicyKeys.MAX_INPUT_FILES).orElse(Integer.MAX_VALUE);
    int left = scope != null ? scope.inputsLeft() : most;
    int tooLarge = 0;
    List<PartitionPlan> parts = new ArrayList<>();
    for (PartitionPlan whole : qualified) {
      PartitionPlan part =
          whole.files().size() <= left ? whole : planPartition(whole.contents(), Math.max(0, left));
      left -= part.files().size();
      if (sortsWholePartition(whole.files()) && whole.files().size() > most) {
        tooLarge++;
      }
      if (!isEmpty(part)) {
        parts.add(part);
      }
    }
    if (tooLarge > 0) {
      warnings.add(
          "%s cannot be sorted, because a sort needs more input files than %s allows. Raise that limit."
              .formatted(
                  Units.plural(tooLarge, "partition"), PolicyKeys.MAX_INPUT_FILES.property()));
    }
    return parts;
  }

  private List<FileGroup> groups(List<PartitionPlan> parts) {
    List<FileGroup> groups = new ArrayList<>();
    List<DataFile> inOldSpecs = new ArrayList<>();
    for (PartitionPlan part : parts) {
      for (List<DataFile> files : part.groups()) {
        if (changesSpec(files.get(0))) {
          inOldSpecs.addAll(files);
        } else {
          boolean rewrites =
              sortsWholePartition(files)
                  || files.stream().anyMatch(selector::isWorthRewritingAlone);
          groups.add(FileGroup.of(rewrites ? FileGroup.Kind.REWRITE : FileGroup.Kind.MERGE, files));
        }
      }
    }
    BinPacking.pack(inOldSpecs, policy.fileSizes())
        .forEach(files -> groups.add(FileGroup.of(FileGroup.Kind.REPARTITION, files)));
    Set<String> rewritten =
        groups.stream().flatMap(group -> group.files().stream()).collect(toSet());
    List<DeleteFile> leaving = parts.stream().flatMap(part -> part.deletes().stream()).toList();
    groups.addAll(conversions(leaving, rewritten));
    if (!leaving.stream().allMatch(snapshotFiles.deletes()::hasTargets)) {
      groups.add(FileGroup.of(FileGroup.Kind.SWEEP, List.of()));
    }
    return groups;
  }

  /** Every file that stays and that one of the equality deletes applies to, in any partition. */
  private List<FileGroup> conversions(List<DeleteFile> leaving, Set<String> rewritten) {
    DeleteIndex equalities =
        snapshotFiles
            .deletes()
            .forDeletes(leaving.stream().filter(DeleteIndex::isEquality).toList())
            .forDataFiles(file -> !rewritten.contains(file.location()));
    DeleteIndex stuck =
        equalities.forDataFiles(
            file ->
                blocked.contains(PartitionId.of(file))
                    || UnsupportedFeatures.whyNotRewritable(snapshotFiles, file).isPresent());
    DeleteIndex convertible =
        equalities.forDeletes(equalities.all().stream().filter(not(stuck::hasTargets)).toList());
    return snapshotFiles.dataFiles().stream()
        .filter(
            file ->
                !rewritten.contains(file.location())
                    && !convertible.equalityDeletesOf(file).isEmpty())
        .collect(groupingBy(PartitionId::of, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(files -> FileGroup.of(FileGroup.Kind.CONVERT, files))
        .toList();
  }

  private Preview.PartitionWork candidate(PartitionPlan part) {
    List<DataFile> files = part.files();
    return new Preview.PartitionWork(
        part.contents().partition().path(snapshotFiles.table()),
        files.size(),
        Totals.of(files).dataBytes(),
        part.deletes().size(),
        part.gain());
  }

  private JobPlan whyNoWork(boolean limited) {
    if (!warnings.isEmpty()) {
      // A blocked partition is warned of first. The only other warning is about the limit.
      return JobPlan.noWork(
          blocked.isEmpty() ? ReasonCode.INPUT_LIMIT : ReasonCode.UNSUPPORTED, warnings.get(0));
    } else if (limited && policy.find(PolicyKeys.MAX_INPUT_FILES).isPresent()) {
      return JobPlan.noWork(
          ReasonCode.INPUT_LIMIT,
          "%s allows too few input files for a merge to reduce their number. Raise that limit."
              .formatted(PolicyKeys.MAX_INPUT_FILES.property()));
    } else if (tooYoung > 0) {
      return JobPlan.noWork(
          ReasonCode.BELOW_MIN_AGE,
          "Each partition that needs work was written in the last %s (%s)."
              .formatted(
                  Units.formatDuration(policy.get(PolicyKeys.minAge(type))),
                  PolicyKeys.minAge(type).property()));
    } else if (bestGainRefused > 0) {
      return JobPlan.noWork(
          ReasonCode.BELOW_MIN_FILES,
          "No partition would shrink by enough files: the largest file reduction is %d, and %s is %d."
              .formatted(
                  bestGainRefused,
                  PolicyKeys.minFiles(type).property(),
                  policy.get(PolicyKeys.minFiles(type))));
    } else if (type != RunType.FULL) {
      return JobPlan.noWork(
          ReasonCode.NO_WORK, "No files are worth merging, and no delete file can be removed.");
    }
    return JobPlan.noWork(
        ReasonCode.NO_WORK,
        sorting != null
            ? "Every partition is sorted already."
            : "No partition has changed since the last Full.");
  }
}
