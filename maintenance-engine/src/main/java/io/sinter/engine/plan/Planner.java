package io.sinter.engine.plan;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.layout.DeleteIndex;
import io.sinter.engine.layout.FileId;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.layout.StaleEqualityDeletes;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.order.RowOrder;
import io.sinter.engine.order.SortMark;
import io.sinter.engine.policy.Arrangement;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.PolicyException;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.snapshot.ManifestObstacles;
import io.sinter.engine.storage.NewFiles;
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
public final class Planner {
  private record Contents(Partition partition, List<DataFile> data, List<DeleteFile> deletes) {}

  /** The work in one partition, whose delete files all leave with it. */
  private record Part(
      Contents contents, List<List<DataFile>> groups, List<DeleteFile> deletes, long gain) {
    List<DataFile> files() {
      return groups.stream().flatMap(List::stream).toList();
    }
  }

  private final Layout layout;
  private final RunType type;
  private final Policy policy;
  private final boolean waived;
  private final @Nullable Scope scope;
  private final Selection selection;
  private final Refusals refusals;

  /** The deletes, over the data files that cannot be read for a refusal. */
  private final DeleteIndex overRefused;

  /** Null if this run sorts nothing. */
  private final @Nullable SortedSelection sorting;

  private final LaggingUpserts lagging;
  private final List<String> warnings = new ArrayList<>();
  private final Set<Partition> blocked = new HashSet<>();
  private long bestGainRefused;
  private int tooYoung;

  private Planner(Layout layout, Request request, @Nullable Scope scope) {
    this.layout = layout;
    this.type = request.type();
    this.policy = request.policy();
    this.waived = request.byPerson() || scope != null;
    this.scope = scope;
    this.refusals = new Refusals(layout, request.refused());
    this.overRefused = layout.deletes().over(this::isRefused);
    this.lagging =
        type == RunType.FULL && !policy.get(Keys.FORCE_REPARTITION)
            ? LaggingUpserts.of(layout)
            : LaggingUpserts.NONE;
    this.selection =
        new Selection(
            layout.deletes(),
            policy.fileSizes(),
            file ->
                type == RunType.FULL
                    && (scope == null
                        ? !request.finished().contains(file.location()) && !isKept(file)
                        : scope.owes(file)));
    this.sorting =
        type == RunType.LITE
            ? null
            : RowOrder.of(layout.table(), policy)
                .map(order -> new SortedSelection(layout, request, scope, order))
                .orElse(null);
  }

  /**
   * The plan for one snapshot.
   *
   * @param scope null in the first pass of a run
   */
  public static JobPlan plan(Layout layout, Request request, @Nullable Scope scope, Instant now) {
    Optional<String> obstacle = Obstacles.toRewriting(layout.table());
    if (obstacle.isPresent()) {
      return JobPlan.nothing(ReasonCode.UNSUPPORTED, obstacle.get());
    }
    if (request.type() != RunType.LITE) {
      try {
        request.policy().check(layout.table().schema());
      } catch (PolicyException e) {
        return JobPlan.nothing(ReasonCode.UNSUPPORTED, requireNonNull(e.getMessage()));
      }
    }
    if (layout.manifests().isEmpty()) {
      return JobPlan.nothing(ReasonCode.NO_WORK, "The table has no files.");
    }
    return new Planner(layout, request, scope).decide(now);
  }

  private JobPlan decide(Instant now) {
    Duration minAge = policy.get(Keys.minAge(type));
    Set<Partition> young =
        waived || minAge.isZero() ? Set.of() : RecentWrites.since(layout, now.minus(minAge));
    List<Part> qualified = new ArrayList<>();
    for (Contents contents : partitions()) {
      Part part = part(contents, Integer.MAX_VALUE);
      if (isEmpty(part) || isBlocked(contents) || isUnchangedSinceFull(part)) {
        continue;
      }
      if (!waived && part.gain() < policy.get(Keys.minFiles(type)) && !isUrgent(part)) {
        bestGainRefused = Math.max(bestGainRefused, Math.max(1, part.gain()));
      } else if (young.contains(contents.partition())) {
        tooYoung++;
      } else {
        qualified.add(part);
      }
    }
    qualified.sort(Comparator.comparingLong(Part::gain).reversed());
    List<Part> parts = withinLimit(qualified);
    List<Group> groups = groups(parts);
    List<String> notes =
        Stream.of(missedRows(), lagging.describe(), Refusals.describe(refusals.all()))
            .flatMap(Optional::stream)
            .toList();
    if (!groups.isEmpty() && type != RunType.LITE) {
      RowOrder.whyIgnored(layout.table(), policy).ifPresent(warnings::add);
    }
    if (groups.isEmpty()) {
      JobPlan idle = whyNothing(!qualified.isEmpty());
      return JobPlan.nothing(
          requireNonNull(idle.code()),
          idle.summary() + notes.stream().map(text -> " " + text).collect(joining()));
    }
    warnings.addAll(notes);
    long files = groups.stream().mapToLong(group -> group.files().size()).sum();
    long bytes = groups.stream().mapToLong(Group::bytes).sum();
    return new JobPlan(
        null,
        "Would work on %s in %s."
            .formatted(SizedFile.describe(files, bytes), Values.counted(parts.size(), "partition")),
        JobPlan.counts("files", files, "bytes", bytes),
        List.of(),
        warnings,
        new JobPlan.Rewrites(groups, parts.stream().map(this::candidate).toList()),
        JobPlan.Expiring.NONE,
        null);
  }

