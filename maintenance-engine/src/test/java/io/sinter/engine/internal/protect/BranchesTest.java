package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.Compactions;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Write-audit-publish beside maintenance that has stopped waiting. */
class BranchesTest {
  private static final String AUDIT = "audit";

  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  @Test
  void branchWithNoCommitGoesAlongAndKeepsItsSettings() {
    Table table = fixture.table(2);
    table.manageSnapshots().createBranch(AUDIT).setMinSnapshotsToKeep(AUDIT, 7).commit();
    table.manageSnapshots().createTag("before", table.currentSnapshot().snapshotId()).commit();
    long before = table.currentSnapshot().snapshotId();

    fixture.compact(table, FULL);
    audit(table).append(rows("a", 40, 50));
    publish(table);

    assertHolds(table, ids(0, 50));
    assertThat(TableFiles.data(table)).hasSize(3);
    assertThat(table.refs().get(AUDIT).minSnapshotsToKeep()).isEqualTo(7);
    assertThat(table.snapshot("before").snapshotId()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void branchWithCommitsOfEachKindIsMovedTwiceWithItsRows(int version) {
    Table table = withBranch(version);
    audit(table).append(rows("a", 40, 50));
    audit(table).delete(row -> row.id() == 3 || row.id() == 44);
    audit(table).deleteKeys(rows("b", 25, 26), "id");
    audit(table).rewrite(row -> row.id() == 45, row -> row.setField("id", 50L));
    List<Long> expected = ids(0, 51, 3, 25, 44, 45);

    fixture.compact(table, FULL);
    fixture.compact(table, FULL);

    table.refresh();
    assertHolds(table, ids(0, 40));
    assertThat(TableFiles.data(table)).hasSize(2);
    assertThat(idsOn(table, AUDIT)).isEqualTo(expected);
    assertThat(strays(table)).isEmpty();
    long compacted = table.currentSnapshot().snapshotId();
    publish(table);
    assertThat(
            SnapshotUtil.ancestorsBetween(table, table.currentSnapshot().snapshotId(), compacted))
        .extracting(Snapshot::operation)
        .containsExactly("overwrite", "delete", "delete", "append");
    table.manageSnapshots().removeBranch(AUDIT).commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertHolds(table, expected);
  }

  @Test
  void branchesThatShareSnapshotsStayRelated() {
    Table table = withBranch(1);
    audit(table).append(rows("a", 40, 50));
    table.manageSnapshots().createBranch("next", table.snapshot(AUDIT).snapshotId()).commit();
    new TableWriter(table).onBranch("next").append(rows("a", 50, 60));

    fixture.compact(table, FULL);
    publish(table);
    table.manageSnapshots().fastForwardBranch("main", "next").commit();

    assertHolds(table, ids(0, 60));
  }

  @Test
  void fileThatABranchReplacesIsLeftAndTheOthersAreCompacted() {
    Table table = withBranch(2);
    Set<String> before = TableFiles.locations(TableFiles.data(table));
    audit(table).rewrite(row -> row.id() == 3, row -> row.setField("id", 40L));

    fixture.compact(table, FULL);

    table.refresh();
    assertThat(TableFiles.data(table))
        .hasSize(3)
        .filteredOn(file -> before.contains(file.location()))
        .hasSize(1);
    publish(table);
    assertHolds(table, ids(0, 41, 3));
  }

  @Test
  void rewriteGivesWayToABranchThatReplacedItsInputMeanwhile() {
    Table table = withBranch(2);
    Runnable merge =
        () -> audit(table).rewrite(row -> row.id() == 3, row -> row.setField("id", 40L));

    Outcome outcome =
        Compactions.run(fixture.direct(table), FULL, Compactions.interruptedBy(merge));

    assertSkipped(outcome, "The branch audit builds on main");
    assertThat(outcome.code()).isEqualTo(ReasonCode.UNPUBLISHED_WORK);
    assertThat(strays(table)).isEmpty();
    publish(table);
    assertHolds(table, ids(0, 41, 3));
  }

  @Test
  void rowsAreNotMovedWithinReachOfABranchsEqualityDeletes() {
    Table table = withBranch(2);
    table.updateSpec().addField(Expressions.bucket("id", 2)).commit();
    audit(table).deleteKeys(rows("a", 3, 8), "id");
    assertThat(idsOn(table, AUDIT)).isEqualTo(ids(0, 40));

    Outcome outcome = Compactions.run(fixture.direct(table), FULL);

    table.refresh();
    assertThat(idsOn(table, AUDIT)).isEqualTo(ids(0, 40));
    assertSkipped(outcome, "its equality deletes could reach other rows");
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void copyNamesTheSchemaOfTheCompactedFiles() {
    Table table = fixture.table(2);
    table.updateSchema().addColumn("count", Types.IntegerType.get()).commit();
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(40L, "a", "text", 1));
    table.manageSnapshots().createBranch(AUDIT).commit();
    audit(table).append(writer.row(41L, "a", "text", 2));
    table.updateSchema().updateColumn("count", Types.LongType.get()).commit();

    fixture.compact(table, FULL);

    table.refresh();
    assertThat(table.snapshot(AUDIT).schemaId()).isEqualTo(table.schema().schemaId());
    assertThat(idsOn(table, AUDIT)).isEqualTo(ids(0, 42));
  }

  @Test
  void commitsThatAMoveOvertookAreRebased() {
    Table table = withBranch(3);

    fixture.fullMeanwhile(table);
    audit(table).append(rows("a", 40, 50));
    fixture.fullMeanwhile(table);
    audit(table).delete(row -> row.id() == 3);
    fixture.fullMeanwhile(table);
    publish(table);

    assertHolds(table, ids(0, 50, 3));
    assertThat(fixture.host.incidents).hasSize(3).containsOnly(CommitEvent.REBASED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void branchThatIsStartedFromAStaleTableStartsAtTheHead(int version) {
    Table table = fixture.table(version);

    fixture.fullMeanwhile(table);
    table.manageSnapshots().createBranch("empty").commit();
    fixture.fullMeanwhile(table);
    audit(table).append(rows("a", 40, 50));

    assertThat(table.snapshot("empty").snapshotId())
        .isEqualTo(table.currentSnapshot().snapshotId());
    publish(table);
    assertHolds(table, ids(0, 50));
    assertThat(fixture.host.incidents).hasSize(2).containsOnly(CommitEvent.REBASED);
  }

  @Test
  void branchAtASnapshotThatAWriterSupersededStaysThere() {
    Table table = fixture.table(2);
    long chosen = table.currentSnapshot().snapshotId();
    fixture.compact(table, FULL);
    new TableWriter(table).append(rows("a", 40, 50));

    table.manageSnapshots().createBranch(AUDIT, chosen).commit();

    assertThat(table.snapshot(AUDIT).snapshotId()).isEqualTo(chosen);
    assertThat(fixture.host.incidents).isEmpty();
  }

  @Test
  void branchLeftBehindIsCountedWhereWritersAreNotProtected() {
    Table table = fixture.table(2);
    long chosen = table.currentSnapshot().snapshotId();
    fixture.host.protectsWriters = false;

    fixture.fullMeanwhile(table);
    table.manageSnapshots().createBranch(AUDIT).commit();

    assertThat(table.snapshot(AUDIT).snapshotId()).isEqualTo(chosen);
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.CONFLICT_FROM_MAINTENANCE);
  }

  @Test
  void branchThatBypassesTheGateDuringTheCommitIsReported() {
    Table table = fixture.table(2);
    List<String> log = new ArrayList<>();
    Table racing =
        CommitInterceptor.commits(
            fixture.direct(table),
            commit -> {
              fixture.direct(table).manageSnapshots().createBranch(AUDIT).commit();
              commit.run();
            });

    assertSucceeded(Compactions.run(racing, FULL, RunContext.standalone().withProgress(log::add)));

    assertThat(log).anyMatch(line -> line.startsWith("The branch audit was created while"));
  }

  @Test
  void runWaitsForABranchThatWasJustCreated() {
    Table table = fixture.table(2, "sinter.publish.max-wait", "1h");
    table.manageSnapshots().createBranch(AUDIT).commit();
    OverwriteFiles merge =
        audit(table).stageRewrite(row -> row.id() == 3, row -> row.setField("id", 40L));
    RunProgress mergesWhenWaitedFor =
        new RunProgress() {
          @Override
          public void log(String line) {}

          @Override
          public void sleep(Duration time) {
            merge.commit();
            publish(table);
          }
        };

    assertSucceeded(
        Compactions.run(
            fixture.direct(table),
            FULL,
            RunContext.standalone().withProgress(mergesWhenWaitedFor)));

    table.refresh();
    assertHolds(table, ids(0, 41, 3));
    assertThat(TableFiles.data(table)).hasSize(3);
  }

  @Test
  void stagedOverwriteHoldsMainAndAStagedAppendDoesNot() {
    Table table = fixture.table(2);
    DataFile extra = new TableWriter(table).files().data(rows("a", 40, 50)).get(0);
    table.newAppend().appendFile(extra).set("wap.id", "1").stageOnly().commit();
    fixture.compact(table, FULL);
    table.refresh();
    new TableWriter(table)
        .stageDelete(row -> row.id() == 3)
        .set("wap.id", "2")
        .stageOnly()
        .commit();

    assertSkipped(Compactions.run(fixture.direct(table), FULL), "The staged snapshot");

    table.manageSnapshots().cherrypick(staged(table, "2")).commit();
    table.manageSnapshots().cherrypick(staged(table, "1")).commit();
    assertHolds(table, ids(0, 50, 3));
  }

  @Test
  void stagedAppendThatIsAuditedOnABranchIsPublishedOnceByItsWapId() {
    Table table = fixture.table(2);
    DataFile extra = new TableWriter(table).files().data(rows("a", 40, 50)).get(0);
    table.newAppend().appendFile(extra).set("wap.id", "1").stageOnly().commit();
    table.manageSnapshots().createBranch(AUDIT, staged(table, "1")).commit();

    fixture.compact(table, FULL);

    table.refresh();
    assertThat(table.snapshots()).filteredOn(one -> one.summary().containsKey("wap.id")).hasSize(1);
    publish(table);
    assertThatThrownBy(() -> table.manageSnapshots().cherrypick(staged(table, "1")).commit())
        .isInstanceOf(ValidationException.class);
    assertHolds(table, ids(0, 50));
  }

  @Test
  void stagedOverwriteThatIsAuditedOnABranchHoldsMain() {
    Table table = fixture.table(2);
    new TableWriter(table)
        .stageDelete(row -> row.id() == 3)
        .set("wap.id", "1")
        .stageOnly()
        .commit();
    table.manageSnapshots().createBranch(AUDIT, staged(table, "1")).commit();

    assertSkipped(Compactions.run(fixture.direct(table), FULL), "The staged snapshot");

    table.manageSnapshots().cherrypick(staged(table, "1")).commit();
    assertHolds(table, ids(0, 40, 3));
  }

  @Test
  void retentionTakesNoRowsFromABranchAndDoesNotStrandIt() {
    Table table = withBranch(2);
    String[] everything = {
      "retention.column", "id", "retention.epoch-unit", "seconds",
      "retention.keep", "1d", "retention.allow-empty", "true"
    };

    Outcome outcome = Cleanups.of(fixture.direct(table)).run(RunType.RETENTION, everything);

    assertSkipped(outcome, "its rows would change too");
    table.manageSnapshots().removeBranch(AUDIT).commit();
    assertSucceeded(Cleanups.of(fixture.direct(table)).run(RunType.RETENTION, everything));
  }

  @Test
  void expiryKeepsTheWayFromABranchToMain() {
    Table table = withBranch(2);
    audit(table).append(rows("a", 40, 50));
    audit(table).append(rows("a", 50, 60));

    assertSucceeded(
        Cleanups.of(fixture.direct(table)).run(RunType.EXPIRE, "expire.older-than", "0s"));
    publish(table);

    assertHolds(table, ids(0, 60));
    assertThat(table.snapshots()).hasSize(3);
  }

  private Table withBranch(int version) {
    Table table = fixture.table(version);
    table.manageSnapshots().createBranch(AUDIT).commit();
    return table;
  }

  private static TableWriter audit(Table table) {
    return new TableWriter(table).onBranch(AUDIT);
  }

  private static void publish(Table table) {
    table.manageSnapshots().fastForwardBranch("main", AUDIT).commit();
  }

  private static List<Long> idsOn(Table table, String branch) {
    return Rows.located(table, table.snapshot(branch).snapshotId()).stream()
        .map(Row::id)
        .sorted()
        .toList();
  }

  private static long staged(Table table, String wapId) {
    List<Snapshot> all = new ArrayList<>();
    table.snapshots().forEach(all::add);
    return all.stream()
        .filter(snapshot -> wapId.equals(snapshot.summary().get("wap.id")))
        .findAny()
        .orElseThrow()
        .snapshotId();
  }
}
