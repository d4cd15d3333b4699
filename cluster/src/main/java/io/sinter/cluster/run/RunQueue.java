package io.sinter.cluster.run;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.policy.RunType;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The runs that wait for a worker. The store has the last word, and this is rebuilt from it. */
public final class RunQueue {
  /** People go first, then the tables with the lowest score. */
  private static final Comparator<Waiting> ORDER =
      Comparator.comparing((Waiting run) -> !run.manual())
          .thenComparingInt(Waiting::score)
          .thenComparing(Waiting::createdAt);

  record Waiting(String id, RunType type, boolean manual, int score, Instant createdAt) {}

  private final SharedMap<Waiting> waiting;
  private final Directory directory;
  private final Store store;

  public RunQueue(Cluster cluster, Directory directory, Store store) {
    this.waiting = cluster.map("queue", Waiting.class);
    this.directory = directory;
    this.store = store;
  }

  /** Throws {@link RunInProgressException} if the table has a run that has not ended. */
  public Run submit(
      TableName name,
      TableId table,
      RunType type,
      Run.Trigger trigger,
      Map<String, String> settings) {
    Run run = store.runs().create(name, table, type, trigger, settings, null);
    offer(run);
    return run;
  }

  /** The ids of the waiting runs, in the order in which they will start. */
  public List<String> order() {
    return waiting.values().stream().sorted(ORDER).map(Waiting::id).toList();
  }

  void offer(Run run) {
    int score =
        directory
            .status(run.name())
            .map(TableStatus::health)
            .map(health -> health.score().score())
            .orElse(100);
    waiting.putIfAbsent(
        run.id(),
        new Waiting(
            run.id(), run.type(), run.trigger() == Run.Trigger.MANUAL, score, run.createdAt()));
  }

  /** Claims the first run of a type that the caller has room for. */
  Optional<Run> take(Predicate<RunType> fits, String owner) {
    for (Waiting next :
        waiting.values().stream().filter(run -> fits.test(run.type())).sorted(ORDER).toList()) {
      Optional<Run> claimed =
          waiting.remove(next.id()).flatMap(taken -> store.runs().claim(taken.id(), owner));
      if (claimed.isPresent()) {
        return claimed;
      }
    }
    return Optional.empty();
  }

  void onOffer(Runnable listener) {
    waiting.onAdded(listener);
  }
}
