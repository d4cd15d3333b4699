package io.sinter.engine.internal.job;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.JobDefinition;
import java.util.Optional;

/**
 * One kind of maintenance. An instance serves all tables and threads, so it keeps no state. {@link
 * JobRunner} takes care of recovery before a run and of unused files after it.
 */
public interface Job extends JobDefinition {
  /** Decides what {@link #run} would do now. It writes nothing. */
  JobPlan plan(JobContext context);

  /**
   * The plan of a table whose setup stops every run, as far as its metadata and policy show that.
   * It is for a job whose {@link #plan} costs too much to make often, and that plan must agree.
   */
  default Optional<JobPlan> findObstacle(JobContext context) {
    return Optional.empty();
  }

  /** Does the work. It adds snapshots only through {@link JobContext#publish}. */
  Outcome run(JobContext context);
}