  /** The guard refuses such a delete, so this one came round the proxy. */
  private Optional<String> missedRows() {
    return StaleEqualityDeletes.find(
            layout, layout.deletes().all().stream().filter(DeleteIndex::isEquality).toList())
        .map(
            fault ->
                ("The equality delete %s. Restart its writer, and look for rows that it should have"
                        + " deleted.")
                    .formatted(fault));
  }

  private Collection<Contents> partitions() {
    Map<Partition, Contents> partitions = new LinkedHashMap<>();
    Function<ContentFile<?>, Contents> home =
        file ->
            partitions.computeIfAbsent(
                Partition.of(file), key -> new Contents(key, new ArrayList<>(), new ArrayList<>()));
    layout.dataFiles().stream()
        .filter(file -> isInScope(file) && !isRefused(file))
        .forEach(file -> home.apply(file).data().add(file));
    layout.deletes().all().stream()
        .filter(file -> isInScope(file) && !overRefused.hasTargets(file))
        .filter(file -> ManifestObstacles.toWriting(layout.table().spec(file.specId())).isEmpty())
        .forEach(file -> home.apply(file).deletes().add(file));
    return partitions.values();
  }

  private boolean isInScope(ContentFile<?> file) {
    return scope == null || scope.covers(file);
  }

  private boolean isRefused(DataFile file) {
    return refusals.against(file, type).isPresent();
  }

  private Part part(Contents contents, int limit) {
    List<List<DataFile>> groups = select(contents.data(), limit);
    Set<FileId> rewritten = groups.stream().flatMap(List::stream).map(FileId::of).collect(toSet());
    List<DeleteFile> leaving =
        contents.deletes().stream()
            .filter(
                file ->
                    DeleteIndex.isEquality(file)
                        || layout
                            .deletes()
                            .targets(file)
                            .map(FileId::of)
                            .allMatch(rewritten::contains))
            .toList();
    return new Part(
        contents,
        groups,
        leaving,
        groups.stream().mapToLong(selection::filesSaved).sum() + leaving.size());
  }

  private List<List<DataFile>> select(List<DataFile> files, int limit) {
    if (type == RunType.LITE && wantsOrder()) {
      // Lite does not sort, so to merge a sorted file would undo its order.
      return selection.groups(
          type, files.stream().filter(file -> SortMark.of(file).isEmpty()).toList(), limit);
    }
    return sorting == null || files.stream().anyMatch(this::changesSpec)
        ? selection.groups(type, files, limit)
        : sorting.groups(files, limit);
  }

  private boolean wantsOrder() {
    return policy.get(Keys.LAYOUT).kind() == Arrangement.Kind.ZORDER
        || RowOrder.of(layout.table(), policy).isPresent();
  }

  private boolean sortsWhole(List<DataFile> files) {
    return type == RunType.FULL
        && sorting != null
        && !files.isEmpty()
        && !changesSpec(files.get(0));
  }

  private static boolean isEmpty(Part part) {
    return part.groups().isEmpty() && part.deletes().isEmpty();
  }

  private boolean isBlocked(Contents contents) {
    Optional<String> obstacle =
        contents.data().stream()
            .flatMap(file -> Obstacles.toRewriting(layout, file).stream())
            .findFirst();
    obstacle.ifPresent(
        text -> {
          warnings.add("A partition is left alone because " + text);
          blocked.add(contents.partition());
        });
    return obstacle.isPresent();
  }

  private boolean isUnchangedSinceFull(Part part) {
    return type == RunType.FULL
        && sorting == null
        && !waived
        && part.deletes().isEmpty()
        && part.files().stream().allMatch(this::isFromFull);
  }

  /** A Full that can be cut short must not begin each day with what the last one wrote. */
  private boolean isKept(DataFile file) {
    return !waived
        && policy.rations(type)
        && isFromFull(file)
        && layout.deletes().positions(file).isEmpty();
  }

  private boolean isFromFull(DataFile file) {
    return NewFiles.hasLabel(file, RunType.FULL.toString())
        && !changesSpec(file)
        && layout.deletes().equalities(file).isEmpty();
  }

  /** Work whose point is not the number of files. */
  private boolean isUrgent(Part part) {
    if (sortsWhole(part.files()) && requireNonNull(sorting).isOutOfOrder(part.files())) {
      return true;
    }
    return type != RunType.LITE
        && part.files().stream()
            .anyMatch(file -> selection.isHeavilyDeleted(file) || changesSpec(file));
  }

  private boolean changesSpec(DataFile file) {
    return type == RunType.FULL
        && file.specId() != layout.table().spec().specId()
        && !lagging.specs().contains(file.specId())
        && ManifestObstacles.toWriting(layout.table().spec()).isEmpty();
  }

