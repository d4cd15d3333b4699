package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.junit.jupiter.api.Test;

/** Tables that look as they do on Nessie: only the newest snapshot is there, and all files are. */
class HiddenHistoryTest extends SharedTable {
  private final List<String> log = new ArrayList<>();

  @Test
  void rewriteLandsOnASnapshotThatHidesTheOneItWasPlannedOn() {
    createHidden();

    assertSucceeded(
        run(
            table,
            FULL,
            meanwhile(
                () -> {
                  writer.append(rows("a", 30, 40));
                  writer.delete(row -> row.id() == 4);
                  writer.deleteKeys(rows("a", 15, 16), "id");
                })));

    assertThat(log).noneMatch(line -> line.contains("discarded"));
    assertHolds(table, ids(0, 40, 4, 15));
    assertThat(TableFiles.data(table)).hasSize(2);
  }

  @Test
  void rewriteIsDiscardedIfARollbackBringsAColumnBack() {
    createHidden();
    List<Map<String, Object>> before = Rows.of(theirs);
    theirs.updateSchema().deleteColumn("text").commit();
    TableOperations operations = ((HasTableOperations) theirs).operations();

    run(
        table,
        FULL,
        meanwhile(
            () -> {
              TableMetadata base = operations.current();
              operations.commit(base, TableMetadata.buildFrom(base).setCurrentSchema(0).build());
              theirs.newAppend().commit();
            }));

    assertThat(log).anyMatch(line -> line.contains("discarded because the table was rolled back"));
    assertThat(Rows.of(table)).isEqualTo(before);
  }

  @Test
  void snapshotTakesOverAWritersProgressOnlyWhereItHidesIt() {
    for (boolean hidden : List.of(true, false)) {
      createHidden();
      if (!hidden) {
        theirs.updateProperties().remove("nessie.commit.id").commit();
      }
      theirs.newAppend().set("ingest.offset", "17").set("app-id", "theirs").commit();
      if (hidden) {
        hideHistory();
      }

      assertSucceeded(run(table, FULL));

      Map<String, String> summary = table.currentSnapshot().summary();
      assertThat(summary.get("ingest.offset")).isEqualTo(hidden ? "17" : null);
      assertThat(summary).doesNotContainKey("app-id").containsEntry("deleted-data-files", "3");
    }
  }

  private void createHidden() {
    create(2);
    appendFragments(theirs, "a", 0, 3);
    theirs.updateProperties().set("nessie.commit.id", "1").commit();
    hideHistory();
  }

  private RunContext meanwhile(Runnable writes) {
    return interruptedBy(
            () -> {
              writes.run();
              hideHistory();
            })
        .withProgress(log::add);
  }

  private void hideHistory() {
    theirs
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
  }
}
