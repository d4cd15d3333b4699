package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.LITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TableFiles;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers and other compactors that race the conversion of equality deletes. */
class ConcurrentConversionTest extends SharedTable {
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void conversionMakesAnotherCompactorsStaleRewriteFail(int version) {
    create(version);
    DataFile large = writer.append(rows("a", 0, 500)).get(0);
    RewriteFiles rewrite = foreignRewrite(large, rows("a", 0, 500));
    writer.deleteKeys(rows("a", 7, 8), "id");

    assertKeepsRows(table, LITE);

    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    assertThatThrownBy(rewrite::commit).isInstanceOf(ValidationException.class);
    assertHolds(table, ids(0, 500, 7));
  }

  @Test
  void conversionUnitesItsVectorWithAWritersNewerOne() {
    create(3);
    writer.append(rows("a", 0, 500));
    writer.deleteKeys(rows("a", 7, 8), "id");

    assertSucceeded(run(table, LITE, interruptedBy(() -> writer.delete(row -> row.id() == 9))));

    assertThat(TableFiles.deletes(table)).extracting(DeleteFile::recordCount).containsExactly(2L);
    assertHolds(table, ids(0, 500, 7, 9));
  }

  @Test
  void writersStaleVectorConflictsWithAConversion() {
    create(3);
    writer.append(rows("a", 0, 500));
    writer.deleteKeys(rows("a", 7, 8), "id");
    RowDelta stale = writer.stageDelete(row -> row.id() == 9);

    assertKeepsRows(table, LITE);

    assertThatThrownBy(stale::commit).isInstanceOf(ValidationException.class);
    assertThat(TableFiles.deletes(table)).hasSize(1);
    assertHolds(table, ids(0, 500, 7));
  }

  @Test
  void equalityDeleteStaysWhenItsTargetIsRewrittenBeforeTheConversion() {
    create(3);
    DataFile large = writer.append(rows("a", 0, 500)).get(0);
    RewriteFiles rewrite = foreignRewrite(large, rows("a", 0, 500));
    writer.deleteKeys(rows("a", 7, 8), "id");

    run(table, LITE, interruptedBy(rewrite::commit));

    assertThat(TableFiles.locations(TableFiles.data(table))).doesNotContain(large.location());
    assertHolds(table, ids(0, 500, 7));
  }

  @Test
  void equalityDeleteDuringAConversionIsLeftForTheNextRun() {
    create(2);
    writer.append(rows("a", 0, 500));
    writer.deleteKeys(rows("a", 7, 8), "id");
    List<DeleteFile> late = new ArrayList<>();

    assertSucceeded(
        run(
            table,
            LITE,
            interruptedBy(() -> late.addAll(writer.deleteKeys(rows("a", 9, 10), "id")))));

    assertThat(TableFiles.locations(TableFiles.equalityDeletes(table)))
        .isEqualTo(TableFiles.locations(late));
    assertHolds(table, ids(0, 500, 7, 9));
  }

  /** Planned now and validated as Spark's rewrite_data_files is. */
  private RewriteFiles foreignRewrite(DataFile input, List<Record> contents) {
    Snapshot planned = theirs.currentSnapshot();
    return WAREHOUSE
        .reopen(table)
        .newRewrite()
        .validateFromSnapshot(planned.snapshotId())
        .dataSequenceNumber(planned.sequenceNumber())
        .deleteFile(input)
        .addFile(writer.files().data(contents).get(0));
  }
}
