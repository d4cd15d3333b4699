package io.sinter.cluster.execute;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.store.ReceiptStore;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.internal.publish.CommitOutcomeResolver;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.UncommittedFileCleaner;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears up after runs that have ended: open receipts, unused outputs and old row maps. */
public final class EndedRunCleaner {
  /** The counter of commits that were found to have landed after their run had ended. */
  public static final String RECOVERED = "receipts-recovered";

  private static final Logger LOG = LoggerFactory.getLogger(EndedRunCleaner.class);

  /** How long a deletion is tried. Without the right to delete, records would pile up. */
  private static final Duration PATIENCE = Duration.ofDays(1);

  private final Store store;
  private final TableLocator locator;
  private final Clock clock;

  /** The runs whose table is gone or out of reach, which are asked after less often. */
  private final Cache<String, Boolean> resting =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

  public EndedRunCleaner(Store store, TableLocator locator, Clock clock) {
    this.store = store;
    this.locator = locator;
    this.clock = clock;
  }

  public void clean() {
    clean(run -> true);
  }

  void clean(Predicate<Run> wanted) {
    store.runs().needingCleanup().stream()
        .filter(wanted)
        .forEach(run -> withTable(run, table -> cleanRun(run, table)));
    Map<String, List<ReceiptStore.Expiring>> byRun =
        store.receipts().dueToExpire().stream().collect(groupingBy(ReceiptStore.Expiring::runId));
    byRun.forEach(
        (id, aged) ->
            store.runs().find(id).filter(wanted).ifPresent(run -> expireRowMaps(run, aged)));
  }

  private void cleanRun(Run run, Table table) {
    // It opens no receipt, so their age does not matter.
    RunJournal journal = store.receipts().journal(run, Duration.ZERO);
    FrozenTable head = FrozenTable.of(table);
    for (CommitReceipt landed : CommitOutcomeResolver.resolveAll(journal, head, clock.instant())) {
      String line = "Snapshot " + landed.snapshotId() + " turned out to have been committed.";
      store.logs().append(run.id(), line);
      Run.Result result = store.receipts().resultOf(run, run.result().inputBytesByPath());
      store.runs().amendResult(run, result);
      store.counters().add(run.table(), RECOVERED, 1);
    }
    journal.pending().forEach(journal::drop);
    try {
      UncommittedFileCleaner.cleanAfterCheckingTable(head, journal);
    } catch (BulkDeletionFailureException e) {
      giveUpIfOverdue(run.id(), "unused output files", requireNonNull(run.endedAt()), e);
      journal.forgetFiles(journal.unusedFiles());
    }
  }

  private void expireRowMaps(Run run, List<ReceiptStore.Expiring> aged) {
    withTable(run, table -> aged.forEach(receipt -> expireRowMaps(receipt, table)));
  }

  private void expireRowMaps(ReceiptStore.Expiring aged, Table table) {
    List<String> maps = aged.rowMaps();
    Optional<String> forbidden =
        maps.stream().flatMap(map -> BulkDeletion.whyForbidden(table.io(), map).stream()).findAny();
    if (forbidden.isPresent()) {
      store.logs().append(aged.runId(), "Leaving old row maps because " + forbidden.get() + ".");
    } else {
      try {
        BulkDeletion.delete(table.io(), maps).throwIfFailed();
      } catch (BulkDeletionFailureException e) {
        giveUpIfOverdue(aged.runId(), "old row maps", aged.due(), e);
      }
    }
    store.receipts().expire(aged);
  }

  /** Throws the failure while the deletion is still to be tried again. */
  private void giveUpIfOverdue(String runId, String files, Instant due, RuntimeException failure) {
    if (clock.instant().isBefore(due.plus(PATIENCE))) {
      throw failure;
    }
    String line = "Leaving %s to orphan removal: %s".formatted(files, Causes.describe(failure));
    store.logs().append(runId, line);
    LOG.warn("Run {}: {}", runId, line);
  }

  private void withTable(Run run, Consumer<Table> work) {
    if (resting.getIfPresent(run.id()) != null
        || store.pauses().whyDeletesPaused(run.name(), run.table()).isPresent()) {
      return;
    }
    try {
      work.accept(locator.findOne(run).table());
    } catch (TableLocator.UnmaintainableTableException e) {
      resting.put(run.id(), true);
    } catch (RuntimeException e) {
      resting.put(run.id(), true);
      LOG.warn(
          "Cannot clean up after run {} on {} yet: {}", run.id(), run.name(), Causes.describe(e));
    }
  }
}
