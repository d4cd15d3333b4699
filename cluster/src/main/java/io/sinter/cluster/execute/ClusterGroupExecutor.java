package io.sinter.cluster.execute;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.PeriodicTasks;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.StagedWork;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Hands one run's groups to the workers that have the least to do. What another worker does not
 * finish is done again elsewhere, and in the end here, unless the group seems to be what kills
 * them.
 */
final class ClusterGroupExecutor implements GroupExecutor {
  private static final int TRIES_ELSEWHERE = 2;
  private static final Duration POLL = Duration.ofMillis(100);

  /** How often another worker is asked how far it has come. */
  private static final int POLLS_PER_QUESTION = 5;

  /** Lets a stopped worker close its files before they are removed. */
  private static final Duration WINDING_DOWN = Duration.ofSeconds(2);

  private final Cluster cluster;
  private final GroupLimiter limiter;
  private final RemoteGroupService remoteGroups;
  private final Run run;
  private final MaintainedTable table;
  private final RunProgress progress;
  private final AtomicInteger numbers;
  private final Map<String, Integer> sent = new HashMap<>();

  /** A large sort takes all of a worker's memory, so two parts on one would only take turns. */
  private final Map<String, Integer> partsSent = new HashMap<>();

  private final Cache<String, Boolean> failedLately =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(30)).build();

  /** One for each lane of the cluster. They are the run's own, and end when they are idle. */
  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // Its core size follows the workers.
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          1,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          PeriodicTasks.threadFactory("group"));

  ClusterGroupExecutor(
      Worker.Dependencies parts,
      GroupLimiter limiter,
      RemoteGroupService remoteGroups,
      Run run,
      MaintainedTable table,
      RunProgress progress) {
    this.cluster = parts.cluster();
    this.limiter = limiter;
    this.remoteGroups = remoteGroups;
    this.run = run;
    this.table = table;
    this.progress = progress;
    this.numbers = new AtomicInteger(GroupLog.lastNumber(parts.store().logs(), run));
    threads.allowCoreThreadTimeOut(true);
  }

  Executor threads() {
    return threads;
  }

  @Override
  public List<StagedWork> execute(
      TableVersion version,
      GroupBatch batch,
      Supplier<List<StagedWork>> here,
      Checkpoint checkpoint) {
    checkpoint.run();
    GroupLog log = new GroupLog(progress, numbers.incrementAndGet());
    RemoteGroupService.GroupRequest request =
        new RemoteGroupService.GroupRequest(
            UUID.randomUUID().toString(),
            new RemoteGroupService.RunAttempt(run.id(), run.attempt(), table, version),
            batch);
    int deaths = 0;
    for (int tries = 0; ; tries++) {
      Cluster.Peer worker = chooseWorker(batch, tries < TRIES_ELSEWHERE);
      try {
        log.started(batch, worker);
        List<StagedWork> staged =
            worker.local()
                ? limiter.runInLane(run.type(), checkpoint, here)
                : awaitResult(request, worker, checkpoint);
        log.finished(staged);
        return staged;
      } catch (RuntimeException e) {
        checkpoint.run();
        log.failed(worker, e);
        if (worker.local()) {
          throw e;
        }
        if (!cluster.hasMember(worker.id()) && ++deaths == TRIES_ELSEWHERE) {
          throw new IllegalStateException(
              "Two workers died while they rewrote the same group, so no third one tries it.");
        }
        failedLately.put(worker.id(), true);
      } finally {
        count(batch, worker, -1);
      }
    }
  }

  @Override
  public int workers() {
    return usableWorkers().size();
  }

  private List<Cluster.Peer> usableWorkers() {
    Predicate<Cluster.Peer> usable =
        peer -> peer.profile().hasWorkerRole() && failedLately.getIfPresent(peer.id()) == null;
    return cluster.peers().stream().filter(peer -> peer.local() || usable.test(peer)).toList();
  }

  private synchronized Cluster.Peer chooseWorker(GroupBatch batch, boolean anywhere) {
    List<Cluster.Peer> workers = usableWorkers();
    Comparator<Cluster.Peer> byParts =
        Comparator.comparingInt(
            peer -> batch.part().isPresent() ? partsSent.getOrDefault(peer.id(), 0) : 0);
    threads.setCorePoolSize(
        Math.max(1, workers.stream().mapToInt(peer -> peer.profile().lanes()).sum()));
    Cluster.Peer chosen =
        workers.stream()
            .filter(peer -> anywhere || peer.local())
            .min(byParts.thenComparingDouble(this::loadOf).thenComparing(peer -> !peer.local()))
            .orElseThrow(() -> new RunInterruptedException("The worker is rejoining the cluster."));
    count(batch, chosen, 1);
    return chosen;
  }

  private synchronized void count(GroupBatch batch, Cluster.Peer worker, int change) {
    sent.merge(worker.id(), change, Integer::sum);
    batch.part().ifPresent(part -> partsSent.merge(worker.id(), change, Integer::sum));
  }

  /** Of this worker all the load is known, and of the others what this run gave them. */
  private double loadOf(Cluster.Peer worker) {
    int own = sent.getOrDefault(worker.id(), 0);
    return (double) (worker.local() ? Math.max(own, limiter.load()) : own)
        / worker.profile().lanes();
  }

  /** Once this has thrown, nothing looks at the result again, however late it comes. */
  private List<StagedWork> awaitResult(
      RemoteGroupService.GroupRequest request, Cluster.Peer worker, Checkpoint checkpoint) {
    CompletableFuture<RemoteGroupService.Result> result = remoteGroups.send(worker, request);
    CompletableFuture<?> asking = CompletableFuture.completedFuture(null);
    for (int polls = 1; !awaitEnd(result, POLL); polls++) {
      if (polls % POLLS_PER_QUESTION == 0 && asking.isDone()) {
        asking = remoteGroups.shareDone(worker, request.id()).thenAccept(checkpoint::reached);
      }
      if (!cluster.hasMember(worker.id())) {
        throw new IllegalStateException("It has left the cluster.");
      }
      try {
        checkpoint.run();
      } catch (CancellationException e) {
        awaitEnd(result, WINDING_DOWN);
        throw e;
      }
    }
    return result.join().staged();
  }

  private static boolean awaitEnd(CompletableFuture<?> result, Duration limit) {
    return result
        .handle((value, failure) -> true)
        .completeOnTimeout(false, limit.toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }
}
