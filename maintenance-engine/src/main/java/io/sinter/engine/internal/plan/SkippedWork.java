package io.sinter.engine.internal.plan;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import java.util.ArrayList;
import java.util.List;

/** What a compaction's plan has passed over, and so why it may have no work. */
public final class SkippedWork {
  /**
   * Among the counts of a plan without work: the value at which the key in its way lets work by.
   */
  public static final String NEEDED = "limit-needed";

  private final List<String> unsupported = new ArrayList<>();
  private final List<String> overLimit = new ArrayList<>();
  private long bestGainRefused;
  private boolean tooYoung;
  private int fewestInputs = Integer.MAX_VALUE;

  void unsupported(String warning) {
    unsupported.add(warning);
  }

  void overLimit(String warning) {
    overLimit.add(warning);
  }

  /** No value of the key admits a gain below 1, so that counts as no work. */
  void belowMinFiles(long gain) {
    bestGainRefused = Math.max(bestGainRefused, gain);
  }

  void belowMinAge() {
    tooYoung = true;
  }

  /** A partition has qualified, so only a limit can be in its way. */
  void qualified(int inputs) {
    fewestInputs = Math.min(fewestInputs, inputs);
  }

  /** Whether a partition with this gain could change {@link #whyNoWork}. */
  boolean wouldMention(long gain) {
    return warnings().isEmpty() && !tooYoung && gain > bestGainRefused;
  }

  List<String> warnings() {
    List<String> all = new ArrayList<>(unsupported);
    all.addAll(overLimit);
    return all;
  }

  JobPlan whyNoWork(RunType type, Policy policy, boolean sorts) {
    boolean limited =
        fewestInputs != Integer.MAX_VALUE
            && policy
                .find(PolicyKeys.MAX_INPUT_FILES)
                .filter(most -> most < fewestInputs)
                .isPresent();
    if (!unsupported.isEmpty()) {
      return JobPlan.noWork(ReasonCode.UNSUPPORTED, unsupported.get(0));
    } else if (limited) {
      return withNeeded(
          ReasonCode.INPUT_LIMIT,
          overLimit.isEmpty()
              ? "%s allows too few input files for a merge to reduce their number. Raise that limit."
                  .formatted(PolicyKeys.MAX_INPUT_FILES.property())
              : overLimit.get(0),
          fewestInputs);
    } else if (!overLimit.isEmpty()) {
      return JobPlan.noWork(ReasonCode.INPUT_LIMIT, overLimit.get(0));
    } else if (tooYoung) {
      return JobPlan.noWork(
          ReasonCode.BELOW_MIN_AGE,
          "Each partition that needs work was written in the last %s (%s)."
              .formatted(
                  Units.formatDuration(policy.get(PolicyKeys.minAge(type))),
                  PolicyKeys.minAge(type).property()));
    } else if (bestGainRefused > 0) {
      return withNeeded(
          ReasonCode.BELOW_MIN_FILES,
          "No partition would shrink by enough files: the largest file reduction is %d, and %s is %d."
              .formatted(
                  bestGainRefused,
                  PolicyKeys.minFiles(type).property(),
                  policy.get(PolicyKeys.minFiles(type))),
          bestGainRefused);
    } else if (type != RunType.FULL) {
      return JobPlan.noWork(
          ReasonCode.NO_WORK, "No files are worth merging, and no delete file can be removed.");
    }
    return JobPlan.noWork(
        ReasonCode.NO_WORK,
        sorts
            ? "Every partition is sorted already."
            : "Each partition is as the last Full left it, or would not have fewer files.");
  }

  private static JobPlan withNeeded(ReasonCode code, String reason, long needed) {
    return JobPlan.noWork(code, reason).withCount(NEEDED, needed);
  }
}
