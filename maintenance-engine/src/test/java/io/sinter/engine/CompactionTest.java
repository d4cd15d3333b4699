package io.sinter.engine;

import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.LITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each type does, and what it leaves. */
class CompactionTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void liteMergesFragmentsInArrivalOrder(int version) {
    Table table = WAREHOUSE.table(version);
    appendFragments(table, "a", 0, 4);

    Outcome outcome = assertKeepsRows(table, LITE);

    assertThat(outcome.removed().dataFiles()).isEqualTo(4);
    assertThat(outcome.added().dataFiles()).isEqualTo(1);
    assertThat(Rows.located(table)).extracting(Row::id).isEqualTo(ids(0, 40));
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertThat(table.currentSnapshot().summary())
        .containsEntry("total-data-files", "1")
        .containsEntry("total-records", "40");
    assertThat(strays(table)).isEmpty();
    assertSkipped(run(table, LITE), "No files are worth merging");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void liteConvertsEqualityDeletesOnLargeFiles(int version) {
    Table table = WAREHOUSE.table(version, "sinter.small-file-size", "4KB");
    TableWriter writer = new TableWriter(table);
    DataFile large = writer.append(rows("a", 0, 500)).get(0);
    writer.delete(row -> row.id() == 1);
    for (long id = 5; id < 8; id++) {
      writer.upsert(rows("b", id, id + 1), "id");
    }

    assertKeepsRows(table, LITE);

    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(2).contains(large.location());
    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    assertThat(TableFiles.positionDeletes(table))
        .extracting(DeleteFile::recordCount)
        .containsExactlyInAnyOrderElementsOf(version == 2 ? List.of(1L, 3L) : List.of(4L));
    assertThat(table.currentSnapshot().operation()).isEqualTo("overwrite");
    assertSkipped(run(table, LITE), "No files are worth merging");
  }
}
