package io.sinter.cluster.run;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.cleanup.Custodian;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.cleanup.Sweep;
import io.sinter.engine.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The leader's deletion of the files whose delay has passed. */
public final class Sweeper {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration RECORDS = Duration.ofDays(30);

  private final Custodian custodian;
  private final Store store;
  private final Locator locator;
  private final Clock clock;

  /** The tables that are gone or could not be swept, which are tried less often. */
  private final Cache<TableId, Boolean> resting =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(5)).build();

  public Sweeper(Custodian custodian, Store store, Locator locator, Clock clock) {
    this.custodian = custodian;
    this.store = store;
    this.locator = locator;
    this.clock = clock;
  }

  public void sweep() {
    for (TableId id : store.deletions().due()) {
      if (resting.getIfPresent(id) == null) {
        store.runs().of(id, 1).stream()
            .filter(run -> store.pauses().ofDeletes(run.name(), id).isEmpty())
            .forEach(this::sweep);
      }
    }
    store.deletions().trim(clock.instant().minus(RECORDS));
  }

  private void sweep(Run latest) {
    try {
      Host.Found found = locator.only(latest);
      // A policy that cannot be read stops all of a table's maintenance.
      custodian.catalogs().policy(found.name(), found.table(), List.of());
      Sweep.run(
          found.table(),
          custodian.of(found.name(), latest.table(), null),
          line -> LOG.info("{}: {}", found.name(), line),
          clock.instant());
    } catch (RuntimeException e) {
      resting.put(latest.table(), true);
      LOG.atLevel(e instanceof Host.Unfit ? Level.DEBUG : Level.WARN)
          .log("Cannot delete the due files of {} yet: {}", latest.name(), Causes.describe(e));
    }
  }
}
