package io.sinter.cluster.service;

import io.sinter.cluster.api.Explanation;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.ReadRecorder;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.schedule.RunQueue;
import io.sinter.cluster.schedule.Scheduler;
import io.sinter.cluster.store.Store;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Supplier;

/** Says why a table is or is not maintained. {@code clusterProblem} says why no run starts. */
public record ExplanationService(
    TableFinder finder,
    ReadRecorder reads,
    Store store,
    Jobs jobs,
    Scheduler scheduler,
    RunQueue queue,
    Supplier<Optional<String>> clusterProblem,
    Clock clock) {
  /** Refreshes the table first, so that the answer is of now. */
  public Explanation explain(TableName name) {
    TableStatus status = finder.refresh(name);
    reads.save();
    return new Explainer(this, status).explain(name);
  }
}
