package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.SettingInForce;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
        List.of(
            PolicyKeys.EXPIRE_OLDER_THAN,
            PolicyKeys.EXPIRE_RETAIN_LAST,
            PolicyKeys.MARKER_LIMIT,
            MetadataExpiry.ENABLED,
            MetadataExpiry.AGE,
            MetadataExpiry.KEEP_FLINK_SCHEMAS),
        List.of(
            new JobDescriptor.Input(
                PolicyKeys.EXPIRE_OLDER_THAN.name(), "Snapshots older than", "Such as 7d"),
            new JobDescriptor.Input(
                PolicyKeys.EXPIRE_RETAIN_LAST.name(),
                "Retain last",
                "This many snapshots are retained, whatever their age"),
            new JobDescriptor.Input(
                MetadataExpiry.AGE.name(),
                "Metadata age",
                "Unused schemas and partition specs stay this long")));
  }

  @Override
  public List<SettingInForce> settingsInForce(Policy policy) {
    List<SettingInForce> settings = new ArrayList<>(RetainedSnapshots.defaultsInForce(policy));
    settings.addAll(SettingInForce.of(policy, descriptor().keys(), PolicyKeys.DELETE_DELAY));
    return settings;
  }

  @Override
  public JobPlan plan(JobContext context) {
    return FileDeleter.addToPlan(new SnapshotExpiry(context).plan(), context);
  }

  @Override
  public Optional<JobPlan> findObstacle(JobContext context) {
    FrozenTable head = FrozenTable.of(context.table());
    ExpiryPlanner planner = new ExpiryPlanner(context, new MetadataExpiry(context));
    return ExpiryPlanner.findObstacle(
        head, planner.retained(head, context.cleanup().protection().forPlanning()));
  }

  @Override
  public Outcome run(JobContext context) {
    return FileDeleter.deleteAfterJob(new SnapshotExpiry(context).run(), context);
  }
}
