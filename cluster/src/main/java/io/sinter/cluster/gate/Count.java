package io.sinter.cluster.gate;

import io.sinter.engine.protect.Incident;

/** What is counted of the commits to a maintained table. The names are stored, so they stay. */
enum Count {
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

  Count(String key, String description) {
    this.key = key;
    this.description = description;
  }

  static Count of(Incident incident) {
    return switch (incident) {
      case REBASED -> REBASED;
      case FOUND_LANDED -> FOUND_LANDED;
      case REFUSED_BY_GUARD -> REFUSED;
      case UNCHECKED -> UNCHECKED;
      case CONFLICT_FROM_MAINTENANCE -> CONFLICTS;
    };
  }
}
