package io.sinter.cluster.cleanup;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sinter.cluster.store.DeletionStore;
import io.sinter.cluster.store.Store;

/** The metrics of the deletion queue and of pauses. */
public final class CleanupMeters {
  private CleanupMeters() {}

  public static void register(MeterRegistry registry, Store store) {
    DeletionStore deletions = store.deletions();
    FunctionCounter.builder(
            "sinter.deleted.files", deletions, all -> (double) all.deletedByThisProcess().files())
        .description("Files that this node has deleted")
        .register(registry);
    FunctionCounter.builder(
            "sinter.deleted.bytes", deletions, all -> (double) all.deletedByThisProcess().bytes())
        .description("Bytes that this node has deleted")
        .register(registry);
    Gauge.builder("sinter.ledger.files", () -> deletions.backlog().files())
        .description("Files in the deletion queue")
        .register(registry);
    Gauge.builder("sinter.ledger.bytes", () -> deletions.backlog().bytes())
        .description("Bytes in the deletion queue")
        .register(registry);
    Gauge.builder("sinter.pauses", () -> store.pauses().all().size())
        .description("Active pauses")
        .register(registry);
  }
}
