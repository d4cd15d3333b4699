package io.sinter.cluster.run;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.store.Deletions;
import io.sinter.cluster.store.Effort;
import io.sinter.cluster.store.Interruption;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.JobDescriptor;
import io.sinter.engine.policy.JobRegistry;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.CpuTime;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One attempt at a claimed run, from loading its table to recording how it ended. */
final class Execution implements Progress {
  private static final Logger LOG = LoggerFactory.getLogger(Execution.class);
  private static final Duration RENEWAL = Duration.ofMillis(500);

  private final Run run;
  private final Catalogs catalogs;
  private final Store store;
  private final Jobs jobs;
  private final Host host;
  private final Clock clock;
  private final AtomicReference<Run.Advance> advance = new AtomicReference<>(Run.Advance.NONE);
  private final CpuTime cpu = new CpuTime();
  private final Effort effort;
  private volatile @Nullable String stopReason;
  private volatile boolean handingOver;

  Execution(Run run, Catalogs catalogs, Store store, Jobs jobs, Host host, Clock clock) {
    this.run = run;
    this.catalogs = catalogs;
    this.store = store;
    this.jobs = jobs;
    this.host = host;
    this.clock = clock;
    this.effort = new Effort(store.counters(), run.table());
  }

  /**
   * Does the run, and gives its record afterwards.
   *
   * @throws RuntimeException if the store failed, which leaves the run claimed
   */
  Run run() {
    ScheduledExecutorService lease =
        Executors.newSingleThreadScheduledExecutor(Chores.threads("lease"));
    ExecutorService groups =
        Executors.newFixedThreadPool(
            Runtime.getRuntime().availableProcessors(), Chores.threads("group"));
    try {
      Future<?> unused =
          lease.scheduleWithFixedDelay(
              this::renew, RENEWAL.toMillis(), RENEWAL.toMillis(), TimeUnit.MILLISECONDS);
      Outcome outcome;
      try (CpuTime.Stint stint = cpu.start()) {
        outcome = work(groups);
      }
      end(outcome);
    } catch (Host.Unfit e) {
      end(Outcome.skipped(ReasonCode.TABLE_UNAVAILABLE, Causes.describe(e)));
    } catch (Interruption | StoreException e) {
      throw e;
    } catch (CancellationException e) {
      if (handingOver) {
        log(e.getMessage() + " The run goes back to the queue.");
        store.runs().release(run);
      } else {
        end(Run.Status.CANCELLED, Outcome.skipped(ReasonCode.CANCELLED, Causes.describe(e)));
      }
    } catch (RuntimeException | Error e) {
      LOG.debug("Run {} failed", run.id(), e);
      end(Outcome.failed(ReasonCode.ERROR, Causes.describe(e)));
    } finally {
      effort.add(cpu);
      groups.shutdown();
      lease.shutdown();
    }
    return store.runs().find(run.id()).orElseThrow();
  }

  @Override
  public void log(String line) {
    LOG.debug("Run {} on {}: {}", run.id(), run.name(), line);
    try {
      store.logs().append(run.id(), line);
    } catch (StoreException e) {
      LOG.debug("Cannot store a line of run {}", run.id(), e);
    }
    host.logged(line);
  }

  @Override
  public void checkpoint() {
    // Once one thread has stopped for it, the others must too, though the cause may have passed.
    if (stopReason == null) {
      host.whyLeave().ifPresent(this::handOver);
    }
    String reason = stopReason;
    if (reason != null) {
      throw new CancellationException(reason);
    }
  }

  @Override
  public void planned(int groups, long bytes) {
    advance.accumulateAndGet(new Run.Advance(groups, 0, bytes, 0), Run.Advance::plus);
  }

  @Override
  public void finished(int groups, long bytes) {
    advance.accumulateAndGet(new Run.Advance(0, groups, 0, bytes), Run.Advance::plus);
  }

  /** Leaves the run queued, with all that it has staged. */
  private void handOver(String reason) {
    handingOver = true;
    stopReason = reason;
  }

