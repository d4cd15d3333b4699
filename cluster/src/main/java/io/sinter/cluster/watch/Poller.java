package io.sinter.cluster.watch;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Listing;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.engine.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the tables that exist already, and the commits that go round the proxy. */
public final class Poller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

  /** How long a round waits for one table before it goes on to the next. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private static final int MAX_SLOW_TABLES = 32;

  /**
   * How the last round through a catalog went.
   *
   * @param problem why some of its tables may be missing
   */
  public record Round(String catalog, Instant endedAt, int tables, @Nullable String problem) {}

  private final Catalogs catalogs;
  private final Set<String> changed = ConcurrentHashMap.newKeySet();
  private final Directory directory;
  private final Watcher watcher;
  private final SharedMap<Round> rounds;
  private final Duration interval;
  private final Clock clock;
  private final ExecutorService threads = Executors.newCachedThreadPool(Chores.threads("poll"));
  private final Set<String> inRound = ConcurrentHashMap.newKeySet();
  private final Set<TableName> inVisit = ConcurrentHashMap.newKeySet();

  public Poller(
      Cluster cluster,
      Catalogs catalogs,
      Directory directory,
      Watcher watcher,
      Duration interval,
      Clock clock) {
    this.catalogs = catalogs;
    this.directory = directory;
    this.watcher = watcher;
    this.rounds = cluster.map("rounds", Round.class);
    this.interval = interval;
    this.clock = clock;
  }

  /** Empty until the first round has ended. */
  public Optional<Round> lastRound(String catalog) {
    return rounds.get(catalog);
  }

  /** Starts a round through each catalog whose turn has come. A slow one holds up no other. */
  public void poll() {
    for (String catalog : catalogs.names()) {
      if (!inRound.contains(catalog)
          && (changed.remove(catalog) || lastRound(catalog).map(this::isOver).orElse(true))
          && inRound.add(catalog)) {
        threads.execute(() -> goThrough(catalog));
      }
    }
  }

  /** A catalog that was added or replaced gets a round at once, and a removed one is forgotten. */
  public void catalogChanged(String catalog) {
    rounds.remove(catalog);
    if (catalogs.names().contains(catalog)) {
      changed.add(catalog);
    } else {
      Stream.concat(
              directory.names().stream(), directory.maintained().stream().map(Maintained::name))
          .filter(name -> name.catalog().equals(catalog))
          .forEach(directory::forget);
    }
  }

  @Override
  public void close() {
    Chores.stop(threads);
  }

  private void goThrough(String catalog) {
    try {
      Round round = round(catalog);
      Optional<String> before = lastRound(catalog).map(Round::problem);
      rounds.put(catalog, round);
      if (round.problem() != null
          && !before.equals(Optional.of(round.problem()))
          && !threads.isShutdown()) {
        LOG.warn("Cannot list all tables of catalog {}: {}", catalog, round.problem());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | ExecutionException e) {
      if (!threads.isShutdown()) {
        LOG.warn("Cannot poll catalog {}: {}", catalog, Causes.describe(e));
      }
    } finally {
      inRound.remove(catalog);
    }
  }

  private boolean isOver(Round last) {
    boolean unreachable = last.problem() != null && last.tables() == 0;
    Duration pause =
        unreachable && AFTER_FAILURE.compareTo(interval) < 0 ? AFTER_FAILURE : interval;
    return !clock.instant().isBefore(last.endedAt().plus(pause));
  }

  private Round round(String catalog) throws InterruptedException, ExecutionException {
    Listing listing = Listing.of(catalogs, catalog);
    Set<TableName> names = new LinkedHashSet<>(listing.tables());
    // Only a failed load makes Sinter forget a table, since a listing can be partial.
    directory.names().stream().filter(name -> name.catalog().equals(catalog)).forEach(names::add);
    for (TableName name : names) {
      visit(name);
    }
    return new Round(catalog, clock.instant(), listing.tables().size(), listing.problem());
  }

  /** A catalog can take minutes to give up on a table whose metadata it cannot read. */
  private void visit(TableName name) throws InterruptedException, ExecutionException {
    if (!inVisit.add(name)) {
      return;
    }
    Instant start = clock.instant();
    Future<?> visit =
        threads.submit(
            () -> {
              try {
                watcher.visit(name);
              } finally {
                inVisit.remove(name);
              }
            });
    try {
      visit.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      directory.recordIfUnknown(
          new TableStatus(name, null, false, null, "It is still being read.", start));
      if (inVisit.size() >= MAX_SLOW_TABLES) {
        visit.get();
      }
    }
  }
}
