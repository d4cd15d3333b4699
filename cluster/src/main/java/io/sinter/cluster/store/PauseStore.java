package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.Json;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The pauses in force. A run reads them before each commit, and the deletion queue before each
 * deletion.
 */
public record PauseStore(Sql sql, Clock clock) {
  /** The oldest first. */
  public List<Pause> all() {
    return all(sql);
  }

  /** Pausing again changes nothing, unless it gives a reason. */
  public void pause(Pause.Scope scope, @Nullable String reason) {
    sql.execute(
        "INSERT INTO pauses VALUES (?, ?) ON CONFLICT (scope) DO "
            + (reason == null ? "NOTHING" : "UPDATE SET pause = excluded.pause"),
        scope.key(),
        Json.write(new Pause(scope, reason, clock.instant(), List.of())));
  }

  /** Pauses some jobs of a table. False if they were paused already. */
  boolean pauseJobs(Pause.Scope table, List<RunType> jobs, String reason) {
    Pause pause = new Pause(table, reason, clock.instant(), jobs);
    String insert = "INSERT INTO pauses VALUES (?, ?) ON CONFLICT DO NOTHING";
    return sql.execute(insert, pause.key(), Json.write(pause)) > 0;
  }

  /** Lifts the pause of exactly this scope. False if there is none. */
  public boolean resume(Pause.Scope scope) {
    return resume(scope, List.of());
  }

  /** The same for the pause of exactly these jobs. */
  public boolean resume(Pause.Scope scope, List<RunType> jobs) {
    int lifted = 0;
    for (Pause pause : all()) {
      if (scope.isSameAs(pause.scope()) && jobs.equals(pause.jobs())) {
        lifted += sql.execute("DELETE FROM pauses WHERE scope = ?", pause.key());
      }
    }
    return lifted > 0;
  }

  /** Why none of the table's files may be deleted. */
  public Optional<String> whyDeletesPaused(TableName name, TableId id) {
    return all().stream()
        .filter(pause -> pause.stopsDeletes(name, id))
        .findFirst()
        .map(Pause::describe);
  }

  /** Why no run may work on the table. */
  static Optional<String> whyRunsPaused(Sql tx, TableName name, TableId id) {
    return all(tx).stream()
        .filter(pause -> pause.stopsRuns(name, id))
        .findFirst()
        .map(Pause::describe);
  }

  private static List<Pause> all(Sql tx) {
    return tx.documents(Pause.class, "SELECT pause FROM pauses").stream()
        .sorted(Comparator.comparing(Pause::since))
        .toList();
  }
}
