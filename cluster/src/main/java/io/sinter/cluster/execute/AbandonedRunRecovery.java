package io.sinter.cluster.execute;

import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.schedule.RunQueue;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunStore;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.ReasonCode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** The leader's recovery of runs whose worker is gone. */
public final class AbandonedRunRecovery {
  /** A run that has brought this many workers down is not tried on another. */
  private static final int MAX_INTERRUPTIONS = 5;

  /**
   * How long a lease must be seen to stand still. A worker can be alive and yet no member, across a
   * split, and all leases have run out when the store comes back.
   */
  private static final Duration STILL = Duration.ofSeconds(2);

  private record Lease(String runId, int attempt, Instant until) {}

  private final Cluster cluster;
  private final Store store;
  private final RunQueue queue;
  private final Clock clock;
  private Map<Lease, Long> firstSeen = Map.of();

  public AbandonedRunRecovery(Cluster cluster, Store store, RunQueue queue, Clock clock) {
    this.cluster = cluster;
    this.store = store;
    this.queue = queue;
    this.clock = clock;
  }

  public void requeueAbandoned() {
    Map<Lease, Long> before = firstSeen;
    firstSeen = Map.of();
    Map<Lease, Long> seen = new HashMap<>();
    for (RunStore.Claim claim : store.runs().claims()) {
      Run run = claim.run();
      long since =
          seen.computeIfAbsent(
              new Lease(run.id(), run.attempt(), claim.leaseUntil()),
              lease -> before.getOrDefault(lease, System.nanoTime()));
      if (System.nanoTime() - since < STILL.toNanos() || !isAbandoned(claim)) {
        continue;
      }
      if (claim.owner().startsWith(Worker.MEMBER)) {
        requeue(store, run);
      } else {
        // Whoever started a command saw it stop.
        fail(store, run, "The command that ran it was stopped.");
      }
    }
    firstSeen = seen;
    queue.restore();
  }

  /** Queues an interrupted run again. */
  static void requeue(Store store, Run run) {
    int count = store.runs().countInterruption(run);
    if (count >= MAX_INTERRUPTIONS) {
      fail(store, run, "It was interrupted " + count + " times.");
    } else if (store.runs().release(run)) {
      store.logs().append(run.id(), "The run was interrupted, and goes back to the queue.");
    }
  }

  static void fail(Store store, Run run, String reason) {
    Run.Result result = store.receipts().resultOf(run, Map.of());
    store.runs().end(run, Run.Status.FAILED, ReasonCode.INTERRUPTED, reason, result);
  }

  private boolean isAbandoned(RunStore.Claim claim) {
    String owner = claim.owner();
    return claim.leaseUntil().isBefore(clock.instant())
        || StandaloneRunner.isDead(owner)
        || (owner.startsWith(Worker.MEMBER)
            && !cluster.hasMember(owner.substring(Worker.MEMBER.length())));
  }
}
