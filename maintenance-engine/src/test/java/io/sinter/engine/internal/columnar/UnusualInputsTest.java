package io.sinter.engine.internal.columnar;

import static io.sinter.engine.Compactions.assertKeepsRows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Valid tables that the random ones of {@link BothPathsTest} do not cover. */
class UnusualInputsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  @AutoClose static final ColumnarMerger MERGER = new ColumnarMerger(2, 64 << 20);

  private static final Types.NestedField ID = required(1, "id", Types.LongType.get());

  @Test
  void metricsModesFindColumnsWhoseNamesParquetEscapes() {
    Table table =
        table(
            optional(2, "e-mail", Types.StringType.get()),
            optional(3, "full name", Types.StringType.get()));
    table
        .updateProperties()
        .set(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + "e-mail", "none")
        .set(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + "full name", "full")
        .commit();
    TableWriter writer = new TableWriter(table);
    DataFile input =
        writer.append(writer.row(1L, "ada@example.com", "Augusta Ada King, of Lovelace")).get(0);

    DataFile output = MERGER.merge(task(table)).outputs().get(0);

    assertThat(output.lowerBounds()).containsOnlyKeys(1, 3);
    assertThat(Merges.metrics(output)).isEqualTo(Merges.metrics(input));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_x20b", ""})
  void namesThatParquetCannotTakeAsTheyAreKeepTheirValues(String name) throws IOException {
    Table table =
        table(
            optional(2, "a b", Types.StringType.get()),
            optional(3, "other", Types.StringType.get()));
    TableWriter writer = new TableWriter(table);
    DataFile input = writer.append(writer.row(1L, "one", "two")).get(0);
    Schema renamed =
        new Schema(ID, table.schema().findField(2), optional(3, name, Types.StringType.get()));
    TableOperations catalog = ((HasTableOperations) table).operations();
    catalog.commit(catalog.current(), catalog.current().updateSchema(renamed));

    Compactions.assertSucceeded(Compactions.run(table, RunType.FULL));

    DataFile output = TableFiles.data(table).get(0);
    assertThat(output.location()).isNotEqualTo(input.location());
    assertThat(Merges.metrics(output)).isEqualTo(Merges.metrics(input));
    OutputAudit.assertSound(output);
  }

  @Test
  void uuidBoundsHoldInBothOrdersOrAreLeftOut() {
    Table table =
        table(optional(2, "mixed", Types.UUIDType.get()), optional(3, "low", Types.UUIDType.get()));
    table.updateProperties().set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "8192").commit();
    TableWriter writer = new TableWriter(table);
    writer.append(
        TableWriter.rows(
            0, 5000, id -> writer.row(id, new UUID(id == 1 ? -1 : id, 0), new UUID(id + 1, 0))));

    DataFile output = MERGER.merge(task(table)).outputs().get(0);

    assertThat(output.splitOffsets()).hasSizeGreaterThan(1);
    assertThat(output.lowerBounds()).containsOnlyKeys(1, 3);
    assertThat(output.upperBounds())
        .containsOnlyKeys(1, 3)
        .containsEntry(3, UUIDUtil.convertToByteBuffer(new UUID(5000, 0)));
    assertThat(output.valueCounts()).containsEntry(2, 5000L);
  }

  @Test
  void laterDeleteByUuidStillFindsItsRow() {
    Table table = table(optional(2, "key", Types.UUIDType.get()));
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(1L, new UUID(1, 0)));
    writer.append(writer.row(2L, new UUID(-1, 0)));

    assertKeepsRows(table, RunType.FULL);
    writer.deleteKeys(List.of(writer.row(1L, new UUID(1, 0))), "key");

    assertThat(IcebergGenerics.read(table).build()).map(row -> row.get(0)).containsExactly(2L);
  }

  @Test
  void pagesOfLongValuesKeepShortBoundsAndTheChunkExactOnes() throws IOException {
    Table table = table(optional(2, "text", Types.StringType.get()));
    table.updateProperties().set(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full").commit();
    TableWriter writer = new TableWriter(table);
    String filler = "é".repeat(150_000);
    writer.append(TableWriter.rows(0, 40, id -> writer.row(id, filler + (id * 7 + 3) % 40)));
    MergeTask task = task(table);

    DataFile output = MERGER.merge(task).outputs().get(0);

    OutputAudit.assertSound(output);
    assertThat(Merges.metrics(output)).isEqualTo(Merges.metrics(task.sources().get(0).file()));
    assertThat(pagesOf(task, filler))
        .hasSizeGreaterThan(5)
        .as("a page stays in memory until its row group ends")
        .allSatisfy(
            page -> {
              assertThat(page.statistics().getMinBytes().length).isLessThanOrEqualTo(64);
              assertThat(page.statistics().getMaxBytes().length).isLessThanOrEqualTo(64);
            });
  }

  /**
   * Before version 1.12, parquet-java gave a dictionary's offset as that of the first data page.
   */
  @Test
  void rowGroupOfAnOlderParquetJavaIsMerged() throws IOException {
    Table table = WAREHOUSE.table(2, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "200000");
    DataFile written =
        appendWithFooter(
            table,
            TestWarehouse.rows("a", 0, 4000),
            chunk ->
                chunk
                    .setData_page_offset(ChunkStream.startOffset(chunk))
                    .unsetDictionary_page_offset());
    MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, true);

    MergeResult merged = MERGER.merge(task);

    assertThat(merged.inputBytesByPath()).containsKey("copied");
    assertThat(Merges.rows(task, merged.outputs())).isEqualTo(Merges.rows(task, List.of(written)));
    OutputAudit.assertSound(merged.outputs().get(0));
  }

  @ParameterizedTest(name = "footer has decoded sizes: {0}")
  @ValueSource(booleans = {true, false})
  void longValuesThatLoseTheirDictionaryStayWithinTheBudget(boolean sized) throws IOException {
    Table table = table(optional(2, "text", Types.StringType.get()));
    TableWriter writer = new TableWriter(table);
    appendWithFooter(
        table,
        TableWriter.rows(0, 20_000, id -> writer.row(id, "x".repeat(2000) + id % 100)),
        sized ? chunk -> {} : ColumnMetaData::unsetSize_statistics);
    table
        .updateProperties()
        .set(TableProperties.PARQUET_DICT_SIZE_BYTES, "1024")
        .set(TableProperties.PARQUET_COMPRESSION, "uncompressed")
        .commit();
    long budget = 8 << 20;

    DataFile output;
    try (ColumnarMerger small = new ColumnarMerger(2, budget)) {
      output = small.merge(task(table)).outputs().get(0);
    }

    assertThat(output.recordCount()).isEqualTo(20_000);
    assertThat(output.fileSizeInBytes()).isGreaterThan(4 * budget);
    assertThat(OutputAudit.footer(output).getBlocks())
        .extracting(BlockMetaData::getCompressedSize)
        .allMatch(bytes -> bytes < budget);
  }

  /** Bitmaps change their form every 65,536 positions. */
  @Test
  void masksOfEveryFormLeaveOutExactlyTheirRows() throws IOException {
    Table table = table();
    TableWriter writer = new TableWriter(table);
    writer.append(TableWriter.rows(0, 300_000, id -> writer.row(id)));
    MergeTask task = Merges.task(table, Merges.sources(table), 100_000, false);
    RoaringBitmap deleted = task.sources().get(0).deleted();
    Random random = new Random(1);
    random.ints(30_000, 0, 70_000).forEach(deleted::add);
    deleted.add(120_000L, 200_000L);
    random.ints(500, 200_000, 300_000).forEach(deleted::add);
    deleted.runOptimize();

    assertThat(Merges.rows(task, MERGER.merge(task).outputs()).stream().map(row -> row.get("id")))
        .isEqualTo(
            LongStream.range(0, 300_000)
                .filter(id -> !deleted.contains((int) id))
                .boxed()
                .toList());
  }

  private static List<EncodedChunk.Page> pagesOf(MergeTask task, String filler) {
    OutputColumns columns = new OutputColumns(task.table(), task.schema());
    BufferedEntries texts = new BufferedEntries(columns.leaves().get(1));
    for (int id = 0; id < 40; id++) {
      byte[] text = (filler + id).getBytes(UTF_8);
      texts.addPresent(0).add(text, 0, text.length);
    }
    ColumnBatch batch = new ColumnBatch(columns.leaves().get(1));
    texts.open().next(batch, 40);
    try (MergeThreads threads = new MergeThreads(1)) {
      WriteSettings settings =
          new WriteSettings(Map.of(), task.schema(), () -> CompressionCodec.LZ4_RAW);
      ChunkWriter chunk =
          new ChunkWriter(
              columns.leaves().get(1),
              settings,
              MergeMemory.of(64 << 20, 2),
              threads,
              new PageCompressor(settings),
              batch.rows);
      chunk.write(batch);
      return List.copyOf(chunk.finish().pages());
    }
  }

  private static DataFile appendWithFooter(
      Table table, List<Record> rows, Consumer<ColumnMetaData> change) throws IOException {
    DataFile written = new ContentWriter(table).data(rows).get(0);
    Path file = Path.of(written.location());
    byte[] bytes = Files.readAllBytes(file);
    int length = ByteArrayBuilder.intAt(bytes, bytes.length - 8);
    int start = bytes.length - 8 - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, length));
    footer.getRow_groups().stream()
        .flatMap(group -> group.getColumns().stream())
        .map(ColumnChunk::getMeta_data)
        .forEach(change);
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    changed.write(bytes, 0, start);
    Util.writeFileMetaData(footer, changed);
    ByteArrayBuilder.setInt(bytes, bytes.length - 8, changed.size() - start);
    changed.write(bytes, bytes.length - 8, 8);
    Files.write(file, changed.toByteArray());
    DataFile appended =
        DataFiles.builder(table.spec()).copy(written).withFileSizeInBytes(changed.size()).build();
    table.newAppend().appendFile(appended).commit();
    return appended;
  }

  private static MergeTask task(Table table) {
    return Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);
  }

  private static Table table(Types.NestedField... columns) {
    return WAREHOUSE.table(
        2,
        new Schema(Stream.concat(Stream.of(ID), Stream.of(columns)).toList()),
        PartitionSpec.unpartitioned());
  }
}
