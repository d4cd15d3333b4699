package io.sinter.engine.internal.readable;

import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.rows;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.repair.RepairJob;
import io.sinter.engine.internal.storage.ForwardingTableOperations;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg's own reader must find the same rows in the view as in main. */
class ViewKeeperTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  private static final String REF = "sinter_readable";

  @TempDir Path folder;
  private ViewKeeper keeper;
  private RunContext context = RunContext.standalone();

  @BeforeEach
  void newKeeper() {
    keeper = new ViewKeeper(new MemoryBudget(1 << 20), folder);
  }

  @AfterEach
  void closeKeeper() {
    keeper.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void followsUpsertsDeletesCompactionAndRollback(int version) {
    Table table = WAREHOUSE.table(version, SCHEMA, BY_PART, "sinter.small-file-size", "1KB");
    TableWriter writer = new TableWriter(table);
    writer.append(rows("a", 0, 200));
    writer.append(rows("b", 200, 400));
    assertThat(follow(table)).isEqualTo(table.currentSnapshot());

    writer.upsert(rows("a", 190, 210), "id");
    long first = follow(table).snapshotId();
    long beforeDelete = table.currentSnapshot().snapshotId();
    writer.sharingDeleteFiles().delete(row -> row.id() % 7 == 0);
    follow(table);
    writer.upsert(rows("b", 195, 220), "id");
    writer.upsert(rows("a", 0, 5), "id");
    follow(table);
    table.manageSnapshots().rollbackTo(beforeDelete).commit();
    follow(table);
    assertThat(Rows.at(table, first)).isEqualTo(Rows.of(table));

    for (RunType type : List.of(RunType.LITE, RunType.FULL)) {
      Compactions.assertSucceeded(Compactions.run(table, type));
      writer.upsert(rows("a", 3, 9), "id");
      follow(table);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void followsKeysThatAreNullWidenedOrDropped(int version) {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "code", Types.StringType.get()),
            Types.NestedField.optional(3, "price", Types.DecimalType.of(5, 2)),
            Types.NestedField.optional(4, "ratio", Types.FloatType.get()));
    Table table = WAREHOUSE.table(version, schema, PartitionSpec.unpartitioned());
    TableWriter before = new TableWriter(table);
    before.append(
        TableWriter.rows(
            0,
            40,
            n ->
                before.row(
                    n % 9 == 0 ? null : (int) n,
                    n % 4 == 0 ? null : "c" + n % 3,
                    BigDecimal.valueOf(n, 2),
                    n / 2f)));
    before.deleteKeys(
        List.of(before.row(null, "c0"), before.row(8, null), before.row(5, "c0")), "id", "code");
    before.deleteKeys(List.of(before.row(null, null, new BigDecimal("0.11"))), "price");
    before.deleteKeys(List.of(before.row(null, null, null, 1.5f)), "ratio");
    follow(table);

    table
        .updateSchema()
        .updateColumn("id", Types.LongType.get())
        .updateColumn("price", Types.DecimalType.of(30, 2))
        .updateColumn("ratio", Types.DoubleType.get())
        .commit();
    TableWriter after = new TableWriter(table);
    after.deleteKeys(List.of(after.row(10L, "c1")), "id", "code");
    after.deleteKeys(List.of(after.row(null, null, new BigDecimal("0.12"))), "price");
    after.deleteKeys(List.of(after.row(null, null, null, 6.5)), "ratio");
    follow(table);
    assertThat(Rows.of(table)).hasSize(40 - 9);

    table.updateSchema().deleteColumn("code").commit();
    assertThat(keeper.update(WAREHOUSE.reopen(table), context)).isTrue();
    table.refresh();
    assertThat(Rows.at(table, table.snapshot(REF).snapshotId()))
        .hasSize(40 - 9)
        .allMatch(row -> !row.containsKey("code"));
  }

  @Test
  void deleteReachesItsOwnSpecOrEverySpecIfItHasNoPartition() {
    Table table = WAREHOUSE.table(2);
    new TableWriter(table).append(rows("a", 0, 10));
    table.updateSpec().addField("part").commit();
    TableWriter writer = new TableWriter(table);
    writer.append(rows("a", 0, 10));
    writer.append(rows("b", 0, 10));
    writer.deleteKeys(rows("a", 1, 2), "id");
    follow(table);
    writer.underSpec(0).deleteKeys(rows("a", 2, 3), "id");
    follow(table);

    assertThat(Rows.ids(table)).hasSize(30 - 1 - 3);
  }

  @Test
  void upgradeToVersionThreeTurnsAllItsDeletesIntoVectors() {
    Table table = upserted(2);
    new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() == 15);
    follow(table);
    table.updateProperties().set("format-version", "3").commit();
    new TableWriter(table).upsert(rows("a", 12, 13), "id");

    assertThat(deletesOf(table, follow(table)))
        .filteredOn(file -> file.location().contains("sinter-"))
        .isNotEmpty()
        .allMatch(file -> file.format() == FileFormat.PUFFIN);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void commitIsConvertedWithoutReadingOlderFiles(int version) throws IOException {
    Table table = upserted(version);
    follow(table);
    List<Path> older =
        Stream.concat(TableFiles.data(table).stream(), TableFiles.deletes(table).stream())
            .map(file -> Path.of(file.location()))
            .toList();
    new TableWriter(table).upsert(rows("a", 0, 20), "id");

    for (Path file : older) {
      Files.move(file, Path.of(file + ".away"));
    }
    keeper.update(WAREHOUSE.reopen(table), context);
    for (Path file : older) {
      Files.move(Path.of(file + ".away"), file);
    }

    assertSameRows(table);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void writerThatBypassesSinterNeverSeesAConflict(int version) {
    Table table = upserted(version);
    Snapshot next = new TableWriter(table).stageUpsert(rows("a", 0, 3), "id").apply();
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();

    assertThat(keeper.update(WAREHOUSE.reopen(table), context)).isTrue();
    operations.commit(base, TableMetadata.buildFrom(base).setBranchSnapshot(next, "main").build());

    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(next.snapshotId());
    follow(table);
  }

  @Test
  void snapshotThatIsStagedAtTheLastMomentKeepsItsSequenceNumber() {
    Table table = upserted(2);
    AtomicBoolean first = new AtomicBoolean(true);
    Table racing =
        new BaseTable(
            new ForwardingTableOperations(((BaseTable) WAREHOUSE.reopen(table)).operations()) {
              @Override
              public void commit(TableMetadata base, TableMetadata metadata) {
                if (first.getAndSet(false)) {
                  table.newFastAppend().stageOnly().commit();
                }
                super.commit(base, metadata);
              }
            },
            table.name());

    keeper.update(racing, context);

    assertSameRows(table);
    assertThat(FrozenTable.of(table).metadata().lastSequenceNumber()).isEqualTo(3);
  }

  @Test
  void catchesUpUnderTheGateWithAWriterThatIsAlwaysAheadAndLeavesNoFileBehind() {
    Table table = upserted(2);
    context =
        context.withGate(
            attempt -> {
              new TableWriter(table).upsert(rows("a", 0, 4), "id");
              attempt.send(Instant.MAX);
            });

    follow(table);

    assertThat(TableFiles.onDisk(table))
        .filteredOn(file -> !file.endsWith(".json"))
        .isSubsetOf(TableFiles.reachable(table));
  }

  @Test
  void copyUsesNoFileOfOneThatSomebodyHasExpired() {
    Table table = upserted(2);
    new TableWriter(table).upsert(rows("a", 0, 20), "id");
    follow(table);
    table.manageSnapshots().removeTag(REF).commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    new TableWriter(table).upsert(rows("a", 0, 1), "id");

    follow(table);
  }

  @Test
  void expiryTakesReplacedCopiesEarlyAndKeepsTheTaggedOne() {
    Table table = upserted(2, "history.expire.max-ref-age-ms", "1");
    long old = follow(table).snapshotId();
    new TableWriter(table).upsert(rows("a", 0, 4), "id");
    follow(table);

    Cleanups.of(table).after(Duration.ofMinutes(9)).run(RunType.EXPIRE);
    assertThat(table.snapshots()).hasSize(5);
    Cleanups.of(table).after(Duration.ofMinutes(11)).run(RunType.EXPIRE);
    assertThat(table.snapshots()).hasSize(4).noneMatch(snapshot -> snapshot.snapshotId() == old);

    new TableWriter(table).upsert(rows("a", 0, 9), "id");
    List<Map<String, Object>> shown = Rows.at(table, table.snapshot(REF).snapshotId());
    Compactions.run(table, RunType.FULL);
    Cleanups.of(table).expireAll();
    assertThat(table.snapshots()).hasSize(2);
    assertThat(Rows.at(table, table.snapshot(REF).snapshotId())).isEqualTo(shown);
  }

  @Test
  void fileThatIsListedAgainAfterADeleteIsRefused() {
    Table table = upserted(2);
    long shown = follow(table).snapshotId();
    DataFile first =
        TableFiles.data(table).stream()
            .filter(file -> file.recordCount() == 20)
            .findAny()
            .orElseThrow();
    table.newFastAppend().appendFile(first).commit();

    assertThatThrownBy(() -> follow(table)).hasMessageContaining("more than once");
    assertThat(WAREHOUSE.reopen(table).snapshot(REF).snapshotId()).isEqualTo(shown);
  }

  @Test
  void anotherTablesFileIsNotRead() {
    Table table = upserted(2);
    context =
        context.withOwnership(
            (any, files) -> Map.of(files.iterator().next(), "it belongs to another"));

    assertThatThrownBy(() -> follow(table)).hasMessageContaining("it belongs to another");
  }

  @Test
  void tableThatDoesNotFitIsRefusedAndRecoversOnceItDoes() {
    Table table = upserted(2);
    long small = table.currentSnapshot().snapshotId();
    AppendFiles append = table.newFastAppend();
    DataFile model = TableFiles.data(table).get(0);
    IntStream.range(0, 2000)
        .forEach(
            n ->
                append.appendFile(
                    DataFiles.builder(table.spec()).copy(model).withPath("/none/" + n).build()));
    append.commit();

    assertThatThrownBy(() -> keeper.update(table, context)).hasMessageContaining("larger heap");
    table.manageSnapshots().rollbackTo(small).commit();
    follow(table);
  }

  @Test
  void rowsFromBeforeAnUpgradeGetNoIdsThatMainLacks() {
    Table table = upserted(2);
    table.updateProperties().set("format-version", "3").commit();

    Snapshot view = follow(table);

    assertThat(Rows.located(table, view.snapshotId())).allMatch(row -> row.rowId() == null);
    new TableWriter(table).upsert(rows("a", 0, 2), "id");
    follow(table);
  }

  @Test
  void viewIsCurrentOnceMainIsSetToIt() {
    Table table = upserted(2);
    long copy = follow(table).snapshotId();

    table.manageSnapshots().setCurrentSnapshot(copy).commit();

    assertThat(keeper.update(WAREHOUSE.reopen(table), context)).isFalse();
    assertThat(ReadableView.of(FrozenTable.of(table).metadata()).orElseThrow().behindSince())
        .isNull();
    new TableWriter(table).upsert(rows("a", 0, 2), "id");
    follow(table);
  }

  @Test
  void lagStartsWithTheCommitOfASlowTransaction() {
    Table table = upserted(2);
    follow(table);
    Transaction slow = table.newTransaction();
    new TableWriter(slow.table()).upsert(rows("a", 0, 2), "id");
    long made = slow.table().currentSnapshot().timestampMillis();
    await().until(() -> System.currentTimeMillis() > made + 50);

    slow.commitTransaction();

    table.refresh();
    assertThat(ReadableView.of(FrozenTable.of(table).metadata()).orElseThrow().behindSince())
        .isAfter(Instant.ofEpochMilli(made + 50));
  }

  @Test
  void branchOfThatNameIsNeitherMovedNorRemoved() {
    Table table = upserted(2);
    table.manageSnapshots().createBranch(REF).commit();

    assertThatThrownBy(() -> follow(table)).hasMessageContaining("Rename or drop it");
    assertThat(ViewKeeper.remove(table, context)).isFalse();
  }

  @Test
  void followsARepairOfAnEntry() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    DataFile file = writer.files().data(rows("a", 0, 20)).get(0);
    table
        .newAppend()
        .appendFile(DataFiles.builder(table.spec()).copy(file).withRecordCount(5).build())
        .commit();
    keeper.update(WAREHOUSE.reopen(table), context);

    Compactions.assertSucceeded(Cleanups.of(table).run(RepairJob.TYPE));
    writer.upsert(rows("a", 10, 15), "id");

    follow(table);
  }

  private static Table upserted(int version, String... properties) {
    Table table = WAREHOUSE.table(version, properties);
    new TableWriter(table).append(rows("a", 0, 20));
    new TableWriter(table).upsert(rows("a", 5, 10), "id");
    return table;
  }

  private Snapshot follow(Table table) {
    assertThat(keeper.update(WAREHOUSE.reopen(table), context)).isTrue();
    assertThat(keeper.update(WAREHOUSE.reopen(table), context)).isFalse();
    return assertSameRows(table);
  }

  private static Snapshot assertSameRows(Table table) {
    table.refresh();
    Snapshot view = table.snapshot(REF);
    assertThat(deletesOf(table, view))
        .noneMatch(file -> file.content() == FileContent.EQUALITY_DELETES);
    assertThat(describe(Rows.located(table, view.snapshotId())))
        .isEqualTo(describe(Rows.located(table)));
    return view;
  }

  /** An upsert can write the values that it replaces, so rows are told apart by their places. */
  private static Set<String> describe(List<Row> rows) {
    return rows.stream()
        .map(row -> row.position().file().location() + " " + row.values() + " " + row.rowId())
        .collect(toSet());
  }

  private static List<DeleteFile> deletesOf(Table table, Snapshot snapshot) {
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false)
          .flatMap(task -> task.deletes().stream())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
