package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.TableProperties.MANIFEST_TARGET_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
import io.sinter.engine.internal.snapshot.UuidSigns;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableMetadata;

/** Merges small manifests, with their entries in partition order. No file or row changes. */
public final class RewriteManifestsJob implements Job {
  private static final PolicyKey<Integer> MIN_FILES = PolicyKey.count("manifests.min-files", "100");

  /** The entries that are sorted in memory together, with all their column statistics. */
  private static final long MAX_ENTRIES = 50_000;

  private static final int MAX_PASSES = 3;

  private record Plan(List<List<ManifestFile>> batches, JobPlan preview) {}

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.MANIFESTS,
        "Manifests",
        "Merge manifests",
        "Merges small manifests. It removes no data.",
        Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS),
        true,
        "30 * * * *",
        List.of(MIN_FILES),
        List.of());
  }

  @Override
  public JobPlan plan(JobContext context) {
    return planBatches(context).preview();
  }

  @Override
  public Optional<JobPlan> findObstacle(JobContext context) {
    SnapshotFiles head = context.head();
    return Optional.of(planUnchecked(context, head, batches(head, head.manifests())))
        .filter(
            plan ->
                plan.code() == ReasonCode.UNSUPPORTED
                    || plan.code() == ReasonCode.UNPUBLISHED_WORK);
  }

  @Override
  public Outcome run(JobContext context) {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      Plan plan = planBatches(context);
      if (!plan.preview().hasWork()) {
        return plan.preview().outcome();
      }
      plan.preview().warnings().forEach(context.progress()::log);
      ManifestMergeProposal proposal = new ManifestMergeProposal(plan.batches(), context);
      if (context.publish(proposal).isPresent()) {
        return Outcome.success(proposal.counts());
      } else if (!proposal.wasOvertaken()) {
        return Outcome.skipped(
            ReasonCode.NO_WORK, "Merging would not reduce the number of manifests.");
      }
    }
    return Outcome.skipped(
        ReasonCode.CONFLICT,
        "Writers kept replacing the manifests that were being merged. The next run tries again.");
  }

  private static Plan planBatches(JobContext context) {
    SnapshotFiles head = context.refresh();
    List<List<ManifestFile>> batches = batches(head, head.manifests());
    JobPlan unchecked = planUnchecked(context, head, batches);
    if (!unchecked.hasWork()) {
      return new Plan(batches, unchecked);
    }
    // Only now, since this takes a request for each manifest.
    List<ManifestFile> candidates = batches.stream().flatMap(List::stream).toList();
    // A manifest holds the bounds of its files' columns, which are data too.
    Map<String, String> foreign =
        context
            .runContext()
            .ownership()
            .findForeignFiles(head.table(), candidates.stream().map(ManifestFile::path).toList());
    List<Optional<String>> obstacles =
        Parallel.map(
            candidates,
            manifest -> {
              context.progress().checkpoint();
              return Optional.ofNullable(foreign.get(manifest.path()))
                  .map(problem -> "Cannot rewrite " + manifest.path() + ": " + problem + ".")
                  .or(() -> UnsupportedManifests.whyNotRewritable(head.table(), manifest));
            });
    List<ManifestFile> sound = new ArrayList<>();
    for (int index = 0; index < candidates.size(); index++) {
      if (obstacles.get(index).isEmpty()) {
        sound.add(candidates.get(index));
      }
    }
    String leaving = "Leaving " + Units.plural(candidates.size() - sound.size(), "manifest");
    Optional<String> first = obstacles.stream().flatMap(Optional::stream).findFirst();
    Optional<String> warning = first.map(why -> leaving + " alone. " + why);
    List<List<ManifestFile>> rest = batches(head, sound);
    JobPlan checked = preview(context.request(), head, rest, warning.stream().toList());
    return new Plan(
        rest,
        checked.hasWork()
            ? checked
            : JobPlan.noWork(ReasonCode.UNSUPPORTED, warning.orElse(checked.summary())));
  }

  /** As if every manifest could be rewritten. */
  private static JobPlan planUnchecked(
      JobContext context, SnapshotFiles head, List<List<ManifestFile>> batches) {
    JobRequest request = context.request();
    return UnpublishedWork.of(head.table())
        .holdBack(preview(request, head, batches, List.of()), request, context.now());
  }

  private static JobPlan preview(
      JobRequest request,
      SnapshotFiles head,
      List<List<ManifestFile>> batches,
      List<String> warnings) {
    Optional<String> obstacle = UnsupportedFeatures.whyNotWritable(head.table());
    if (obstacle.isPresent()) {
      return JobPlan.noWork(ReasonCode.UNSUPPORTED, obstacle.get());
    }
    long gain = batches.stream().mapToLong(batch -> manifestsSaved(head, batch)).sum();
    int all = head.manifests().size();
    if (gain == 0) {
      return JobPlan.noWork(
          ReasonCode.NO_WORK,
          "The table has " + Units.plural(all, "manifest") + ", and none is worth merging.");
    } else if (!request.manual() && gain < request.policy().get(MIN_FILES)) {
      return JobPlan.noWork(
          ReasonCode.BELOW_MIN_FILES,
          "Merging would save %s, which is below %s."
              .formatted(Units.plural(gain, "manifest"), MIN_FILES.property()));
    }
    List<SizedFile> files =
        batches.stream()
            .flatMap(List::stream)
            .map(manifest -> new SizedFile(manifest.path(), manifest.length()))
            .toList();
    return new JobPlan(
        null,
        "Would merge %d of %d manifests (%s), clustered by partition."
            .formatted(files.size(), all, Units.formatSize(Units.totalBytes(files))),
        JobPlan.counts("manifests", files.size(), "bytes", Units.totalBytes(files)),
        files,
        warnings);
  }

  /** Small manifests whose entries can share one, the newest first. */
  private static List<List<ManifestFile>> batches(
      SnapshotFiles head, List<ManifestFile> manifests) {
    List<List<ManifestFile>> batches = new ArrayList<>();
    Map<List<?>, List<ManifestFile>> kinds =
        manifests.stream()
            .filter(manifest -> manifest.length() < targetBytes(head) / 2)
            .collect(
                Collectors.groupingBy(
                    manifest ->
                        List.of(
                            manifest.content(),
                            manifest.partitionSpecId(),
                            UuidSigns.of(head.table().spec(manifest.partitionSpecId()), manifest)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    for (List<ManifestFile> kind : kinds.values()) {
      long entries = MAX_ENTRIES;
      for (ManifestFile manifest : kind) {
        long more =
            (long) requireNonNullElse(manifest.addedFilesCount(), 1)
                + requireNonNullElse(manifest.existingFilesCount(), 1);
        if (entries + more > MAX_ENTRIES) {
          batches.add(new ArrayList<>());
          entries = 0;
        }
        batches.get(batches.size() - 1).add(manifest);
        entries += more;
      }
    }
    return batches.stream().filter(batch -> manifestsSaved(head, batch) > 0).toList();
  }

  private static long manifestsSaved(SnapshotFiles head, List<ManifestFile> batch) {
    return batch.size()
        - 1
        - batch.stream().mapToLong(ManifestFile::length).sum() / targetBytes(head);
  }

  private static long targetBytes(SnapshotFiles head) {
    TableMetadata table = head.table().metadata();
    return Math.max(
        1, table.propertyAsLong(MANIFEST_TARGET_SIZE_BYTES, MANIFEST_TARGET_SIZE_BYTES_DEFAULT));
  }
}
