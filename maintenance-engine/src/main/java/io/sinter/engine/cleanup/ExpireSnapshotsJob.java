package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.job.Job;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.policy.JobDescriptor;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.RunType;
import java.util.List;
import java.util.Set;

/** Expires old snapshots, and then deletes the queued files that are due. */
public final class ExpireSnapshotsJob implements Job {
  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.EXPIRE,
        "Expire",
        "Expire snapshots",
        "Removes old snapshots, and the files that only they need.",
        Set.of(JobDescriptor.Effect.REMOVES_SNAPSHOTS, JobDescriptor.Effect.DELETES_FILES),
        false,
        "15 2 * * *",
        List.of(Keys.EXPIRE_OLDER_THAN, Keys.EXPIRE_RETAIN_LAST, Keys.MARKER_LIMIT),
        List.of(
            new JobDescriptor.Input(
                Keys.EXPIRE_OLDER_THAN.name(), "Snapshots older than", "Such as 7d"),
            new JobDescriptor.Input(
                Keys.EXPIRE_RETAIN_LAST.name(),
                "Retain last",
                "This many stay, however old they are")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    return Sweep.planAfter(new Expiry(context).plan(), context);
  }

  @Override
  public Outcome run(JobContext context) {
    return Sweep.runAfter(new Expiry(context).run(), context);
  }
}
