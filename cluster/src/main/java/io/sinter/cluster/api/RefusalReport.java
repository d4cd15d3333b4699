package io.sinter.cluster.api;

import static java.util.stream.Collectors.joining;

import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.RefusedFile;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live files of a table that Sinter will not rewrite.
 *
 * @param files the first of them, by location
 * @param advice what to do about them; null if there are none
 */
public record RefusalReport(int count, List<Entry> files, @Nullable String advice) {
  private static final int MAX_NAMED = 100;

  /** One refused file. */
  public record Entry(String location, RefusedFile.Cause cause, String reason) {}

  public static RefusalReport of(List<RefusedFile> refused) {
    return new RefusalReport(
        refused.size(),
        refused.stream()
            .sorted(Comparator.comparing(RefusedFile::location))
            .limit(MAX_NAMED)
            .map(file -> new Entry(file.location(), file.cause(), file.reason()))
            .toList(),
        refused.isEmpty()
            ? null
            : refused.stream()
                .map(RefusedFile::cause)
                .sorted()
                .map(RefusalReport::advice)
                .distinct()
                .collect(joining(" ", "", " Sinter then tries again by itself.")));
  }

  private static String advice(RefusedFile.Cause cause) {
    return switch (cause) {
      case TYPE, VALUE, UNSUPPORTED ->
          "Fix the column's type or the name mapping, or replace or remove the file.";
      case PARTITION ->
          "If a file is in the wrong partition, append its rows through an engine and remove the file.";
      case TRANSFORM ->
          "To let Full move a file into the current partition spec, delete the disputed rows or change the spec.";
      case FOREIGN ->
          "If a file belongs to another table, rewrite it with an engine or remove it, and then start a run.";
      case DAMAGED -> "Restore a damaged file and start a run, or preview a repair.";
      case MISSING -> "Restore a missing file, or give up its rows with a repair.";
    };
  }

  /** A table's summary, followed by the refusals if there are any. */
  public String appendTo(String summary) {
    return count == 0
        ? summary
        : "%s Sinter refuses to rewrite %s. %s"
            .formatted(summary, Units.plural(count, "file"), advice);
  }
}
