package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteCheckTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  /** C8 */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deleteFromAWritersOwnIndexIsTranslatedAfterARewrite(int version) {
    Table table = fixture.table(version);
    List<Row> index = Rows.located(table);
    fixture.compact(table, RunType.FULL);
    new TableWriter(table).delete(row -> row.id() == 4);

    deleteByIndex(table, index, 5, 15, 25);
    deleteByIndex(table, index, 6);

    assertHolds(table, ids(0, 40, 4, 5, 6, 15, 25));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED, CommitEvent.REBASED);
  }

  /** C8 */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deleteFromAWritersOwnIndexIsTranslatedThroughTwoSorts(int version) {
    Table table = fixture.table(version);
    List<Row> index = Rows.located(table);
    table.replaceSortOrder().desc("id").commit();
    fixture.compact(table, RunType.FULL);
    new TableWriter(table).delete(row -> row.id() == 4);
    table.updateProperties().set("sinter.layout", "zorder(text, id)").commit();
    fixture.compact(table, RunType.FULL);

    deleteByIndex(table, index, 4, 5, 15, 25);

    assertHolds(table, ids(0, 40, 4, 5, 15, 25));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
  }

  @ParameterizedTest
  @CsvSource({"2,overwrite,0", "3,delete,0", "2,append,", "3,append,"})
  void deleteThatItsSummaryDoesNotMentionIsTranslated(int version, String operation, String total) {
    Table table = fixture.table(version);
    List<Row> index = Rows.located(table);
    fixture.compact(table, RunType.FULL);
    CommitRequest delete = fixture.unsent(() -> deleteByIndex(table, index, 5));
    ObjectNode summary =
        ((ObjectNode) delete.snapshots().get(0).json())
            .putObject("summary")
            .put("operation", operation);
    if (total != null) {
      summary.put("total-position-deletes", total).put("total-delete-files", total);
    }

    assertThat(fixture.send(List.of(delete), false).ok()).isTrue();

    assertHolds(table, ids(0, 40, 5));
  }

  @Test
  void transactionIsCheckedThoughItsTablesDoNotFitInMemoryTogether() {
    Table first = fixture.table(2);
    Table second = fixture.table(2);
    List<Row> index = Rows.located(second);
    fixture.compact(second, RunType.FULL);
    List<CommitRequest> commits =
        List.of(
            fixture.unsent(() -> new TableWriter(first).delete(row -> row.id() == 5)),
            fixture.unsent(() -> deleteByIndex(second, index, 5)));
    fixture.host.tablesThatFit = 1;

    assertThat(fixture.send(commits, true).status()).isEqualTo(409);

    assertHolds(first, ids(0, 40));
    assertThat(fixture.host.incidents).doesNotContain(CommitEvent.UNCHECKED);
  }

  @Test
  void upsertThatCannotBeCheckedLandsThoughItsWriterWasRebased() {
    Table table = fixture.table(2);
    fixture.fullMeanwhile(table);
    new TableWriter(table).append(rows("a", 40, 50));
    fixture.line =
        new FakeCommitHost.Line(fixture.upstream::commit, name -> CatalogResponse.UNKNOWN);

    new TableWriter(table).upsert(rows("a", 45, 55), "id");

    assertHolds(table, ids(0, 55));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED, CommitEvent.UNCHECKED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "medium", "full"})
  @Tag("slow")
  void upsertUnderASpecThatItsRowsHaveLeftIsRefusedAfterAnyLaterRewrite(RunType later) {
    Table table = fixture.table(2);
    table.updateSpec().removeField("part").commit();
    fixture.compact(table, RunType.FULL);
    table.refresh();
    TestWarehouse.appendFragments(table, "c", 40, 4);
    fixture.compact(table, later);
    fixture.direct(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    fixture.host.journals.clear();
    table.refresh();
    TableWriter idleJob = new TableWriter(table).underSpec(0);
    idleJob.append(rows("a", 80, 81));

    assertThatThrownBy(() -> idleJob.upsert(rows("a", 3, 4), "id"))
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("partition spec 0");

    idleJob.upsert(rows("a", 80, 82), "id");
    assertHolds(table, ids(0, 82));
  }

  @Test
  void upsertUnderAnOldSpecThatKeptItsRowsLands() {
    Table table = fixture.table(2);
    new TableWriter(table).upsert(rows("a", 3, 4), "id");
    table.updateSpec().removeField("part").commit();
    TestWarehouse.appendFragments(table, "c", 40, 2);
    fixture.compact(table, RunType.FULL);
    table.refresh();

    new TableWriter(table).underSpec(0).upsert(rows("a", 3, 4), "id");

    assertHolds(table, ids(0, 60));
  }

  @Test
  void deleteByADroppedColumnThatCompactedFilesLackIsRefused() {
    Table table = fixture.table(2);
    DeleteFile byText =
        new ContentWriter(table).equalityDeletes(rows("a", 3, 4), "part", "text").get(0);
    table.updateSchema().deleteColumn("text").commit();
    fixture.compact(table, RunType.FULL);
    table.refresh();

    assertThatThrownBy(() -> table.newRowDelta().addDeletes(byText).commit())
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("dropped column");
  }

  @Test
  @Tag("slow")
  void deleteIsTranslatedThroughTheRowMapOfABatchUnlessThatIsDamaged() throws IOException {
    Table table = fixture.table(2);
    new TableWriter(table)
        .append(
            LongStream.range(40, 80)
                .mapToObj(id -> TestWarehouse.rows("p" + id, id, id + 1).get(0))
                .toList());
    table.replaceSortOrder().desc("id").commit();
    List<Row> index = Rows.located(table);
    fixture.compact(table, RunType.FULL);
    assertThat(fixture.host.receipts().get(0).rowMaps()).hasSize(21);

    deleteByIndex(table, index, 5, 35, 41, 79);
    for (String location : fixture.host.receipts().get(0).rowMaps()) {
      try (RandomAccessFile map = new RandomAccessFile(location, "rw")) {
        map.seek(map.length() / 2);
        map.writeLong(-1);
      }
    }

    assertThatThrownBy(() -> deleteByIndex(table, index, 6))
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("which was compacted");
    assertHolds(table, ids(0, 80, 5, 35, 41, 79));
  }

  @Test
  void deleteIsRefusedWhenItsBlockOfASortsMapIsDamaged() throws IOException {
    Table table = fixture.table(2, "sinter.layout", "zorder(text, id)");
    List<Row> index = Rows.located(table);
    fixture.compact(table, RunType.FULL);
    for (String location : fixture.host.receipts().get(0).rowMaps()) {
      try (RandomAccessFile map = new RandomAccessFile(location, "rw")) {
        map.seek(8);
        map.writeLong(-1);
      }
    }

    assertThatThrownBy(() -> deleteByIndex(table, index, 5))
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("which was compacted");
    assertHolds(table, ids(0, 40));
  }

  /** C8 */
  @ParameterizedTest
  @CsvSource({"2,row map", "3,row map", "2,receipt", "3,receipt", "2,store", "2,protection"})
  void deleteOnARetiredFileIsRefusedWhenItCannotBeTranslated(int version, String lost) {
    Table table = fixture.table(version);
    List<Row> index = Rows.located(table);
    fixture.compact(table, RunType.FULL);
    switch (lost) {
      case "row map" -> fixture.host.receipts().get(0).rowMaps().forEach(table.io()::deleteFile);
      case "receipt" -> fixture.host.journals.clear();
      case "store" -> fixture.host.receiptsOutOfReach = true;
      default -> fixture.host.protectsWriters = false;
    }

    assertThatThrownBy(() -> deleteByIndex(table, index, 5))
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("which was compacted");

    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertThat(fixture.host.incidents).contains(CommitEvent.REJECTED_BY_CHECK);
  }

  @Test
  void mapOfARewriteThatWasRolledBackIsNotUsed() {
    Table table = fixture.table(2);
    List<Row> index = Rows.located(table);
    long whole = table.currentSnapshot().snapshotId();
    new TableWriter(table).delete(row -> row.id() == 5);
    fixture.compact(table, RunType.FULL);
    table.refresh();
    table.manageSnapshots().rollbackTo(whole).commit();
    fixture.compact(table, RunType.FULL);
    Collections.reverse(fixture.host.journals);

    deleteByIndex(table, index, 5);

    assertHolds(table, ids(0, 40, 5));
  }

  @Test
  void deleteOnAFileThatAnotherWriterRemovedPasses() {
    Table table = fixture.table(2);
    RowDelta delete = new TableWriter(table).stageDelete(row -> row.id() == 5 || row.id() == 25);
    fixture.direct(table).newDelete().deleteFromRowFilter(Expressions.equal("part", "a")).commit();

    delete.commit();

    assertHolds(table, ids(20, 40, 25));
    assertThat(fixture.host.incidents).isEmpty();
  }

  /** C7 */
  @Test
  void secondVectorForAFileIsRefused() {
    Table table = fixture.table(3, "sinter.small-file-size", "1KB");
    DataFile large = new TableWriter(table).append(rows("c", 40, 300)).get(0);
    new TableWriter(table).deleteKeys(rows("c", 40, 41), "id");
    DeleteFile vector =
        new ContentWriter(table).vectors(Position.in(large, 1)).deleteFiles().get(0);
    fixture.compact(table, RunType.LITE);
    table.refresh();
    RowDelta careless =
        table
            .newRowDelta()
            .addDeletes(vector)
            .validateFromSnapshot(table.currentSnapshot().snapshotId());

    assertThatThrownBy(careless::commit)
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("second deletion vector");

    assertHolds(table, ids(0, 300, 40));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REJECTED_BY_CHECK);
  }

  @Test
  void deletesOnItsOwnNewFileDoNotMakeACommitRowLevel() {
    Table table = fixture.table(2);
    ContentWriter files = new ContentWriter(table);
    DataFile own = files.data(rows("a", 40, 50)).get(0);

    fixture.fullMeanwhile(table);
    table
        .newRowDelta()
        .addRows(own)
        .addDeletes(files.positionDeletes(Position.in(own, 0)).get(0))
        .commit();

    assertHolds(table, ids(0, 50, 40));
    assertThat(fixture.host.rowLevelCommits).isEmpty();
  }

  @Test
  void commitThatCannotBeCheckedIsForwardedUnlessItsWriterWasRebased() {
    Table table = fixture.table(2);
    TableWriter writer = new TableWriter(table);
    FileIO denied =
        new LazyFileIO(
            () -> {
              throw new ForbiddenException("Access denied");
            });

    fixture.host.io = denied;
    writer.delete(row -> row.id() == 1);
    fixture.host.io = new LocalIO();
    fixture.fullMeanwhile(table);
    writer.append(rows("a", 40, 50));
    fixture.host.io = denied;

    assertThatThrownBy(() -> writer.delete(row -> row.id() == 2))
        .isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 50, 1));
    assertThat(fixture.host.incidents)
        .containsExactly(CommitEvent.UNCHECKED, CommitEvent.REBASED, CommitEvent.REJECTED_BY_CHECK);
  }

  @Test
  void storageIsNotReadForAClientThatMayNotLoadTheTable() {
    Table table = fixture.table(2);
    CatalogResponse forbidden = CatalogResponse.error(403, "ForbiddenException", "Not yours.");
    fixture.host.io =
        new LazyFileIO(
            () -> {
              throw new AssertionError("Storage was used");
            });
    fixture.line = new FakeCommitHost.Line((commits, transaction) -> forbidden, name -> forbidden);

    assertThatThrownBy(() -> new TableWriter(table).delete(row -> row.id() == 1))
        .hasMessageContaining("Not yours.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-sibling/list.avro", "/metadata/../../other/list.avro"})
  void filesOutsideTheTableAreNotRead(String suffix) {
    Table table = fixture.table(2);
    ClientFileCheck files = new ClientFileCheck(FrozenTable.of(table));

    assertThatThrownBy(() -> files.check(table.location() + suffix))
        .hasMessageContaining("outside the table's locations");
    files.check("file://" + table.currentSnapshot().manifestListLocation());
  }

  @Test
  void filesBeyondTheLimitAreNotRead() throws IOException {
    Table table = fixture.table(2);
    String huge = table.location() + "/huge.avro";
    try (RandomAccessFile sparse = new RandomAccessFile(huge, "rw")) {
      sparse.setLength(ClientFileCheck.MAX_BYTES + 1);
    }

    assertThatThrownBy(() -> new ClientFileCheck(FrozenTable.of(table)).check(huge))
        .hasMessageContaining("more than 256");
  }

  /** As a sink does that remembers where it put each row, and validates nothing. */
  private static void deleteByIndex(Table table, List<Row> index, long... ids) {
    table.refresh();
    List<Position> positions =
        index.stream()
            .filter(row -> LongStream.of(ids).anyMatch(id -> id == row.id()))
            .map(Row::position)
            .toList();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    ContentWriter files = new ContentWriter(table);
    (TableUtil.formatVersion(table) < 3
            ? files.spanningPositionDeletes(positions)
            : files.vectors(positions).deleteFiles())
        .forEach(delta::addDeletes);
    delta.commit();
  }
}
