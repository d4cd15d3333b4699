package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static io.sinter.engine.internal.cleanup.ExpiryRacesTest.racing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.internal.ownership.DeletionQueue.PendingExpiry;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expiry beside a writer that commits deletion vectors and names no starting snapshot. */
@Tag("slow")
class RootedBranchTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void upsertsGoOnAfterEachExpiry(int retained) {
    Table table = upserted(WAREHOUSE.table(3, "sinter.expire.retain-last", "" + retained));
    for (int round = 0; round < 2; round++) {
      // With one snapshot retained, the second expiry sees no upsert.
      assertKeepsRows(table, FULL);
      List<Map<String, Object>> lineage = Rows.withLineage(table);
      TableMetadata before = FrozenTable.reload(table).metadata();

      assertSucceeded(Cleanups.of(table).expireAll());

      TableMetadata after = FrozenTable.reload(table).metadata();
      assertThat(after.snapshots()).hasSize(retained);
      assertThat(after.refs()).isEqualTo(before.refs());
      assertThat(after.lastSequenceNumber()).isEqualTo(before.lastSequenceNumber());
      assertThat(after.nextRowId()).isEqualTo(before.nextRowId());
      assertThat(Rows.withLineage(table)).isEqualTo(lineage);
      assertThat(strays(table)).isEmpty();
      appendFragments(table, "a", 10 + 10 * round, 1);
    }
    upsert(table, "main");
    assertHolds(table, ids(0, 30));
  }

  @Test
  void upsertThatWasPreparedBeforeTheExpiryCommits() {
    Table table = upserted(WAREHOUSE.table(3));
    RowDelta staged = stageUpsert(WAREHOUSE.reopen(table), "main");

    assertSucceeded(Cleanups.of(table).expireAll());
    staged.commit();

    assertHolds(table, ids(0, 10));
  }

  @Test
  void everyBranchGetsItsRootAndATagOnOneStays() {
    Table table = upserted(WAREHOUSE.table(3));
    table.manageSnapshots().createBranch("side").commit();
    upsert(table, "side");
    upsert(table, "main");
    long tagged = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createTag("kept", tagged).setMaxRefAgeMs("kept", 9_000_000).commit();
    upsert(table, "main");

    assertSucceeded(Cleanups.of(table).expireAll());

    assertThat(snapshotIds(table)).hasSize(3);
    assertThat(table.refs().get("kept").maxRefAgeMs()).isEqualTo(9_000_000);
    upsert(table, "main");
    upsert(table, "side");
    assertHolds(table, ids(0, 10));
  }

  /** Iceberg refuses a log that goes back by more than a minute. */
  @Test
  void headThatWasPublishedAfterItsCommitKeepsTheLogInOrder() {
    Table table = upserted(WAREHOUSE.table(3));
    table.manageSnapshots().createBranch("audit").commit();
    upsert(table, "audit");
    table.manageSnapshots().fastForwardBranch("main", "audit").commit();
    long published = table.history().get(table.history().size() - 1).timestampMillis();
    assertThat(published).isGreaterThan(table.currentSnapshot().timestampMillis());

    assertSucceeded(Cleanups.of(table).expireAll());

    table.refresh();
    assertThat(table.history()).extracting(HistoryEntry::timestampMillis).containsOnly(published);
    upsert(table, "main");
    assertHolds(table, ids(0, 10));
  }

  @Test
  void historyThatAnotherToolExpiredIsMended() {
    Table table = upserted(WAREHOUSE.table(3));
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThatThrownBy(() -> upsert(table, "main")).hasMessageContaining("Cannot determine");

    Cleanups.of(table).run(EXPIRE);

    upsert(table, "main");
    assertHolds(table, ids(0, 10));
  }

  @Test
  void tableWithAKeyIsReadyForItsFirstUpsert() {
    Table table = WAREHOUSE.table(3);
    table.updateSchema().setIdentifierFields("id").commit();
    appendFragments(table, "a", 0, 2);

    assertSucceeded(Cleanups.of(table).expireAll());

    upsert(table, "main");
    assertHolds(table, ids(0, 20));
  }

  @Test
  void otherTablesKeepTheirSnapshotsAsTheyAre() {
    Table appended = WAREHOUSE.table(3);
    appendFragments(appended, "a", 0, 2);
    Table older = WAREHOUSE.table(2);
    appendFragments(older, "a", 0, 1);
    new TableWriter(older).upsert(rows("a", 0, 10), "id");

    for (Table table : List.of(appended, older)) {
      assertSucceeded(Cleanups.of(table).expireAll());
      assertThat(FrozenTable.reload(table).currentSnapshot().parentId()).isNotNull();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void expiryWaitsAndSaysWhyIfTheCatalogRefusesOrIgnoresTheCut(boolean refuses) {
    Table table = upserted(WAREHOUSE.table(3));
    List<Long> all = snapshotIds(table);
    Cleanups jobs =
        Cleanups.of(
            firstCommit(
                table,
                commit -> {
                  if (refuses) {
                    throw new BadRequestException("Malformed request: too old");
                  }
                }));

    Outcome outcome = jobs.expireAll();

    assertFailed(outcome, "would stop the upserts on the branch main");
    assertThat(outcome.code()).isEqualTo(ReasonCode.CATALOG_REFUSED);
    assertThat(jobs.preview(EXPIRE, "expire.older-than", "0s").code())
        .isEqualTo(ReasonCode.CATALOG_REFUSED);
    assertThat(snapshotIds(table)).isEqualTo(all);
    upsert(table, "main");

    assertSucceeded(jobs.expireAll());
    assertThat(snapshotIds(table)).hasSize(1);
    assertThat(jobs.queue().pendingExpiry()).isEmpty();
  }

  @Test
  void refusedPrecautionDoesNotStopExpiry() {
    Table table = WAREHOUSE.table(3, "write.upsert.enabled", "true");
    appendFragments(table, "a", 0, 2);
    Consumer<Runnable> refuse =
        commit -> {
          throw new BadRequestException("Malformed request: too old");
        };

    assertSucceeded(Cleanups.of(firstCommit(table, refuse)).expireAll());

    assertThat(snapshotIds(table)).hasSize(1);
  }

  @Test
  void snapshotThatIsStagedDuringTheCutKeepsItsSequenceNumberToItself() {
    Table table = upserted(WAREHOUSE.table(3));
    long last = FrozenTable.reload(table).metadata().lastSequenceNumber();
    Runnable stage = () -> WAREHOUSE.reopen(table).newAppend().stageOnly().commit();

    assertSucceeded(Cleanups.of(racing(table, stage)).expireAll());

    assertThat(FrozenTable.reload(table).metadata().lastSequenceNumber()).isEqualTo(last + 1);
    upsert(table, "main");
  }

  @Test
  void tagThatIsSetOnTheRootDuringTheCutComesBackEvenAfterACrash() {
    Table table = upserted(WAREHOUSE.table(3));
    long root = table.currentSnapshot().snapshotId();
    List<Runnable> delayed = new ArrayList<>();
    Cleanups jobs =
        Cleanups.of(
            firstCommit(
                table,
                commit -> {
                  delayed.add(commit);
                  throw new CommitStateUnknownException(new IOException("timeout"));
                }));
    assertFailed(jobs.expireAll(), "timeout");
    WAREHOUSE.reopen(table).manageSnapshots().createTag("late", root).commit();
    delayed.get(0).run();
    assertThat(WAREHOUSE.reopen(table).refs()).containsOnlyKeys("main");

    assertSucceeded(jobs.expireAll());

    assertThat(snapshotIds(table)).containsExactly(root);
    assertThat(table.refs()).containsOnlyKeys("main", "late");
  }

  @Test
  void holdThatIsSetDuringTheCutGetsItsHistoryBack() {
    Table table = upserted(WAREHOUSE.table(3));
    List<Long> history = SnapshotUtil.currentAncestorIds(table);
    Runnable hold =
        () ->
            WAREHOUSE
                .reopen(table)
                .updateProperties()
                .set("sinter.hold.etl", history.get(1).toString())
                .commit();

    Cleanups.of(racing(table, hold)).expireAll();

    table.refresh();
    assertThat(SnapshotUtil.currentAncestorIds(table)).startsWith(history.get(0), history.get(1));
    upsert(table, "main");
  }

  @Test
  void storedIntentWithoutRootsOpens() {
    assertThat(Json.read("{\"snapshots\":[1],\"refs\":{}}", PendingExpiry.class))
        .isEqualTo(new PendingExpiry(Set.of(1L), Map.of()));
  }

  private static Table firstCommit(Table table, Consumer<Runnable> instead) {
    AtomicBoolean done = new AtomicBoolean();
    return CommitInterceptor.commits(
        table,
        commit ->
            (done.getAndSet(true) ? (Consumer<Runnable>) Runnable::run : instead).accept(commit));
  }

  private static Table upserted(Table table) {
    for (int i = 0; i < 3; i++) {
      upsert(table, "main");
    }
    return table;
  }

  private static void upsert(Table table, String branch) {
    stageUpsert(table, branch).commit();
  }

  /** As Flink writes the keys 0 to 9, when the first comes twice in one checkpoint. */
  private static RowDelta stageUpsert(Table table, String branch) {
    ContentWriter files = new ContentWriter(table);
    List<Record> rows = new ArrayList<>(rows("a", 0, 10));
    rows.add(rows.get(0));
    DataFile data = files.data(rows).get(0);
    RowDelta delta = table.newRowDelta().toBranch(branch).addRows(data);
    files.equalityDeletes(rows, "id").forEach(delta::addDeletes);
    files.vectors(List.of(new Position(data, 0))).deleteFiles().forEach(delta::addDeletes);
    return delta;
  }
}
