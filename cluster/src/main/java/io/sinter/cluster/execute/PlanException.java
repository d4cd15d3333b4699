package io.sinter.cluster.execute;

/** A run names a plan that it cannot confirm. Nothing is removed. */
public final class PlanException extends RuntimeException {
  /** Why the plan will not do. */
  public enum Reason {
    UNKNOWN,
    EXPIRED,
    OTHER_TABLE,
    OTHER_TYPE,
    OTHER_SETTINGS
  }

  private final Reason reason;

  PlanException(Reason reason, String message) {
    super(message + " Nothing is removed. Preview again, and confirm the plan that you get.");
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }

  /** Whether there is no such plan any more, as against one that is for another run. */
  public boolean isGone() {
    return reason == Reason.UNKNOWN || reason == Reason.EXPIRED;
  }
}
