package io.sinter.engine.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.check.RewriteCheck;
import io.sinter.engine.job.Job;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.JobDescriptor;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.StagedProposal;
import io.sinter.engine.refusal.MemoryRefusedFiles;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.refusal.RefusedFileException;
import io.sinter.engine.refusal.RefusedFiles;
import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.RowMap;
import io.sinter.engine.rewrite.Source;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.rewrite.StoredFile;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;

/**
 * Drops the files whose rows are all old, rewrites those that hold some, and commits both at once.
 */
public final class RetentionJob implements Job {
  static final Key<String> COLUMN =
      new Key<>("retention.column", String.class, RetentionJob::parseColumn, null);
  static final Key<Duration> KEEP =
      new Key<>("retention.keep", Duration.class, RetentionJob::parseDays, null);
  static final Key<TimeUnit> EPOCH_UNIT =
      new Key<>("retention.epoch-unit", TimeUnit.class, RetentionJob::parseEpochUnit, null);
  static final Key<Boolean> ALLOW_EMPTY = Key.flag("retention.allow-empty", false);

  /** The keys that decide which rows go. */
  static final List<Key<?>> KEYS = List.of(COLUMN, KEEP, EPOCH_UNIT, ALLOW_EMPTY);

  /** A writer or a compactor can take a file away between planning and publishing. */
  private static final int MAX_PASSES = 3;

