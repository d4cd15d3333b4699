package io.sinter.cluster.watch;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.NoSuchCatalogException;
import io.sinter.cluster.catalog.Spellings;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.health.Health;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.storage.CatalogAnswer;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at tables, and keeps the directory current. */
public final class Watcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(250);
  private static final Duration AFTER_REFUSAL = Duration.ofSeconds(10);

  /** Hears of each look at an enabled table that could be scored. */
  @FunctionalInterface
  public interface Listener {
    void seen(Maintained maintained, Table table, Policy policy, Health health);
  }

  private record Changed(String catalog, List<String> levels) {}

  private final Cluster cluster;
  private final Calls<Changed, Boolean> namespaces;
  private final Catalogs catalogs;
  private final Directory directory;
  private final ListedNames names;
  private final Store store;
  private final RefusalCounts refusals;
  private final Listener listener;
  private final Clock clock;
  private final Scores scores = new Scores();
  private final ScheduledExecutorService threads =
      new ScheduledThreadPoolExecutor(
          8, Chores.threads("watch"), new ThreadPoolExecutor.DiscardPolicy());

  /** The tables that have a look coming, and whether another must follow it. */
  private final Map<TableName, Boolean> looking = new ConcurrentHashMap<>();

  public Watcher(
      Cluster cluster,
      Catalogs catalogs,
      Directory directory,
      Store store,
      JobRunner runner,
      Listener listener,
      Clock clock) {
    this.cluster = cluster;
    this.namespaces =
        cluster.calls(
            "namespaces",
            Changed.class,
            Boolean.class,
            changed -> {
              catalogs.namespaceChanged(changed.catalog(), changed.levels());
              return true;
            });
    this.catalogs = catalogs;
    this.directory = directory;
    this.names = new ListedNames(catalogs, directory);
    this.store = store;
    this.refusals = new RefusalCounts(store.refusals(), runner);
    this.listener = listener;
    this.clock = clock;
  }

  /** Asks for a look soon. A burst of calls comes to a few looks a second. */
  public void changed(TableName name) {
    if (looking.put(name, true) == null) {
      threads.execute(() -> catchUp(name));
    }
  }

  /** Whether every refresh that {@link #changed} asked for has ended. */
  public boolean isIdle() {
    return looking.isEmpty();
  }

  public void renamed(TableName from, TableName to) {
    directory
        .maintained(from)
        .ifPresent(table -> directory.maintain(new Maintained(to, table.id(), table.settings())));
    directory.forget(from);
    changed(from);
    changed(to);
  }

  public void namespaceChanged(String catalog, List<String> levels) {
    // Each node caches a namespace's properties for a while.
    namespaces.askEach(cluster.peers(), new Changed(catalog, levels), Duration.ofSeconds(1));
    directory.names().stream()
        .filter(name -> name.catalog().equals(catalog) && Spellings.isUnder(name, levels))
        .forEach(this::changed);
  }

  /**
   * Looks now. The status has the name that the catalog lists, which may be spelt otherwise.
   *
   * @return empty if there is no such table
   * @throws RuntimeException if a table that is not yet known cannot be loaded, or on a 429
   */
  public Optional<TableStatus> look(TableName name) {
    return look(name, name);
  }

  private Optional<TableStatus> look(TableName asked, TableName name) {
    Instant start = clock.instant();
    Table table;
    try {
      table = catalogs.load(name);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      directory.forget(name);
      return Optional.empty();
    } catch (NoSuchCatalogException e) {
      directory.forget(name);
      throw e;
    } catch (RuntimeException e) {
      rethrowRefusal(e);
      TableStatus known = directory.status(name).orElseThrow(() -> e);
      directory.record(
          new TableStatus(
              name,
              known.loaded(),
              known.enabled(),
              null,
              known.refusedFiles(),
              Causes.describe(e),
              start));
      return directory.status(name);
    }
    TableId id = TableId.of(name.catalog(), table);
    List<TableName> listed = names.settle(name, id);
    if (!listed.contains(name) && name.equals(asked)) {
      return look(asked, listed.get(0));
    }
    assess(name, table, start);
    if (!listed.containsAll(directory.namesOf(id))) {
      // Another look has recorded the table meanwhile.
      directory.namesOf(id).forEach(this::changed);
    }
    return directory.status(name);
  }

  /** With its worst partitions, unless they would have to be read again and cannot be. */
  public TableStatus inFull(TableStatus table) {
    try {
      return scores.full(table, () -> catalogs.load(table.name()));
    } catch (RuntimeException e) {
      return table;
    }
  }

  /**
   * Looks at a table that the catalog is known to have had, and records it even if it cannot be
   * loaded. A 429 is thrown.
   */
  Optional<TableStatus> visit(TableName name) {
    try {
      return look(name);
    } catch (NoSuchCatalogException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      rethrowRefusal(e);
      directory.record(
          new TableStatus(name, null, false, null, 0, Causes.describe(e), clock.instant()));
      return directory.status(name);
    }
  }

  @Override
  public void close() {
    Chores.stop(threads);
  }

  private void catchUp(TableName name) {
    if (looking.remove(name, false)) {
      return;
    }
    looking.put(name, false);
    Duration pause = BETWEEN_LOOKS;
    try {
      visit(name);
    } catch (RuntimeException | Error e) {
      if (CatalogAnswer.of(e) == CatalogAnswer.THROTTLED) {
        looking.put(name, true);
        pause = AFTER_REFUSAL;
      } else if (!threads.isShutdown()) {
        LOG.warn("Cannot refresh table {}: {}", name, Causes.describe(e));
      }
    }
    Future<?> unused =
        threads.schedule(() -> catchUp(name), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** A 429 says nothing about a table, so it must not change what is known of one. */
  private static void rethrowRefusal(RuntimeException failure) {
    if (CatalogAnswer.of(failure) == CatalogAnswer.THROTTLED) {
      throw failure;
    }
  }

  private void assess(TableName name, Table table, Instant start) {
    FrozenTable frozen = FrozenTable.of(table);
    String problem = null;
    Policy policy;
    try {
      policy = catalogs.policy(name, table, List.of());
    } catch (RuntimeException e) {
      rethrowRefusal(e);
      // The defaults leave the table disabled, and still let it be scored.
      policy = Policy.of(List.of());
      problem = Causes.describe(e);
    }
    TableId id = TableId.of(name.catalog(), table);
    TableStatus known =
        directory.status(name).filter(last -> last.id().equals(Optional.of(id))).orElse(null);
    TableStatus.Loaded loaded =
        TableStatus.Loaded.of(id, frozen, policy, trail(name, frozen, known));
    boolean enabled = policy.get(Keys.ENABLED);
    Maintained maintained = Maintained.of(name, id, policy);
    enrol(maintained, enabled);
    Health scored = null;
    int refusedFiles = known == null ? 0 : known.refusedFiles();
    try {
      scored = scores.brief(frozen, loaded, known);
      refusedFiles = refusals.of(id, table).orElse(refusedFiles);
    } catch (RuntimeException e) {
      problem = "Cannot read the table: " + Causes.describe(e);
    }
    directory.record(new TableStatus(name, loaded, enabled, scored, refusedFiles, problem, start));
    if (enabled && scored != null) {
      listener.seen(maintained, table, policy, scored);
    }
  }

  private CommitTrail trail(TableName name, FrozenTable table, @Nullable TableStatus known) {
    List<Snapshot> snapshots = table.metadata().snapshots();
    Set<Long> proxied = directory.proxied(name);
    return known == null || known.loaded() == null
        ? CommitTrail.first(snapshots, proxied)
        : known.loaded().commits().after(snapshots, proxied);
  }

  private void enrol(Maintained table, boolean enabled) {
    if (enabled || isInUse(table.id())) {
      directory.maintain(table);
    } else if (directory.maintainedAsKnownHere(table.name()).isPresent()) {
      directory.release(table.name());
      // A run may have begun since the first check, and enrolled the table just before its release.
      if (isInUse(table.id())) {
        directory.maintain(table);
      }
    }
  }

  private boolean isInUse(TableId id) {
    try {
      return store.runs().active(id).isPresent() || store.receipts().anyLive(id);
    } catch (StoreException e) {
      // With the store down, writers keep their protection.
      return true;
    }
  }
}
