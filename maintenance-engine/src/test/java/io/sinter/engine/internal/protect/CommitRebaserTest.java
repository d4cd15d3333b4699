package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitRebaserTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void mergeAppendLandsBehindARewriteWithoutBringingItsInputsBack(int version) {
    Table table = fixture.table(version, "commit.manifest.min-count-to-merge", "2");

    fixture.fullMeanwhile(table);
    new TableWriter(table).append(rows("a", 40, 50));

    assertHolds(table, ids(0, 50));
    assertThat(TableFiles.data(table)).hasSize(3);
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
  }

  @Test
  void snapshotKeepsItsIdOperationAndOwnSummaryKeys() {
    Table table = fixture.table(2);
    AppendFiles append = table.newFastAppend().set("flink.job-id", "7").set("total-cost", "12");
    new TableWriter(table).files().data(rows("a", 40, 50)).forEach(append::appendFile);

    fixture.fullMeanwhile(table);
    append.commit();

    ClientSnapshot sent = fixture.sent.get(0).snapshots().get(0);
    Snapshot head = table.currentSnapshot();
    assertThat(head.snapshotId()).isEqualTo(sent.id());
    assertThat(head.operation()).isEqualTo("append");
    assertThat(head.sequenceNumber()).isEqualTo(sent.sequenceNumber() + 1);
    assertThat(head.timestampMillis())
        .isGreaterThanOrEqualTo(table.snapshot(head.parentId()).timestampMillis());
    assertThat(head.summary())
        .containsEntry("flink.job-id", "7")
        .containsEntry("total-cost", "12")
        .containsEntry("added-records", "10")
        .containsEntry("total-records", "50")
        .containsEntry("total-data-files", "3");
  }

  @Test
  void snapshotKeepsItsColumnStatisticsAndLosesThoseThatCountFiles() {
    Table table = fixture.table(2);
    Transaction insert = table.newTransaction();
    AppendFiles append = insert.newFastAppend();
    new TableWriter(table).files().data(rows("a", 40, 50)).forEach(append::appendFile);
    append.commit();
    long id = insert.table().currentSnapshot().snapshotId();
    StatisticsFile columns = new GenericStatisticsFile(id, "columns.stats", 5, 0, List.of());
    insert.updateStatistics().setStatistics(columns).commit();
    insert
        .updatePartitionStatistics()
        .setPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(id)
                .path("partitions.parquet")
                .fileSizeInBytes(5)
                .build())
        .commit();

    fixture.fullMeanwhile(table);
    insert.commitTransaction();

    assertThat(Rows.ids(table)).isEqualTo(ids(0, 50));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(id);
    assertThat(table.statisticsFiles()).containsExactly(columns);
    assertThat(table.partitionStatisticsFiles()).isEmpty();
  }

  @Test
  void appendedRowsGetRowIdsThatNoOtherRowCanHave() {
    Table table = fixture.table(3);

    fixture.fullMeanwhile(table);
    new TableWriter(table).append(rows("a", 40, 50));

    long first = table.currentSnapshot().firstRowId();
    assertThat(first).isGreaterThan(40);
    assertThat(Rows.located(table))
        .allSatisfy(
            row ->
                assertThat(row.rowId())
                    .isEqualTo(row.id() < 40 ? row.id() : first + row.id() - 40));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void upsertReplacesRowsThatWereCompacted(int version) {
    Table table = fixture.table(version);

    fixture.fullMeanwhile(table);
    new TableWriter(table).upsert(rows("b", 35, 45), "id");

    assertHolds(table, ids(0, 45));
    assertThat(fixture.host.rowLevelCommits).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2,false", "2,true", "3,false", "3,true"})
  void positionDeletesFollowTheirRowsThroughTwoRewrites(int version, boolean shared) {
    Table table = fixture.table(version);
    TableWriter writer =
        shared ? new TableWriter(table).sharingDeleteFiles() : new TableWriter(table);
    writer.delete(row -> row.id() == 2 || row.id() == 11);

    fixture.meanwhile(
        () -> {
          fixture.compact(table, RunType.FULL);
          fixture.compact(table, RunType.FULL);
        });
    writer.delete(row -> row.id() % 10 == 7);

    assertHolds(table, ids(0, 40, 2, 7, 11, 17, 27, 37));
    assertThat(fixture.host.rowLevelCommits)
        .hasSize(2)
        .allMatch(ClientCommitProcessor.RowLevelCommit::allowsPiggyback);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void writersDeletesAreUnitedWithThoseThatLiteMadeOfEqualityDeletes(int version) {
    Table table = fixture.table(version, "sinter.small-file-size", "1KB");
    new TableWriter(table).append(rows("c", 100, 300));
    new TableWriter(table).delete(row -> row.id() == 100);
    new TableWriter(table).deleteKeys(rows("c", 101, 102), "id");

    fixture.meanwhile(() -> fixture.compact(table, RunType.LITE));
    new TableWriter(table).delete(row -> row.id() == 102 || row.id() < 40);

    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    assertHolds(table, ids(103, 300));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void transactionIsReplayedSnapshotBySnapshotWithItsOtherUpdates(int version) {
    Table table = fixture.table(version);
    Transaction transaction = table.newTransaction();
    transaction.updateProperties().set("owner", "sales").commit();
    transaction.updateSpec().addField("id").commit();
    new TableWriter(transaction.table()).append(rows("a", 40, 42));
    new TableWriter(transaction.table()).upsert(rows("a", 41, 43), "id");

    fixture.fullMeanwhile(table);
    transaction.commitTransaction();

    assertHolds(table, ids(0, 43));
    assertThat(table.properties()).containsEntry("owner", "sales");
    assertThat(table.spec().fields()).hasSize(2);
    assertThat(Rows.at(table, table.currentSnapshot().parentId())).hasSize(42);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void commitToABranchThatHasDivergedStaysOnItsOwnParent(int version) {
    Table table = fixture.table(version);
    long fork = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createBranch("audit").commit();
    RowDelta delete =
        new TableWriter(table).stageUpdate(row -> row.id() == 3, row -> row.setField("id", 99L));
    table.newAppend().commit();

    fixture.fullMeanwhile(table);
    delete.toBranch("audit").commit();

    assertHolds(table, ids(0, 40));
    Snapshot audit = table.snapshot("audit");
    assertThat(audit.parentId()).isEqualTo(fork);
    assertThat(Rows.located(table, audit.snapshotId()))
        .extracting(Row::id)
        .hasSize(40)
        .contains(99L)
        .doesNotContain(3L);
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
    assertThat(fixture.host.rowLevelCommits).isEmpty();
  }

  @Test
  void copyOnWriteLandsUnlessItsFileWasCompacted() {
    Table table = fixture.table(3, "sinter.small-file-size", "6KB");
    TableWriter writer = new TableWriter(table);
    writer.append(rows("c", 40, 490));
    writer.append(rows("a", 490, 500));

    fixture.meanwhile(() -> fixture.compact(table, RunType.LITE));
    writer.rewrite(row -> row.id() == 40, row -> row.setField("id", 500L));
    assertHolds(table, ids(0, 501, 40));

    fixture.fullMeanwhile(table);
    assertThatThrownBy(() -> writer.rewrite(row -> row.id() == 41, row -> row.setField("id", 501L)))
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("branch main has changed");
    assertHolds(table, ids(0, 501, 40));
    assertThat(fixture.host.incidents)
        .containsExactly(CommitEvent.REBASED, CommitEvent.CONFLICT_FROM_MAINTENANCE);
  }

  @Test
  void branchCommitThatAnotherWriterOvertookIsNotBlamedOnMaintenance() {
    Table table = fixture.table(2);
    table.manageSnapshots().createBranch("audit").commit();

    fixture.meanwhile(
        () -> {
          fixture.compact(table, RunType.FULL);
          fixture.direct(table).newAppend().toBranch("audit").commit();
        });

    assertThatThrownBy(table.newAppend().toBranch("audit")::commit)
        .isInstanceOf(CommitFailedException.class);
    assertThat(fixture.host.incidents).isEmpty();
  }

  @Test
  void commitThatAnotherWriterOvertookKeepsItsConflict() {
    Table table = fixture.table(2);

    fixture.meanwhile(
        () -> {
          new TableWriter(fixture.direct(table)).append(rows("a", 40, 50));
          fixture.compact(table, RunType.FULL);
        });

    assertThatThrownBy(() -> new TableWriter(table).append(rows("a", 50, 60)))
        .isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 50));
    assertThat(fixture.host.incidents).isEmpty();
  }

  @Test
  void snapshotThatOnlyClaimsToBeSintersIsNotCrossed() {
    Table table = fixture.table(2);

    fixture.meanwhile(
        () ->
            fixture
                .direct(table)
                .newDelete()
                .deleteFromRowFilter(Expressions.equal("part", "b"))
                .set("sinter.run-type", "full")
                .commit());

    assertThatThrownBy(() -> new TableWriter(table).append(rows("a", 50, 60)))
        .isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 20));
  }

  @Test
  void anotherCompactorsRewriteKeepsItsConflict() {
    Table table = fixture.table(2);

    fixture.fullMeanwhile(table);

    assertThatThrownBy(() -> table.rewriteManifests().clusterBy(file -> 1).commit())
        .isInstanceOf(CommitFailedException.class);
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.CONFLICT_FROM_MAINTENANCE);
  }

  @Test
  void rollbackIsNotCarriedOverARewrite() {
    Table table = fixture.table(2);

    fixture.fullMeanwhile(table);

    assertThatThrownBy(
            () -> table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit())
        .isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 40));
  }

  @Test
  void commitThatBringsDeletedRowsBackKeepsItsConflict() {
    Table table = fixture.table(2);
    new TableWriter(table).delete(row -> row.id() == 5);
    RowDelta restore = table.newRowDelta().removeDeletes(TableFiles.deletes(table).get(0));

    fixture.fullMeanwhile(table);

    assertThatThrownBy(restore::commit).isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 40, 5));
  }

  @Test
  void equalityDeleteUnderASpecThatFullEmptiedKeepsItsConflict() {
    Table table = fixture.table(2);
    table.updateSpec().removeField("part").commit();

    fixture.fullMeanwhile(table);

    assertThatThrownBy(() -> new TableWriter(table).underSpec(0).upsert(rows("a", 0, 5), "id"))
        .isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 40));
  }

  @Test
  void overwriteWhoseSummaryHidesItsRemovalsIsNotReplayedWithoutItsParent() {
    Table table = fixture.table(2);
    CommitRequest overwrite =
        fixture.unsent(() -> new TableWriter(table).rewrite(row -> row.id() == 3, row -> {}));
    ((ObjectNode) overwrite.snapshots().get(0).json().path("summary")).remove("deleted-data-files");
    fixture.compact(table, RunType.FULL);
    fixture.direct(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(fixture.send(List.of(overwrite), false).status()).isEqualTo(409);

    assertHolds(table, ids(0, 40));
  }

  @Test
  void appendLandsThoughTheSnapshotThatItBuiltOnHasExpired() {
    Table table = fixture.table(2, "commit.manifest.min-count-to-merge", "2");

    fixture.meanwhile(
        () -> {
          fixture.compact(table, RunType.FULL);
          fixture.compact(table, RunType.FULL);
          fixture.direct(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        });
    new TableWriter(table).append(rows("a", 40, 50));

    assertHolds(table, ids(0, 50));
    assertThat(table.snapshots()).hasSize(2);
  }

  @Test
  void multiTableCommitIsRebasedWhole() {
    Table orders = fixture.table(2);
    Table lines = fixture.table(3);
    Table plain = fixture.table(2);
    fixture.host.unmaintained.add(TestWarehouse.nameOf(plain));
    List<CommitRequest> commits =
        List.of(
            fixture.unsent(() -> new TableWriter(orders).append(rows("a", 40, 50))),
            fixture.unsent(() -> new TableWriter(lines).delete(row -> row.id() == 1)),
            fixture.unsent(() -> new TableWriter(plain).append(rows("a", 40, 41))));

    fixture.meanwhile(
        () -> {
          fixture.compact(orders, RunType.FULL);
          fixture.compact(lines, RunType.FULL);
        });
    assertThat(fixture.send(commits, true).ok()).isTrue();

    assertHolds(orders, ids(0, 50));
    assertHolds(lines, ids(0, 40, 1));
    assertHolds(plain, ids(0, 41));
    assertThat(fixture.host.rowLevelCommits)
        .singleElement()
        .matches(commit -> !commit.allowsPiggyback());
  }

  @Test
  void multiTableCommitIsLeftWholeIfOneTableCannotBeRebased() {
    Table orders = fixture.table(2);
    Table lines = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(orders).append(rows("a", 40, 50)));
    CommitRequest rewrite =
        fixture.unsent(
            () ->
                new TableWriter(lines)
                    .rewrite(row -> row.id() == 1, row -> row.setField("id", 99L)));
    fixture.compact(orders, RunType.FULL);
    fixture.compact(lines, RunType.FULL);
    Set<String> before = TableFiles.onDisk(orders);

    assertThat(fixture.send(List.of(append, rewrite), true).status()).isEqualTo(409);

    assertHolds(orders, ids(0, 40));
    assertHolds(lines, ids(0, 40));
    assertThat(TableFiles.onDisk(orders)).isEqualTo(before);
  }
}
