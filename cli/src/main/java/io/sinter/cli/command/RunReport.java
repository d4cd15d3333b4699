package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sinter.cli.client.DottedName;
import io.sinter.cli.terminal.CellFormat;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.store.Run;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.policy.Units;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Describes runs in words, and gives the exit code for their outcome. */
final class RunReport {
  private RunReport() {}

  static String describe(RunInfo run) {
    String report =
        "%s: %s run %s: %s. %s"
            .formatted(DottedName.of(run.table()), run.type(), run.id(), run.status(), outcome(run))
            .strip();
    String ids = run.snapshots().stream().map(String::valueOf).collect(joining(", "));
    return ids.isEmpty()
        ? report
        : report + (run.snapshots().size() == 1 ? " Snapshot: " : " Snapshots: ") + ids + ".";
  }

  /** What the run did, and why it did no more. */
  static String outcome(RunInfo run) {
    String reason = requireNonNullElse(run.reason(), "");
    return run.status() == Run.Status.SUCCESS ? (done(run) + " " + reason).strip() : reason;
  }

  /** A skipped run is not a failure, because there was nothing to do. */
  static Exit exit(List<RunInfo> runs, boolean waited) {
    List<Run.Status> statuses = runs.stream().map(RunInfo::status).toList();
    if (statuses.contains(Run.Status.FAILED) || statuses.contains(Run.Status.CANCELLED)) {
      return Exit.FAILED;
    }
    return waited && !statuses.stream().allMatch(Run.Status::hasEnded) ? Exit.TIMED_OUT : Exit.OK;
  }

  /** A job that has no command of its own is described by its counts. */
  private static String done(RunInfo run) {
    Run.Result result = run.result();
    Map<String, Long> counts = result.counts();
    Function<String, Long> count = name -> counts.getOrDefault(name, 0L);
    if (run.type().isCompaction()) {
      Long deferred = counts.get("groups-put-off");
      return "Removed %s, added %s."
              .formatted(Units.describe(result.removed()), Units.describe(result.added()))
          + (deferred == null ? "" : " Deferred " + plural(deferred, "group") + ".");
    }
    String found = Units.describe(count.apply("files"), count.apply("bytes"));
    String deleted = Units.describe(count.apply("deleted-files"), count.apply("deleted-bytes"));
    String dropped = MetadataIds.describe(counts);
    return switch (run.type().toString()) {
      case "expire" ->
          "Expired %s, which frees %s. Deleted %s.%s"
              .formatted(
                  plural(count.apply("snapshots"), "snapshot"),
                  found,
                  deleted,
                  dropped.isEmpty() ? "" : " Dropped " + dropped + ".");
      case "erase" ->
          "Removed %s, added %s. Expired %s. Deleted %s. %s"
              .formatted(
                  Units.describe(result.removed()),
                  Units.describe(result.added()),
                  plural(count.apply("snapshots"), "snapshot"),
                  deleted,
                  result.erasure() == null ? "" : result.erasure().describe());
      case "orphans" -> "Found %s. Deleted %s.".formatted(found, deleted);
      case "retention" ->
          counts.containsKey("rows") ? "Removed " + plural(count.apply("rows"), "row") + "." : "";
      case "undo" ->
          counts.containsKey("rows")
              ? "Restored %s from %s, and paused the job until `sinter resume --table %s`."
                  .formatted(plural(count.apply("rows"), "row"), found, DottedName.of(run.table()))
              : "";
      case "repair" ->
          "Corrected the entries of %s, and gave up %s with %s."
              .formatted(
                  plural(count.apply("corrected"), "file"),
                  plural(count.apply("files"), "file"),
                  plural(count.apply("rows"), "row"));
      case "manifests" ->
          counts.containsKey("manifests")
              ? "Merged %d manifests into %d."
                  .formatted(count.apply("manifests"), count.apply("new-manifests"))
              : "";
      case "statistics" ->
          counts.containsKey("columns")
              ? "Computed statistics, with sketches of %s, and read %s."
                  .formatted(
                      plural(count.apply("columns"), "column"),
                      plural(count.apply("rows-read"), "row"))
              : "";
      default -> String.join(" ", CellFormat.pairs(counts));
    };
  }
}
