package io.sinter.cluster.run;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Runs;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes runs from the queue, as far as its slots go. */
public final class Worker implements AutoCloseable {
  /** Marks an owner as a member, whose runs can be taken over as soon as it has left. */
  static final String MEMBER = "member:";

  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Duration LONGEST_RUN = Duration.ofDays(30);

  /** What a worker works with. */
  public record Parts(
      Cluster cluster,
      Catalogs catalogs,
      Store store,
      Jobs jobs,
      RunQueue queue,
      Locator locator,
      Clock clock) {}

  private final Parts parts;
  private final Host host;
  private final int slots;
  private final Consumer<Run> ended;
  private final SharedMap<String> tableLocks;
  private final Map<Execution, RunType> running = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool(Chores.threads("run"));

  /**
   * Starts taking runs.
   *
   * @param surround gives a run its gate
   * @param ended told of each attempt that has ended
   */
  public Worker(
      Parts parts,
      int slots,
      BiFunction<Maintained, Surroundings, Surroundings> surround,
      Consumer<Run> ended) {
    this.parts = parts;
    this.slots = slots;
    this.ended = ended;
    this.tableLocks = parts.cluster().map("table-locks", String.class);
    this.host =
        new Host() {
          @Override
          public Found find(Run run) {
            return parts.locator().only(run);
          }

          @Override
          public Surroundings surround(Maintained table, Surroundings plain) {
            return surround.apply(table, plain);
          }
        };
    parts.queue().onOffer(this::fillSlots);
  }

  public int load() {
    return running.size();
  }

  public synchronized void fillSlots() {
    while (!threads.isShutdown() && running.size() < slots) {
      Run run =
          parts.queue().take(this::hasRoomFor, MEMBER + parts.cluster().localId()).orElse(null);
      if (run == null) {
        return;
      }
      Execution execution =
          new Execution(run, parts.catalogs(), parts.store(), parts.jobs(), host, parts.clock());
      running.put(execution, run.type());
      threads.execute(() -> execute(run, execution));
    }
  }

  /** Hands the runs in progress back to the queue. */
  @Override
  public void close() {
    synchronized (this) {
      threads.shutdown();
    }
    running.keySet().forEach(Execution::handOver);
    Chores.await(threads, Duration.ofSeconds(15));
  }

  /** Half the slots are kept for Lite, which must not wait for long rewrites. */
  private boolean hasRoomFor(RunType type) {
    return type == RunType.LITE
        || running.values().stream().filter(other -> other != RunType.LITE).count()
            < Math.max(1, slots / 2);
  }

  private void execute(Run run, Execution execution) {
    try {
      // An attempt that lost its lease may still be winding down, and then holds the lock.
      Optional<SharedMap.Held> lock =
          tableLocks.lock(run.table(), Runs.LEASE.dividedBy(3), LONGEST_RUN);
      if (lock.isEmpty()) {
        parts.store().runs().release(run);
        return;
      }
      Run after;
      try (SharedMap.Held held = lock.get()) {
        after = execution.run();
      }
      ended.accept(after);
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot record the end of run {}, so it will be resumed: {}",
          run.id(),
          Causes.describe(e));
    } finally {
      running.remove(execution);
      fillSlots();
    }
  }
}
