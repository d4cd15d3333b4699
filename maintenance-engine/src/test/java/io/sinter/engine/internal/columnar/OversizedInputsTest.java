package io.sinter.engine.internal.columnar;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.GenericRows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Sound files whose pages, columns, rows or footers are too much for the memory budget at once. */
@Tag("slow")
class OversizedInputsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** Reading gets 4MB of it, and at most 14MB for what cannot be divided. */
  @AutoClose static final ColumnarMerger MERGER = new ColumnarMerger(2, 8 << 20);

  private static final Types.NestedField ID = required(1, "id", Types.LongType.get());
  private static final Types.NestedField TEXT = optional(2, "text", Types.StringType.get());
  private static final String HUGE = "40000000";

  @ParameterizedTest(name = "{0}, dictionary: {1}")
  @CsvSource({
    "zstd,true",
    "zstd,false",
    "snappy,false",
    "lz4_raw,false",
    "gzip,true",
    "uncompressed,false"
  })
  void pageLargerThanTheBudgetIsStreamed(String codec, boolean dictionary) throws IOException {
    Table table = table(TEXT);
    appendOnePage(table, codec, dictionary);

    assertMerges(table);
  }

  @Test
  void streamedPageIsHeldAgainstItsChecksum() throws IOException {
    Table table = table(TEXT);
    DataFile file = appendOnePage(table, "uncompressed", false);
    try (RandomAccessFile bytes = new RandomAccessFile(file.location(), "rw")) {
      bytes.seek(100_000);
      bytes.write('#');
    }

    assertThatThrownBy(() -> MERGER.merge(task(table)))
        .isInstanceOf(RefusedFileException.class)
        .hasMessageContaining("fails its checksum");
  }

  @Test
  void keysAreScannedFromAPageLargerThanTheBudget() {
    Table table = table(TEXT);
    DataFile file = appendOnePage(table, "zstd", true);
    List<String> keys = new ArrayList<>();

    new ColumnScan(table, table.schema().select("text"), Runnable::run, MERGER.memory())
        .read(
            file,
            block -> {
              for (int row = 0; row < block.rows(); row++) {
                keys.add(
                    block.column(0).isNull(row)
                        ? null
                        : new String(block.column(0).bytes(row), StandardCharsets.UTF_8));
              }
            });

    assertThat(keys.equals(LongStream.range(0, 240).mapToObj(OversizedInputsTest::text).toList()))
        .isTrue();
  }

  /** Their pages take more than a scan may have without a reservation. */
  @Test
  void keysOfManyColumnsAreMatched() {
    Table table = wideTable(20);
    table.updateProperties().set(TableProperties.PARQUET_COMPRESSION, "zstd").commit();
    TableWriter writer = new TableWriter(table);
    List<Record> rows = wideRows(writer, 20, 220, "x".repeat(5000));
    DataFile file = writer.append(rows).get(0);
    writer.deleteKeys(
        rows.subList(7, 9),
        IntStream.range(0, 20).mapToObj(column -> "c" + column).toArray(String[]::new));
    FrozenTable frozen = FrozenTable.of(table);
    SnapshotFiles files = new SnapshotFilesCache().ofHead(frozen);

    try (ColumnarMerger merger = new ColumnarMerger(1, 32 << 20)) {
      assertThat(
              merger
                  .deleteMatcher(frozen, () -> {})
                  .match(files.dataFiles(), files.deletes()::equalityDeletesOf, refusal -> {}))
          .isEqualTo(Map.of(file.location(), RoaringBitmap.bitmapOf(7, 8)));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void columnsThatCannotAllBeOpenAreReadInSlices(FileFormat format) throws IOException {
    Table table = wideTable(120);
    TableWriter writer = new TableWriter(table).inFormat(format);
    List<Record> rows = wideRows(writer, 120, 100, "x".repeat(400));
    writer.append(rows);
    MergeTask task = task(table);
    task.sources().get(0).deleted().add(10L, 20L);

    MergeResult merged = MERGER.merge(task);

    try (ColumnarMerger diskless =
        new ColumnarMerger(1, 8 << 20, WAREHOUSE.folder().resolve("absent"))) {
      assertThatThrownBy(() -> diskless.merge(task)).hasMessageContaining("Cannot spill");
    }
    assertThat(read(table, merged))
        .isEqualTo(Stream.concat(rows.stream().limit(10), rows.stream().skip(20)).toList());
  }

  /** The pages compress to next to nothing, so only the writers' buffers could fill the share. */
  @Test
  void buffersOfManyColumnsLeaveRoomForTheRowGroup() throws IOException {
    Table table = wideTable(60);
    TableWriter writer = new TableWriter(table);
    writer.append(wideRows(writer, 60, 300, "x".repeat(400)));

    DataFile output = assertMerges(table).outputs().get(0);

    assertThat(OutputAudit.footer(output).getBlocks()).hasSize(1);
  }

  /** On average a row is small, and each step of the first attempt takes thousands. */
  @Test
  void hugeEntryInManyRowsTogetherStaysWithinTheBudget() throws IOException {
    Table table = table(TEXT);
    TableWriter writer = new TableWriter(table);
    String entry = "x".repeat(100_000);
    writer.append(TableWriter.rows(0, 200_000, id -> writer.row(id, id < 400 ? entry : "short")));
    table
        .updateProperties()
        .set(TableProperties.PARQUET_DICT_SIZE_BYTES, "1024")
        .set(TableProperties.PARQUET_COMPRESSION, "uncompressed")
        .commit();

    MergeResult merged = MERGER.merge(task(table));

    assertThat(merged.outputs().get(0).recordCount()).isEqualTo(200_000);
    assertThat(OutputAudit.footer(merged.outputs().get(0)).getBlocks())
        .extracting(BlockMetaData::getCompressedSize)
        .allMatch(bytes -> bytes < MERGER.memory().bytes());
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1", "v2"})
  void giantListIsSplitOverPages(String pageVersion) throws IOException {
    Table table =
        table(optional(2, "flags", Types.ListType.ofOptional(3, Types.IntegerType.get())));
    TableWriter writer = new TableWriter(table);
    List<Integer> giant =
        IntStream.range(0, 1_100_000).mapToObj(at -> at % 7 == 0 ? null : at % 100).toList();
    List<Record> rows =
        List.of(writer.row(0L, List.of(1)), writer.row(1L, giant), writer.row(2L, List.of()));
    writer.append(rows);
    table.updateProperties().set(TableProperties.PARQUET_PAGE_VERSION, pageVersion).commit();

    MergeResult merged;
    try (ColumnarMerger merger = new ColumnarMerger(1, 64 << 20)) {
      merged = merger.merge(task(table));
    }

    assertThat(read(table, merged).equals(rows)).isTrue();
    assertThat(OutputAudit.footer(merged.outputs().get(0)).getBlocks())
        .as("an index may only describe pages of whole rows")
        .anyMatch(group -> group.getColumns().get(1).getOffsetIndexReference() == null);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void valueThatCannotFitNamesTheFileItsSizeAndTheSetting(FileFormat format) throws IOException {
    Table table = table(TEXT);
    TableWriter writer = new TableWriter(table).inFormat(format);
    List<Record> rows = List.of(writer.row(0L, "x".repeat(5_000_000)));
    DataFile file = writer.append(rows).get(0);

    assertThatThrownBy(() -> MERGER.merge(task(table)))
        .isNotInstanceOf(RefusedFileException.class)
        .hasMessageContaining(file.location())
        .hasMessageFindingMatch("has 500\\d{4} bytes.* Raise rewrite-memory from 8MB")
        .satisfies(
            failure -> {
              long advised = Long.parseLong(failure.getMessage().replaceAll(".* (\\d+)MB$", "$1"));
              try (ColumnarMerger larger = new ColumnarMerger(1, advised << 20)) {
                assertThat(read(table, larger.merge(task(table))).equals(rows)).isTrue();
              }
            });
  }

  @Test
  void largeFooterIsReadAndNoOutputOutgrowsItsShare() throws IOException {
    Table table = wideTable(100);
    table
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1")
        .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1")
        .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "1")
        .set(TableProperties.PARQUET_COMPRESSION, "uncompressed")
        .commit();
    TableWriter writer = new TableWriter(table);
    List<Record> rows = wideRows(writer, 100, 40, "x".repeat(100));
    DataFile file = writer.append(rows).get(0);
    byte[] bytes = Files.readAllBytes(Path.of(file.location()));
    assertThat(ByteArrayBuilder.intAt(bytes, bytes.length - 8)).isGreaterThan(1 << 20);

    MergeResult merged = MERGER.merge(task(table));

    assertThat(read(table, merged)).isEqualTo(rows);
    assertThat(merged.outputs()).hasSizeGreaterThan(1);
  }

  @Test
  void bloomFiltersShareTheirMemory() throws IOException {
    Table table = wideTable(30);
    TableWriter writer = new TableWriter(table);
    writer.append(wideRows(writer, 30, 50, ""));
    UpdateProperties change = table.updateProperties();
    IntStream.range(0, 30)
        .forEach(
            column ->
                change.set(
                    TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "c" + column,
                    "true"));
    change.commit();

    DataFile output = assertMerges(table).outputs().get(0);

    assertThat(output.fileSizeInBytes()).isLessThan(2 << 20);
    assertThat(
            OutputAudit.footer(output)
                .getBlocks()
                .get(0)
                .getColumns()
                .get(30)
                .getBloomFilterOffset())
        .isPositive();
  }

  /** The bounds end inside a character, and the greatest value begins with the highest ones. */
  @ParameterizedTest
  @ValueSource(strings = {"€", "\uDBFF\uDFFF"})
  void shortenedBoundsStillEncloseTheValues(String character) throws IOException {
    Table table = table(TEXT);
    TableWriter writer = new TableWriter(table);
    writer.append(TableWriter.rows(0, 3, id -> writer.row(id, character.repeat(5000) + id)));
    MergeTask task = task(table);

    DataFile output = assertMerges(table).outputs().get(0);

    assertThat(Merges.metrics(output)).isEqualTo(Merges.metrics(task.sources().get(0).file()));
  }

  private static MergeResult assertMerges(Table table) throws IOException {
    MergeTask task = task(table);
    MergeResult merged = MERGER.merge(task);
    // A failure would otherwise print megabytes.
    assertThat(
            Merges.rows(task, merged.outputs())
                .equals(Merges.rows(task, List.of(task.sources().get(0).file()))))
        .as("the same rows")
        .isTrue();
    for (DataFile output : merged.outputs()) {
      OutputAudit.assertSound(output);
    }
    return merged;
  }

  /** 18MB of text in one page or one dictionary, which its values then name once more. */
  private static DataFile appendOnePage(Table table, String codec, boolean dictionary) {
    table
        .updateProperties()
        .set(TableProperties.PARQUET_COMPRESSION, codec)
        .set(TableProperties.PARQUET_PAGE_SIZE_BYTES, HUGE)
        .set(TableProperties.PARQUET_DICT_SIZE_BYTES, dictionary ? HUGE : "1")
        .commit();
    TableWriter writer = new TableWriter(table);
    DataFile file = writer.append(TableWriter.rows(0, 240, id -> writer.row(id, text(id)))).get(0);
    table
        .updateProperties()
        .set(TableProperties.PARQUET_COMPRESSION, "zstd")
        .remove(TableProperties.PARQUET_PAGE_SIZE_BYTES)
        .remove(TableProperties.PARQUET_DICT_SIZE_BYTES)
        .commit();
    return file;
  }

  /** Noise for a codec's literals, and repeats at several distances for its copies. */
  private static String text(long id) {
    if (id % 8 == 3 || id > 235) {
      return null;
    }
    Random random = new Random(id % 224);
    byte[] noise = new byte[random.nextInt(1, 3000)];
    random.nextBytes(noise);
    String stretch = HexFormat.of().formatHex(noise) + "z".repeat(random.nextInt(600));
    return stretch.repeat(100_000 / stretch.length());
  }

  private static List<Record> wideRows(TableWriter writer, int columns, int rows, String filler) {
    return TableWriter.rows(
        0,
        rows,
        id ->
            writer.row(
                IntStream.rangeClosed(0, columns)
                    .<Object>mapToObj(
                        column ->
                            column == 0
                                ? (Object) id
                                : (id + column) % 9 == 0 ? null : filler + id + "-" + column)
                    .toArray()));
  }

  private static List<Record> read(Table table, MergeResult merged) throws IOException {
    List<Record> rows = new ArrayList<>();
    for (DataFile output : merged.outputs()) {
      try (CloseableIterable<Record> stored = GenericRows.open(table, output, table.schema())) {
        stored.forEach(rows::add);
      }
    }
    return rows;
  }

  private static MergeTask task(Table table) {
    return Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);
  }

  private static Table wideTable(int columns) {
    return table(
        IntStream.range(0, columns)
            .mapToObj(column -> optional(column + 2, "c" + column, Types.StringType.get()))
            .toArray(Types.NestedField[]::new));
  }

  private static Table table(Types.NestedField... columns) {
    return WAREHOUSE.table(
        2,
        new Schema(Stream.concat(Stream.of(ID), Stream.of(columns)).toList()),
        PartitionSpec.unpartitioned());
  }
}