  private List<Part> withinLimit(List<Part> qualified) {
    int most = policy.find(Keys.MAX_INPUT_FILES).orElse(Integer.MAX_VALUE);
    int left = scope != null ? scope.inputsLeft() : most;
    int tooLarge = 0;
    List<Part> parts = new ArrayList<>();
    for (Part whole : qualified) {
      Part part = whole.files().size() <= left ? whole : part(whole.contents(), Math.max(0, left));
      left -= part.files().size();
      if (sortsWhole(whole.files()) && whole.files().size() > most) {
        tooLarge++;
      }
      if (!isEmpty(part)) {
        parts.add(part);
      }
    }
    if (tooLarge > 0) {
      warnings.add(
          "%s cannot be sorted whole with so few files as %s allows. Raise it."
              .formatted(Values.counted(tooLarge, "partition"), Keys.MAX_INPUT_FILES.property()));
    }
    return parts;
  }

  private List<Group> groups(List<Part> parts) {
    List<Group> groups = new ArrayList<>();
    List<DataFile> inOldSpecs = new ArrayList<>();
    for (Part part : parts) {
      for (List<DataFile> files : part.groups()) {
        if (changesSpec(files.get(0))) {
          inOldSpecs.addAll(files);
        } else {
          groups.add(
              Group.of(
                  sortsWhole(files) || files.stream().anyMatch(selection::isDue)
                      ? Group.Kind.REWRITE
                      : Group.Kind.MERGE,
                  files));
        }
      }
    }
    Packing.pack(inOldSpecs, policy.fileSizes())
        .forEach(files -> groups.add(Group.of(Group.Kind.REPARTITION, files)));
    Set<String> rewritten =
        groups.stream().flatMap(group -> group.files().stream()).collect(toSet());
    List<DeleteFile> leaving = parts.stream().flatMap(part -> part.deletes().stream()).toList();
    groups.addAll(conversions(leaving, rewritten));
    if (!leaving.stream().allMatch(layout.deletes()::hasTargets)) {
      groups.add(Group.of(Group.Kind.SWEEP, List.of()));
    }
    return groups;
  }

  /** Every file that stays and that one of the equality deletes applies to, in any partition. */
  private List<Group> conversions(List<DeleteFile> leaving, Set<String> rewritten) {
    DeleteIndex equalities =
        layout
            .deletes()
            .only(leaving.stream().filter(DeleteIndex::isEquality).toList())
            .over(file -> !rewritten.contains(file.location()));
    DeleteIndex stuck =
        equalities.over(
            file ->
                blocked.contains(Partition.of(file))
                    || Obstacles.toRewriting(layout, file).isPresent());
    DeleteIndex convertible =
        equalities.only(equalities.all().stream().filter(not(stuck::hasTargets)).toList());
    return layout.dataFiles().stream()
        .filter(
            file -> !rewritten.contains(file.location()) && !convertible.equalities(file).isEmpty())
        .collect(groupingBy(Partition::of, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(files -> Group.of(Group.Kind.CONVERT, files))
        .toList();
  }

  private Preview.PartitionWork candidate(Part part) {
    List<DataFile> files = part.files();
    return new Preview.PartitionWork(
        part.contents().partition().path(layout.table()),
        files.size(),
        Totals.of(files).dataBytes(),
        part.deletes().size(),
        part.gain());
  }

  private JobPlan whyNothing(boolean limited) {
    if (!warnings.isEmpty()) {
      // A blocked partition is warned of first. The only other warning is about the limit.
      return JobPlan.nothing(
          blocked.isEmpty() ? ReasonCode.INPUT_LIMIT : ReasonCode.UNSUPPORTED, warnings.get(0));
    } else if (limited && policy.find(Keys.MAX_INPUT_FILES).isPresent()) {
      return JobPlan.nothing(
          ReasonCode.INPUT_LIMIT,
          "Nothing is gained with so few files as %s allows. Raise it."
              .formatted(Keys.MAX_INPUT_FILES.property()));
    } else if (tooYoung > 0) {
      return JobPlan.nothing(
          ReasonCode.BELOW_MIN_AGE,
          "Each partition that needs work was written in the last %s (%s)."
              .formatted(
                  Values.formatDuration(policy.get(Keys.minAge(type))),
                  Keys.minAge(type).property()));
    } else if (bestGainRefused > 0) {
      return JobPlan.nothing(
          ReasonCode.BELOW_MIN_FILES,
          "No partition gains enough files: the best gains %d, and %s is %d."
              .formatted(
                  bestGainRefused,
                  Keys.minFiles(type).property(),
                  policy.get(Keys.minFiles(type))));
    } else if (type != RunType.FULL) {
      return JobPlan.nothing(
          ReasonCode.NO_WORK, "No files are worth merging, and no delete file can be removed.");
    }
    return JobPlan.nothing(
        ReasonCode.NO_WORK,
        sorting != null
            ? "Every partition is sorted already."
            : "No partition has changed since the last Full.");
  }
}
