package io.sinter.engine.internal.foreign;

import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.apache.iceberg.FileFormat.AVRO;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.foreign.StoredColumn.Place;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFile.Cause;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files of Avro's own library. PyArrow reads no Avro, so it writes the same values as Parquet, and
 * Sinter's output is held against that.
 */
class AvroFilesIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int   | long          | int32   | -2147483648 2147483647
          long  | int           | int64   | -2147483648 2147483647
          long  | decimal(19,0) | int64   | -9223372036854775808
          float | double        | float32 | 0.1 -0.0 NaN
          bytes decimal(9,2)      | decimal(9,2)  | decimal(9,2)  | -9999999.99 1.28
          bytes decimal(20,4)     | decimal(9,2)  | decimal(20,4) | -9999999.99 0
          fixed(16) decimal(9,2)  | decimal(20,6) | decimal(9,2)  | -0.01 1.28
          int date                | date          | date32        | 0001-01-01 1582-10-10
          int date                | timestamp     | date32        | 1969-12-31
          int time-millis         | time          | time32[ms]    | 23:59:59.999
          long time-micros        | time          | time64[us]    | 23:59:59.999999
          long timestamp-millis       | timestamptz    | timestamp[ms] | 1969-12-31T23:59:59.999
          long timestamp-micros       | timestamptz    | timestamp[us] | 1969-12-31T00:00:00.999999
          long timestamp-micros       | timestamptz_ns | timestamp[us] | 1969-12-31T00:00:00.999999
          long timestamp-nanos        | timestamptz    | timestamp[ns] | 1969-12-31T23:59:59.999999
          long local-timestamp-millis | timestamp      | timestamp[ms] | 0001-01-01T00:00:00.001
          long local-timestamp-micros | timestamp      | timestamp[us] | 1969-12-31T23:59:59.999999
          long local-timestamp-nanos  | timestamp_ns   | timestamp[ns] | 1969-12-31T23:59:59.999999999
          enum           | string   | string   | RED GREEN
          bytes          | string   | binary   | 0xc3a9 0x
          string         | binary   | string   | é世🙂
          fixed(3)       | binary   | fixed[3] | 0xff00fe
          fixed(3)       | fixed[3] | fixed[3] | 0xff00fe
          fixed(16) uuid | uuid     | fixed[16] | 0x90000000000000000000000000000001
          null           | date     | null     | null
          """)
  void valuesAreKept(String avroType, String type, String form, String values) throws IOException {
    ImportedTable table = IMPORTS.table(Place.schema(type)).withNameMapping();
    List<StoredColumn> twin = inAvrosPlaces(form, values + " null");
    add(
        table,
        AvroFiles.write(IMPORTS.newPath(AVRO), "null", inAvrosPlaces(avroType, values + " null")),
        twin);

    table.assertRewritesTo(FULL, IMPORTS.rowsOf(IMPORTS.write(PARQUET, 0, twin, Map.of())));
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long                       | int          | VALUE | 1099511627776
          bytes decimal(9,3)         | decimal(9,2) | VALUE | -1.231
          bytes decimal(20,2)        | decimal(9,2) | VALUE | 10000000
          long local-timestamp-nanos | timestamp    | VALUE | 1969-12-31T23:59:59.999999999
          bytes    | string    | VALUE | 0xc328
          string   | date      | TYPE  | 2024-02-29
          int      | date      | TYPE  | 19782
          int      | double    | TYPE  | 7
          long     | timestamp | TYPE  | 1709208000000000
          int date | int       | TYPE  | 2024-02-29
          double   | float     | TYPE  | 0.1
          fixed(3) | fixed[4]  | TYPE  | 0x010203
          """)
  void fileIsRefused(String avroType, String type, Cause cause, String value) throws IOException {
    ImportedTable table = IMPORTS.table(Place.schema(type)).withNameMapping();
    List<StoredColumn> columns = inAvrosPlaces(avroType, value);
    for (StoredColumn column : columns) {
      add(table, AvroFiles.write(IMPORTS.newPath(AVRO), "null", List.of(column)), columns);
    }
    List<String> unfit = table.liveFiles();
    table.register(List.of(IMPORTS.write(9, column("top_level", "null", "null"))));

    Outcome outcome = table.assertRefuses(FULL, unfit);

    assertThat(outcome.reason()).contains(Schemas.type(type).toString());
    assertThat(table.refused()).map(RefusedFile::cause).containsOnly(cause);
    for (StoredColumn column : columns) {
      assertThat(table.refused()).map(RefusedFile::reason).anyMatch(r -> r.contains(column.name()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"deflate", "snappy", "zstandard", "bzip2"})
  void codecIsRead(String codec) throws IOException {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("word", "string"))).withNameMapping();
    StoredColumn words = column("word", "string", "one two null");
    add(table, AvroFiles.write(IMPORTS.newPath(AVRO), codec, List.of(words)), List.of(words));

    table.assertRewritesTo(FULL, IMPORTS.rowsOf(IMPORTS.write(0, words)));
  }

  @Test
  void nullInRequiredColumnIsRefused() throws IOException {
    ImportedTable table =
        IMPORTS.table(Schemas.withId(field("word", "string").asRequired())).withNameMapping();
    List<StoredColumn> holed = List.of(column("word", "string", "one null"));
    String path = AvroFiles.write(IMPORTS.newPath(AVRO), "null", holed);
    add(table, path, holed);
    table.register(List.of(IMPORTS.write(2, column("word", "string", "two"))));

    assertThat(table.assertRefuses(FULL, List.of(path)).reason()).contains("word");
  }

  @Test
  void storedPartitionColumnIsNotOverwrittenAndAMissingOneIsFilledIn() throws IOException {
    Schema schema = Schemas.withId(field("region", "string"), field("note", "string"));
    ImportedTable table =
        IMPORTS
            .table(schema, PartitionSpec.builderFor(schema).identity("region").build())
            .withNameMapping();
    StoredColumn notes = column("note", "string", "first second");
    String mixed =
        AvroFiles.write(
            IMPORTS.newPath(AVRO), "null", List.of(column("region", "string", "eu null")));
    String lacking = AvroFiles.write(IMPORTS.newPath(AVRO), "null", List.of(notes));
    for (String path : List.of(mixed, lacking)) {
      table.append(List.of(table.entry(path, 2).withPartitionPath("region=eu").build()));
    }

    table.assertRefuses(FULL, List.of(mixed));

    assertThat(table.refused()).map(RefusedFile::cause).containsOnly(Cause.PARTITION);
    assertThat(IMPORTS.rowsOf(table.liveFiles().stream().filter(f -> !f.equals(mixed)).toList()))
        .isEqualTo(IMPORTS.rowsOf(IMPORTS.write(0, notes, column("region", "string", "eu eu"))));
  }

  /** The keys of Avro's maps are strings. */
  private static List<StoredColumn> inAvrosPlaces(String form, String values) {
    return StoredColumn.inEveryPlace(form, values).stream()
        .filter(column -> column.place() != Place.MAP_KEY)
        .toList();
  }

  private static void add(ImportedTable table, String path, List<StoredColumn> columns) {
    table.append(List.of(table.entry(path, columns.get(0).values().size()).build()));
  }
}
