package io.sinter.engine.internal.foreign;

import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.apache.iceberg.FileFormat.ORC;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.RunType;
import io.sinter.testing.TableFiles;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sinter reads every codec of PyArrow's, and what could read its inputs can read its outputs. */
class CodecsIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  private static final Schema SCHEMA = Schemas.withId(field("word", "string"));
  private static final StoredColumn WORDS =
      column(
          "word",
          "string",
          IntStream.range(0, 500).mapToObj(n -> "word-" + n % 90).collect(Collectors.joining(" ")));

  @ParameterizedTest
  @CsvSource({"lz4, LITE", "lz4, FULL", "brotli, LITE", "brotli, FULL"})
  void duckDbReadsWhatBecomesOfAPyIcebergTable(String codec, RunType type) {
    ImportedTable table = appendedByPyIceberg(PARQUET_COMPRESSION, codec);

    assertDuckDbReadsTheSameAfter(type, table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "brotli"})
  void duckDbReadsThePositionDeletesThatLiteWrites(String codec) {
    ImportedTable table = IMPORTS.table(SCHEMA, PARQUET_COMPRESSION, codec);
    table.addFiles(IMPORTS.write(PARQUET, 0, List.of(WORDS), Map.of("compression", codec)));
    List<String> rest = table.rows().stream().filter(row -> !row.contains("'word-7'")).toList();
    table.deleteKeys(column("word", "string", "word-7"));

    assertSucceeded(table.run(LITE));

    Set<String> deletes = TableFiles.locations(TableFiles.positionDeletes(table.table()));
    assertThat(IMPORTS.python().texts("live_rows.by_duckdb", deletes))
        .hasSize(WORDS.values().size() - rest.size());
    table.assertRewritesTo(FULL, rest);
  }

  @Test
  void lz4RawStaysRawInAnotherSpec() {
    ImportedTable table = appendedByPyIceberg(PARQUET_COMPRESSION, "lz4");
    table.table().updateSpec().addField(Expressions.bucket("id", 2)).commit();

    assertDuckDbReadsTheSameAfter(FULL, table);

    assertThat(codecs(table)).containsOnly(CompressionCodec.LZ4_RAW);
  }

  @Test
  void lz4RawStaysRawWhenSorted() {
    ImportedTable table = appendedByPyIceberg(PARQUET_COMPRESSION, "lz4");
    table.table().replaceSortOrder().asc("word").commit();

    assertDuckDbReadsTheSameAfter(FULL, table);

    assertThat(codecs(table)).containsOnly(CompressionCodec.LZ4_RAW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void lz4RawStaysRawHoweverRowGroupsAreMeasured(String uncompressed) {
    ImportedTable table = appendedByPyIceberg(PARQUET_COMPRESSION, "lz4");
    table
        .table()
        .updateProperties()
        .set("write.parquet.row-group-size-track-uncompressed", uncompressed)
        .commit();
    assertThat(codecs(table)).containsOnly(CompressionCodec.LZ4_RAW);

    assertDuckDbReadsTheSameAfter(LITE, table);

    assertThat(codecs(table)).containsOnly(CompressionCodec.LZ4_RAW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "gzip", "brotli", "lz4", "zstd"})
  void parquetIsReadInEachPageVersion(String codec) {
    ImportedTable table = IMPORTS.table(SCHEMA);
    table.addFiles(
        Stream.of("1.0", "2.0")
            .map(version -> Map.of("compression", codec, "data_page_version", version))
            .map(options -> IMPORTS.write(PARQUET, 0, List.of(WORDS), options))
            .toArray(String[]::new));

    table.assertKeepsRows(FULL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "zlib", "lz4", "zstd"})
  void orcIsReadInEachFileVersion(String codec) {
    ImportedTable table = IMPORTS.table(SCHEMA).withNameMapping();
    table.register(
        Stream.of("0.11", "0.12")
            .map(version -> Map.of("compression", codec, "file_version", version))
            .map(options -> IMPORTS.write(ORC, 0, List.of(WORDS), options))
            .toList());

    table.assertKeepsRows(FULL);
  }

  /** DuckDB reads such a page of its own, and PyArrow does not. */
  @Test
  void deltaPagesOfDuckDbThatHoldOnlyNullsAreRead() {
    String nulls =
        IMPORTS.write(
            0, column("word", "string", "null null"), column("count", "int64", "null null"));
    String copy = IMPORTS.newPath(PARQUET);
    IMPORTS
        .python()
        .call("offline_duckdb.copy", nulls, copy, "PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 0");
    assertThat(FooterEditor.chunks(FooterEditor.read(copy)))
        .flatMap(chunk -> chunk.getMeta_data().getEncodings())
        .contains(Encoding.DELTA_LENGTH_BYTE_ARRAY, Encoding.DELTA_BINARY_PACKED);
    ImportedTable table =
        IMPORTS.table(Schemas.withId(field("word", "string"), field("count", "long")));
    table.withNameMapping().append(List.of(table.entry(copy, 2).build()));

    table.assertRewritesTo(FULL, IMPORTS.rowsOf(nulls));
  }

  private static ImportedTable appendedByPyIceberg(String... properties) {
    ImportedTable table = IMPORTS.table(SCHEMA, properties);
    String rows = IMPORTS.write(0, WORDS);
    for (int commit = 0; commit < 3; commit++) {
      IMPORTS.python().call("pyiceberg_user.append", IMPORTS.catalogUri(), table.name(), rows);
    }
    return table;
  }

  private static void assertDuckDbReadsTheSameAfter(RunType type, ImportedTable table) {
    List<String> inputs = table.liveFiles();
    List<String> before = IMPORTS.python().texts("live_rows.by_duckdb", inputs);

    table.assertKeepsRows(type);

    assertThat(table.liveFiles()).doesNotContainAnyElementsOf(inputs);
    assertThat(IMPORTS.python().texts("live_rows.by_duckdb", table.liveFiles())).isEqualTo(before);
  }

  private static List<CompressionCodec> codecs(ImportedTable table) {
    return table.liveFiles().stream()
        .flatMap(path -> FooterEditor.chunks(FooterEditor.read(path)))
        .map(chunk -> chunk.getMeta_data().getCodec())
        .toList();
  }
}
