package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.DroppedColumns.drop;
import static io.sinter.engine.DroppedColumns.filled;
import static io.sinter.engine.DroppedColumns.idsAfter;
import static io.sinter.engine.DroppedColumns.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.DroppedColumns.Deletes;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.health.HealthReader;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DroppedPartitionColumnTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  static Stream<Arguments> jobsAndDeletes() {
    List<Arguments> cases = new ArrayList<>();
    for (int version = 1; version <= 3; version++) {
      for (Deletes deletes :
          version == 1 ? List.of(Deletes.NONE) : List.of(Deletes.EQUALITY, Deletes.POSITIONS)) {
        for (RunType job : DroppedColumns.JOBS) {
          cases.add(Arguments.of(job, version, deletes));
        }
      }
    }
    return cases.stream();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void filesUnderAVoidFieldOfADroppedColumnAreMerged(boolean forgotten) {
    Table table = DroppedColumns.table(WAREHOUSE, 1, Deletes.NONE);
    Table source = WAREHOUSE.table(1, table.schema(), PartitionSpec.unpartitioned());
    for (long id = 100; id < 103; id++) {
      DataFile file = new TableWriter(source).append(new TableWriter(source).row(id)).get(0);
      table.newFastAppend().appendFile(DataFiles.builder(table.spec()).copy(file).build()).commit();
    }
    if (forgotten) {
      DroppedColumns.forgetOldSchemas(table);
    }

    assertKeepsRows(table, RunType.MEDIUM);

    assertThat(TableFiles.data(table)).filteredOn(each -> each.specId() == 1).hasSize(1);
  }

  @ParameterizedTest
  @MethodSource("jobsAndDeletes")
  @Tag("slow")
  void jobKeepsRowsAndPartitionValues(RunType job, int version, Deletes deletes) {
    Table table = DroppedColumns.table(WAREHOUSE, version, deletes);

    assertSucceeded(run(table, job));
    assertSucceeded(Cleanups.of(table).expireAll());

    assertHolds(table, idsAfter(job, deletes));
    if (job != RunType.FULL) {
      assertThat(partitions(table)).containsOnly("a", "b");
    }
  }

  @ParameterizedTest
  @MethodSource("io.sinter.engine.PartitionValues#all")
  @Tag("slow")
  void typeComesFromManifestsOnceNoSchemaHasTheColumn(PartitionValues column) {
    List<Object> values = column.values();
    Table table = filled(WAREHOUSE, 2, Deletes.NONE, column.type(), values.get(0), values.get(1));
    drop(table);
    DroppedColumns.forgetOldSchemas(table);
    List<Object> before = partitions(table);

    assertSucceeded(run(table, RunType.MANIFESTS));
    assertKeepsRows(table, RunType.LITE);

    assertThat(partitions(table)).doesNotContainNull().hasSameElementsAs(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletesStillFindTheirFilesWhenTheColumnWasWidenedFirst(boolean forgotten) {
    Table table = filled(WAREHOUSE, 2, Deletes.EQUALITY, Types.IntegerType.get(), -1, 2);
    new TableWriter(table).deleteKeys(List.of(new TableWriter(table).row(6L, null, -1)), "id");
    table.updateSchema().updateColumn("part", Types.LongType.get()).commit();
    drop(table);
    if (forgotten) {
      DroppedColumns.forgetOldSchemas(table);
    }

    // It writes the one partition's manifest anew, and has no cause to touch the deletes.
    assertSucceeded(run(table, RunType.RETENTION));

    assertHolds(table, TestWarehouse.ids(0, 99, 4, 5, 6, 96));
  }

  @Test
  void deletesApplyAcrossAWideningThatCameBetweenThemAndTheirRows() {
    Table table = filled(WAREHOUSE, 2, Deletes.NONE, Types.FloatType.get(), 0.1f, 2f);
    table.updateSchema().updateColumn("part", Types.DoubleType.get()).commit();
    TableWriter writer = new TableWriter(table);
    writer.deleteKeys(List.of(writer.row(6L, null, (double) 0.1f)), "id");
    assertHolds(table, TestWarehouse.ids(0, 100, 6));
    drop(table);
    DroppedColumns.forgetOldSchemas(table);

    assertSucceeded(run(table, RunType.LITE));

    assertHolds(table, TestWarehouse.ids(0, 100, 6));
  }

  @ParameterizedTest
  @ValueSource(strings = {"manifests", "medium", "full"})
  void valuesThatAnotherWriterHasTurnedToNullStayNull(RunType job) {
    Table table = DroppedColumns.table(WAREHOUSE, 2, Deletes.EQUALITY);
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(100L));
    writer.append(writer.row(101L));
    DroppedColumns.forgetOldSchemas(table);
    assertThat(partitions(table)).containsOnlyNulls();
    List<Long> before = Rows.ids(table);

    assertSucceeded(run(table, job));

    assertHolds(table, before);
  }

  @Test
  void newColumnOfTheSameNameGetsNoneOfTheOldValues() {
    Table table = DroppedColumns.table(WAREHOUSE, 2, Deletes.EQUALITY);
    table.updateSchema().addColumn("part", Types.IntegerType.get()).commit();

    assertSucceeded(run(table, RunType.MANIFESTS));
    assertKeepsRows(table, RunType.LITE);

    assertHolds(table, idsAfter(RunType.LITE, Deletes.EQUALITY));
    assertThat(partitions(table)).containsOnly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncate", "bucket", "day"})
  void otherTransformsKeepTheirValuesOnceNoSchemaHasTheColumn(String transform) {
    Table table =
        switch (transform) {
          case "truncate" ->
              filled(
                  WAREHOUSE,
                  2,
                  Deletes.EQUALITY,
                  Types.StringType.get(),
                  spec -> spec.truncate("part", 1),
                  "ax",
                  "bx");
          case "bucket" ->
              filled(
                  WAREHOUSE,
                  2,
                  Deletes.EQUALITY,
                  Types.StringType.get(),
                  spec -> spec.bucket("part", 99),
                  "a",
                  "b");
          default ->
              filled(
                  WAREHOUSE,
                  2,
                  Deletes.EQUALITY,
                  Types.DateType.get(),
                  spec -> spec.day("part"),
                  LocalDate.EPOCH,
                  LocalDate.of(2026, 1, 1));
        };
    List<Object> before = partitions(table);
    drop(table);
    DroppedColumns.forgetOldSchemas(table);

    assertSucceeded(run(table, RunType.MANIFESTS));
    assertKeepsRows(table, RunType.LITE);

    assertHolds(table, idsAfter(RunType.LITE, Deletes.EQUALITY));
    assertThat(partitions(table)).hasSameElementsAs(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void renamedFieldAndWidenedColumnKeepTheirValues(int version) {
    Table table = filled(WAREHOUSE, version, Deletes.NONE, Types.IntegerType.get(), -1, 2);
    table.updateSpec().renameField("part", "a part").commit();
    table.updateSchema().updateColumn("part", Types.LongType.get()).commit();

    assertSucceeded(run(table, RunType.MANIFESTS));
    assertKeepsRows(table, RunType.LITE);

    assertThat(partitions(table)).containsOnly(-1L, 2L);
  }

  @Test
  void statisticsOfDroppedAndWidenedColumnsSurviveAManifestRewrite() throws Exception {
    Table table = filled(WAREHOUSE, 2, Deletes.NONE, Types.IntegerType.get(), -1, 2);
    table.updateSchema().updateColumn("part", Types.LongType.get()).deleteColumn("day").commit();
    Map<String, List<?>> before = statistics(table);

    assertSucceeded(run(table, RunType.MANIFESTS));

    assertThat(statistics(table)).isEqualTo(before);
  }

  @Test
  void healthNamesPartitionsInTheTypeThatTheColumnHad() {
    Table table =
        filled(
            WAREHOUSE,
            2,
            Deletes.NONE,
            Types.DateType.get(),
            LocalDate.EPOCH,
            LocalDate.of(2026, 1, 1));
    drop(table);

    TableHealth health =
        new HealthReader(new SnapshotFilesCache())
            .read(FrozenTable.of(table), Policy.of(table).fileSizes());

    assertThat(health.worstPartitions())
        .extracting(TableHealth.PartitionHealth::partition)
        .containsOnly("part=1970-01-01", "part=2026-01-01");
  }

  private static List<Object> partitions(Table table) {
    return TableFiles.data(table).stream()
        .map(file -> file.partition().get(0, Object.class))
        .toList();
  }

  private static Map<String, List<?>> statistics(Table table) throws Exception {
    table.refresh();
    Map<String, List<?>> statistics = new TreeMap<>();
    try (var tasks = table.newScan().includeColumnStats().planFiles()) {
      tasks.forEach(
          task ->
              statistics.put(
                  task.file().location(),
                  List.of(
                      Map.copyOf(task.file().nullValueCounts()),
                      Map.copyOf(task.file().lowerBounds()),
                      Map.copyOf(task.file().upperBounds()))));
    }
    return statistics;
  }
}
