package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upsert job goes on with the partition spec that it started with. */
class LaggingUpsertsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private final Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);

  @BeforeEach
  void fill() {
    TestWarehouse.appendFragments(table, "a", 0, 2);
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
  void rowsStayWithinReachOfAJobThatHasBeenIdleSinceBeforeTheChange() {
    upsert(0, 1);
    changeSpec();

    assertKeepsRows(table, RunType.FULL);
    upsert(0, 2);

    assertHolds(table, ids(0, 20));
  }

  @Test
  void rowsStayAfterEveryTraceOfTheJobHasExpired() {
    upsert(0, 1);
    assertKeepsRows(table, RunType.FULL);
    TestWarehouse.appendFragments(table, "a", 20, 1);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    changeSpec();

    assertKeepsRows(table, RunType.FULL);
    upsert(0, 2);

    assertHolds(table, ids(0, 30));
    assertKeepsRows(table, RunType.FULL);
    assertSkipped(Compactions.scheduled(table, RunType.FULL), "sinter.full.force-repartition");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowsStayInATableThatIsSetUpForUpsertsAndHasHadNone(boolean byIdentifier) {
    if (byIdentifier) {
      table.updateSchema().setIdentifierFields("id").commit();
    } else {
      table.updateProperties().set("write.upsert.enabled", "true").commit();
    }
    changeSpec();

    assertKeepsRows(table, RunType.FULL);
    upsert(0, 2);

    assertHolds(table, ids(0, 20));
  }

  @Test
  void jobThatTookTheNewSpecDoesNotSpeakForAnother() {
    upsertAs("idle", 0, 1);
    changeSpec();
    upsertAs("restarted", 1, 20);

    assertKeepsRows(table, RunType.FULL);
    upsertAs("idle", 0, 2);

    assertHolds(table, ids(0, 21));
  }

  @Test
  void rowsMoveIfTheWholeHistoryShowsNoUpsert() {
    new TableWriter(table).delete(row -> row.id() == 1);
    changeSpec();

    assertKeepsRows(table, RunType.FULL);

    assertThat(TableFiles.data(table)).extracting(DataFile::specId).containsOnly(1);
  }

  @Test
  void rowsMoveWhenTheOwnerSaysSoAndADeleteThatThenMissesThemIsReported() {
    upsert(0, 1);
    changeSpec();
    table.updateProperties().set("sinter.full.force-repartition", "true").commit();
    assertKeepsRows(table, RunType.FULL);
    assertThat(TableFiles.data(table)).extracting(DataFile::specId).containsOnly(1);
    upsert(0, 2);
    String missed = TableFiles.equalityDeletes(table).get(0).location();
    List<String> log = new ArrayList<>();

    Compactions.run(table, RunType.LITE, RunContext.standalone().withProgress(log::add));

    assertThat(log).anyMatch(line -> line.contains(missed) && line.contains("partition spec 0"));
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

  private void upsertAs(String operator, int spec, long id) {
    new TableWriter(table)
        .underSpec(spec)
        .stageUpsert(rows("a", id, id + 1), "id")
        .set("flink.operator-id", operator)
        .commit();
  }
}
