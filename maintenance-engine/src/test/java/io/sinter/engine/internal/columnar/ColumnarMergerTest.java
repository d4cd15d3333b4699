package io.sinter.engine.internal.columnar;

import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shape of the outputs, and what reading and writing them may cost. */
class ColumnarMergerTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  @AutoClose static final ColumnarMerger MERGER = new ColumnarMerger(2, 64 << 20);

  /** Two files of about 1.7 MB and twenty small ones, which no test changes. */
  private static Table large;

  @BeforeAll
  static void writeLargeTable() {
    large = WAREHOUSE.table(2);
    new TableWriter(large).append(rows("a", 0, 80_000));
    TestWarehouse.appendFragments(large, "a", 80_000, 20);
    new TableWriter(large).append(rows("b", 100_000, 180_000));
  }

  @ParameterizedTest
  @ValueSource(ints = {150_000, 1_000_000, 1_550_000})
  void outputsAreCloseToTheTargetWithNoSmallRemainder(long target) {
    List<Long> sizes =
        MERGER.merge(task(large, target, false)).outputs().stream()
            .map(DataFile::fileSizeInBytes)
            .toList();

    assertThat(sizes).hasSizeGreaterThan(1);
    assertThat(sizes.subList(0, sizes.size() - 1))
        .allSatisfy(size -> assertThat(size / (double) target).isBetween(0.85, 1.15));
    assertThat(sizes.get(sizes.size() - 1) / (double) target).isBetween(0.2, 1.35);
  }

  @Test
  void outputIsOneRowGroupAndNoLargerThanIcebergs() throws IOException {
    MergeTask task = task(large, Merges.ONE_FILE, false);

    DataFile output = MERGER.merge(task).outputs().get(0);

    assertThat(output.fileSizeInBytes())
        .isLessThan(GenericMerge.of(task).get(0).fileSizeInBytes() * 101 / 100);
    List<BlockMetaData> groups = OutputAudit.footer(output).getBlocks();
    assertThat(groups).hasSize(1);
    assertThat(groups.get(0).getColumns())
        .as("only the column that repeats keeps its dictionary")
        .extracting(ColumnChunkMetaData::hasDictionaryPage)
        .containsExactly(false, true, false);
  }

  @Test
  void smallBudgetBoundsRequestsAndRowGroups() throws IOException {
    ReadRecordingIO reads = new ReadRecordingIO(large.io());
    MergeTask task = task(reads.over(large), Merges.ONE_FILE, false);
    long budget = 1 << 20;

    DataFile output;
    try (ColumnarMerger small = new ColumnarMerger(2, budget)) {
      output = small.merge(task).outputs().get(0);
    }

    assertThat(output.recordCount()).isEqualTo(160_200);
    assertThat(output.fileSizeInBytes()).isGreaterThan(3 * budget);
    assertThat(OutputAudit.footer(output).getBlocks())
        .allMatch(group -> group.getCompressedSize() < budget / 2);
    assertThat(task.sources())
        .allSatisfy(
            source -> assertThat(reads.of(source.file())).allMatch(bytes -> bytes <= budget / 16));
  }

  @Test
  void smallFileTakesOneRequestAndNoByteIsReadTwice() {
    ReadRecordingIO reads = new ReadRecordingIO(large.io());
    MergeTask task = task(reads.over(large), Merges.ONE_FILE, false);

    MERGER.merge(task);

    assertThat(reads.of(task.sources().get(1).file())).hasSize(1);
    for (MergeInput source : task.sources()) {
      assertThat(reads.of(source.file())).hasSizeLessThan(8);
      assertThat(reads.bytesOf(source.file()))
          .isLessThan(source.file().fileSizeInBytes() * 11 / 10);
    }
  }

  @Test
  void cancelledMergeGivesItsMemoryBack() {
    MergeTask whole = task(large, Merges.ONE_FILE, false);
    AtomicInteger checkpoints = new AtomicInteger();
    Runnable stopping =
        () -> {
          if (checkpoints.incrementAndGet() > 3) {
            throw new CancellationException("stop");
          }
        };
    MergeTask task =
        new MergeTask(
            whole.table(),
            whole.schema(),
            whole.spec(),
            whole.partition(),
            whole.sources(),
            100_000,
            false,
            whole.newFile(),
            stopping::run,
            whole.footers());

    assertThatThrownBy(() -> MERGER.merge(task)).isInstanceOf(CancellationException.class);

    try (MemoryBudget.Lease all = MERGER.memory().reserve(Long.MAX_VALUE, stopping)) {
      assertThat(all.bytes()).isEqualTo(MERGER.memory().bytes());
    }
  }

  @Test
  @Timeout(120)
  void mergesThatFinishStopAndFailSideBySideLeaveTheBudgetWhole() {
    MergeTask whole = task(large, 500_000, false);
    try (ColumnarMerger shared = new ColumnarMerger(2, 64 << 20)) {
      Parallel.forEach(
          IntStream.range(0, 24).boxed().toList(),
          attempt -> {
            AtomicInteger calls = new AtomicInteger();
            Runnable trouble =
                () -> {
                  if (attempt % 3 != 0 && calls.incrementAndGet() > attempt) {
                    throw attempt % 3 == 1
                        ? new CancellationException("stop")
                        : new IllegalStateException("stop");
                  }
                };
            MergeTask task =
                new MergeTask(
                    whole.table(),
                    whole.schema(),
                    whole.spec(),
                    whole.partition(),
                    whole.sources(),
                    whole.targetFileSize(),
                    false,
                    partition -> {
                      trouble.run();
                      return whole.newFile().apply(partition);
                    },
                    trouble::run,
                    whole.footers());
            if (attempt % 3 == 0) {
              assertThat(
                      shared.merge(task).outputs().stream().mapToLong(DataFile::recordCount).sum())
                  .isEqualTo(160_200);
            } else {
              assertThatThrownBy(() -> shared.merge(task)).hasMessage("stop");
            }
          });

      shared.memory().reserve(Long.MAX_VALUE, () -> fail("A merge kept its share.")).close();
    }
  }

  @Test
  void writePropertiesShapeTheFile() throws IOException {
    Table table = WAREHOUSE.table(2);
    new TableWriter(table).append(rows("a", 0, 20_000));
    table
        .updateProperties()
        .set(TableProperties.PARQUET_COMPRESSION, "GZip")
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "100000")
        .set(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "text", "true")
        .set(TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES, "4096")
        .commit();

    DataFile output = MERGER.merge(task(table, Merges.ONE_FILE, true)).outputs().get(0);

    List<BlockMetaData> groups = OutputAudit.footer(output).getBlocks();
    assertThat(groups.subList(0, groups.size() - 1))
        .hasSizeGreaterThan(2)
        .allSatisfy(
            group -> {
              assertThat(group.getCompressedSize()).isBetween(75_000L, 115_000L);
              assertThat(group.getColumns())
                  .allMatch(chunk -> chunk.getCodec() == CompressionCodecName.GZIP);
              assertThat(group.getColumns())
                  .extracting(chunk -> chunk.getBloomFilterOffset() > 0)
                  .containsExactly(false, false, true);
            });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void largeRowGroupsWithoutDeletesAreCopied(int version) throws IOException {
    Table table = WAREHOUSE.table(version, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "200000");
    TestWarehouse.appendFragments(table, "a", 0, 2);
    DataFile clean = new TableWriter(table).append(rows("a", 1000, 5000)).get(0);
    new TableWriter(table).append(rows("a", 5000, 9000));
    table
        .updateSchema()
        .renameColumn("text", "words")
        .addColumn("more", Types.DoubleType.get())
        .commit();
    MergeTask task = task(table, Merges.ONE_FILE, true);
    task.sources().get(3).deleted().add(7);

    MergeResult merged = MERGER.merge(task);

    assertThat(merged.inputBytesByPath())
        .containsEntry("copied", OutputAudit.footer(clean).getBlocks().get(0).getCompressedSize());
    List<DataFile> expected = GenericMerge.of(task);
    assertThat(Merges.rows(task, merged.outputs())).isEqualTo(Merges.rows(task, expected));
    assertThat(Merges.metrics(merged.outputs().get(0))).isEqualTo(Merges.metrics(expected.get(0)));
    OutputAudit.assertSound(merged.outputs().get(0));
    assertThat(MERGER.merge(task(table, Merges.ONE_FILE, false)).inputBytesByPath())
        .containsOnlyKeys("columnar");
    assertThat(MERGER.merge(task(table, 50_000, true)).inputBytesByPath())
        .containsOnlyKeys("columnar");
  }

  @Test
  void runSaysHowManyBytesTookWhichPath() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    DataFile orc = writer.inFormat(FileFormat.ORC).append(rows("a", 0, 10)).get(0);
    DataFile parquet = writer.append(rows("a", 10, 20)).get(0);
    DataFile avro = writer.inFormat(FileFormat.AVRO).append(rows("a", 20, 30)).get(0);

    Outcome outcome = assertKeepsRows(table, RunType.FULL);

    assertThat(outcome.inputBytesByPath())
        .isEqualTo(
            Map.of(
                "columnar",
                parquet.fileSizeInBytes(),
                "record: the file is ORC",
                orc.fileSizeInBytes(),
                "record: the file is AVRO",
                avro.fileSizeInBytes()));
    assertThat(Rows.located(table)).extracting(Row::id).isEqualTo(TestWarehouse.ids(0, 30));
  }

  @Test
  void variantsAreMergedAsColumns() {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "any", Types.VariantType.get()));
    Table table = WAREHOUSE.table(3, schema, PartitionSpec.unpartitioned());
    TableWriter writer = new TableWriter(table);
    writer.append(
        writer.row(1L, Variant.of(Variants.emptyMetadata(), Variants.of("one"))), writer.row(2L));

    Outcome outcome = Compactions.run(table, RunType.FULL);

    assertThat(outcome.inputBytesByPath()).containsOnlyKeys("columnar");
    assertThat(((Variant) Rows.located(table).get(0).get("any")).value().asPrimitive().get())
        .isEqualTo("one");
  }

  @Test
  void shreddedVariantsComeOutWholeBesideTheirNeighbours() throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "any", Types.VariantType.get()));
    Table table =
        WAREHOUSE.table(
            3,
            schema,
            PartitionSpec.unpartitioned(),
            TableProperties.PARQUET_SHRED_VARIANTS,
            "true",
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
            "4096");
    TableWriter writer = new TableWriter(table);
    LongFunction<String> text = id -> id % 7 == 0 ? null : "v" + id;
    DataFile input =
        writer
            .append(
                TableWriter.rows(
                    0,
                    3000,
                    id ->
                        writer.row(
                            id,
                            text.apply(id) == null
                                ? null
                                : Variant.of(
                                    Variants.emptyMetadata(), Variants.of(text.apply(id))))))
            .get(0);
    assertThat(OutputAudit.footer(input).getFileMetaData().getSchema().toString())
        .contains("typed_value");
    assertThat(input.splitOffsets()).hasSizeGreaterThan(2);
    writer.delete(row -> row.id() < 1500 || row.id() % 10 == 3);

    Compactions.assertSucceeded(Compactions.run(table, RunType.FULL));

    assertThat(Rows.located(table))
        .hasSize(1350)
        .allSatisfy(
            row ->
                assertThat(
                        row.get("any") instanceof Variant variant
                            ? variant.value().asPrimitive().get()
                            : null)
                    .isEqualTo(text.apply(row.id())));
  }

  @Test
  void rowGroupSizeCanBeThatBeforeCompression() throws IOException {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    writer.append(TableWriter.rows(0, 20_000, id -> writer.row(id, "a", "x".repeat(100) + id)));
    table
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "300000")
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_TRACK_UNCOMPRESSED, "true")
        .commit();

    List<BlockMetaData> groups =
        OutputAudit.footer(MERGER.merge(task(table, Merges.ONE_FILE, true)).outputs().get(0))
            .getBlocks();

    assertThat(groups)
        .hasSizeBetween(5, 12)
        .allSatisfy(group -> assertThat(group.getTotalByteSize()).isLessThan(450_000));
  }

  private static MergeTask task(Table table, long target, boolean mayCopy) {
    return Merges.task(
        table, Merges.sources(large.name().equals(table.name()) ? large : table), target, mayCopy);
  }
}
