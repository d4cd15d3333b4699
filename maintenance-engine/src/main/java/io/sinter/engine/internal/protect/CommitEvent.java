package io.sinter.engine.internal.protect;

/** What can happen to a client's commit on its way through Sinter. */
public enum CommitEvent {
  REBASED,
  /** The catalog refused a commit that had landed before, and the client was told that it had. */
  FOUND_COMMITTED,
  REJECTED_BY_CHECK,
  UNCHECKED,
  /** The client got a conflict that it would not have got without maintenance. */
  CONFLICT_FROM_MAINTENANCE
}
