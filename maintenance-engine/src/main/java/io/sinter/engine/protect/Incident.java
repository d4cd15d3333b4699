package io.sinter.engine.protect;

/** What can happen to a client's commit on its way through Sinter. */
public enum Incident {
  REBASED,
  /** The catalog refused a commit that had landed before, and the client was told that it had. */
  FOUND_LANDED,
  REFUSED_BY_GUARD,
  UNCHECKED,
  /** The client got a conflict that it would not have got without maintenance. */
  CONFLICT_FROM_MAINTENANCE
}
