package io.sinter.cluster.store;

/** A table has one run at a time. */
public final class RunInProgressException extends RuntimeException {
  private final String runId;

  RunInProgressException(Run run) {
    super(
        "Cannot start a run on %s: the %s run %s is %s. Wait for it to end."
            .formatted(run.name(), run.type(), run.id(), run.status()));
    this.runId = run.id();
  }

  public String runId() {
    return runId;
  }
}
