package io.sinter.cluster.run;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.refusal.MemoryRefusedFiles;
import org.jspecify.annotations.Nullable;

/**
 * Makes every request to the engine, so that runs, previews and explanations leave out the same
 * refused files.
 *
 * @param store null for a preview where no run has ever been made
 */
public record Requests(@Nullable Store store) {
  /** As if a person had named the table. */
  public Request manual(TableId table, RunType type, Policy policy) {
    return request(table, type, policy, true);
  }

  /** As if a schedule or a commit had started the run. */
  public Request automatic(TableId table, RunType type, Policy policy) {
    return request(table, type, policy, false);
  }

  Request of(Run run, Policy policy) {
    return request(run.table(), run.type(), policy, run.trigger() == Run.Trigger.MANUAL);
  }

  private Request request(TableId table, RunType type, Policy policy, boolean byPerson) {
    return new Request(
        type,
        policy,
        byPerson,
        store == null ? new MemoryRefusedFiles() : store.refusals().of(table));
  }
}
