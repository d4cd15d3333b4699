package io.sinter.engine.api;

/** A job that was planned on a table, and has not been run. */
public interface MaintenancePlan {
  /** What the job would do, as of the time at which it was planned. */
  Preview preview();

  /**
   * Runs the job on the table as it is now. Retention, expiry and orphan removal remove nothing
   * that {@link #preview} does not show. The other jobs plan again, and so can rewrite newer files
   * too.
   */
  Outcome run();
}
