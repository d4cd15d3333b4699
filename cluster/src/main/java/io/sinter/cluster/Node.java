package io.sinter.cluster;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.sinter.cluster.api.Overview;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.cleanup.CleanupMeters;
import io.sinter.cluster.gate.Gates;
import io.sinter.cluster.insight.Chronicle;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.reads.ReadRecorder;
import io.sinter.cluster.run.Janitor;
import io.sinter.cluster.run.Jobs;
import io.sinter.cluster.run.Locator;
import io.sinter.cluster.run.Recovery;
import io.sinter.cluster.run.RunMeters;
import io.sinter.cluster.run.RunQueue;
import io.sinter.cluster.run.Scheduler;
import io.sinter.cluster.run.Sweeper;
import io.sinter.cluster.run.Worker;
import io.sinter.cluster.service.RunStarter;
import io.sinter.cluster.service.TableFinder;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.Maintained;
import io.sinter.cluster.watch.Poller;
import io.sinter.cluster.watch.Watcher;
import io.sinter.engine.publish.Surroundings;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * One running Sinter, without its ports. It owns what it starts, and not the catalogs, store and
 * jobs that it is given.
 */
public final class Node implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);

  private final NodeSettings settings;
  private final Catalogs catalogs;
  private final Store store;
  private final Jobs jobs;
  private final Cluster cluster;
  private final Directory directory;
  private final ReadRecorder reads;
  private final RunQueue queue;
  private final Scheduler scheduler;
  private final Watcher watcher;
  private final Poller poller;
  private final RunMeters meters;
  private final Gates gates;
  private final Locator locator;
  private final Worker worker;
  private final Calls<Boolean, Worker.Load> loads;
  private final Clock clock;
  private final Chores chores = new Chores();

  /** A node that is a cluster of one. It does the runs that it is given even before it starts. */
  public Node(
      NodeSettings settings,
      Catalogs catalogs,
      Store store,
      Jobs jobs,
      MeterRegistry registry,
      Clock clock) {
    this(settings, Cluster.alone(), catalogs, store, jobs, registry, clock);
    worker.open();
  }

  /** The node leaves the cluster when it is closed. */
  public Node(
      NodeSettings settings,
      Cluster cluster,
      Catalogs catalogs,
      Store store,
      Jobs jobs,
      MeterRegistry registry,
      Clock clock) {
    this.catalogs = catalogs;
    this.store = store;
    this.jobs = jobs;
    this.clock = clock;
    this.settings = settings;
    this.cluster = cluster;
    this.directory = new Directory(cluster);
    this.reads = new ReadRecorder(directory, store.reads(), clock);
    this.queue = new RunQueue(cluster, directory, store);
    this.scheduler = new Scheduler(cluster, directory, queue, store, jobs, clock);
    this.watcher =
        new Watcher(cluster, catalogs, directory, store, jobs.runner(), scheduler, clock);
    this.poller =
        new Poller(
            cluster,
            catalogs,
            directory,
            watcher,
            new Poller.Settings(settings.pollInterval(), settings.pollRate()),
            registry,
            clock);
    this.meters = new RunMeters(registry);
    CleanupMeters.register(registry, store);
    this.gates = new Gates(cluster, directory, catalogs, store, registry, clock);
    this.locator = new Locator(catalogs, directory::namesOf);
    this.worker =
        new Worker(
            new Worker.Parts(cluster, catalogs, store, jobs, queue, locator, directory, clock),
            settings.slots(),
            this::surround,
            this::ended);

    this.loads = cluster.calls("loads", Boolean.class, Worker.Load.class, any -> worker.load());
    ClusterMeters.register(registry, cluster, store, queue, worker);
    // Writers that predate a restart must be protected before the first poll has ended.
    store.runs().mattering().forEach(run -> directory.maintainByDefault(run.name(), run.table()));
  }

  /** Starts polling, scheduling and working. Until then the node only answers questions. */
  public void start() {
    Duration second = Duration.ofSeconds(1);
    asLeader(Duration.ofMillis(250), "schedule runs", scheduler::tick);
    asLeader(Duration.ofMillis(250), "poll the catalogs", poller::poll);
    asLeader(second, "recover runs", new Recovery(cluster, store, queue, clock)::requeue);
    asLeader(
        Duration.ofSeconds(10), "clear up after runs", new Janitor(store, locator, clock)::sweep);
    asLeader(
        second.multipliedBy(2),
        "delete due files",
        new Sweeper(jobs.custodian(catalogs, store), store, locator, clock)::sweep);
    asLeader(Duration.ofMinutes(1), "trim the history", this::trim);
    Chronicle chronicle = new Chronicle(directory, store, clock);
    asLeader(second.multipliedBy(5), "record health and counters", chronicle::record);
    asLeader(
        Duration.ofMinutes(10),
        "trim the history of health and changes",
        () -> chronicle.trim(settings.historyAge()));
    worker.open();
    chores.every(second, "take runs", worker::fillSlots);
    chores.every(second, "save counters", store.counters()::save);
    chores.every(second.dividedBy(2), "save what was seen of writers", gates.marks()::save);
    chores.every(second.multipliedBy(5), "save what was seen of reads", reads::save);
    chores.every(second, "try the store", store.database()::check);
    AtomicReference<List<Cluster.Peer>> known = new AtomicReference<>(List.of());
    chores.every(
        second,
        "catch up with the cluster",
        () -> {
          List<Cluster.Peer> peers = cluster.peers();
          if (!peers.equals(known.get())) {
            directory.catchUp();
            LOG.atLevel(
                    requireNonNull(known.getAndSet(peers)).size() > 1 || peers.size() > 1
                        ? Level.INFO
                        : Level.DEBUG)
                .log(
                    "The cluster's members are {}.",
                    peers.stream().map(Cluster.Peer::address).toList());
          }
        });
  }

  public Overview overview() {
    return Overview.of(
        cluster,
        loads.askEach(cluster.peers(), true, Duration.ofSeconds(1)),
        queue.order(),
        store.database().isUp());
  }

  /** Why the cluster starts no maintenance. */
  public Optional<String> clusterProblem() {
    if (!cluster.isRunning()) {
      return Optional.of("This node has left the cluster.");
    }
    // With no leader, the first warning says why there is none.
    return cluster.leader().isPresent()
        ? Optional.empty()
        : overview().warnings().stream().findFirst();
  }

  public TableFinder tables() {
    return new TableFinder(catalogs, directory, watcher, poller);
  }

  public RunStarter runs() {
    return new RunStarter(catalogs, queue::submit);
  }

  public Clock clock() {
    return clock;
  }

  public Catalogs catalogs() {
    return catalogs;
  }

  public Store store() {
    return store;
  }

  public Jobs jobs() {
    return jobs;
  }

  public Cluster cluster() {
    return cluster;
  }

  public Directory directory() {
    return directory;
  }

  public Gates gates() {
    return gates;
  }

  public ReadRecorder reads() {
    return reads;
  }

  public RunQueue queue() {
    return queue;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  Worker worker() {
    return worker;
  }

  public Watcher watcher() {
    return watcher;
  }

  public Poller poller() {
    return poller;
  }

  @Override
  public void close() {
    chores.close();
    worker.close();
    poller.close();
    watcher.close();
    try (cluster) {
      store.counters().save();
      gates.marks().save();
      reads.save();
    }
  }

  private void trim() {
    store.runs().trim(clock.instant().minus(settings.historyAge()));
    gates.marks().trim();
    store.reads().trim(clock.instant().minus(Duration.ofDays(90)));
    store.spending().trim();
    store.refusals().trim();
    store.plans().trim();
  }

  private Surroundings surround(Maintained table, Surroundings plain) {
    directory.maintainByDefault(table.name(), table.id());
    return gates.surround(table, plain);
  }

  private void ended(Run run) {
    meters.ended(run);
    Stream.concat(Stream.of(run.name()), directory.namesOf(run.table()).stream())
        .distinct()
        .forEach(watcher::changed);
    scheduler.ended(run);
  }

  /** Repeats a chore until this node closes. {@code verb} completes "Cannot". */
  public void every(Duration pause, String verb, Runnable chore) {
    chores.every(pause, verb, chore);
  }

  /** Repeats a chore while this node leads. {@code verb} completes "Cannot". */
  private void asLeader(Duration pause, String verb, Runnable chore) {
    chores.every(
        pause,
        verb,
        () -> {
          if (cluster.isLeader()) {
            chore.run();
          }
        });
  }
}
