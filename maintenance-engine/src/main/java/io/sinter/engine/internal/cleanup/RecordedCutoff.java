package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.roaringbitmap.RoaringBitmap;

/**
 * The cut-off in the summary of a retention snapshot. It tells which rows of a rewritten file were
 * removed, long after the row map has expired.
 */
public record RecordedCutoff(int fieldId, long limit) {
  private static final String KEY = "sinter.removed-rows";
  private static final Pattern FORM = Pattern.compile("field (\\d{1,9}) < (-?\\d{1,19})");

  static Map<String, String> note(PlannedRemovals.Rows rows) {
    return Map.of(KEY, "field " + rows.fieldId() + " < " + rows.limit());
  }

  public static Optional<RecordedCutoff> of(Snapshot snapshot) {
    Matcher note =
        FORM.matcher(
            requireNonNullElse(snapshot.summary(), Map.<String, String>of()).getOrDefault(KEY, ""));
    return note.matches()
        ? Optional.of(
            new RecordedCutoff(Integer.parseInt(note.group(1)), Long.parseLong(note.group(2))))
        : Optional.empty();
  }

  /** Reads the column, which the table must still have. */
  public RoaringBitmap oldRows(FrozenTable table, DataFile file) {
    return RetentionCutoff.readPositions(
        RetentionCutoff.scanOf(table, fieldId), file, value -> value < limit);
  }
}
