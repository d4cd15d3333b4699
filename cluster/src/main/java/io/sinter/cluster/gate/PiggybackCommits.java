package io.sinter.cluster.gate;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a run that waits for a writer together with that writer's commit, on whichever nodes they
 * are.
 */
final class PiggybackCommits {
  private static final Logger LOG = LoggerFactory.getLogger(PiggybackCommits.class);
  private static final String NAME = "rides";

  /** Where a run waits. */
  private record Registration(String member, String waiter) {}

  /** It carries durations, since the nodes' clocks differ. */
  private record Call(String waiter, Duration toSend, Duration toReturn) {}

  private final Cluster cluster;
  private final Calls<Call, Boolean> calls;
  private final SharedMap<Registration> registrations;
  private final Map<String, WaitingRun> waiting = new ConcurrentHashMap<>();

  PiggybackCommits(Cluster cluster) {
    this.cluster = cluster;
    this.registrations = cluster.map(NAME, Registration.class);
    this.calls = cluster.registerService(NAME, Call.class, Boolean.class, this::onCall);
  }

  /** Until it is closed, the table's next fitting commit calls the waiting run. */
  WaitingRun register(TableId table) {
    WaitingRun waitingRun = new WaitingRun(table);
    waiting.put(waitingRun.registration.waiter(), waitingRun);
    registrations.put(table, waitingRun.registration);
    return waitingRun;
  }

  /**
   * Has the run that waits for this table commit now, if there is one.
   *
   * @param toSend the time within which it must have sent its commit, or else wait on
   * @return whether it had sent one, and had its answer, within {@code toReturn}
   */
  boolean trigger(TableId table, Duration toSend, Duration toReturn) {
    long start = System.nanoTime();
    Registration found = registrations.remove(table).orElse(null);
    // Behind a silent member that can take so long that the writer has moved on.
    Duration spent = Duration.ofNanos(System.nanoTime() - start);
    return found != null
        && spent.compareTo(toSend) < 0
        && calls
            .call(
                found.member(),
                new Call(found.waiter(), toSend.minus(spent), toReturn.minus(spent)))
            .orTimeout(toReturn.minus(spent).toNanos(), TimeUnit.NANOSECONDS)
            .exceptionally(
                failure -> {
                  LOG.debug("A piggyback commit to {} failed or timed out", table, failure);
                  return false;
                })
            .join();
  }

  private boolean onCall(Call call) {
    WaitingRun found = waiting.get(call.waiter());
    if (found == null) {
      return false;
    }
    found.calls.add(call.toSend());
    return found
        .sent
        .copy()
        .completeOnTimeout(false, call.toReturn().toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }

  /** A run that waits. The commit is made on the run's own thread. */
  final class WaitingRun implements AutoCloseable {
    private final TableId table;
    private final Registration registration =
        new Registration(cluster.localId(), UUID.randomUUID().toString());
    private final BlockingQueue<Duration> calls = new LinkedBlockingQueue<>();
    private final CompletableFuture<Boolean> sent = new CompletableFuture<>();

    private WaitingRun(TableId table) {
      this.table = table;
    }

    /** The time that it has to send its commit, if it is called within {@code wait}. */
    Optional<Duration> awaitCall(Duration wait) {
      try {
        return Optional.ofNullable(calls.poll(wait.toNanos(), TimeUnit.NANOSECONDS));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("The run was interrupted.");
      }
    }

    /** False once a commit has taken its place in the queue, whether or not the call then came. */
    boolean isRegistered() {
      return registrations.get(table).equals(Optional.of(registration));
    }

    void reportSent(boolean hasSent) {
      sent.complete(hasSent);
    }

    @Override
    public void close() {
      waiting.remove(registration.waiter());
      sent.complete(false);
      registrations.update(table, listed -> listed.filter(other -> !other.equals(registration)));
    }
  }
}
