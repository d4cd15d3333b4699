package io.sinter.cluster.gate;

import io.sinter.engine.protect.Incident;

/** What is counted of the commits to a maintained table. The names are stored, so they stay. */
enum Count {
  REBASED("commits-rebased", "Stale commits that Sinter made land"),
  FOUND_LANDED(
      "commits-found-landed", "Refused commits that had landed before, and were answered so"),
  REFUSED("commits-refused", "Commits that the guard refused"),
  UNCHECKED("commits-unchecked", "Commits that the guard could not check, and forwarded"),
  CONFLICTS("conflicts-from-maintenance", "Conflicts that clients got because of maintenance"),
  RIDES("rides", "Maintenance commits that were sent right behind a writer's"),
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
