package io.sinter.cluster.schedule;

import static java.util.Map.entry;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.MapScanLimiter;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunStore;
import io.sinter.cluster.store.SavedPlan;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The runs that wait for a worker. The store has the last word, and this is rebuilt from it. */
public final class RunQueue {
  /** People go first, then the work that pays the most or has waited the longest. */
  private static final Comparator<Waiting> ORDER =
      Comparator.comparing((Waiting run) -> !run.manual())
          .thenComparing(Waiting::turn)
          .thenComparing(Waiting::id);

  record Waiting(String id, RunType type, boolean manual, Instant turn) {}

  private final SharedMap<Waiting> waiting;
  private final QueuePriority priority;
  private final Store store;
  private final Consumer<Run> onSkipped;
  private final MapScanLimiter scans = new MapScanLimiter();

  /** This member's sorted copy of the queue, so that taking a run need not read all of it. */
  private final Map<RunType, NavigableSet<Waiting>> sorted = new HashMap<>();

  private volatile int length;

  /** {@code onSkipped} hears of each run that ends here, and so reaches no worker. */
  public RunQueue(
      Cluster cluster, TableStatusCache statuses, Store store, Consumer<Run> onSkipped) {
    this.waiting = cluster.map("queue", Waiting.class);
    this.priority = new QueuePriority(statuses, store);
    this.store = store;
    this.onSkipped = onSkipped;
  }

  /**
   * Queues a run, or skips it at once if its table is paused.
   *
   * @throws RunInProgressException if the table has a run that has not ended
   */
  public Run submit(
      TableName name,
      TableId table,
      RunType type,
      Run.Trigger trigger,
      Map<String, String> settings) {
    return admit(store.runs().create(name, table, type, trigger, settings, null));
  }

  /** The same for a run that confirms the plan of this id. */
  public Run confirm(TableName name, String id, SavedPlan plan) {
    return admit(store.runs().createConfirmed(name, id, plan, null));
  }

  /** Whoever started a run is told of a pause, and not that the run is queued. */
  private Run admit(Run run) {
    Optional<Blocker> pause =
        Eligibility.pause(run.name(), run.table(), run.type(), store.pauses().all());
    if (pause.isEmpty()) {
      offer(run);
      return run;
    }
    RunStore runs = store.runs();
    Outcome skipped = pause.get().asSkipped();
    boolean endedHere =
        runs.claim(run.id(), "queue")
            .filter(
                taken ->
                    runs.end(
                        taken,
                        Run.Status.SKIPPED,
                        skipped.code(),
                        skipped.reason(),
                        Run.Result.NONE))
            .isPresent();
    Run now = runs.find(run.id()).orElseThrow();
    if (endedHere) {
      onSkipped.accept(now);
    }
    return now;
  }

  /** Queues the run for a schedule's minute; false if that has been done before. */
  boolean submitScheduled(TableName name, TableId table, RunType type, Instant minute) {
    Optional<Run> run = store.runs().createScheduled(name, table, type, minute);
    run.ifPresent(this::offer);
    return run.isPresent();
  }

  /** As of the leader's last look at the store. */
  public int length() {
    return length;
  }

  /** The ids of the waiting runs, in the order in which they will start. */
  public List<String> order() {
    return waiting.values().stream().sorted(ORDER).map(Waiting::id).toList();
  }

  void offer(Run run) {
    Instant turn = priority.priorityTime(run.name(), run.table(), run.type(), run.createdAt());
    Waiting entry = new Waiting(run.id(), run.type(), run.trigger() == Run.Trigger.MANUAL, turn);
    synchronized (this) {
      waiting.putIfAbsent(run.id(), entry);
      toWaiting(entry);
    }
  }

  /** Offers those of the store's queued runs that it lacks. */
  public void restore() {
    Set<String> present = Set.copyOf(waiting.keys(String.class));
    List<String> queued = store.runs().queued();
    length = queued.size();
    queued.stream()
        .filter(id -> !present.contains(id))
        .flatMap(id -> store.runs().find(id).stream())
        .forEach(this::offer);
  }

  /** Claims the first run of a type that the caller has room for. */
  public Optional<Run> claimNext(Predicate<RunType> fits, String owner) {
    for (Waiting next; (next = next(fits)) != null; ) {
      Optional<Run> claimed =
          waiting.remove(next.id()).flatMap(taken -> store.runs().claim(taken.id(), owner));
      if (claimed.isPresent()) {
        return claimed;
      }
    }
    return Optional.empty();
  }

  private synchronized @Nullable Waiting next(Predicate<RunType> fits) {
    if (scans.allowsScan()) {
      List<Waiting> all = waiting.values();
      sorted.clear();
      all.forEach(this::toWaiting);
      scans.recordScan(all.size());
    }
    return sorted.values().stream()
        .filter(runs -> !runs.isEmpty() && fits.test(runs.first().type()))
        .min(Comparator.comparing(NavigableSet::first, ORDER))
        .map(NavigableSet::pollFirst)
        .orElse(null);
  }

  private void toWaiting(Waiting run) {
    sorted.computeIfAbsent(run.type(), type -> new TreeSet<>(ORDER)).add(run);
  }

  public void onOffer(Runnable listener) {
    waiting.onAdded(listener);
  }
}
