package io.sinter.cluster.run;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Effort;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.compaction.Site;
import io.sinter.engine.plan.Group;
import io.sinter.engine.plan.Request;
import io.sinter.engine.publish.Crew;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.CpuTime;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Does groups for runs that other workers own. It loads the table itself, so no credential travels,
 * and only announces its files: staging and publishing are for the run's owner.
 */
final class Errands {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  /** One attempt at a run, on one plan. */
  record Job(String runId, int attempt, Maintained table, Crew.Basis basis) {}

  record Errand(Job job, Group group) {}

  /** {@code staged} is null if the group has nothing to publish. */
  record Result(@Nullable Staged staged) {}

  private final Worker.Parts parts;
  private final Lanes lanes;
  private final Calls<Errand, Result> calls;
  private final Cache<Job, Site> sites =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(1))
          .scheduler(Scheduler.systemScheduler())
          .build();
  private volatile boolean stopping;

  Errands(Worker.Parts parts, Lanes lanes) {
    this.parts = parts;
    this.lanes = lanes;
    this.calls = parts.cluster().calls("groups", Errand.class, Result.class, this::perform);
  }

  CompletableFuture<Result> send(Cluster.Peer worker, Errand errand) {
    return calls.ask(worker.id(), errand);
  }

  /** Gives the groups in progress back to their runs. */
  void stop() {
    stopping = true;
  }

  private Result perform(Errand errand) {
    Job job = errand.job();
    Run run =
        parts
            .store()
            .runs()
            .find(job.runId())
            .filter(found -> found.attempt() == job.attempt())
            .filter(found -> found.status() == Run.Status.RUNNING)
            .orElseThrow(
                () ->
                    new CancellationException(
                        "The run has ended, or another worker has taken it over."));
    Runnable checkpoint = checkpointOf(run);
    Request request = new Requests(parts.store()).of(run, job.table().policy());
    Journal journal = parts.store().receipts().journal(run, Duration.ZERO);
    Supplier<Optional<Staged>> work =
        () ->
            sites
                .get(job, this::site)
                .stage(errand.group(), request, journal::creating, checkpoint);
    Effort effort = new Effort(parts.store().counters(), run.table());
    CpuTime cpu = new CpuTime();
    try (CpuTime.Stint stint = cpu.start()) {
      return new Result(
          lanes
              .use(run.type(), checkpoint, () -> effort.stage(errand.group(), checkpoint, work))
              .orElse(null));
    } finally {
      effort.add(cpu);
    }
  }

  private Site site(Job job) {
    TableName name = job.table().name();
    Table table = parts.catalogs().load(name);
    if (!TableId.of(name.catalog(), table).equals(job.table().id())) {
      throw new IllegalStateException(name + " is another table by now.");
    }
    return new Site(table, job.basis(), parts.jobs().runner());
  }

  /** A cancel, a pause and a takeover all show in the store, whatever became of the owner. */
  private Runnable checkpointOf(Run run) {
    AtomicLong nextLook = new AtomicLong(System.nanoTime());
    AtomicReference<Optional<String>> reason = new AtomicReference<>(Optional.empty());
    return () -> {
      long due = nextLook.get();
      if (System.nanoTime() - due >= 0
          && nextLook.compareAndSet(due, System.nanoTime() + BETWEEN_LOOKS.toNanos())) {
        try {
          reason.set(parts.store().runs().whyStop(run));
        } catch (StoreException e) {
          // The work keeps its worth if the store is back before the next file is announced.
        }
      }
      Optional<String> why = stopping ? Optional.of(Worker.STOPPING) : reason.get();
      if (requireNonNull(why).isPresent()) {
        throw new CancellationException(why.get());
      }
    };
  }
}
