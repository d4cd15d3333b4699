package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.nameOf;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers that commit while a run is under way. */
class ConcurrentWritersTest extends SharedTable {
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeleteDuringRewriteStaysDeleted(int version) {
    create(version);
    appendFragments(theirs, "a", 0, 3);

    assertSucceeded(
        run(table, LITE, interruptedBy(() -> writer.deleteKeys(rows("a", 4, 5), "id"))));

    assertHolds(table, ids(0, 30, 4));
    assertThat(TableFiles.data(table)).hasSize(1);
  }

  @Test
  void twoEqualityDeleteCommitsDuringFullBothStay() {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    writer.deleteKeys(rows("a", 1, 2), "id");

    Outcome outcome =
        run(
            table,
            FULL,
            interruptedBy(
                () -> {
                  writer.deleteKeys(rows("a", 4, 5), "id");
                  writer.deleteKeys(rows("a", 25, 26), "id");
                }));

    assertSucceeded(outcome);
    assertThat(TableFiles.equalityDeletes(table)).hasSize(2);
    // Iceberg drops the delete files that are older than all data whenever it merges manifests.
    appendFragments(theirs, "a", 30, 1);
    assertHolds(table, ids(0, 40, 1, 4, 25));
  }

  @ParameterizedTest(name = "v{0}, one delete file for both: {1}")
  @CsvSource({"2,false", "2,true", "3,false", "3,true"})
  void positionDeletesDuringRewriteAreCarriedOver(int version, boolean shared) {
    create(version);
    appendFragments(theirs, "a", 0, 3);
    writer.delete(row -> row.id() == 2 || row.id() == 11);
    TableWriter deleter = shared ? writer.sharingDeleteFiles() : writer;
    MemoryRunJournal journal = new MemoryRunJournal();

    Outcome outcome =
        run(
            table,
            LITE,
            interruptedBy(() -> deleter.delete(row -> row.id() == 4 || row.id() == 29))
                .withJournal(journal));

    assertSucceeded(outcome);
    assertHolds(table, ids(0, 30, 2, 4, 11, 29));
    assertThat(journal.receipts()).extracting(CommitReceipt::carriedOver).containsExactly(2L);
    assertThat(TableFiles.deletes(table)).extracting(DeleteFile::recordCount).containsExactly(2L);
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void deleteFileThatAlsoNamesAFileOutsideTheRewriteStays() {
    create(2);
    writer.append(rows("a", 0, 500));
    appendFragments(theirs, "a", 500, 3);

    assertSucceeded(
        run(
            table,
            LITE,
            interruptedBy(
                () ->
                    writer.sharingDeleteFiles().delete(row -> row.id() == 7 || row.id() == 507))));

    assertHolds(table, ids(0, 530, 7, 507));
    assertThat(TableFiles.data(table)).hasSize(2);
  }

  @Test
  void updateDuringRepartitioningIsCarriedOverWithItsRowIds() {
    create(3);
    appendFragments(theirs, "a", 0, 3);
    theirs.updateSpec().addField(Expressions.bucket("id", 3)).commit();
    List<Map<String, Object>> expected = new ArrayList<>();

    assertSucceeded(
        run(
            table,
            FULL,
            interruptedBy(
                () -> {
                  writer.update(row -> row.id() % 7 == 0, row -> row.setField("text", "new"));
                  expected.addAll(Rows.withLineage(theirs));
                })));

    assertThat(Rows.withLineage(table)).hasSize(30).isEqualTo(expected);
    assertThat(TableFiles.data(table)).allMatch(file -> file.specId() == 1);
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  @Test
  void equalityDeleteUnderTheNewSpecDoesNotReachRepartitionedRows() {
    create(2, BY_PART);
    appendFragments(theirs, "a", 0, 2);
    theirs.updateSpec().removeField("part").addField(Expressions.bucket("id", 2)).commit();
    List<String> log = new ArrayList<>();

    run(
        table,
        FULL,
        interruptedBy(() -> writer.deleteKeys(rows("a", 3, 4), "id")).withProgress(log::add));

    assertHolds(table, ids(0, 20));
    assertThat(log)
        .anyMatch(line -> line.contains("would not apply to the outputs as it does to the inputs"));
  }

  @Test
  void equalityDeleteUnderTheOldSpecIsNotEscapedByRepartitioning() {
    create(2, BY_PART);
    appendFragments(theirs, "a", 0, 2);
    theirs.updateSpec().removeField("part").addField(Expressions.bucket("id", 2)).commit();

    assertSucceeded(
        run(
            table,
            FULL,
            interruptedBy(() -> writer.underSpec(0).deleteKeys(rows("a", 3, 4), "id"))));

    assertHolds(table, ids(0, 20, 3));
  }

  @Test
  void equalityDeleteOnAColumnThatTheOutputsLackStaysDeleted() {
    create(2);
    appendFragments(theirs, "a", 0, 2);
    List<DeleteFile> byText = writer.files().equalityDeletes(rows("a", 3, 4), "text");
    theirs.updateSchema().deleteColumn("text").commit();

    assertSucceeded(
        run(
            table,
            FULL,
            interruptedBy(() -> theirs.newRowDelta().addDeletes(byText.get(0)).commit())));

    assertHolds(table, ids(0, 20, 3));
  }

  @Test
  void appendDuringRewriteIsKept() {
    create(1);
    appendFragments(theirs, "a", 0, 3);

    assertSucceeded(run(table, LITE, interruptedBy(() -> appendFragments(theirs, "a", 30, 1))));

    assertHolds(table, ids(0, 40));
    assertThat(TableFiles.data(table)).hasSize(2);
  }

  @Test
  void removedInputDropsOnlyItsGroupWhichIsPlannedAgain() {
    create(2, BY_PART);
    List<DataFile> first = appendFragments(theirs, "a", 0, 4);
    appendFragments(theirs, "b", 40, 3);
    MemoryRunJournal journal = new MemoryRunJournal();

    assertSucceeded(
        run(
            table,
            LITE,
            interruptedBy(() -> theirs.newDelete().deleteFile(first.get(0)).commit())
                .withJournal(journal)));

    assertHolds(table, ids(10, 70));
    assertThat(journal.receipts())
        .extracting(receipt -> receipt.removed().dataFiles())
        .containsExactly(3L, 3L);
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void rollbackDropsTheWork() {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    long beforeDelete = theirs.currentSnapshot().snapshotId();
    writer.deleteKeys(rows("a", 0, 5), "id");
    List<String> log = new ArrayList<>();

    run(
        table,
        FULL,
        interruptedBy(() -> theirs.manageSnapshots().rollbackTo(beforeDelete).commit())
            .withProgress(log::add));

    assertHolds(table, ids(0, 30));
    assertThat(log).anyMatch(line -> line.contains("rolled back"));
    assertThat(strays(table)).isEmpty();
  }

  @ParameterizedTest(name = "by position: {0}")
  @ValueSource(booleans = {true, false})
  void deleteThatIsTakenBackDuringRewriteGivesItsRowBack(boolean byPosition) {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    if (byPosition) {
      writer.delete(row -> row.id() == 4);
    } else {
      writer.deleteKeys(rows("a", 4, 5), "id");
    }
    DeleteFile deletes = TableFiles.deletes(theirs).get(0);

    assertSucceeded(
        run(
            table,
            LITE,
            interruptedBy(() -> theirs.newRowDelta().removeDeletes(deletes).commit())));

    assertHolds(table, ids(0, 30));
  }

  @Test
  void upgradeDropsTheWork() {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    List<Map<String, Object>> expected = new ArrayList<>();

    assertSucceeded(
        run(
            table,
            LITE,
            interruptedBy(
                () -> {
                  theirs.updateProperties().set("format-version", "3").commit();
                  appendFragments(theirs, "a", 30, 1);
                  expected.addAll(Rows.withLineage(theirs));
                })));

    assertThat(Rows.withLineage(table)).isEqualTo(expected);
  }

  @Test
  void rewriteLandsAfterManyConflictsWithoutBeingDoneAgain() {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    AtomicInteger conflicts = new AtomicInteger();
    Table overtaken =
        CommitInterceptor.commits(
            table,
            commit -> {
              if (conflicts.get() < 5) {
                appendFragments(theirs, "a", 30 + 10L * conflicts.getAndIncrement(), 1);
              }
              commit.run();
            });
    AtomicInteger merges = new AtomicInteger();
    Function<MergeTask, MergeResult> counting =
        task -> {
          merges.incrementAndGet();
          return Compactions.MERGER.merge(task);
        };

    assertSucceeded(
        new JobRunner(Compactions.mergingWith(counting))
            .run(
                overtaken,
                new JobRequest(LITE, Policy.of(table), true),
                CleanupContext.standalone(),
                RunContext.standalone()));

    assertThat(merges).hasValue(1);
    assertHolds(table, ids(0, 80));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void commitToAnotherBranchThatTakesTheSequenceNumberIsSurvived() {
    create(3);
    DataFile first = appendFragments(theirs, "a", 0, 3).get(0);
    theirs.manageSnapshots().createBranch("side", theirs.currentSnapshot().parentId()).commit();
    AtomicBoolean done = new AtomicBoolean();

    assertKeepsRows(
        CommitInterceptor.commits(
            table,
            commit -> {
              if (!done.getAndSet(true)) {
                theirs.newDelete().deleteFile(first).toBranch("side").commit();
              }
              commit.run();
            }),
        LITE);

    assertThat(Rows.at(table, table.snapshot("side").snapshotId())).hasSize(10);
  }

  @Test
  void runWaitsWhileAnAuditBranchBuildsOnMain() {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    theirs
        .newAppend()
        .appendFile(writer.files().data(rows("a", 30, 40)).get(0))
        .toBranch("audit")
        .commit();
    RunProgress publishesWhenWaitedFor =
        new RunProgress() {
          @Override
          public void log(String line) {}

          @Override
          public void sleep(Duration time) {
            theirs.manageSnapshots().fastForwardBranch("main", "audit").commit();
          }
        };

    assertSucceeded(run(table, LITE, RunContext.standalone().withProgress(publishesWhenWaitedFor)));

    assertHolds(table, ids(0, 40));
  }

  @Test
  void tableThatWasCreatedAgainIsNotTouched() {
    create(2);
    appendFragments(theirs, "a", 0, 3);

    Outcome outcome =
        run(
            table,
            LITE,
            interruptedBy(
                () -> {
                  WAREHOUSE.catalog().dropTable(nameOf(table), false);
                  appendFragments(
                      WAREHOUSE.catalog().createTable(nameOf(table), SCHEMA), "a", 100, 1);
                }));

    assertThat(outcome.status()).isEqualTo(Outcome.Status.FAILED);
    assertHolds(WAREHOUSE.reopen(table), ids(100, 110));
  }
}
