package io.sinter.cluster.watch;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Listing;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the tables that exist already, and the commits that go round the proxy. */
public final class Poller {
  private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

  /**
   * How the last round through a catalog went.
   *
   * @param problem why some of its tables may be missing
   */
  public record Round(String catalog, Instant endedAt, int tables, @Nullable String problem) {}

  private final Catalogs catalogs;
  private final Directory directory;
  private final Watcher watcher;
  private final SharedMap<Round> rounds;
  private final Duration interval;
  private final Clock clock;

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

  /** Goes through each catalog whose turn has come. */
  public void poll() {
    for (String catalog : catalogs.names()) {
      Optional<Round> last = lastRound(catalog);
      if (last.map(this::isOver).orElse(true)) {
        Round round = round(catalog);
        rounds.put(catalog, round);
        if (round.problem() != null
            && !last.map(Round::problem).equals(Optional.of(round.problem()))) {
          LOG.warn("Cannot list all tables of catalog {}: {}", catalog, round.problem());
        }
      }
    }
  }

  private boolean isOver(Round last) {
    boolean unreachable = last.problem() != null && last.tables() == 0;
    Duration pause =
        unreachable && AFTER_FAILURE.compareTo(interval) < 0 ? AFTER_FAILURE : interval;
    return !clock.instant().isBefore(last.endedAt().plus(pause));
  }

  private Round round(String catalog) {
    Listing listing = Listing.of(catalogs, catalog);
    Set<TableName> names = new LinkedHashSet<>(listing.tables());
    // Only a failed load makes Sinter forget a table, since a listing can be partial.
    directory.names().stream().filter(name -> name.catalog().equals(catalog)).forEach(names::add);
    for (TableName name : names) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      watcher.visit(name);
    }
    return new Round(catalog, clock.instant(), listing.tables().size(), listing.problem());
  }
}
