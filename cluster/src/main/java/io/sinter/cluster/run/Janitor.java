package io.sinter.cluster.run;

import static java.util.stream.Collectors.groupingBy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.store.Receipts;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Leftovers;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.Settlement;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears up after runs that have ended: open receipts, unused outputs and old row maps. */
public final class Janitor {
  /** The counter of commits that were found to have landed after their run had ended. */
  public static final String RECOVERED = "receipts-recovered";

  private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);

  private final Store store;
  private final Locator locator;
  private final Clock clock;

  /** The runs whose table is gone or out of reach, which are asked after less often. */
  private final Cache<String, Boolean> resting =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

  public Janitor(Store store, Locator locator, Clock clock) {
    this.store = store;
    this.locator = locator;
    this.clock = clock;
  }

  public void sweep() {
    sweep(run -> true);
  }

  void sweep(Predicate<Run> wanted) {
    store.runs().untidy().stream()
        .filter(wanted)
        .forEach(run -> onTable(run, table -> tidy(run, table)));
    store.receipts().aged().stream()
        .collect(groupingBy(Receipts.Aged::runId))
        .forEach(
            (id, aged) ->
                store
                    .runs()
                    .find(id)
                    .filter(wanted)
                    .ifPresent(
                        run ->
                            onTable(
                                run, table -> aged.forEach(receipt -> expire(receipt, table)))));
  }

  private void tidy(Run run, Table table) {
    // It opens no receipt, so their age does not matter.
    Journal journal = store.receipts().journal(run, Duration.ZERO);
    FrozenTable head = FrozenTable.of(table);
    for (Receipt landed : Settlement.settle(journal, head, clock.instant())) {
      store
          .logs()
          .append(
              run.id(), "Snapshot " + landed.snapshotId() + " turned out to have been committed.");
      store.runs().amend(run, store.receipts().resultOf(run, run.result().inputBytesByPath()));
      store.counters().add(run.table(), RECOVERED, 1);
    }
    journal.pending().forEach(journal::drop);
    Leftovers.removeAfterChecking(head, journal);
  }

  private void expire(Receipts.Aged aged, Table table) {
    aged.receipt().rowMaps().forEach(table.io()::deleteFile);
    store.receipts().expire(aged);
  }

  private void onTable(Run run, Consumer<Table> work) {
    if (resting.getIfPresent(run.id()) != null) {
      return;
    }
    if (store.pauses().ofDeletes(run.name(), run.table()).isPresent()) {
      return;
    }
    try {
      work.accept(locator.only(run).table());
    } catch (Host.Unfit e) {
      resting.put(run.id(), true);
    } catch (RuntimeException e) {
      resting.put(run.id(), true);
      LOG.warn(
          "Cannot clean up after run {} on {} yet: {}", run.id(), run.name(), Causes.describe(e));
    }
  }
}
