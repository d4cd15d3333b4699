package io.sinter.engine.internal.plan;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import java.util.ArrayList;
import java.util.List;

/** What a compaction's plan has passed over, and so why it may have no work. */
final class SkippedWork {
  private final List<String> unsupported = new ArrayList<>();
  private final List<String> overLimit = new ArrayList<>();
  private long bestGainRefused;
  private boolean tooYoung;
  private boolean qualified;

  void unsupported(String warning) {
    unsupported.add(warning);
  }

  void overLimit(String warning) {
    overLimit.add(warning);
  }

  void belowMinFiles(long gain) {
    bestGainRefused = Math.max(bestGainRefused, Math.max(1, gain));
  }

  void belowMinAge() {
    tooYoung = true;
  }

  /** A partition has qualified, so only a limit can be in its way. */
  void qualified() {
    qualified = true;
  }

  /** Whether a partition with this gain could change {@link #whyNoWork}. */
  boolean wouldMention(long gain) {
    return warnings().isEmpty() && !tooYoung && Math.max(1, gain) > bestGainRefused;
  }

  List<String> warnings() {
    List<String> all = new ArrayList<>(unsupported);
    all.addAll(overLimit);
    return all;
  }

  JobPlan whyNoWork(RunType type, Policy policy, boolean sorts) {
    if (!unsupported.isEmpty()) {
      return JobPlan.noWork(ReasonCode.UNSUPPORTED, unsupported.get(0));
    } else if (!overLimit.isEmpty()) {
      return JobPlan.noWork(ReasonCode.INPUT_LIMIT, overLimit.get(0));
    } else if (qualified && policy.find(PolicyKeys.MAX_INPUT_FILES).isPresent()) {
      return JobPlan.noWork(
          ReasonCode.INPUT_LIMIT,
          "%s allows too few input files for a merge to reduce their number. Raise that limit."
              .formatted(PolicyKeys.MAX_INPUT_FILES.property()));
    } else if (tooYoung) {
      return JobPlan.noWork(
          ReasonCode.BELOW_MIN_AGE,
          "Each partition that needs work was written in the last %s (%s)."
              .formatted(
                  Units.formatDuration(policy.get(PolicyKeys.minAge(type))),
                  PolicyKeys.minAge(type).property()));
    } else if (bestGainRefused > 0) {
      return JobPlan.noWork(
          ReasonCode.BELOW_MIN_FILES,
          "No partition would shrink by enough files: the largest file reduction is %d, and %s is %d."
              .formatted(
                  bestGainRefused,
                  PolicyKeys.minFiles(type).property(),
                  policy.get(PolicyKeys.minFiles(type))));
    } else if (type != RunType.FULL) {
      return JobPlan.noWork(
          ReasonCode.NO_WORK, "No files are worth merging, and no delete file can be removed.");
    }
    return JobPlan.noWork(
        ReasonCode.NO_WORK,
        sorts
            ? "Every partition is sorted already."
            : "No partition has changed since the last Full.");
  }
}
