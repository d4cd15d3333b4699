package io.sinter.engine.internal.erase;

import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.RemoveOrphansJob;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.CompactionPlanner;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/**
 * Rewrites the files that hold deleted rows, and reports what else holds them. Under a deadline it
 * removes that too. It has no schedule of its own, since the deadline says when it runs.
 */
public final class ErasureJob implements Job {

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.ERASE,
        "Erase",
        "Erase deleted rows",
        "Rewrites the files that hold deleted rows, and reports what else still holds them.",
        Set.of(
            JobDescriptor.Effect.ADDS_SNAPSHOTS,
            JobDescriptor.Effect.REMOVES_SNAPSHOTS,
            JobDescriptor.Effect.DELETES_FILES),
        false,
        null,
        List.of(PolicyKeys.ERASE_WITHIN),
        List.of(
            new JobDescriptor.Input(
                PolicyKeys.ERASE_WITHIN.name(),
                "Erase within",
                "With a time, old snapshots and files go too. With 0s they go at once")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    SnapshotFiles head = context.refresh();
    ExposedSnapshots exposed = new ExposedSnapshots(head, context.fileCache(), () -> {});
    FilesWithDeletes live = exposed.inHead();
    JobPlan rewrite = planRewrite(context, head);
    boolean commits = rewrite.hasWork() || exposed.headListsRemovedFiles();
    List<String> steps = new ArrayList<>();
    List<String> warnings = new ArrayList<>(rewrite.warnings());
    Map<String, SizedFile> files = new LinkedHashMap<>();
    Consumer<SizedFile> show = file -> files.putIfAbsent(file.location(), file);
    Map<String, Long> counts = new LinkedHashMap<>();
    if (rewrite.hasWork()) {
      counts.putAll(
          JobPlan.counts(
              "files-to-rewrite",
              live.dataFiles().size(),
              "bytes-to-rewrite",
              Units.totalBytes(live.dataFiles()),
              "delete-files-to-drop",
              live.deleteFiles().size()));
      Stream.concat(live.dataFiles().stream(), live.deleteFiles().stream()).forEach(show);
      steps.add(
          "Would rewrite up to %s, and drop %s."
              .formatted(
                  Units.describe(live.dataFiles()),
                  Units.plural(live.deleteFiles().size(), "delete file")));
    } else if (commits) {
      steps.add("Would take the bounds of removed files out of the manifests.");
    }
    Set<Long> snapshots = Set.of();
    ErasureScope scope = ErasureScope.of(context, head.table()).orElse(null);
    if (scope != null) {
      snapshots = scope.snapshots(exposed, commits);
      List<SizedFile> deleted = filesToDelete(scope, exposed, snapshots, warnings);
      deleted.forEach(show);
      counts.putAll(
          JobPlan.counts(
              "snapshots",
              snapshots.size(),
              "files-to-delete",
              deleted.size(),
              "bytes-to-delete",
              Units.totalBytes(deleted)));
      if (!snapshots.isEmpty() || !deleted.isEmpty()) {
        steps.add(
            "Would expire %s, and delete up to %s."
                .formatted(Units.plural(snapshots.size(), "snapshot"), Units.describe(deleted)));
      } else if (!scope.commits(exposed).isEmpty()
          || context.cleanup().records().countPartitionPaths() > 0
          || SparedFiles.of(context).countPartitionPaths() > 0) {
        steps.add("Would forget the paths of deleted files.");
      }
    }
    counts.putAll(JobPlan.counts("files", files.size(), "bytes", Units.totalBytes(files.values())));
    boolean stuck =
        !rewrite.hasWork()
            || !ActiveRefusals.ofTable(head, context.request().refused()).all().isEmpty();
    ErasureReport report =
        HolderSurvey.of(context, exposed, stuck ? rewriteObstacles(rewrite) : Map.of());
    return new JobPlan(
            steps.isEmpty() ? ReasonCode.NO_WORK : null,
            steps.isEmpty() ? describeIdle(report) : String.join(" ", steps),
            counts,
            List.copyOf(files.values()),
            warnings,
            JobPlan.Rewrites.NONE,
            new JobPlan.Expiring(
                snapshots.stream().sorted().toList(), Map.of(), MetadataIds.NONE, List.of()),
            null)
        .withErasure(report);
  }

  @Override
  public Outcome run(JobContext context) {
    return new ErasureRun(context).run();
  }

  /** No threshold holds a rewrite back, whoever started the run. */
  static JobRequest rewriteRequest(JobContext context) {
    JobRequest request = context.request();
    return new JobRequest(request.type(), request.policy(), true, request.refused());
  }

  static JobPlan planRewrite(JobContext context, SnapshotFiles head) {
    return CompactionPlanner.preview(head, rewriteRequest(context), context.now());
  }

  /** What the plan of a rewrite says of the files that it cannot take. */
  static Map<Kind, String> rewriteObstacles(JobPlan rewrite) {
    String why = rewrite.hasWork() ? String.join(" ", rewrite.warnings()) : rewrite.summary();
    if (why.isEmpty()) {
      why = "The run has left them, because writers changed them or max-input-files is too low.";
    }
    return Map.of(Kind.DATA_FILES, why, Kind.DELETE_FILES, why);
  }

  static String describeIdle(ErasureReport report) {
    return report.holders().isEmpty()
        ? report.describe()
        : "Nothing can be erased now. " + report.describe();
  }

  private static List<SizedFile> filesToDelete(
      ErasureScope scope, ExposedSnapshots exposed, Set<Long> snapshots, List<String> warnings) {
    FrozenTable table = exposed.table();
    Set<SizedFile> files = new LinkedHashSet<>();
    if (!snapshots.isEmpty()) {
      Snapshot head = table.currentSnapshot();
      boolean withHead = head != null && snapshots.contains(head.snapshotId());
      // The snapshot that will follow the head keeps its clean files.
      scope.expiry().freedBy(table, snapshots).stream()
          .filter(file -> !withHead || !exposed.isClean(file.location()))
          .forEach(files::add);
    }
    ErasureScope.forEachQueued(scope.context().cleanup().queue(), files::addAll);
    JobPlan orphans = new RemoveOrphansJob().plan(scope.context());
    if (orphans.verdict() == Preview.Verdict.REFUSED) {
      warnings.add(orphans.summary());
    } else {
      files.addAll(orphans.files());
    }
    List<String> others = new ArrayList<>();
    scope.commits(exposed).forEach(commit -> others.addAll(commit.rowMaps()));
    if (OldMetadataFiles.mayHavePartitionValues(table)
        && !(snapshots.isEmpty() && OldMetadataFiles.exposed(table).isEmpty())) {
      others.addAll(ManifestWalker.metadataFiles(table.metadata(), id -> false));
    }
    others.forEach(location -> files.add(new SizedFile(location, 0)));
    return List.copyOf(files);
  }
}
