package io.sinter.cluster.execute;

import static io.sinter.engine.internal.policy.Units.formatSize;
import static io.sinter.engine.internal.policy.Units.plural;

import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.policy.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A run's progress and result in words, the same for the console, the commands and the log. */
public final class RunWording {
  private RunWording() {}

  /** Null until the run has planned some work. */
  public static @Nullable String progress(RunType type, Run.Progress progress) {
    if (progress.groups() == 0) {
      return null;
    }
    String bytes = formatSize(progress.bytesDone()) + " of " + formatSize(progress.bytes());
    String done = progress.groupsDone() + " of ";
    return switch (type.toString()) {
      case "statistics" -> bytes + " read";
      case "undo" -> done + plural(progress.groups(), "file") + ", " + bytes;
      default -> done + plural(progress.groups(), "group") + ", " + bytes;
    };
  }

  /** What a run has done, even if it then failed. Null if that is nothing. */
  public static @Nullable String result(RunType type, Run.Status status, Run.Result result) {
    List<String> sentences = new ArrayList<>();
    boolean counted =
        (status == Run.Status.SUCCESS || type.equals(RunType.RETENTION))
            && !result.counts().isEmpty();
    if (!counted || type.isCompaction() || type.equals(RunType.ERASE)) {
      sentences.addAll(filesReplaced(result));
    }
    if (counted) {
      sentences.add(counts(type, result.counts()));
    }
    if (result.erasure() != null && status == Run.Status.SUCCESS) {
      sentences.add(result.erasure().describe());
    }
    return sentences.isEmpty() ? null : String.join(" ", sentences);
  }

  private static List<String> filesReplaced(Run.Result result) {
    return result.removed().plus(result.added()).equals(Totals.NONE)
        ? List.of()
        : List.of(
            "Removed %s, added %s."
                .formatted(Units.describe(result.removed()), Units.describe(result.added())));
  }

  /** A job that is not named here is described by the names of its counts. */
  private static String counts(RunType type, Map<String, Long> counts) {
    ToLongFunction<String> count = name -> counts.getOrDefault(name, 0L);
    BinaryOperator<String> some = (name, noun) -> plural(count.applyAsLong(name), noun);
    String found = Units.describe(count.applyAsLong("files"), count.applyAsLong("bytes"));
    String deleted =
        Units.describe(count.applyAsLong("deleted-files"), count.applyAsLong("deleted-bytes"));
    String snapshots = some.apply("snapshots", "snapshot");
    String rows = some.apply("rows", "row");
    String dropped = MetadataIds.describe(counts);
    return switch (type.toString()) {
      case "lite", "medium", "full" -> "Deferred " + some.apply("groups-put-off", "group") + ".";
      case "expire" ->
          "Expired %s, which frees %s. Deleted %s.%s"
              .formatted(
                  snapshots, found, deleted, dropped.isEmpty() ? "" : " Dropped " + dropped + ".");
      case "erase" -> "Expired %s. Deleted %s.".formatted(snapshots, deleted);
      case "orphans" -> "Found %s. Deleted %s.".formatted(found, deleted);
      case "retention" -> "Removed " + rows + ".";
      case "undo" ->
          "Restored %s from %s, and paused the job on this table.".formatted(rows, found);
      case "repair" ->
          "Corrected the entries of %s, and gave up %s with %s."
              .formatted(some.apply("corrected", "file"), some.apply("files", "file"), rows);
      case "manifests" ->
          "Merged %s into %d."
              .formatted(some.apply("manifests", "manifest"), count.applyAsLong("new-manifests"));
      case "statistics" ->
          "Computed statistics, with sketches of %s, and read %s."
              .formatted(some.apply("columns", "column"), some.apply("rows-read", "row"));
      default -> Units.pairs(counts);
    };
  }
}
