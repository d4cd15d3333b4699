package io.sinter.cluster.store;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each run has said. */
public record RunLogs(Sql sql, Clock clock) {
  /** A line belongs to a group if it starts like "Group 3: ". */
  private static final String GROUP_START = "Group %s: ";

  private static final Pattern GROUP = Pattern.compile(GROUP_START.formatted("(\\d{1,9})"));

  /** Lines are numbered from 1. {@code group} is null for a line of the run itself. */
  public record Line(int number, Instant time, String message, @Nullable Integer group) {}

  public void append(String runId, String message) {
    sql.useTransaction(tx -> append(tx, runId, clock.instant(), message));
  }

  static void append(Sql tx, String runId, Instant time, String message) {
    // The run's row is locked first, so that two writers cannot take the same number.
    tx.execute("UPDATE runs SET attempt = attempt WHERE id = ?", runId);
    tx.execute(
        "INSERT INTO run_logs SELECT ?, COALESCE(MAX(line), 0) + 1, ?, ? FROM run_logs WHERE run_id = ?",
        runId,
        time.toEpochMilli(),
        message,
        runId);
  }

  /** Says how a run ended unless it succeeded, and why unless the log has said that already. */
  static void appendEnding(
      Sql tx, String runId, Instant time, Run.Status status, @Nullable String reason) {
    if (status == Run.Status.SUCCESS) {
      return;
    }
    boolean said =
        reason == null
            || !tx.strings(
                    "SELECT run_id FROM run_logs WHERE run_id = ? AND message = ?", runId, reason)
                .isEmpty();
    String ending = status == Run.Status.FAILED ? "The run failed." : "The run was " + status + ".";
    append(tx, runId, time, said ? ending : ending + " " + reason);
  }

  public List<Line> after(String runId, int number, int limit) {
    return after(runId, null, number, limit);
  }

  /** With a group, only its lines. */
  public List<Line> after(String runId, @Nullable Integer group, int number, int limit) {
    String start = group == null ? "" : GROUP_START.formatted(group);
    return sql.list(
        row ->
            new Line(
                row.getInt("line"),
                Instant.ofEpochMilli(row.getLong("logged_at")),
                row.getString("message"),
                groupOf(row.getString("message"))),
        "SELECT * FROM run_logs WHERE run_id = ? AND line > ? AND substr(message, 1, ?) = ? ORDER BY line LIMIT ?",
        runId,
        number,
        start.length(),
        start,
        limit);
  }

  private static @Nullable Integer groupOf(String message) {
    Matcher start = GROUP.matcher(message);
    return start.lookingAt() ? Integer.valueOf(start.group(1)) : null;
  }
}
