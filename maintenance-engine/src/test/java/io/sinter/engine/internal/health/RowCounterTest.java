package io.sinter.engine.internal.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg's own scan is the oracle. */
class RowCounterTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Schema IDS =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  private Table table;
  private TableWriter writer;
  private DataFile first;

  @ParameterizedTest
  @CsvSource({"2, false", "2, true", "3, false", "3, true"})
  void deletesOfRowsThatAreGoneDoNotCount(int version, boolean shared) {
    fill(version, shared);
    writer.delete(row -> row.id() % 2 == 0);
    assertExact(40, 20);
    writer.delete(row -> row.id() % 3 == 0);
    assertExact(40, 13);

    table.newDelete().deleteFile(first).commit();
    assertExact(20, 6);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rowThatIsDeletedTwiceCountsOnce(boolean shared) {
    fill(2, shared);
    RowDelta other = writer.stageDelete(row -> row.id() >= 10 && row.id() < 30);
    writer.delete(row -> row.id() < 25);
    other.commit();
    assertExact(40, 10);
  }

  @Test
  void equalityDeletesLeaveOnlyABoundWhileTheyApply() {
    fill(2, false);
    writer.delete(row -> row.id() < 5);
    writer.deleteKeys(TableWriter.rows(30, 100, writer::row), "id");
    assertThat(count()).isEqualTo(new RowCount(40, null, 35));

    var old = TableFiles.data(table);
    writer.append(TableWriter.rows(30, 33, writer::row));
    old.forEach(file -> table.newDelete().deleteFile(file).commit());
    assertExact(3, 3);
  }

  @Test
  void missingDeleteFileLeavesOnlyABound() {
    fill(2, true);
    writer.delete(row -> row.id() % 2 == 0);
    table.io().deleteFile(TableFiles.deletes(table).get(0).location());
    assertThat(count()).isEqualTo(new RowCount(40, null, 40));
  }

  private void fill(int version, boolean shared) {
    table = WAREHOUSE.table(version, IDS, PartitionSpec.unpartitioned());
    writer = shared ? new TableWriter(table).sharingDeleteFiles() : new TableWriter(table);
    first = writer.append(TableWriter.rows(0, 20, writer::row)).get(0);
    writer.append(TableWriter.rows(20, 40, writer::row));
  }

  private void assertExact(long stored, long live) {
    assertThat(Rows.ids(table)).hasSize((int) live);
    assertThat(count()).isEqualTo(new RowCount(stored, live, live));
  }

  private RowCount count() {
    return RowCounter.count(new SnapshotFilesCache().ofHead(FrozenTable.of(table)));
  }
}
