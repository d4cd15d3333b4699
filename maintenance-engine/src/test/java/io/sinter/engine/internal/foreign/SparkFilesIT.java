package io.sinter.engine.internal.foreign;

import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.Schemas.list;
import static io.sinter.engine.internal.foreign.Schemas.map;
import static io.sinter.engine.internal.foreign.Schemas.struct;
import static io.sinter.engine.internal.foreign.Schemas.type;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.Compactions;
import io.sinter.testing.outside.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark writes files outside Iceberg, as it did for Hive, and reads what Sinter makes of them. */
class SparkFilesIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();
  @AutoClose static Spark spark;

  private static final int ROWS = 200;
  private static final String CONTENT =
      """
      SELECT id, tinyint(id - 100) AS tiny, nullif(smallint(id * -99), 0) AS small,
        float(id) / 7 AS ratio, cast(id * -1.25 AS decimal(9, 2)) AS price,
        cast(id * 1234567890123456789012.3456 AS decimal(30, 4)) AS huge,
        date_add(date '1969-10-01', int(id)) AS day,
        timestamp_micros((id - 150) * 7000000999999) AS moment,
        if(id % 5 = 0, null, concat('é世 ', id % 9)) AS word, unhex(hex(id * 255)) AS blob,
        array_repeat(id, int(id % 3)) AS numbers,
        if(id % 4 = 0, null, array(array(string(id), null), null, array())) AS lists,
        array_repeat(named_struct('only', timestamp_micros(-id)), int(id % 3)) AS tuples,
        map(string(id), array(int(id)), 'none', null) AS counts
      FROM range(0,"""
          + ROWS
          + ", 1, 1)";
  private static final String VARIANTS =
      """
      SELECT id, parse_json(CASE id % 7
        WHEN 0 THEN null WHEN 1 THEN '{}' WHEN 2 THEN '{"e": [1, "two", {"a": 3.50}]}'
        WHEN 3 THEN '{"a": "not a number", "b": null}'
        ELSE concat('{"a": ', id, ', "b": "é', id, '", "c": {"d": [', id, '.25]}}') END) AS payload
      FROM range(0,"""
          + ROWS
          + ", 1, 1)";

  @BeforeAll
  static void startSpark() {
    spark = Spark.small(Path.of(IMPORTS.newPath()), IMPORTS.catalogUri());
  }

  @Test
  void sparkFindsTheLastDayOf1969AfterItIsPartitioned() {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("edge", "timestamp")));
    table.addFiles(
        IMPORTS.write(0, column("edge", "timestamp[us]", "1969-12-31T00:00:00.999999 1969-12-29")));
    table.table().updateSpec().addField(Expressions.day("edge")).commit();

    table.assertKeepsRows(FULL);

    String day = "edge >= timestamp_ntz '1969-12-31' AND edge < timestamp_ntz '1970-01-01'";
    assertThat(spark.sql("SELECT id FROM " + table.name() + " WHERE " + day))
        .map(row -> row.get("id").asLong())
        .containsExactly(0L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "gzip", "zstd", "lz4", "lz4_raw"})
  void legacyParquetIsKept(String codec) throws IOException {
    spark.sql("SET spark.sql.parquet.writeLegacyFormat = true");
    spark.sql("SET spark.sql.parquet.outputTimestampType = INT96");
    String path = write(CONTENT, FileFormat.PARQUET, codec);
    assertThat(FooterEditor.read(path).getSchema())
        .anyMatch(element -> element.getType() == Type.INT96)
        .map(SchemaElement::getName)
        .contains("array", "bag");

    assertKept(path, "timestamptz");
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "zlib", "zstd", "lz4", "lzo"})
  void orcIsKept(String codec) throws IOException {
    // ORC's plain timestamp, which Spark writes, has no zone.
    assertKept(write(CONTENT, FileFormat.ORC, codec), "timestamp");
  }

  /** Spark's ORC counts these days in the Julian calendar, which readers of a table ignore. */
  @Test
  void orcDatesBefore1582ReadAsTheyDidInTheTable() throws IOException {
    String path = write("SELECT 0L AS id, date '1000-01-01' AS day", FileFormat.ORC, "zstd");
    ImportedTable table = IMPORTS.table(Schemas.withId(field("day", "date"))).withNameMapping();
    List<JsonNode> before = spark.sql("SELECT * FROM " + table.register(List.of(path)).name());

    table.assertKeepsRows(FULL);

    assertThat(spark.sql("SELECT * FROM " + table.name())).isEqualTo(before);
  }

  @ParameterizedTest(name = "shredded: {0}")
  @ValueSource(booleans = {false, true})
  void variantsOfSparksOwnWriterAreKept(boolean shredded) throws IOException {
    spark.sql("SET spark.sql.parquet.writeLegacyFormat = false");
    spark.sql("SET spark.sql.variant.writeShredding.enabled = " + shredded);
    spark.sql("SET spark.sql.variant.inferShreddingSchema = " + shredded);
    ImportedTable table =
        IMPORTS.table(Schemas.withId(field("payload", "variant"))).withNameMapping();
    table.append(List.of(table.entry(write(VARIANTS, FileFormat.PARQUET, "zstd"), ROWS).build()));

    assertVariantsKept(table, shredded);
  }

  @ParameterizedTest(name = "shredded: {0}")
  @ValueSource(booleans = {false, true})
  void variantsOfIcebergsWriterAreKept(boolean shredded) {
    ImportedTable table =
        IMPORTS.table(
            Schemas.withId(field("payload", "variant")),
            "write.parquet.shred-variants",
            String.valueOf(shredded));
    spark.sql("INSERT INTO " + table.name() + " " + VARIANTS);

    assertVariantsKept(table, shredded);
  }

  private static void assertKept(String path, String timestamps) {
    Schema schema =
        Schemas.withId(
            field("tiny", "int"),
            field("small", "int"),
            field("ratio", "double"),
            field("price", "decimal(9,2)"),
            field("huge", "decimal(30,4)"),
            field("day", "date"),
            field("moment", timestamps),
            field("word", "string"),
            field("blob", "binary"),
            field("numbers", list(type("long"))),
            field("lists", list(list(type("string")))),
            field("tuples", list(struct(field("only", timestamps)))),
            field("counts", map(type("string"), list(type("int")))));
    IMPORTS.table(schema).withNameMapping().register(List.of(path)).assertKeepsRows(FULL);
  }

  private static void assertVariantsKept(ImportedTable table, boolean shredded) {
    List<String> inputs = table.liveFiles();
    assertThat(
            FooterEditor.read(inputs.get(0)).getSchema().stream()
                .anyMatch(element -> element.getName().equals("typed_value")))
        .as("whether Spark shredded the input")
        .isEqualTo(shredded);

    Compactions.assertSucceeded(table.run(FULL));

    assertThat(table.liveFiles()).doesNotContainAnyElementsOf(inputs);
    assertThat(variants(table.name())).hasSize(ROWS).isEqualTo(variants("(" + VARIANTS + ")"));
  }

  private static List<JsonNode> variants(String source) {
    return spark.sql(
        "SELECT id, payload IS NULL, to_json(payload) FROM " + source + " ORDER BY id");
  }

  private static String write(String query, FileFormat format, String codec) throws IOException {
    String folder = IMPORTS.newPath();
    spark.sql(
        "INSERT OVERWRITE DIRECTORY '%s' USING %s OPTIONS (compression '%s') %s"
            .formatted(folder, format, codec, query));
    try (Stream<Path> files = Files.list(Path.of(folder))) {
      return files
          .map(Path::toString)
          .filter(file -> FileFormat.fromFileName(file) == format)
          .findAny()
          .orElseThrow();
    }
  }
}
