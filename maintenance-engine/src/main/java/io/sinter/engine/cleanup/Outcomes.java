package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.layout.Totals;
import java.util.Map;

/** The ways in which a cleanup job ends. */
final class Outcomes {
  private Outcomes() {}

  static Outcome success(Map<String, Long> counts) {
    return new Outcome(Outcome.Status.SUCCESS, null, Totals.NONE, Totals.NONE, Map.of(), counts);
  }

  static Outcome failed(String reason) {
    return new Outcome(Outcome.Status.FAILED, reason, Totals.NONE, Totals.NONE, Map.of());
  }

  /** For a plan with no work, or one that is refused. */
  static Outcome without(Preview plan) {
    return plan.verdict() == Preview.Verdict.REFUSED
        ? failed(plan.summary())
        : Outcome.skipped(plan.summary());
  }
}
