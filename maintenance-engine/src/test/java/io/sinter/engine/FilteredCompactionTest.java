package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.RandomTable;
import io.sinter.testing.Rows;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compactions with a {@code where} filter. */
class FilteredCompactionTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  static LongStream seeds() {
    return Seeds.range(1, 6);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void noRowChangesAndFilesThatAScanWouldSkipAreLeftAlone(long seed) throws IOException {
    RandomTable random = new RandomTable(WAREHOUSE.catalog(), WAREHOUSE.newName(), seed);
    Table table = random.grow(8).table();
    table.updateProperties().set("sinter.full.force-repartition", "true").commit();
    for (RunType type : List.of(RunType.LITE, RunType.MEDIUM, RunType.FULL)) {
      random.grow(3);
      String story = "seed " + seed + ", " + type + " after\n" + random;
      List<Long> ids = Rows.ids(table);
      long middle = ids.isEmpty() ? 0 : ids.get(ids.size() / 2);
      List<Map<String, Object>> before = Rows.of(table);
      Set<String> selected = scan(table, Expressions.greaterThanOrEqual("id", middle));
      Set<String> others = scan(table, Expressions.alwaysTrue());
      others.removeAll(selected);

      Outcome outcome =
          run(table, type, "id >= " + middle, seed % 2 == 0 ? 4 : 1000, RunContext.standalone());

      assertThat(outcome.status())
          .as("%s: %s", outcome.reason(), story)
          .isNotEqualTo(Outcome.Status.FAILED);
      assertThat(Rows.of(table)).as(story).isEqualTo(before);
      Set<String> after = scan(table, Expressions.alwaysTrue());
      assertThat(after).as(story).containsAll(others);
      if (type == RunType.FULL) {
        assertThat(after).as(story).noneMatch(selected::contains);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeleteStaysForTheFilesThatAreLeftOut(int version) {
    Table table = WAREHOUSE.table(version);
    List<DataFile> files = appendFragments(table, "a", 0, 4);
    new TableWriter(table)
        .deleteKeys(List.of(rows("a", 5, 6).get(0), rows("a", 35, 36).get(0)), "id");

    Outcome outcome = run(table, RunType.FULL, "id >= 25", 1000, RunContext.standalone());

    assertSucceeded(outcome);
    assertHolds(table, ids(0, 40, 5, 35));
    assertThat(outcome.removed().dataFiles()).isEqualTo(2);
    assertThat(TableFiles.locations(TableFiles.data(table)))
        .containsAll(TableFiles.locations(files.subList(0, 2)));
    assertThat(TableFiles.positionDeletes(table)).isEmpty();
  }

  @Test
  void equalityDeletesLeaveOnlyTheSelectedPartition() {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    appendFragments(table, "a", 0, 2);
    appendFragments(table, "b", 20, 2);
    new TableWriter(table)
        .deleteKeys(List.of(rows("a", 5, 6).get(0), rows("b", 35, 36).get(0)), "id");

    assertSucceeded(run(table, RunType.MEDIUM, "part = 'b'", 1000, RunContext.standalone()));

    assertHolds(table, ids(0, 40, 5, 35));
    assertThat(TableFiles.equalityDeletes(table))
        .map(file -> file.partition().get(0, String.class))
        .containsExactly("a");
    assertThat(TableFiles.data(table)).hasSize(3);
  }

  @Test
  void writerDuringTheRunKeepsItsDeleteAndItsFile() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 4);
    Runnable writer =
        () -> {
          Table other = WAREHOUSE.reopen(table);
          new TableWriter(other).delete(row -> row.id() == 5 || row.id() == 25);
          appendFragments(other, "a", 40, 1);
        };

    assertSucceeded(run(table, RunType.FULL, "id >= 20", 1000, interruptedBy(writer)));

    assertHolds(table, ids(0, 50, 5, 25));
    assertThat(TableFiles.data(table)).hasSize(4);
  }

  @Test
  void filterThatSelectsNoFileSaysSo() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 2);

    assertSkipped(
        run(table, RunType.FULL, "id > 100", 1000, RunContext.standalone()), "matches the filter");
  }

  private static Outcome run(
      Table table, RunType type, String where, int batchFiles, RunContext context) {
    table.refresh();
    Policy policy =
        Policy.of(
            List.of(
                new PolicyLayer("t", table.properties()),
                PolicyLayer.ofRun(Map.of("where", where))));
    return new JobRunner(new SnapshotFilesCache(batchFiles), Compactions.MERGER)
        .run(table, new JobRequest(type, policy, true), CleanupContext.standalone(), context);
  }

  /** The data files of Iceberg's own scan. */
  private static Set<String> scan(Table table, Expression filter) throws IOException {
    table.refresh();
    Set<String> files = new HashSet<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      tasks.forEach(task -> files.add(task.file().location()));
    }
    return files;
  }
}
