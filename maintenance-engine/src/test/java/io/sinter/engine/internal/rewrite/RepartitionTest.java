package io.sinter.engine.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class RepartitionTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private final List<Path> created = new ArrayList<>();
  private long mostOpen;

  @ParameterizedTest
  @ValueSource(longs = {1, 4, 1024})
  @Tag("slow")
  void oneFileIsOpenAtATimeWhateverTheBudget(long megabytes) {
    List<DataFile> outputs = rewrite(task(400, 20, () -> {}), megabytes << 20);

    assertThat(mostOpen).isEqualTo(1);
    assertThat(outputs.stream().map(PartitionId::of)).hasSize(20).doesNotHaveDuplicates();
    assertThat(outputs.stream().mapToLong(DataFile::recordCount).sum()).isEqualTo(400);
  }

  @Test
  @Tag("slow")
  void rowGroupsAreCutShortOnlyWhereTheBudgetCannotHoldOne() {
    MergeTask task = task(120_000, 2, () -> {});

    assertThat(rewrite(task, 1 << 20))
        .hasSize(2)
        .allMatch(file -> file.fileSizeInBytes() / file.splitOffsets().size() < 512 << 10);
    assertThat(rewrite(task, 64 << 20))
        .hasSize(2)
        .allMatch(file -> file.fileSizeInBytes() > 1 << 20 && file.splitOffsets().size() == 1);
  }

  @Test
  void writesNothingWhileOthersHoldTheBudget() {
    AtomicInteger checkpoints = new AtomicInteger();
    Runnable impatient =
        () -> {
          if (checkpoints.incrementAndGet() > 4) {
            throw new CancellationException("stop");
          }
        };
    MergeTask task = task(10, 1, impatient);

    try (ColumnarMerger merger = new ColumnarMerger(1, 1 << 20);
        MemoryBudget.Lease all = merger.memory().reserve(Long.MAX_VALUE, () -> {})) {
      assertThatThrownBy(() -> rewrite(task, merger)).isInstanceOf(CancellationException.class);
    }
    assertThat(created).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void partitionColumnMayComeFromTheManifestOrBeMissing(FileFormat format) {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    new TableWriter(table).inFormat(format).append(TestWarehouse.rows("ab", 0, 10));
    table.updateSchema().addColumn("added", Types.IntegerType.get()).commit();
    table
        .updateSpec()
        .removeField("part")
        .addField(Expressions.truncate("part", 1))
        .addField("added")
        .commit();

    Compactions.assertKeepsRows(table, RunType.FULL);

    assertThat(TableFiles.data(table))
        .extracting(file -> PartitionId.of(file).path(table))
        .containsExactly("part_trunc_1=a/added=null");
  }

  @Test
  void fileWithANullStructStaysOutOfAnIdentityPartitionInThatStruct() {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(
                2,
                "place",
                Types.StructType.of(
                    Types.NestedField.optional(3, "zone", Types.IntegerType.get()))));
    Table table = WAREHOUSE.table(2, schema, PartitionSpec.unpartitioned());
    TableWriter writer = new TableWriter(table);
    Record noZone = GenericRecord.create(table.schema().findType("place").asStructType());
    writer.append(writer.row(0L, noZone), writer.row(1L, noZone.copy("zone", 4)));
    DataFile stays = writer.append(writer.row(2L, null)).get(0);
    table.updateSpec().addField("place.zone").commit();

    assertThat(Compactions.assertKeepsRows(table, RunType.FULL).reason())
        .contains(stays.location(), "place.zone");

    assertThat(TableFiles.data(table))
        .extracting(DataFile::specId)
        .containsExactlyInAnyOrder(0, 1, 1);
  }

  private static List<DataFile> rewrite(MergeTask task, long memoryBytes) {
    try (ColumnarMerger merger = new ColumnarMerger(1, memoryBytes)) {
      return rewrite(task, merger);
    }
  }

  private static List<DataFile> rewrite(MergeTask task, ColumnarMerger merger) {
    Path rowMap = Path.of(task.table().location(), UUID.randomUUID() + ".rowmap");
    return merger.repartition(task, task.table().io().newOutputFile(rowMap.toString())).outputs();
  }

  /** A file is empty or missing until its one row group is written, which is when it is closed. */
  private OutputFile newFile(Table table) {
    Path path = Path.of(table.location(), UUID.randomUUID() + ".parquet");
    created.add(path);
    mostOpen =
        Math.max(mostOpen, created.stream().filter(file -> file.toFile().length() < 100).count());
    return table.io().newOutputFile(path.toString());
  }

  private MergeTask task(int rows, int buckets, Runnable checkpoint) {
    Table table = WAREHOUSE.table(2);
    new TableWriter(table).append(TestWarehouse.rows("a", 0, rows));
    table.updateSpec().addField(Expressions.bucket("id", buckets)).commit();
    return new MergeTask(
        FrozenTable.of(table),
        table.schema(),
        table.spec(),
        new PartitionData(table.spec().partitionType()),
        List.of(new MergeInput(TableFiles.data(table).get(0), new RoaringBitmap())),
        1L << 30,
        false,
        partition -> newFile(table),
        checkpoint::run,
        (source, footer) -> {});
  }
}
