package io.sinter.cluster.execute;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.schedule.JobRequests;
import io.sinter.cluster.store.CostCounters;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.internal.compaction.RemoteGroupRewriter;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.CpuTimer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.iceberg.Table;

/**
 * Rewrites groups for runs that other workers own. It loads the table itself, so no credential
 * travels, and only records its files: staging and publishing are for the run's owner.
 */
final class RemoteGroupService {
  private static final Duration MIN_INTERVAL = Duration.ofMillis(500);

  /** One attempt at a run, on one plan. */
  record RunAttempt(
      String runId, int attempt, MaintainedTable table, GroupExecutor.TableVersion basis) {}

  record GroupRequest(String id, RunAttempt job, GroupBatch batch) {}

  record Result(List<StagedWork> staged) {}

  private final Worker.Dependencies parts;
  private final GroupLimiter limiter;
  private final Calls<GroupRequest, Result> calls;
  private final Calls<String, Double> questions;

  /** How far each request in progress has come, by its id. */
  private final Map<String, Double> shares = new ConcurrentHashMap<>();

  private final Cache<RunAttempt, RemoteGroupRewriter> rewriters =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(1))
          .scheduler(Scheduler.systemScheduler())
          .build();
  private volatile boolean stopping;

  RemoteGroupService(Worker.Dependencies parts, GroupLimiter limiter) {
    this.parts = parts;
    this.limiter = limiter;
    this.calls =
        parts.cluster().registerService("groups", GroupRequest.class, Result.class, this::execute);
    this.questions =
        parts
            .cluster()
            .registerService(
                "group-progress", String.class, Double.class, id -> shares.getOrDefault(id, 0.0));
  }

  CompletableFuture<Result> send(Cluster.Peer worker, GroupRequest request) {
    return calls.call(worker.id(), request);
  }

  /** The share of a request that the worker has done so far. */
  CompletableFuture<Double> shareDone(Cluster.Peer worker, String requestId) {
    return questions.call(worker.id(), requestId);
  }

  /** Gives the groups in progress back to their runs. */
  void stop() {
    stopping = true;
  }

  private Result execute(GroupRequest groupRequest) {
    RunAttempt job = groupRequest.job();
    GroupBatch batch = groupRequest.batch();
    Run run = parts.store().runs().find(job.runId()).orElse(null);
    if (run == null || run.attempt() != job.attempt() || run.status() != Run.Status.RUNNING) {
      throw new CancellationException("The run has ended, or another worker has taken it over.");
    }
    Checkpoint checkpoint =
        Checkpoint.of(checkpointOf(run), share -> shares.put(groupRequest.id(), share));
    JobRequest request = new JobRequests(parts.store()).of(run, job.table().policy());
    RunJournal journal = parts.store().receipts().journal(run, Duration.ZERO);
    Supplier<List<StagedWork>> work =
        () ->
            rewriters
                .get(job, this::rewriterFor)
                .rewrite(batch, request, journal::recordNewFiles, checkpoint);
    CostCounters costs = new CostCounters(parts.store().counters(), run.table());
    CpuTimer cpu = new CpuTimer();
    try (CpuTimer.Span span = cpu.start()) {
      Supplier<List<StagedWork>> measured = () -> costs.measure(batch, checkpoint, work);
      return new Result(limiter.runInLane(run.type(), checkpoint, measured));
    } finally {
      shares.remove(groupRequest.id());
      costs.add(cpu);
    }
  }

  private RemoteGroupRewriter rewriterFor(RunAttempt job) {
    TableName name = job.table().name();
    Table table = parts.catalogs().load(name);
    if (!TableId.of(name.catalog(), table).equals(job.table().id())) {
      throw new IllegalStateException(name + " is another table by now.");
    }
    return new RemoteGroupRewriter(table, job.basis(), parts.jobs().runner());
  }

  /** A cancel, a pause and a takeover all show in the store, whatever became of the owner. */
  private Runnable checkpointOf(Run run) {
    AtomicLong nextLook = new AtomicLong(System.nanoTime());
    AtomicReference<Optional<String>> reason = new AtomicReference<>(Optional.empty());
    return () -> {
      long due = nextLook.get();
      if (System.nanoTime() - due >= 0
          && nextLook.compareAndSet(due, System.nanoTime() + MIN_INTERVAL.toNanos())) {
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
