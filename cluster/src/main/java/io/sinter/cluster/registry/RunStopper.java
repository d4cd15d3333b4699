package io.sinter.cluster.registry;

import io.sinter.cluster.discovery.CatalogProbe;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Ends the runs of a catalog whose client is about to be closed. */
record RunStopper(RunStore runs, CatalogProbe probe) {
  private static final Duration WINDING_DOWN = Duration.ofSeconds(10);

  /**
   * A cancelled run starts no commit. The wait lets it remove its files, which it cannot do if the
   * catalog does not answer.
   */
  void stop(String catalog, String reason) {
    long deadline = System.nanoTime() + WINDING_DOWN.toNanos();
    while (cancel(catalog, reason)
        && System.nanoTime() - deadline < 0
        && probe.problem(catalog).isEmpty()) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private boolean cancel(String catalog, String reason) {
    List<Run> open =
        runs.active().stream().filter(run -> run.name().catalog().equals(catalog)).toList();
    open.forEach(run -> runs.cancel(run.id(), reason));
    return !open.isEmpty();
  }
}
