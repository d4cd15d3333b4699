package io.sinter.engine.api;

import java.util.Locale;

/**
 * Why a job did not, or would not, do all of its work. Programs decide by this code, and the
 * sentence beside it is for people. The names are stored with runs.
 */
public enum ReasonCode {
  /** The table needs no such work. */
  NO_WORK,
  /** The gain is below the job's {@code min-files}. */
  BELOW_MIN_FILES,
  /** The partitions that need work were written within {@code min-age}. */
  BELOW_MIN_AGE,
  /** {@code max-input-files} leaves too few files to work on. */
  INPUT_LIMIT,
  /** Sinter cannot do this job safely on this table, as it is set up. */
  UNSUPPORTED,
  /** The job will not go on until a person has checked its preview or changed its settings. */
  REFUSED,
  /** The run left out files that it cannot rewrite faithfully. */
  FILES_REFUSED,
  /** Writers changed the table, so the work no longer applied. */
  CONFLICT,
  /** The commit would keep a branch or a staged snapshot from being published. */
  UNPUBLISHED_WORK,
  /** The catalog does not let Sinter make this kind of commit. */
  CATALOG_REFUSED,
  /** The table or the job is switched off. */
  DISABLED,
  PAUSED,
  /** A window is closed, or a budget is spent. */
  DEFERRED,
  /** The table was dropped, or it is registered under several names. */
  TABLE_UNAVAILABLE,
  CANCELLED,
  /** The process that did the run stopped, and the run was not resumed. */
  INTERRUPTED,
  ERROR,
  /** The run was recorded by a release that stored only the sentence. */
  OTHER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
