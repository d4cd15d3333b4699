package io.sinter.engine.internal.repair;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Units;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * What a repair takes out of the table.
 *
 * @param files the lost data and delete files
 * @param unneeded sound delete files that apply to lost data files alone
 * @param manifests the lost manifests, with all that they list
 * @param rows the live rows that are given up
 * @param exact false if deletes that cannot be evaluated had already removed some of those rows
 * @param deletes the deletes that cease to apply, so that their rows come back
 */
record Losses(
    List<ContentFile<?>> files,
    List<DeleteFile> unneeded,
    List<ManifestFile> manifests,
    long rows,
    boolean exact,
    long deletes) {
  static final Losses NONE = new Losses(List.of(), List.of(), List.of(), 0, true, 0);

  boolean isEmpty() {
    return files.isEmpty() && manifests.isEmpty();
  }

  List<SizedFile> locations() {
    return Stream.concat(
            files.stream().map(file -> new SizedFile(file.location(), file.fileSizeInBytes())),
            manifests.stream().map(file -> new SizedFile(file.path(), file.length())))
        .distinct()
        .toList();
  }

  Map<String, Long> counts() {
    List<SizedFile> all = locations();
    return JobPlan.counts(
        "rows",
        rows,
        "files",
        all.size(),
        "bytes",
        Units.totalBytes(all),
        "undone-deletes",
        deletes);
  }

  /** Follows "would". */
  String describe() {
    return "remove %s from the table, which gives up %s%s%s"
        .formatted(
            Units.plural(locations().size(), manifests.isEmpty() ? "lost file" : "lost manifest"),
            exact ? "" : "at most ",
            Units.plural(rows, "row"),
            deletes == 0 ? "" : " and brings back the rows of " + Units.plural(deletes, "delete"));
  }

  /** The form in which a plan keeps the two numbers that a person agrees to. */
  PlannedRemovals.Rows toPlanRows(Instant now) {
    return new PlannedRemovals.Rows(rows, now, 0, deletes, describe());
  }

  boolean exceeds(PlannedRemovals.@Nullable Rows shown) {
    return !isEmpty() && (shown == null || rows > shown.count() || deletes > shown.limit());
  }
}
