package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.RESTException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Expiry at a catalog that limits the size of a request. */
class ExpiryBatchesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** Room for the removal of two snapshots, and not of three. */
  private static final int TWO_SNAPSHOTS = 150;

  private static final class Killed extends Error {}

  private final AtomicInteger refusals = new AtomicInteger();

  @Test
  void requestThatIsTooLargeIsSplit() {
    Table table = fourOldSnapshots();

    Outcome outcome = Cleanups.of(limited(table, TWO_SNAPSHOTS)).expireAll();

    assertSucceeded(outcome);
    assertThat(outcome.counts()).containsEntry("snapshots", 4L);
    assertThat(snapshotIds(table)).hasSize(1);
    assertHolds(table, ids(0, 40));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void crashInTheSecondBatchLeavesAnUnbrokenHistoryAndLosesNoFile() {
    Table table = fourOldSnapshots();
    List<Long> history = snapshotIds(table);
    AtomicInteger commits = new AtomicInteger();
    Table mortal =
        CommitInterceptor.commits(
            table,
            commit -> {
              if (commits.incrementAndGet() == 2) {
                throw new Killed();
              }
              commit.run();
            });
    Cleanups first = Cleanups.of(limited(mortal, TWO_SNAPSHOTS));

    assertThatThrownBy(first::expireAll).isInstanceOf(Killed.class);
    first.sweep();

    assertThat(snapshotIds(table)).isEqualTo(history.subList(2, 5));
    assertThat(TableFiles.missing(table)).isEmpty();
    assertSucceeded(Cleanups.of(table).with(first.queue()).expireAll());
    assertHolds(table, ids(0, 40));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void tagsThatAreSetDuringTheBatchesKeepTheirSnapshots() {
    Table table = fourOldSnapshots();
    List<Long> history = snapshotIds(table);
    Table raced =
        ExpiryRacesTest.racing(
            table,
            () ->
                WAREHOUSE
                    .reopen(table)
                    .manageSnapshots()
                    .createTag("in-first", history.get(0))
                    .createTag("in-second", history.get(3))
                    .commit());

    assertSucceeded(Cleanups.of(limited(raced, TWO_SNAPSHOTS)).expireAll());

    assertThat(snapshotIds(table))
        .containsExactlyInAnyOrder(history.get(0), history.get(3), history.get(4));
    assertThat(Rows.at(table, history.get(0))).hasSize(10);
    assertThat(Rows.at(table, history.get(3))).hasSize(40);
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void catalogThatTakesNoBatchFailsTheRun() {
    Table table = fourOldSnapshots();
    Cleanups cleanups = Cleanups.of(limited(table, 0));

    assertFailed(cleanups.expireAll(), "too large");

    assertThat(snapshotIds(table)).hasSize(5);
    assertThat(cleanups.queue().pendingExpiry()).isEmpty();
  }

  /** A server may also drop the connection of a large request, and give no status to go by. */
  @Test
  @Tag("slow")
  void longHistoryFitsLakekeepersLimitWithoutARefusal() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    TableMetadata base = FrozenTable.reload(table).metadata();
    TableMetadata.Builder longer = TableMetadata.buildFrom(base);
    for (long number = 2; number <= 32_001; number++) {
      longer.addSnapshot(
          SnapshotParser.fromJson(
              """
              {"snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d, "manifest-list": "%s"}"""
                  .formatted(
                      Long.MAX_VALUE - number,
                      number,
                      base.lastUpdatedMillis(),
                      base.currentSnapshot().manifestListLocation())));
    }
    ((HasTableOperations) table).operations().commit(base, longer.build());

    assertSucceeded(Cleanups.of(limited(table, 2 << 20)).expireAll());

    assertThat(refusals).hasValue(0);
    assertThat(snapshotIds(table)).hasSize(1);
    assertHolds(table, ids(0, 10));
  }

  private static Table fourOldSnapshots() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 4);
    assertKeepsRows(table, RunType.LITE);
    return table;
  }

  /** Answers 413 to a commit whose removals of snapshots take more than this many bytes. */
  private Table limited(Table table, int maxBytes) {
    TableOperations catalog = ((HasTableOperations) table).operations();
    Object operations =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TableOperations.class},
            (self, method, arguments) -> {
              if (method.getName().equals("commit")
                  && removalBytes((TableMetadata) arguments[1]) > maxBytes) {
                refusals.incrementAndGet();
                RESTException failure = new RESTException("length limit exceeded");
                CatalogAnswer.attach(failure, 413, null);
                throw failure;
              }
              try {
                return method.invoke(catalog, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
    return new BaseTable((TableOperations) operations, table.name());
  }

  private static int removalBytes(TableMetadata updated) {
    return updated.changes().stream()
        .filter(MetadataUpdate.RemoveSnapshots.class::isInstance)
        .mapToInt(update -> MetadataUpdateParser.toJson(update).length())
        .sum();
  }
}
