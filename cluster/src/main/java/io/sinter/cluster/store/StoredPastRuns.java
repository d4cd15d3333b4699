package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.PastRuns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table's runs, as the store has them. Nothing is read until it is asked for. */
public record StoredPastRuns(Store store, TableId table) implements PastRuns {
  @Override
  public Optional<RunType> typeOf(String runId) {
    return store.runs().find(runId).filter(run -> run.table().equals(table)).map(Run::type);
  }

  @Override
  public boolean hasRunSince(RunType type, String runId) {
    return anySince(type, null, runId);
  }

  @Override
  public boolean hasManualRunSince(RunType type, String runId) {
    return anySince(type, Run.Trigger.MANUAL, runId);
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

  private boolean anySince(RunType type, Run.@Nullable Trigger trigger, String runId) {
    Instant since = store.runs().find(runId).orElseThrow().createdAt();
    RunHistory.Filter filter =
        new RunHistory.Filter(table.catalog(), null, table.uuid(), type, List.of(), trigger);
    return store.history().list(filter, new PageRequest(false, 0, 1)).runs().stream()
        .anyMatch(run -> !run.createdAt().isBefore(since));
  }

  /** The run that asks is the table's open one, and has the name that the table had just now. */
  private Pause.Scope scope() {
    return Pause.Scope.ofTable(store.runs().active(table).orElseThrow().name(), table, false);
  }
}
