package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.check.RewriteVerifier;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.SettingInForce;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.StagedProposal;
import io.sinter.engine.internal.publish.WorkProgress;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeRowMap;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.rewrite.SerializedDataFile;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;

/**
 * Drops the files whose rows are all old, and rewrites those that hold some. That is one commit for
 * each batch of files.
 */
public final class RetentionJob implements Job {
  static final PolicyKey<String> COLUMN =
      new PolicyKey<>("retention.column", String.class, RetentionJob::parseColumn, null);
  static final PolicyKey<Duration> KEEP =
      new PolicyKey<>("retention.keep", Duration.class, RetentionJob::parseDays, null);
  static final PolicyKey<TimeUnit> EPOCH_UNIT =
      new PolicyKey<>("retention.epoch-unit", TimeUnit.class, RetentionJob::parseEpochUnit, null);
  static final PolicyKey<Boolean> ALLOW_EMPTY = PolicyKey.flag("retention.allow-empty", false);

  /** The keys that decide which rows go. */
  static final List<PolicyKey<?>> KEYS = List.of(COLUMN, KEEP, EPOCH_UNIT, ALLOW_EMPTY);

  /** A writer or a compactor can take a file away between planning and publishing. */
  private static final int MAX_PASSES = 3;

  private static final int FILES_PER_GROUP = 1000;

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.RETENTION,
        "Retention",
        "Remove rows",
        "Removes the rows that are older than the retention period.",
        Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS, JobDescriptor.Effect.REMOVES_ROWS),
        false,
        "15 1 * * *",
        KEYS,
        List.of(
            new JobDescriptor.Input(COLUMN.name(), "Column", "Such as created_at"),
            new JobDescriptor.Input(KEEP.name(), "Keep", "Such as 90d"),
            new JobDescriptor.Input(
                EPOCH_UNIT.name(),
                "Epoch unit",
                "Of a numeric column: seconds, millis, micros or nanos"),
            new JobDescriptor.Input(
                ALLOW_EMPTY.name(), "Allow empty", "true lets the run remove every row")));
  }

  @Override
  public List<SettingInForce> settingsInForce(Policy policy) {
    return SettingInForce.of(policy, descriptor().keys(), PolicyKeys.TIME_ZONE);
  }

  @Override
  public JobPlan plan(JobContext context) {
    JobRequest request = context.request();
    // A preview stores nothing, so what it refuses is forgotten.
    RefusedFiles refused = new MemoryRefusedFiles();
    request.refused().all().forEach(refused::add);
    JobRequest copy = new JobRequest(request.type(), request.policy(), request.manual(), refused);
    return RetentionPlan.of(context.refresh(), copy, context.now(), context).preview();
  }

  @Override
  public Optional<JobPlan> findObstacle(JobContext context) {
    return RetentionPlan.findObstacle(
        FrozenTable.of(context.table()), context.request(), context.now());
  }

  @Override
  public Outcome run(JobContext context) {
    ActiveRefusals.dropOutdated(context.refresh(), context.request());
    Instant now = context.now();
    for (int conflicts = 0; conflicts < MAX_PASSES; ) {
      RetentionPlan plan = RetentionPlan.of(context.refresh(), context.request(), now, context);
      plan.preview().warnings().forEach(context.progress()::log);
      if (plan.cuts().isEmpty()) {
        return plan.preview().outcome();
      }
      if (!publish(plan, context)) {
        conflicts++;
      } else if (!plan.partial()) {
        return Outcome.success(Map.of());
      }
    }
    return Outcome.failed(
        ReasonCode.CONFLICT,
        "Some old rows remain, because writers kept changing their files. The next run tries again.");
  }

  /** Whether all of it landed. The run counts what did. */
  private static boolean publish(RetentionPlan plan, JobContext context) {
    SnapshotFiles files = plan.files();
    List<RetentionPlan.FileRemoval> cuts = plan.cuts();
    List<List<RetentionPlan.FileRemoval>> groups = new ArrayList<>();
    List<RetentionPlan.FileRemoval> whole =
        cuts.stream().filter(RetentionPlan.FileRemoval::removesWholeFile).toList();
    for (int from = 0; from < whole.size(); from += FILES_PER_GROUP) {
      groups.add(whole.subList(from, Math.min(whole.size(), from + FILES_PER_GROUP)));
    }
    cuts.stream().filter(cut -> !cut.removesWholeFile()).forEach(cut -> groups.add(List.of(cut)));
    context
        .progress()
        .addPlanned(groups.size(), groups.stream().mapToLong(RetentionJob::bytes).sum());
    ActiveRefusals refusals = new ActiveRefusals(files, context.request().refused());
    List<StagedWork.Rewritten> staged = new ArrayList<>();
    for (Iterator<List<RetentionPlan.FileRemoval>> left = groups.iterator(); left.hasNext(); ) {
      try {
        staged.add(stage(context, files, left.next()));
      } catch (RefusedFileException e) {
        refusals.add(e);
        left.remove();
      }
    }
    if (staged.isEmpty()) {
      return false;
    }
    Map<String, String> notes = new LinkedHashMap<>(context.snapshotProperties());
    notes.putAll(RecordedCutoff.note(requireNonNull(plan.preview().rows())));
    StagedProposal proposal = StagedProposal.ofRemovals(staged, notes);
    Set<String> landed =
        Set.copyOf(context.publish(proposal).map(CommitReceipt::staged).orElse(List.of()));
    for (int index = 0; index < staged.size(); index++) {
      StagedWork work = staged.get(index);
      if (landed.contains(work.id())) {
        context.count(RetentionPlan.counts(groups.get(index)));
      } else {
        context.runContext().journal().drop(work);
        Optional<String> reason = proposal.whyRejected(work);
        reason.ifPresent(
            why -> context.progress().log("A group is planned again because " + why + "."));
      }
    }
    return landed.size() == staged.size();
  }

  private static StagedWork.Rewritten stage(
      JobContext context, SnapshotFiles snapshotFiles, List<RetentionPlan.FileRemoval> group) {
    FrozenTable head = snapshotFiles.table();
    OutputFiles files = new OutputFiles(head, context.runContext().journal()::recordNewFile);
    List<MergeInput> sources = group.stream().map(RetentionPlan.FileRemoval::source).toList();
    WorkProgress progress = new WorkProgress(context.progress(), bytes(group));
    List<DataFile> outputs =
        group.get(0).removesWholeFile()
            ? List.of()
            : rewrite(context, snapshotFiles, sources.get(0), files, progress);
    OutputFile rowMap = files.newRowMap();
    MergeRowMap.inOrder(sources, outputs).write(rowMap);
    StagedWork.Rewritten work =
        new StagedWork.Rewritten(
            UUID.randomUUID().toString(),
            StagedWork.Origin.of(head, requireNonNull(snapshotFiles.snapshot())),
            sources.stream().map(source -> source.file().location()).toList(),
            outputs.stream().map(file -> SerializedDataFile.of(head, file)).toList(),
            Set.copyOf(TypeUtil.indexById(head.schema().asStruct()).keySet()),
            rowMap.location(),
            Map.of());
    context.runContext().journal().stage(work);
    progress.finish(1);
    return work;
  }

  private static List<DataFile> rewrite(
      JobContext context,
      SnapshotFiles snapshotFiles,
      MergeInput source,
      OutputFiles files,
      WorkProgress progress) {
    DataFile input = source.file();
    PartitionSpec spec = requireNonNull(snapshotFiles.table().specs().get(input.specId()));
    MergeTask task =
        MergeTask.of(
            snapshotFiles.table(),
            spec,
            input.partition(),
            List.of(source),
            context.request().type(),
            context.request().policy(),
            files,
            context.request().type().toString(),
            progress.checkpoint());
    return RewriteVerifier.rewriteAndVerify(
            snapshotFiles, task, context.merger().memory(), context.merger()::merge)
        .outputs();
  }

  private static long bytes(List<RetentionPlan.FileRemoval> group) {
    return group.stream().mapToLong(cut -> cut.source().file().fileSizeInBytes()).sum();
  }

  private static Duration parseDays(String text) {
    Duration keep = Units.parseDuration(text);
    if (keep.isZero() || !keep.equals(Duration.ofDays(keep.toDays()))) {
      throw Units.unreadable(text, "a number of whole days", "Use 1d or more, such as 90d.");
    }
    return keep;
  }

  private static String parseColumn(String text) {
    if (text.isBlank()) {
      throw Units.unreadable(text, "a column", "Name a date, timestamp or epoch column.");
    }
    return text.strip();
  }

  private static TimeUnit parseEpochUnit(String text) {
    return switch (Units.normalize(text)) {
      case "s", "seconds" -> TimeUnit.SECONDS;
      case "ms", "millis", "milliseconds" -> TimeUnit.MILLISECONDS;
      case "us", "micros", "microseconds" -> TimeUnit.MICROSECONDS;
      case "ns", "nanos", "nanoseconds" -> TimeUnit.NANOSECONDS;
      default ->
          throw Units.unreadable(text, "an epoch unit", "Use seconds, millis, micros or nanos.");
    };
  }
}
