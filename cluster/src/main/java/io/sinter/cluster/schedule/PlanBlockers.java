package io.sinter.cluster.schedule;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.schedule.Blocker.Rule;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.SkippedWork;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;

/** Says which rule has left a plan without work, and what would give it some. */
public final class PlanBlockers {
  private PlanBlockers() {}

  /** {@code quiet} is the time since the last commit, as a policy would write it. */
  public static Blocker of(JobPlan plan, RunType type, Policy policy, String quiet) {
    Long needed = plan.counts().get(SkippedWork.NEEDED);
    return switch (requireNonNull(plan.code())) {
      case NO_WORK -> Blocker.of(Rule.NO_WORK, plan.summary(), null);
      case BELOW_MIN_FILES ->
          threshold(plan, policy, PolicyKeys.minFiles(type), "Lower", String.valueOf(needed));
      case BELOW_MIN_AGE -> threshold(plan, policy, PolicyKeys.minAge(type), "Lower", quiet);
      // Without a number, the limit is the heap's and no key's.
      case INPUT_LIMIT ->
          needed == null
              ? obstacle(plan)
              : threshold(plan, policy, PolicyKeys.MAX_INPUT_FILES, "Raise", needed.toString());
      default -> obstacle(plan);
    };
  }

  private static Blocker threshold(
      JobPlan plan, Policy policy, PolicyKey<?> key, String verb, String value) {
    return Blocker.ofKey(
        Rule.THRESHOLD, plan.summary(), policy, key, value, verb + " %s to " + value);
  }

  /** Its reason names the way out, if there is one. */
  private static Blocker obstacle(JobPlan plan) {
    return Blocker.of(Rule.OBSTACLE, plan.summary(), null);
  }
}
