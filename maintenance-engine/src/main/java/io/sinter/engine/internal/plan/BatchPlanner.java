package io.sinter.engine.internal.plan;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.PartitionPlanner.PartitionFiles;
import io.sinter.engine.internal.plan.PartitionPlanner.PartitionPlan;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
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
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** Chooses among the partitions of one batch, and cuts their work into groups. */
final class BatchPlanner {
  private final SnapshotFiles files;
  private final JobRequest request;
  private final PartitionPlanner partitions;
  private final Function<SnapshotFiles, Predicate<DataFile>> refusedIn;
  private final SkippedWork skipped;
  private final Set<PartitionId> blocked = new HashSet<>();

  BatchPlanner(
      SnapshotFiles files,
      JobRequest request,
      PartitionPlanner partitions,
      Function<SnapshotFiles, Predicate<DataFile>> refusedIn,
      SkippedWork skipped) {
    this.files = files;
    this.request = request;
    this.partitions = partitions;
    this.refusedIn = refusedIn;
    this.skipped = skipped;
  }

  /**
   * Empty if the batch has no work.
   *
   * @param inBatch the selection also has files that only bear on those of the batch
   * @param young the partitions that {@code min-age} protects
   * @param wanted the partitions whose work is kept, once all have had their share of the limit
   */
  Optional<BatchPlan> plan(
      Predicate<ContentFile<?>> inBatch,
      Set<PartitionId> young,
      Predicate<PartitionId> wanted,
      int inputsLeft) {
    List<PartitionPlan> qualified = new ArrayList<>();
    for (PartitionFiles contents : byPartition(inBatch)) {
      PartitionPlan part = partitions.plan(contents, Integer.MAX_VALUE);
      if (part.isEmpty() || isBlocked(contents) || partitions.isUnchangedSinceFull(part)) {
        continue;
      }
      if (!partitions.gainsEnough(part)) {
        skipped.belowMinFiles(part.gain());
      } else if (young.contains(contents.partition())) {
        skipped.belowMinAge();
      } else {
        skipped.qualified(part.files().size());
        qualified.add(part);
      }
    }
    qualified.sort(Comparator.comparingLong(PartitionPlan::gain).reversed());
    List<PartitionPlan> parts =
        withinLimit(qualified, inputsLeft).stream()
            .filter(part -> wanted.test(part.contents().partition()))
            .toList();
    List<FileGroup> groups = rewrites(parts);
    List<DeleteFile> leaving = parts.stream().flatMap(part -> part.deletes().stream()).toList();
    DeleteRemovalPlan removal =
        DeleteRemovalPlan.of(
            files,
            leaving,
            groups.stream().flatMap(group -> group.files().stream()).collect(toSet()),
            selection ->
                refusedIn.apply(selection).or(file -> blocked.contains(PartitionId.of(file))),
            skipped);
    groups.addAll(removal.groups());
    boolean rewritesConverted =
        request.type() != RunType.LITE
            && removal.groups().stream()
                .flatMap(group -> group.files().stream().limit(1))
                .map(file -> PartitionId.of(removal.files().dataFile(file).orElseThrow()))
                .anyMatch(wanted);
    return groups.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new BatchPlan(
                describe(groups, parts, rewritesConverted),
                removal.files(),
                leaving.stream().map(DeleteFile::location).collect(toSet())));
  }

  private Collection<PartitionFiles> byPartition(Predicate<ContentFile<?>> inBatch) {
    Predicate<DataFile> isRefused = refusedIn.apply(files);
    Map<PartitionId, PartitionFiles> found = new LinkedHashMap<>();
    Function<ContentFile<?>, PartitionFiles> home =
        file ->
            found.computeIfAbsent(
                PartitionId.of(file),
                key -> new PartitionFiles(key, new ArrayList<>(), new ArrayList<>()));
    files.dataFiles().stream()
        .filter(file -> inBatch.test(file) && !isRefused.test(file))
        .forEach(file -> home.apply(file).data().add(file));
    DeleteIndex overRefused = files.deletes().forDataFiles(isRefused);
    files.deletes().all().stream()
        .filter(file -> inBatch.test(file) && !overRefused.hasTargets(file))
        .filter(
            file ->
                UnsupportedManifests.whyNotWritable(files.table().spec(file.specId())).isEmpty())
        .forEach(file -> home.apply(file).deletes().add(file));
    return found.values();
  }

  private boolean isBlocked(PartitionFiles contents) {
    Optional<String> obstacle =
        contents.data().stream()
            .flatMap(file -> UnsupportedFeatures.whyNotRewritable(files, file).stream())
            .findFirst();
    obstacle.ifPresent(
        text -> {
          skipped.unsupported("A partition is skipped because " + text);
          blocked.add(contents.partition());
        });
    return obstacle.isPresent();
  }

  private List<PartitionPlan> withinLimit(List<PartitionPlan> qualified, int inputsLeft) {
    int most = request.policy().find(PolicyKeys.MAX_INPUT_FILES).orElse(Integer.MAX_VALUE);
    int left = inputsLeft;
    int tooLarge = 0;
    List<PartitionPlan> parts = new ArrayList<>();
    for (PartitionPlan whole : qualified) {
      PartitionPlan part =
          whole.files().size() <= left
              ? whole
              : partitions.plan(whole.contents(), Math.max(0, left));
      left -= part.files().size();
      if (partitions.sortsWholePartition(whole.files()) && whole.files().size() > most) {
        tooLarge++;
      }
      if (!part.isEmpty()) {
        parts.add(part);
      }
    }
    if (tooLarge > 0) {
      skipped.overLimit(
          "%s cannot be sorted, because a sort needs more input files than %s allows. Raise that limit."
              .formatted(
                  Units.plural(tooLarge, "partition"), PolicyKeys.MAX_INPUT_FILES.property()));
    }
    return parts;
  }

  private List<FileGroup> rewrites(List<PartitionPlan> parts) {
    List<FileGroup> groups = new ArrayList<>();
    List<DataFile> inOldSpecs = new ArrayList<>();
    for (PartitionPlan part : parts) {
      for (List<DataFile> group : part.groups()) {
        if (partitions.changesSpec(group.get(0))) {
          inOldSpecs.addAll(group);
        } else {
          boolean rewrites = partitions.isWorthRewriting(group);
          groups.add(FileGroup.of(rewrites ? FileGroup.Kind.REWRITE : FileGroup.Kind.MERGE, group));
        }
      }
    }
    BinPacking.pack(inOldSpecs, request.policy().fileSizes())
        .forEach(group -> groups.add(FileGroup.of(FileGroup.Kind.REPARTITION, group)));
    return groups;
  }

  private JobPlan describe(
      List<FileGroup> groups, List<PartitionPlan> parts, boolean rewritesConverted) {
    long count = groups.stream().mapToLong(group -> group.files().size()).sum();
    long bytes = groups.stream().mapToLong(FileGroup::bytes).sum();
    List<Preview.PartitionWork> work = parts.stream().map(this::candidate).toList();
    CompactionWork total = CompactionWork.of(work);
    return new JobPlan(
        null,
        "Would %s.%s%s"
            .formatted(
                total.describe(),
                describeConversion(count - total.files(), rewritesConverted),
                ReplanScope.sortsGainingPartitions(groups, files, request)
                    ? " It then sorts each partition that gains rows from an old spec."
                    : ""),
        JobPlan.counts("files", count, "bytes", bytes),
        List.of(),
        skipped.warnings(),
        new JobPlan.Rewrites(groups, work),
        JobPlan.Expiring.NONE,
        null);
  }

  /** No metadata says how many rows an equality delete matches. */
  private static String describeConversion(long filesRead, boolean rewritesConverted) {
    return filesRead <= 0
        ? ""
        : " To convert equality deletes it also reads %s%s."
            .formatted(
                Units.plural(filesRead, "data file"),
                rewritesConverted ? ", and rewrites any that turn out to be heavily deleted" : "");
  }

  private Preview.PartitionWork candidate(PartitionPlan part) {
    List<DataFile> inputs = part.files();
    return new Preview.PartitionWork(
        part.contents().partition().path(files.table()),
        inputs.size(),
        Totals.of(inputs).dataBytes(),
        part.deletes().size(),
        part.gain());
  }
}
