package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.PastRuns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One table's runs, as the store has them. Nothing is read until it is asked for. */
public record StoredPastRuns(Store store, TableId table) implements PastRuns {
  @Override
  public Optional<RunType> typeOf(String runId) {
    return store.runs().find(runId).filter(run -> run.table().equals(table)).map(Run::type);
  }

  @Override
  public boolean hasRunSince(RunType type, String runId) {
    Instant since = store.runs().find(runId).orElseThrow().createdAt();
    return store.runs().recentlyEnded(table, type, 1).stream()
        .anyMatch(run -> !run.createdAt().isBefore(since));
  }

  @Override
  public Map<Long, Commit> commits() {
    return store.receipts().commitsBySnapshot(table);
  }

  @Override
  public List<String> rowMapsOf(Commit commit) {
    return store.receipts().rowMapsOf(commit);
  }

  @Override
  public boolean pause(List<RunType> jobs, String reason) {
    return store.pauses().pauseJobs(scope(), jobs, reason);
  }

  @Override
  public void resume(List<RunType> jobs) {
    store.pauses().resume(scope(), jobs);
  }

  /** The run that asks is the table's open one, and has the name that the table had just now. */
  private Pause.Scope scope() {
    return Pause.Scope.ofTable(store.runs().active(table).orElseThrow().name(), table, false);
  }
}
