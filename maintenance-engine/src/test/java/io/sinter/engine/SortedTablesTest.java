package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.scheduled;
import static io.sinter.engine.RowOrderAssertions.assertSorted;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.api.RunType.MEDIUM;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.compaction.RemoteGroupRewriter;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.CompactionPlanner;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class SortedTablesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  private static final String SORTED = "Every partition is sorted already";

  private final List<String> log = new ArrayList<>();

  @Test
  void fullSortsAPartitionOfManyTargetSizesOnceAndLeavesIt() {
    Table table = byText("sinter.target-file-size", "16KB");
    for (int file = 0; file < 8; file++) {
      new TableWriter(table).append(rows("a", file * 1000L, file * 1000L + 1000));
    }

    Outcome outcome = assertKeepsRows(table, FULL);

    assertSorted(table);
    assertThat(outcome.added().dataFiles())
        .isEqualTo(TableFiles.data(table).size())
        .isGreaterThan(8);
    assertThat(TableFiles.data(table)).allMatch(file -> file.fileSizeInBytes() < 24 << 10);
    assertSkipped(scheduled(table, FULL), SORTED);
    assertSkipped(run(table, FULL), SORTED);
  }

  @Test
  void scheduledFullSortsALoneFileAndAgainWhenTheOrderChanges() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    assertSucceeded(run(table, FULL));

    table.replaceSortOrder().asc("text").commit();
    assertSucceeded(scheduled(table, FULL));
    assertSorted(table);

    table.replaceSortOrder().desc("text").commit();
    assertSucceeded(scheduled(table, FULL));
    assertSorted(table);

    table.updateProperties().set("sinter.layout", "zorder(id,text)").commit();
    assertSucceeded(scheduled(table, FULL));
    RowOrderAssertions.assertZOrdered(table, Rows.located(table), List.of("id", "text"));
    assertSkipped(scheduled(table, FULL), SORTED);
  }

  @Test
  void personsFullAppliesNewWritePropertiesToASortedPartition() {
    Table table = byText();
    appendFragments(table, "a", 0, 3);
    assertSucceeded(run(table, FULL));

    table.updateProperties().set("write.parquet.compression-codec", "gzip").commit();

    assertSkipped(scheduled(table, FULL), SORTED);
    assertKeepsRows(table, FULL);
    assertSkipped(run(table, FULL), SORTED);
  }

  @Test
  void scheduledFullSortsOnlyThePartitionThatGainedEnoughFiles() {
    Table table = byText();
    appendFragments(table, "a", 0, 2);
    appendFragments(table, "b", 20, 2);
    assertSucceeded(run(table, FULL));
    appendFragments(table, "a", 40, 1);
    assertSkipped(scheduled(table, FULL), "sinter.full.min-files");

    appendFragments(table, "a", 50, 1);

    assertThat(scheduled(table, FULL).removed().dataFiles()).isEqualTo(3);
    assertSorted(table);
  }

  @Test
  void liteMergesWithoutSortingAndLeavesSortedFilesWhichMediumSortsIn() {
    Table table = byText();
    appendFragments(table, "a", 0, 2);
    assertSucceeded(run(table, FULL));
    String sorted = TableFiles.data(table).get(0).location();
    appendFragments(table, "a", 20, 5);

    assertKeepsRows(table, LITE);

    assertThat(TableFiles.locations(TableFiles.data(table))).contains(sorted);
    assertThat(TableFiles.data(table)).map(DataFile::sortOrderId).containsExactlyInAnyOrder(0, 1);

    assertKeepsRows(table, MEDIUM);

    assertThat(TableFiles.data(table)).hasSize(1);
    assertSorted(table);
  }

  @Test
  void layoutNoneKeepsTheOrderOfArrival() {
    Table table = byText("sinter.layout", "none");
    appendFragments(table, "a", 0, 3);

    assertKeepsRows(table, FULL);

    assertThat(Rows.located(table)).map(Row::id).isEqualTo(ids(0, 30));
    assertThat(TableFiles.data(table)).map(DataFile::sortOrderId).containsExactly(0);
  }

  @Test
  void rowsOfAnOldSpecAreSortedInWithAPartitionThatNeededNoWork() {
    Table table = WAREHOUSE.table(2, "sinter.publish.row-map-age", "1ms");
    table.replaceSortOrder().asc("text").commit();
    int old = table.spec().specId();
    table.updateSpec().addField("part").commit();
    appendFragments(table, "a", 0, 2);
    appendFragments(table, "b", 20, 2);
    assertSucceeded(run(table, FULL));
    Set<String> before = TableFiles.locations(TableFiles.data(table));
    new TableWriter(table).underSpec(old).append(rows("a", 40, 50));

    assertSucceeded(scheduled(table, FULL));

    assertHolds(table, ids(0, 50));
    assertSorted(table);
    assertThat(TableFiles.data(table))
        .hasSize(2)
        .filteredOn(file -> before.contains(file.location()))
        .hasSize(1);
  }

  @Test
  void partitionOfMoreFilesThanARunMayTakeIsMergedUntilItCanBeSorted() {
    Table table = byText("sinter.max-input-files", "4");
    appendFragments(table, "a", 0, 6);

    assertSucceeded(run(table, FULL, RunContext.standalone().withProgress(log::add)));
    assertThat(log)
        .anyMatch(
            line ->
                line.startsWith(
                    "1 partition cannot be sorted, because a sort needs more input files"));
    assertThat(TableFiles.data(table)).hasSize(3);

    assertKeepsRows(table, FULL);
    assertSorted(table);
  }

  @Test
  void fullThatIsTriedAgainLeavesWhatItHadSorted() {
    Table table = byText();
    appendFragments(table, "a", 0, 2);
    assertSucceeded(run(table, FULL));
    JobRequest again =
        new JobRequest(FULL, Policy.of(table), true)
            .withPublished(TableFiles.locations(TableFiles.data(table)));
    appendFragments(table, "a", 20, 3);

    assertThat(
            CompactionPlanner.preview(
                    new SnapshotFilesCache().ofHead(FrozenTable.of(table)), again, Instant.now())
                .verdict())
        .isEqualTo(Preview.Verdict.NOTHING);
  }

  @Test
  void deletesThatLandMeanwhileAndALaterPassLeaveTheOrderAlone() {
    Table table = byText("sinter.target-file-size", "8KB");
    new TableWriter(table).append(rows("a", 0, 2000));
    Table writers = WAREHOUSE.reopen(table);

    Outcome outcome =
        run(
            table,
            FULL,
            Compactions.interruptedBy(
                () -> new TableWriter(writers).delete(row -> row.id() >= 1000)));

    assertSucceeded(outcome);
    assertThat(outcome.removed().dataFiles()).isEqualTo(1);
    assertHolds(table, ids(0, 1000));
    assertSorted(table);
  }

  @Test
  void groupThatIsSortedElsewhereKeepsItsOrderIdAndItsRowMap() {
    Table table = byText("sinter.target-file-size", "8KB");
    new TableWriter(table).append(rows("a", 0, 2000));
    Table writers = WAREHOUSE.reopen(table);
    RunContext context =
        Compactions.interruptedBy(() -> new TableWriter(writers).delete(row -> row.id() >= 1000));
    JobRequest request = new JobRequest(FULL, Policy.of(table), true);
    GroupExecutor elsewhere =
        (version, batch, here, checkpoint) ->
            siteOf(table, version)
                .rewrite(batch, request, context.journal()::recordNewFiles, checkpoint)
                .stream()
                .map(staged -> Json.read(Json.write(staged), StagedWork.class))
                .toList();

    assertSucceeded(run(table, FULL, context.withExecutor(elsewhere, Runnable::run)));

    assertHolds(table, ids(0, 1000));
    assertSorted(table);
  }

  @Test
  void workerThatSeesAnotherSortOrderThanThePlanRefusesTheGroup() {
    Table table = byText();
    appendFragments(table, "a", 0, 2);
    table.refresh();
    GroupExecutor.TableVersion planned =
        GroupExecutor.TableVersion.of(FrozenTable.of(table), table.currentSnapshot().snapshotId());

    table.replaceSortOrder().desc("id").commit();

    assertThatThrownBy(() -> siteOf(table, planned))
        .hasMessageContaining("differs from the one that the run was planned on");
  }

  @Test
  void partitionWithNoLiveRowGoes() {
    Table table = byText("sinter.layout", "zorder(id,text)");
    appendFragments(table, "a", 0, 2);
    new TableWriter(table).delete(row -> true);

    assertSucceeded(run(table, FULL));

    assertThat(TableFiles.data(table)).isEmpty();
  }

  @Test
  void unknownColumnStopsMediumAndFullByNameAndLiteGoesOn() {
    Table table = byText("sinter.layout", "zorder(id, txet)");
    appendFragments(table, "a", 0, 3);

    assertSkipped(
        run(table, FULL), "sinter.layout of " + table.name() + ": \"txet\" is not a column");
    assertSkipped(run(table, MEDIUM), "\"txet\" is not a column");
    assertKeepsRows(table, LITE);
  }

  @Test
  void sortOrderWithAnUnknownTransformIsIgnoredWithAWarning() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    var operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    String order =
        """
        {"order-id": 1, "fields": [
          {"transform": "soundex", "source-id": 3, "direction": "asc", "null-order": "nulls-first"}]}""";
    operations.commit(base, base.replaceSortOrder(SortOrderParser.fromJson(table.schema(), order)));

    assertSucceeded(run(table, FULL, RunContext.standalone().withProgress(log::add)));

    assertThat(log).anyMatch(line -> line.contains("applies soundex to text"));
    assertThat(TableFiles.data(table)).map(DataFile::sortOrderId).containsExactly(0);
    assertHolds(table, ids(0, 30));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sort", "zorder(inner.rank, id)"})
  void tableWithVariantsIsSortedAndKeepsItsLineage(String layout) {
    Types.StructType inner =
        Types.StructType.of(
            optional(4, "any", Types.VariantType.get()),
            optional(5, "rank", Types.IntegerType.get()));
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "inner", inner),
            optional(3, "text", Types.StringType.get()));
    Table table =
        WAREHOUSE.table(
            3,
            schema,
            PartitionSpec.unpartitioned(),
            "sinter.layout",
            layout,
            "sinter.target-file-size",
            "16KB");
    table.replaceSortOrder().desc("inner.rank").commit();
    TableWriter writer = new TableWriter(table);
    Record blank = GenericRecord.create(inner);
    writer.append(
        TableWriter.rows(
            0,
            6000,
            id ->
                writer.row(
                    id,
                    id % 10 == 0
                        ? null
                        : blank.copy(
                            "any",
                            Variant.of(Variants.emptyMetadata(), Variants.of("v" + id)),
                            "rank",
                            (int) (id * 37 % 101)),
                    "x".repeat(100))));
    Table writers = WAREHOUSE.reopen(table);

    try (ColumnarMerger merger = new ColumnarMerger(1, 1 << 20)) {
      Outcome outcome =
          new JobRunner(merger)
              .run(
                  table,
                  new JobRequest(FULL, Policy.of(table), true),
                  CleanupContext.standalone(),
                  Compactions.interruptedBy(
                      () -> new TableWriter(writers).delete(row -> row.id() % 1000 == 7)));
      assertSucceeded(outcome);
      assertThat(outcome.inputBytesByPath()).containsOnlyKeys("columnar");
    }

    assertHolds(table, ids(0, 6000, 7, 1007, 2007, 3007, 4007, 5007));
    List<Row> rows = Rows.located(table);
    for (Row row : rows) {
      assertThat(List.of(row.rowId(), row.lastUpdated())).containsExactly(row.id(), 1L);
      Record struct = (Record) row.record().getField("inner");
      assertThat(struct == null ? null : ((Variant) struct.get(0)).value().asPrimitive().get())
          .isEqualTo(row.id() % 10 == 0 ? null : "v" + row.id());
    }
    if (layout.equals("sort")) {
      assertSorted(table);
    } else {
      RowOrderAssertions.assertZOrdered(table, rows, List.of("inner.rank", "id"));
    }
  }

  @Test
  void zOrderOfSmallIntegersAndSkewedStringsLetsEitherPruneFourFifthsOfTheFiles()
      throws IOException {
    Schema schema =
        new Schema(
            required(1, "shop", Types.IntegerType.get()),
            required(2, "page", Types.StringType.get()),
            required(3, "id", Types.LongType.get()));
    Table table =
        WAREHOUSE.table(
            2,
            schema,
            PartitionSpec.unpartitioned(),
            "sinter.layout",
            "zorder(shop, page)",
            "sinter.target-file-size",
            "6KB",
            "write.metadata.metrics.column.page",
            "full");
    Random random = new Random(1);
    TableWriter writer = new TableWriter(table);
    List<Record> rows =
        TableWriter.rows(
            0,
            60_000,
            id ->
                writer.row(
                    random.nextInt(200),
                    "https://example.org/catalogue/%06d"
                        .formatted((int) Math.exp(4 + 9 * random.nextDouble())),
                    random.nextLong()));
    writer.append(rows);

    assertSucceeded(run(table, FULL));

    int files = TableFiles.data(table).size();
    for (String column : List.of("shop", "page")) {
      long opened = 0;
      for (Record row : rows.subList(0, 20)) {
        opened += filesFor(table, Expressions.equal(column, row.getField(column)));
      }

      assertThat(opened / 20.0).as("of %d files, by %s", files, column).isBetween(1.0, files / 5.0);
    }
  }

  private static RemoteGroupRewriter siteOf(Table table, GroupExecutor.TableVersion version) {
    return new RemoteGroupRewriter(
        WAREHOUSE.reopen(table), version, new JobRunner(Compactions.MERGER));
  }

  private static long filesFor(Table table, Expression filter) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).count();
    }
  }

  private static Table byText(String... properties) {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART, properties);
    table.replaceSortOrder().asc("text").commit();
    return table;
  }
}
