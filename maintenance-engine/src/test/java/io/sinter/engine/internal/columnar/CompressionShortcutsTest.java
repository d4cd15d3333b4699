package io.sinter.engine.internal.columnar;

import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompressionShortcutsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** So small that a merge takes many steps. */
  @AutoClose static final ColumnarMerger MERGER = new ColumnarMerger(2, 4 << 20);

  private static final int FILES = 4;
  private static final int FILE_ROWS = 5_100;

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({"zstd, 7", "gzip, FIVE"})
  void unchangedPagesKeepTheirCompressedBytes(String codec, String level) throws IOException {
    Table table = writtenAt(codec, level, row -> sentence());

    MergeTask task = task(table);
    List<DataFile> outputs = MERGER.merge(task).outputs();

    assertThat(shareOfKeptPages(table, outputs)).isGreaterThan(0.6);
    assertThat(Merges.rows(task, outputs)).isEqualTo(Merges.rows(task, files(task)));
  }

  @ParameterizedTest
  @CsvSource({"2000, 0.5, 1", "10000, 0, 0"})
  void shortPagesStayUnlessTheyAreTiny(String pageRows, double least, double most)
      throws IOException {
    Table table = writtenAt("zstd", "7", row -> row % 700 < 9 ? null : sentence());
    table.updateProperties().set(PARQUET_PAGE_ROW_LIMIT, pageRows).commit();
    MergeTask task = task(table);

    List<DataFile> outputs = MERGER.merge(task).outputs();

    assertThat(shareOfKeptPages(table, outputs)).isBetween(least, most);
    assertThat(Merges.rows(task, outputs)).isEqualTo(Merges.rows(task, files(task)));
  }

  @Test
  void shortGzipPagesStayWhereThatCostsLittle() throws IOException {
    Table table = writtenAt("gzip", "SIX", row -> hex(60));
    table.updateProperties().set(PARQUET_PAGE_ROW_LIMIT, "2000").commit();
    MergeTask task = task(table);

    List<DataFile> outputs = MERGER.merge(task).outputs();

    assertThat(shareOfKeptPages(table, outputs)).isGreaterThan(0.5);
    assertThat(Merges.rows(task, outputs)).isEqualTo(Merges.rows(task, files(task)));
  }

  @Test
  void shortPagesAreMergedWhereThatSavesMuch() throws IOException {
    List<String> phrases = Stream.generate(() -> hex(30)).limit(300).toList();
    Table table = writtenAt("zstd", "7", row -> phrases.get(random.nextInt(phrases.size())) + row);
    table.updateProperties().set(PARQUET_PAGE_ROW_LIMIT, "2000").commit();

    List<DataFile> outputs = MERGER.merge(task(table)).outputs();

    assertThat(shareOfKeptPages(table, outputs)).isZero();
    assertThat((double) bytes(outputs)).isLessThan(0.7 * bytes(TableFiles.data(table)));
  }

  @ParameterizedTest
  @CsvSource({"500", "2000"})
  void deletedRowsAndNullsLeaveNoStalePage(String pageRows) throws IOException {
    Table table = writtenAt("zstd", "7", row -> row % 700 < 9 ? null : sentence());
    table.updateProperties().set(PARQUET_PAGE_ROW_LIMIT, pageRows).commit();
    MergeTask task = task(table);
    List<Map<String, Object>> expected = new ArrayList<>(Merges.rows(task, files(task)));
    // The last row of a page, the first of one, and a whole page.
    for (int[] rows : new int[][] {{4_499, 4_500}, {3_000, 3_001}, {1_000, 1_500}}) {
      task.sources().get(2).deleted().add((long) rows[0], rows[1]);
      expected.subList(2 * FILE_ROWS + rows[0], 2 * FILE_ROWS + rows[1]).clear();
    }

    assertThat(Merges.rows(task, MERGER.merge(task).outputs())).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"zstd, 7, 3", "gzip, FIVE, BEST_SPEED", "gzip, FIVE, 1"})
  void levelThatTheTableNamesAppliesToEveryPage(String codec, String before, String after)
      throws IOException {
    Table table = writtenAt(codec, before, row -> sentence());
    table.updateProperties().set(PARQUET_COMPRESSION_LEVEL, after).commit();

    assertThat(shareOfKeptPages(table, MERGER.merge(task(table)).outputs())).isZero();
  }

  @Test
  void poorlyCompressedPagesAreCompressedAgain() {
    Table table = writtenAt("zstd", "-5", row -> sentence());
    long input = bytes(TableFiles.data(table));

    long output = bytes(MERGER.merge(task(table)).outputs());

    long usual = bytesAtLevel(table, 3);
    assertThat((double) input).isGreaterThan(1.3 * usual);
    assertThat((double) output).isLessThan(1.04 * usual);
  }

  @Test
  void fastestLevelIsNotUsedWhereItCostsMuch() {
    List<String> words = Stream.generate(() -> hex(3)).limit(600).toList();
    Table table =
        writtenAt(
            "gzip",
            "BEST_SPEED",
            row ->
                random
                    .ints(20, 0, words.size())
                    .mapToObj(words::get)
                    .collect(Collectors.joining()));
    table.updateProperties().set(PARQUET_COMPRESSION, "zstd").commit();

    long output = bytes(MERGER.merge(task(table)).outputs());

    long usual = bytesAtLevel(table, 3);
    assertThat((double) bytesAtLevel(table, 1)).isGreaterThan(1.08 * usual);
    assertThat((double) output).isLessThan(1.04 * usual);
  }

  @ParameterizedTest
  @CsvSource({"500, -5", "2000, 7"})
  void shortcutEndsSoonAfterTheDataChanges(String pageRows, String level) {
    List<String> phrases = Stream.generate(() -> hex(30)).limit(100).toList();
    Table table = writtenAt("zstd", "7", row -> sentence());
    table.updateProperties().set(PARQUET_COMPRESSION_LEVEL, level).commit();
    TableWriter writer = new TableWriter(table);
    writer.append(
        TableWriter.rows(0, 80_000, row -> writer.row(phrases.get(random.nextInt(100)) + hex(2))));
    table
        .updateProperties()
        .remove(PARQUET_COMPRESSION_LEVEL)
        .set(PARQUET_PAGE_ROW_LIMIT, pageRows)
        .commit();

    long input = bytes(TableFiles.data(table));
    long output = bytes(MERGER.merge(task(table)).outputs());

    long usual = bytesAtLevel(table, 3);
    assertThat((double) input).isGreaterThan(1.15 * usual);
    assertThat((double) output).isLessThan(1.05 * usual);
  }

  /** A table that names no level any more. */
  private static Table writtenAt(String codec, String level, LongFunction<String> text) {
    Table table =
        WAREHOUSE.table(
            2,
            new Schema(optional(1, "text", Types.StringType.get())),
            PartitionSpec.unpartitioned(),
            PARQUET_COMPRESSION,
            codec,
            PARQUET_COMPRESSION_LEVEL,
            level,
            PARQUET_PAGE_ROW_LIMIT,
            "500");
    TableWriter writer = new TableWriter(table);
    for (int file = 0; file < FILES; file++) {
      writer.append(TableWriter.rows(0, FILE_ROWS, row -> writer.row((Object) text.apply(row))));
    }
    table.updateProperties().remove(PARQUET_COMPRESSION_LEVEL).commit();
    return table;
  }

  private String sentence() {
    return "order %d of %s went to shelf %d"
        .formatted(random.nextInt(1000), hex(24), random.nextInt(50));
  }

  private String hex(int bytes) {
    byte[] value = new byte[bytes];
    random.nextBytes(value);
    return HexFormat.of().formatHex(value);
  }

  private static MergeTask task(Table table) {
    return Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);
  }

  private static List<DataFile> files(MergeTask task) {
    return task.sources().stream().map(MergeInput::file).toList();
  }

  private static long bytesAtLevel(Table table, int level) {
    table.updateProperties().set(PARQUET_COMPRESSION_LEVEL, String.valueOf(level)).commit();
    return bytes(MERGER.merge(task(table)).outputs());
  }

  private static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::fileSizeInBytes).sum();
  }

  private static double shareOfKeptPages(Table table, List<DataFile> outputs) throws IOException {
    List<ByteBuffer> before = pages(TableFiles.data(table));
    Set<ByteBuffer> after = Set.copyOf(pages(outputs));
    return before.stream().filter(after::contains).count() / (double) before.size();
  }

  private static List<ByteBuffer> pages(List<DataFile> files) throws IOException {
    List<ByteBuffer> pages = new ArrayList<>();
    for (DataFile file : files) {
      byte[] bytes = Files.readAllBytes(Path.of(file.location()));
      int footer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
      for (RowGroup group :
          Util.readFileMetaData(new ByteArrayInputStream(bytes, bytes.length - 8 - footer, footer))
              .getRow_groups()) {
        ColumnMetaData chunk = group.getColumns().get(0).getMeta_data();
        ByteArrayInputStream in =
            new ByteArrayInputStream(
                bytes, (int) chunk.getData_page_offset(), (int) chunk.getTotal_compressed_size());
        while (in.available() > 0) {
          pages.add(
              ByteBuffer.wrap(in.readNBytes(Util.readPageHeader(in).getCompressed_page_size())));
        }
      }
    }
    return pages;
  }
}
