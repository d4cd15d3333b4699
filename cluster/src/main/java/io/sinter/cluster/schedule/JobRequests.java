package io.sinter.cluster.schedule;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoredPastRuns;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import org.jspecify.annotations.Nullable;

/**
 * Makes every request to the engine, so that runs, previews and explanations leave out the same
 * refused files.
 *
 * @param store null for a preview where no run has ever been made
 */
public record JobRequests(@Nullable Store store) {
  /** As if a person had named the table. */
  public JobRequest manual(TableId table, RunType type, Policy policy) {
    return request(table, type, policy, true);
  }

  /** As if a schedule or a commit had started the run. */
  public JobRequest automatic(TableId table, RunType type, Policy policy) {
    return request(table, type, policy, false);
  }

  public JobRequest of(Run run, Policy policy) {
    return request(run.table(), run.type(), policy, run.trigger() == Run.Trigger.MANUAL)
        .withScope(
            run.trigger() == Run.Trigger.READABLE
                ? JobRequest.Scope.READABLE_VIEW
                : JobRequest.Scope.TABLE);
  }

  private JobRequest request(TableId table, RunType type, Policy policy, boolean byPerson) {
    return store == null
        ? new JobRequest(type, policy, byPerson)
        : new JobRequest(type, policy, byPerson, store.refusals().of(table))
            .withPastRuns(new StoredPastRuns(store, table));
  }
}
