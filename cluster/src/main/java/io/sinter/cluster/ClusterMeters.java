package io.sinter.cluster;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sinter.cluster.execute.Worker;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.schedule.RunQueue;
import io.sinter.cluster.service.PauseService;
import io.sinter.cluster.store.DeletionStore;
import io.sinter.cluster.store.Store;
import java.util.function.Supplier;

/**
 * The metrics of a node's cluster, store and queues. Only the count of pauses may ask another
 * member.
 */
final class ClusterMeters {
  private ClusterMeters() {}

  static void register(
      MeterRegistry registry,
      Cluster cluster,
      Store store,
      RunQueue queue,
      Worker worker,
      PauseService pauses) {
    gauge(
        registry,
        "cluster.members",
        "The members that this node sees",
        () -> cluster.peers().size());
    gauge(registry, "cluster.min.members", "The fewest that do maintenance", cluster::minMembers);
    gauge(registry, "cluster.leader", "1 on the leader", () -> cluster.isLeader() ? 1 : 0);
    gauge(registry, "store.up", "1 if the store answers", () -> store.database().isUp() ? 1 : 0);
    gauge(
        registry,
        "queue.runs",
        "Runs that wait for a worker; 0 except on the leader",
        () -> cluster.isLeader() ? queue.length() : 0);
    gauge(registry, "worker.slots", "Runs that this node can own", () -> worker.load().slots());
    gauge(registry, "worker.runs", "Runs that this node owns", () -> worker.load().runs());
    gauge(
        registry, "worker.groups", "Groups at work or in line here", () -> worker.load().groups());
    DeletionStore queued = store.deletions();
    gauge(registry, "ledger.files", "Files in the deletion queue", () -> queued.backlog().files());
    gauge(registry, "ledger.bytes", "Bytes in the deletion queue", () -> queued.backlog().bytes());
    gauge(registry, "pauses", "Active pauses", () -> pauses.inForce().size());
    FunctionCounter.builder(
            "sinter.deleted.files", queued, all -> (double) all.deletedByThisProcess().files())
        .description("Files that this node has deleted")
        .register(registry);
    FunctionCounter.builder(
            "sinter.deleted.bytes", queued, all -> (double) all.deletedByThisProcess().bytes())
        .description("Bytes that this node has deleted")
        .register(registry);
  }

  private static void gauge(
      MeterRegistry registry, String name, String description, Supplier<Number> value) {
    Gauge.builder("sinter." + name, value).description(description).register(registry);
  }
}
