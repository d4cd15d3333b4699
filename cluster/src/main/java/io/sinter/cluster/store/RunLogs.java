package io.sinter.cluster.store;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Jdbi;

/** What each run has said. */
public final class RunLogs {
  /** Lines are numbered from 1. */
  public record Line(int number, Instant time, String message) {}

  private final Jdbi jdbi;
  private final Clock clock;

  RunLogs(Jdbi jdbi, Clock clock) {
    this.jdbi = jdbi;
    this.clock = clock;
  }

  public void append(String runId, String message) {
    jdbi.useTransaction(
        handle -> {
          // The run's row is locked first, so that two writers cannot take the same number.
          handle.execute("UPDATE runs SET attempt = attempt WHERE id = ?", runId);
          handle.execute(
              "INSERT INTO run_logs SELECT ?, COALESCE(MAX(line), 0) + 1, ?, ? FROM run_logs WHERE run_id = ?",
              runId,
              clock.millis(),
              message,
              runId);
        });
  }

  public List<Line> after(String runId, int number, int limit) {
    return jdbi.withHandle(
        handle ->
            handle
                .select(
                    "SELECT * FROM run_logs WHERE run_id = ? AND line > ? ORDER BY line LIMIT ?",
                    runId,
                    number,
                    limit)
                .map(
                    (row, context) ->
                        new Line(
                            row.getInt("line"),
                            Instant.ofEpochMilli(row.getLong("logged_at")),
                            row.getString("message")))
                .list());
  }
}
