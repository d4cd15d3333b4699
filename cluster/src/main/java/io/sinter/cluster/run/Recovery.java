package io.sinter.cluster.run;

import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Runs;
import io.sinter.cluster.store.Store;
import java.time.Clock;
import java.util.Map;

/** The leader's care for runs whose worker is gone. */
public final class Recovery {
  /** A run that has brought this many workers down is not tried on another. */
  private static final int MAX_ATTEMPTS = 5;

  private final Cluster cluster;
  private final Store store;
  private final RunQueue queue;
  private final Clock clock;

  public Recovery(Cluster cluster, Store store, RunQueue queue, Clock clock) {
    this.cluster = cluster;
    this.store = store;
    this.queue = queue;
    this.clock = clock;
  }

  public void requeue() {
    store.runs().claims().stream()
        .filter(this::isAbandoned)
        .forEach(claim -> giveBack(store, claim));
    queue.restore();
  }

  /** Queues a worker's run again. A command's run ends instead: whoever started it saw it stop. */
  private static void giveBack(Store store, Runs.Claim claim) {
    Run run = claim.run();
    if (!claim.owner().startsWith(Worker.MEMBER)) {
      fail(store, run, "The command that ran it was stopped.");
    } else if (run.attempt() >= MAX_ATTEMPTS) {
      fail(store, run, "It was interrupted " + run.attempt() + " times.");
    } else {
      store.runs().release(run);
    }
  }

  static void fail(Store store, Run run, String reason) {
    store.runs().end(run, Run.Status.FAILED, reason, store.receipts().resultOf(run, Map.of()));
  }

  private boolean isAbandoned(Runs.Claim claim) {
    String owner = claim.owner();
    return claim.leaseUntil().isBefore(clock.instant())
        || Standalone.isDead(owner)
        || (owner.startsWith(Worker.MEMBER)
            && cluster.member(owner.substring(Worker.MEMBER.length())).isEmpty());
  }
}
