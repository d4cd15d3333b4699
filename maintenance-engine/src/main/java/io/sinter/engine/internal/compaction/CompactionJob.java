package io.sinter.engine.internal.compaction;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.filter.WhereFilter;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.CandidatePartition;
import io.sinter.engine.internal.plan.CompactionPlanner;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.TimeWindows;
import java.util.List;
import java.util.Set;

/** Lite, Medium and Full, which differ only in the files that {@link CompactionPlanner} picks. */
public abstract class CompactionJob implements Job {
  private final JobDescriptor descriptor;

  private CompactionJob(
      RunType type, String label, String schedule, int minFiles, String description) {
    this.descriptor =
        new JobDescriptor(
            type,
            label,
            "Run " + label,
            description,
            Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS),
            true,
            schedule,
            List.of(
                PolicyKey.count(type + ".min-files", String.valueOf(minFiles)),
                PolicyKey.duration(type + ".min-age", "0s"),
                new PolicyKey<>(type + ".window", TimeWindows.class, TimeWindows::parse, null),
                WhereFilter.KEY,
                CandidatePartition.KEY),
            List.of());
  }

  /** The cheap compaction, which can follow every commit. */
  public static final class Lite extends CompactionJob {
    public Lite() {
      super(
          RunType.LITE,
          "Lite",
          "0 * * * *",
          10,
          "Merges small files and converts equality deletes. It is cheap.");
    }
  }

  /** The compaction that brings files to the target size. */
  public static final class Medium extends CompactionJob {
    public Medium() {
      super(
          RunType.MEDIUM,
          "Medium",
          "0 */8 * * *",
          2,
          "Merges files up to the target size, and rewrites those with many deleted rows.");
    }
  }

  /** The compaction that rewrites everything. */
  public static final class Full extends CompactionJob {
    public Full() {
      super(RunType.FULL, "Full", "never", 2, "Rewrites every file and leaves no delete file.");
    }
  }

  @Override
  public JobDescriptor descriptor() {
    return descriptor;
  }

  @Override
  public JobPlan plan(JobContext context) {
    return CompactionPlanner.preview(context.head(), context.request(), context.now());
  }

  @Override
  public Outcome run(JobContext context) {
    return rewrite(context, context.request());
  }

  /** Rewrites and publishes what {@link CompactionPlanner} picks for the request. */
  public static Outcome rewrite(JobContext context, JobRequest request) {
    return new CompactionRun(context, request).run();
  }
}
