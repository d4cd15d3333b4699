package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Warehouse.ids;
import static io.sinter.engine.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.policy.RunType;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An upsert job goes on with the partition spec that it started with. */
class LaggingUpsertsTest {
  @RegisterExtension static final Warehouse WAREHOUSE = Warehouse.local();

  private final Table table = WAREHOUSE.table(2, Warehouse.SCHEMA, Warehouse.BY_PART);

  @BeforeEach
  void fill() {
    Warehouse.appendFragments(table, "a", 0, 2);
  }

  @Test
  void rowsStayWithinReachOfAJobThatKeepsTheOldSpec() {
    changeSpec();
    upsert(0, 1);

    assertKeepsRows(table, RunType.FULL);
    assertThat(TableFiles.deletes(table)).isEmpty();
    upsert(0, 2);
    assertKeepsRows(table, RunType.FULL);
    assertKeepsRows(table, RunType.FULL);
    upsert(0, 3);

    assertHolds(table, ids(0, 20));
  }

  @Test
  void upsertsFromBeforeTheChangeHoldNothingBack() {
    upsert(0, 1);
    changeSpec();

    assertKeepsRows(table, RunType.FULL);

    assertThat(TableFiles.data(table)).extracting(DataFile::specId).containsOnly(1);
  }

  @Test
  void rowsMoveOnceTheJobHasTakenTheNewSpec() {
    changeSpec();
    upsert(0, 1);
    upsert(1, 20);

    assertKeepsRows(table, RunType.FULL);

    assertThat(TableFiles.data(table)).extracting(DataFile::specId).containsOnly(1);
  }

  private void changeSpec() {
    table.updateSpec().addField(Expressions.bucket("id", 2)).commit();
  }

  private void upsert(int spec, long id) {
    new TableWriter(table).underSpec(spec).upsert(rows("a", id, id + 1), "id");
  }
}
