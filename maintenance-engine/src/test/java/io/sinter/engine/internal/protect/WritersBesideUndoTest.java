package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.ids;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.undo.RecordedRuns;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits that were prepared before an undo, by a client that never retries. */
@Tag("slow")
class WritersBesideUndoTest {
  @RegisterExtension final CommitFixture stage = new CommitFixture();

  private Table table;
  private TableWriter writer;
  private RecordedRuns runs;

  @ParameterizedTest
  @CsvSource({"2,full", "3,full", "2,retention", "3,retention"})
  void staleUpsertIsRebasedAndReachesTheRestoredRows(int version, RunType type) {
    create(version);
    String run = run(type);
    table.refresh();
    stage.meanwhile(() -> assertSucceeded(runs.undo(run)));
    writer.upsert(rows(3, 5), "id", "part");
    assertHolds(table, ids(0, 40));
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "retention"})
  void staleDeleteByPositionGetsAConflict(RunType type) {
    create(2);
    String run = run(type);
    stage.meanwhile(() -> assertSucceeded(runs.undo(run)));
    assertThatThrownBy(() -> writer.delete(row -> row.id() == 35))
        .isInstanceOf(CommitFailedException.class);
    assertHolds(table, ids(0, 40));
  }

  @Test
  void deleteFromBeforeACompactionFindsItsRowInTheRestoredFile() {
    create(2);
    stage.meanwhile(() -> assertSucceeded(runs.undo(run(RunType.FULL))));
    writer.delete(row -> row.id() == 3);
    assertHolds(table, ids(0, 40, 3));
  }

  /** Retention's row map says that the row is gone, so the delete would be dropped. */
  @Test
  void deleteFromAWritersOwnIndexIsNotLostOnARestoredRow() {
    create(2);
    Row row = Rows.located(table).stream().filter(one -> one.id() == 3).findAny().orElseThrow();
    assertSucceeded(runs.undo(run(RunType.RETENTION)));
    table.refresh();
    RowDelta delete = table.newRowDelta();
    writer.files().positionDeletes(List.of(row.position())).forEach(delete::addDeletes);
    assertThatThrownBy(delete::commit).isInstanceOf(CommitFailedException.class);
  }

  /** The ids 0 to 39, of which only 30 to 39 are young enough for retention. */
  private void create(int version) {
    table = stage.table(version);
    table.updateSchema().addColumn("day", Types.DateType.get()).commit();
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    writer = new TableWriter(table);
    writer.append(rows(0, 20));
    writer.append(rows(20, 40));
    runs = new RecordedRuns(stage.direct(table), stage.host::newJournal);
  }

  private List<Record> rows(long from, long to) {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    return TableWriter.rows(
        from, to, id -> writer.row(id, "a", "", today.minusDays(id < 30 ? 99 : 0)));
  }

  private String run(RunType type) {
    return type == RunType.RETENTION ? runs.retention() : runs.run(type);
  }
}
