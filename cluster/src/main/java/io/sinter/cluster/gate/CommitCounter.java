package io.sinter.cluster.gate;

import io.sinter.engine.internal.protect.CommitEvent;

/** What is counted of the commits to a maintained table. The names are stored, so they stay. */
enum CommitCounter {
  REBASED("commits-rebased", "Stale commits that Sinter rebased so that they succeeded"),
  FOUND_LANDED(
      "commits-found-landed",
      "Rejected commits that had already been applied, and were reported as successful"),
  REFUSED("commits-refused", "Commits that the delete check rejected"),
  UNCHECKED(
      "commits-unchecked", "Commits that were forwarded because the delete check could not run"),
  CONFLICTS("conflicts-from-maintenance", "Conflicts that clients got because of maintenance"),
  RIDES("rides", "Maintenance commits that were sent right after a writer's commit"),
  CARRIED_OVER(
      "deletes-carried-over", "Deleted positions that were moved onto a rewrite's outputs");

  final String key;
  final String description;

  CommitCounter(String key, String description) {
    this.key = key;
    this.description = description;
  }

  static CommitCounter of(CommitEvent event) {
    return switch (event) {
      case REBASED -> REBASED;
      case FOUND_COMMITTED -> FOUND_LANDED;
      case REJECTED_BY_CHECK -> REFUSED;
      case UNCHECKED -> UNCHECKED;
      case CONFLICT_FROM_MAINTENANCE -> CONFLICTS;
    };
  }
}
