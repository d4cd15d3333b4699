package io.sinter.engine.internal.columnar;

import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns whose first page says little by its size alone. */
class DictionaryChoiceTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  @AutoClose static final ColumnarMerger MERGER = new ColumnarMerger(2, 64 << 20);

  private static final int KEYS = 15_000;

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(longs = {1, 1L << 32, -86_400_000_000L})
  void keysThatComeAgainAndAgainGetADictionary(long stride) throws IOException {
    assertThat(hasDictionary(12 * KEYS, row -> stride * random.nextInt(KEYS))).isTrue();
  }

  @Test
  void keysThatAreTooFewToRepayItGetNone() throws IOException {
    assertThat(hasDictionary(3 * KEYS, row -> random.nextInt(KEYS))).isFalse();
  }

  @Test
  void keysThatRepeatOnlyBesideEachOtherGetNone() throws IOException {
    assertThat(hasDictionary(12 * KEYS, row -> row * 7 / 8)).isFalse();
  }

  @Test
  void keysInOrderGetNoneUnlessTheyAreFew() throws IOException {
    assertThat(hasDictionary(KEYS, row -> row / 3)).isFalse();
    assertThat(hasDictionary(KEYS, row -> row / 300)).isTrue();
  }

  @Test
  void keysThatOutgrowTheForecastLoseItSoon() throws IOException {
    ColumnChunkMetaData chunk =
        merged(12 * KEYS, row -> random.nextInt(row < 8_000 ? KEYS : Integer.MAX_VALUE));

    assertThat(
            chunk.getEncodingStats().getNumDataPagesEncodedAs(Encoding.valueOf("PLAIN_DICTIONARY")))
        .isBetween(2, 6);
  }

  private static boolean hasDictionary(int rows, LongUnaryOperator key) throws IOException {
    return merged(rows, key).hasDictionaryPage();
  }

  private static ColumnChunkMetaData merged(int rows, LongUnaryOperator key) throws IOException {
    Table table =
        WAREHOUSE.table(
            2,
            new Schema(optional(1, "key", Types.LongType.get())),
            PartitionSpec.unpartitioned(),
            PARQUET_PAGE_ROW_LIMIT,
            "4000");
    TableWriter writer = new TableWriter(table);
    writer.append(TableWriter.rows(0, rows, row -> writer.row((Object) key.applyAsLong(row))));
    MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);

    List<DataFile> outputs = MERGER.merge(task).outputs();

    assertThat(Merges.rows(task, outputs)).isEqualTo(Merges.rows(task, TableFiles.data(table)));
    try (ParquetFileReader file =
        ParquetFileReader.open(new LocalInputFile(Path.of(outputs.get(0).location())))) {
      return file.getRowGroups().get(0).getColumns().get(0);
    }
  }
}