  private static final int FILES_PER_GROUP = 1000;

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.RETENTION,
        "Retention",
        "Remove rows",
        "Removes the rows that are older than you keep.",
        Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS, JobDescriptor.Effect.REMOVES_ROWS),
        false,
        "15 1 * * *",
        KEYS,
        List.of(
            new JobDescriptor.Input(COLUMN.name(), "Column", "Such as created_at"),
            new JobDescriptor.Input(KEEP.name(), "Keep", "Such as 90d")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    Request request = context.request();
    // A preview stores nothing, so what it refuses is forgotten.
    RefusedFiles refused = new MemoryRefusedFiles();
    request.refused().all().forEach(refused::add);
    Request copy = new Request(request.type(), request.policy(), request.byPerson(), refused);
    return RetentionPlan.of(context.refresh(), copy, context.now(), context).preview();
  }

  @Override
  public Outcome run(JobContext context) {
    Refusals.review(context.refresh(), context.request());
    Instant now = context.now();
    List<RetentionPlan.Cut> done = new ArrayList<>();
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      Layout layout = context.refresh();
      RetentionPlan plan = RetentionPlan.of(layout, context.request(), now, context);
      plan.preview().warnings().forEach(context.progress()::log);
      if (plan.cuts().isEmpty()) {
        return done.isEmpty() || plan.preview().verdict() == Preview.Verdict.REFUSED
            ? plan.preview().outcome()
            : Outcome.success(RetentionPlan.counts(done));
      }
      if (publish(layout, plan.cuts(), context, done)) {
        return Outcome.success(RetentionPlan.counts(done));
      }
    }
    return Outcome.failed(
        ReasonCode.CONFLICT,
        "Some old rows stay, because writers kept changing their files. The next run tries again.");
  }

  /** Whether all of it landed. */
  private static boolean publish(
      Layout layout,
      List<RetentionPlan.Cut> cuts,
      JobContext context,
      List<RetentionPlan.Cut> done) {
    List<List<RetentionPlan.Cut>> groups = new ArrayList<>();
    List<RetentionPlan.Cut> whole = cuts.stream().filter(RetentionPlan.Cut::isWhole).toList();
    for (int from = 0; from < whole.size(); from += FILES_PER_GROUP) {
      groups.add(whole.subList(from, Math.min(whole.size(), from + FILES_PER_GROUP)));
    }
    cuts.stream().filter(cut -> !cut.isWhole()).forEach(cut -> groups.add(List.of(cut)));
    context.progress().planned(groups.size(), groups.stream().mapToLong(RetentionJob::bytes).sum());
    Refusals refusals = new Refusals(layout, context.request().refused());
    List<Staged.Rewritten> staged = new ArrayList<>();
    for (Iterator<List<RetentionPlan.Cut>> left = groups.iterator(); left.hasNext(); ) {
      try {
        staged.add(stage(context, layout, left.next()));
      } catch (RefusedFileException e) {
        refusals.add(e);
        left.remove();
      }
    }
    if (staged.isEmpty()) {
      return false;
    }
    StagedProposal proposal =
        StagedProposal.ofRemovals(staged, context.layouts(), context.snapshotProperties());
    Set<String> landed =
        Set.copyOf(context.publish(proposal).map(Receipt::staged).orElse(List.of()));
    for (int index = 0; index < staged.size(); index++) {
      Staged work = staged.get(index);
      if (landed.contains(work.id())) {
        done.addAll(groups.get(index));
      } else {
        context.around().journal().drop(work);
        proposal
            .whyRefused(work)
            .ifPresent(
                reason ->
                    context.progress().log("A group is planned again because " + reason + "."));
      }
    }
    return landed.size() == staged.size();
  }

  private static Staged.Rewritten stage(
      JobContext context, Layout layout, List<RetentionPlan.Cut> group) {
    FrozenTable head = layout.table();
    NewFiles files = new NewFiles(head, context.around().journal()::creating);
    List<Source> sources = group.stream().map(RetentionPlan.Cut::source).toList();
    List<DataFile> outputs =
        group.get(0).isWhole() ? List.of() : rewrite(context, layout, sources.get(0), files);
    OutputFile rowMap = files.rowMap();
    RowMap.inOrder(sources, outputs).write(rowMap);
    Staged.Rewritten work =
        new Staged.Rewritten(
            UUID.randomUUID().toString(),
            new Staged.Origin(requireNonNull(layout.snapshot()).snapshotId(), head.formatVersion()),
            sources.stream().map(source -> source.file().location()).toList(),
            outputs.stream().map(file -> StoredFile.of(head, file)).toList(),
            Set.copyOf(TypeUtil.indexById(head.schema().asStruct()).keySet()),
            rowMap.location(),
            Map.of());
    context.around().journal().stage(work);
    context.progress().finished(1, bytes(group));
    return work;
  }

  private static List<DataFile> rewrite(
      JobContext context, Layout layout, Source source, NewFiles files) {
    DataFile input = source.file();
    PartitionSpec spec = requireNonNull(layout.table().specs().get(input.specId()));
    MergeTask task =
        MergeTask.of(
            layout.table(),
            spec,
            input.partition(),
            List.of(source),
            context.request(),
            files,
            context.request().type().toString(),
            context.progress()::checkpoint);
    return RewriteCheck.run(layout, task, context.merger()::merge).outputs();
  }

  private static long bytes(List<RetentionPlan.Cut> group) {
    return group.stream().mapToLong(cut -> cut.source().file().fileSizeInBytes()).sum();
  }

  private static Duration parseDays(String text) {
    Duration keep = Values.duration(text);
    if (keep.isZero() || !keep.equals(Duration.ofDays(keep.toDays()))) {
      throw Values.unreadable(text, "a number of whole days", "Use 1d or more, such as 90d.");
    }
    return keep;
  }

  private static String parseColumn(String text) {
    if (text.isBlank()) {
      throw Values.unreadable(text, "a column", "Name a date, timestamp or epoch column.");
    }
    return text.strip();
  }

  private static TimeUnit parseEpochUnit(String text) {
    return switch (Values.normal(text)) {
      case "s", "seconds" -> TimeUnit.SECONDS;
      case "ms", "millis", "milliseconds" -> TimeUnit.MILLISECONDS;
      case "us", "micros", "microseconds" -> TimeUnit.MICROSECONDS;
      case "ns", "nanos", "nanoseconds" -> TimeUnit.NANOSECONDS;
      default ->
          throw Values.unreadable(text, "an epoch unit", "Use seconds, millis, micros or nanos.");
    };
  }
}