  private Outcome work(Executor groups) {
    if (run.attempt() > 1) {
      log("Resuming after an interruption.");
    }
    Host.Found found = host.find(run);
    Optional<Block> paused = Eligibility.pause(found.name(), run.table(), store.pauses().all());
    if (paused.isPresent()) {
      return paused.get().skip();
    }
    Policy policy =
        catalogs.policy(found.name(), found.table(), List.of(Layer.ofRun(run.settings())));
    Eligibility eligibility = new Eligibility(store, clock);
    Optional<Block> block = eligibility.blockOfRun(run, policy);
    if (block.isPresent()) {
      return block.get().skip();
    }
    Journal journal = store.receipts().journal(run, policy.get(Keys.ROW_MAP_AGE));
    Surroundings around =
        host.surround(
            run,
            Maintained.of(found.name(), run.table(), policy),
            new Surroundings(journal, Gate.NONE, this, groups, clock));
    Custody custody = jobs.custodian(catalogs, store).of(found.name(), run.table(), run);
    RationedCrew crew = new RationedCrew(around, eligibility.rationing(), effort, run, policy);
    Outcome outcome =
        crew.withWhatWasPutOff(
            jobs.runner()
                .run(
                    found.table(),
                    request(policy),
                    custody,
                    around
                        .withCrew(crew, CpuTime.following(around.groups()))
                        .withOwnership(host.ownership(run, custody))));
    if (JobRegistry.describe(run.type()).has(JobDescriptor.Effect.DELETES_FILES)) {
      Deletions.Backlog backlog = store.deletions().backlog(run.table());
      if (backlog.firstDue() != null) {
        log(
            "The deletion queue holds %s, due from %s. %s"
                .formatted(
                    SizedFile.describe(backlog.files(), backlog.bytes()),
                    backlog.firstDue().truncatedTo(ChronoUnit.SECONDS),
                    host.whoDeletes()));
      }
    }
    return outcome;
  }

  private Request request(Policy policy) {
    Request request = new Requests(store).of(run, policy);
    String plan = run.plan();
    if (plan == null) {
      return request;
    }
    log("Removing no more than plan " + plan + " showed.");
    return request.confirming(Confirmation.find(store.plans(), plan).removals());
  }

  private String describe(Run.Result result) {
    return run.type().isCompaction() || result.counts().isEmpty()
        ? "Removed " + result.removed().describe() + ", added " + result.added().describe() + "."
        : result.counts().toString();
  }

  private void renew() {
    effort.add(cpu);
    try {
      store
          .runs()
          .renew(run, requireNonNull(advance.get()))
          .ifPresent(reason -> stopReason = reason);
    } catch (StoreException e) {
      // Nothing is published without the store, and the next renewal may get through.
      LOG.debug("Cannot renew the lease of run {}", run.id(), e);
    }
  }

  private void end(Outcome outcome) {
    end(Run.Status.valueOf(outcome.status().name()), outcome);
  }

  private void end(Run.Status status, Outcome outcome) {
    renew();
    Run.Result result =
        store.receipts().resultOf(run, outcome.inputBytesByPath()).withCounts(outcome.counts());
    // A resumed attempt finds nothing to do when the one before it had published everything.
    boolean doneBefore = status == Run.Status.SKIPPED && !result.removed().equals(Totals.NONE);
    Run.Status ending = doneBefore ? Run.Status.SUCCESS : status;
    String why = doneBefore ? null : outcome.reason();
    if (store.runs().end(run, ending, doneBefore ? null : outcome.code(), why, result)) {
      String what =
          ending == Run.Status.SUCCESS ? describe(result) + (why == null ? "" : " " + why) : why;
      LOG.atLevel(ending == Run.Status.FAILED ? Level.WARN : Level.INFO)
          .log(
              "The {} run {} on {} ended as {}. {}",
              run.type(),
              run.id(),
              run.name(),
              ending,
              what);
    }
  }
}
