package io.sinter.engine.internal.foreign;

import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.apache.iceberg.FileFormat.ORC;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.foreign.StoredColumn.Place;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFile.Cause;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each type that PyArrow stores is converted exactly or refused, wherever in a column it is. */
class StoredTypesIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          uint32 | long          | 3000000000 4294967295 0
          uint32 | int           | 7 2147483647
          uint64 | long          | 4611686018427387904 9223372036854775807
          uint64 | int           | 2147483647 0
          uint64 | decimal(20,0) | 18446744073709551615 9223372036854775809
          uint32 | decimal(10,0) | 4294967295
          uint8  | int           | 255 128
          uint16 | long          | 65535 32768
          int8   | long          | -128 127
          int16  | decimal(5,0)  | -32768 32767
          int64  | int           | -2147483648 2147483647
          int64  | decimal(9,0)  | -999999999 999999999
          float16 | float        | 65504 -0.0 nan -inf 6e-8
          float16 | double       | 0.1 -0.0 nan inf
          float32 | double       | 0.1 -0.0 nan 1e-45
          decimal(9,2)             | decimal(38,2)  | -9999999.99 0.01
          decimal(9,2) as integer  | decimal(20,6)  | -9999999.99 0.01
          decimal(18,4) as integer | decimal(5,1)   | -9999.9 0.1000
          decimal(38,10)           | decimal(9,0)   | -999999999 10
          decimal(60,20)           | decimal(38,2)  | -999999999999999999999999999999999999.99
          time32[ms] | time | 00:00:00 23:59:59.999
          time64[ns] | time | 00:00:00.000001 23:59:59.999999
          timestamp[ms]   | timestamp      | 1969-12-31T23:59:59.999 0001-01-01 9999-12-31
          timestamp[ns]   | timestamp      | 1969-12-31T23:59:59.999999 2262-04-11
          timestamptz[ns] | timestamptz    | 1677-09-22T00:00:00.000001
          timestamp[us]   | timestamp_ns   | 1677-09-21T00:12:43.145225 2262-04-11T23:47:16.854775
          timestamptz[ms] | timestamptz_ns | 1969-12-31T23:59:59.001
          timestamp[us]   | timestamptz    | 1969-12-31T23:59:59.999999
          timestamptz[ms] | timestamp      | 2024-03-31T02:30
          int96[us] | timestamp    | 1969-12-31T23:59:59.999999 0001-01-01 9999-12-31T23:59:59.5
          int96[us] | timestamptz  | 1900-01-01T00:00:00.000001 2024-02-29T12:00
          int96[ns] | timestamp_ns | 1969-12-31T23:59:59.999999999 1677-09-21T00:12:43.145224193
          date32 | timestamp    | 1969-12-31 0001-01-01 9999-12-31
          date32 | timestamp_ns | 1677-09-22 2262-04-11
          null | string       | null
          null | decimal(9,2) | null
          null | timestamptz  | null
          json     | string   | {"a":1} []
          binary   | string   | é世🙂 0x 0x00
          string   | binary   | é世🙂 0x
          fixed[3] | binary   | 0xff00fe
          fixed[3] | fixed[3] | 0xff00fe 0x000000
          uuid      | binary    | 90000000-0000-0000-0000-000000000001
          uuid      | fixed[16] | 90000000-0000-0000-0000-000000000001
          fixed[16] | uuid      | 0x90000000000000000000000000000001 0x10000000000000000000000000000001
          """)
  void parquetValuesAreKept(String form, String type, String values) {
    assertKept(PARQUET, form, type, values);
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int8    | long          | -128 127
          int64   | int           | -2147483648 2147483647
          int32   | decimal(10,0) | -2147483648
          float32 | double        | 0.1 -0.0 nan
          decimal(9,2)   | decimal(20,6) | -9999999.99 0.01
          decimal(38,10) | decimal(9,1)  | -99999999.9 10
          timestamp[ns]   | timestamp    | 1969-12-31T23:59:58.999999 1900-01-01T00:00:00.000001 1950-06-01T00:00:00.5
          timestamp[ns]   | timestamp_ns | 2024-02-29T12:00:00.123456789
          timestamptz[us] | timestamptz  | 1969-12-31T00:00:00.999999 2024-02-29T12:00
          date32 | date      | 1969-12-31 0001-01-01 1582-10-10
          date32 | timestamp | 1969-12-31 9999-12-31
          binary | string    | é世🙂 0x
          string | binary    | é世🙂
          """)
  void orcValuesAreKept(String form, String type, String values) {
    assertKept(ORC, form, type, values);
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int8    | long   | -128 127
          float32 | double | 0.1 -0.0 nan
          decimal(9,2)    | decimal(20,6) | -9999999.99 0.01
          timestamp[ns]   | timestamp     | 1950-06-01T00:00:00 2024-02-29T12:00:00.123456
          timestamptz[us] | timestamptz   | 1950-06-01T00:00:00 2024-02-29T12:00:00.999999
          date32 | date   | 1969-12-31 0001-01-01 1582-10-10
          string | string | é世🙂
          """)
  void metricsOfAnOrcImportStopNoRewrite(String form, String type, String values) {
    for (String value : values.split(" ")) {
      ImportedTable table = IMPORTS.table(Schemas.withId(field("kept", type))).withNameMapping();
      table.registerWithOrcMetrics(
          IMPORTS.write(ORC, 0, List.of(column("kept", form, value)), Map.of()));
      table.registerWithOrcMetrics(
          IMPORTS.write(ORC, 1, List.of(column("kept", form, value + " null")), Map.of()));

      table.assertKeepsRows(FULL);
    }
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          uint64 | long          | VALUE | uint64 | 1 9223372036854775809
          int64  | int           | VALUE | int64  | 1 1099511627776
          int64  | int           | VALUE | int64  | -2147483649
          uint32 | int           | VALUE | uint32 | 2147483648
          int32  | decimal(3,0)  | VALUE | int32  | 999 -1000
          uint64 | decimal(19,0) | VALUE | uint64 | 18446744073709551615
          decimal(9,3)             | decimal(9,2) | VALUE | decimal | 1.230 -1.231
          decimal(18,2) as integer | decimal(9,2) | VALUE | decimal | 10000000.00
          decimal(9,2)             | decimal(9,4) | VALUE | decimal | -100000.00
          time64[ns]    | time         | VALUE | time      | 12:00:00.000000001
          timestamp[ns] | timestamp    | VALUE | timestamp | 1969-12-31T23:59:59.999999999
          timestamp[us] | timestamp_ns | VALUE | timestamp | 2262-04-11T23:47:16.854776
          timestamp[ms] | timestamp    | VALUE | timestamp | 300000-01-01
          int96[ns]     | timestamp    | VALUE | int96     | 2024-02-29T12:00:00.000000001
          int96[us]     | timestamp_ns | VALUE | int96     | 9999-12-31
          date32        | timestamp_ns | VALUE | date      | 2262-04-12
          binary        | string       | VALUE | binary    | fine 0xc328
          binary        | string       | VALUE | binary    | 0xeda080
          string        | date      | TYPE | string    | 2024-02-29
          int32         | date      | TYPE | int32     | 19782
          int64         | timestamp | TYPE | int64     | 1709208000000000
          int32         | double    | TYPE | int32     | 7
          float64       | float     | TYPE | double    | 0.1
          date32        | int       | TYPE | date      | 2024-02-29
          timestamp[us] | long      | TYPE | timestamp | 2024-02-29T12:00
          timestamp[us] | time      | TYPE | timestamp | 1970-01-01T12:00
          bool          | int       | TYPE | boolean   | true
          decimal(20,2) | binary    | TYPE | decimal   | 1.25
          fixed[3]      | fixed[4]  | TYPE | fixed     | 0x010203
          fixed[15]     | uuid      | TYPE | fixed     | 0x010203040506070809101112131415
          """)
  void parquetFileIsRefused(String form, String type, Cause cause, String named, String values) {
    assertRefused(PARQUET, form, type, cause, named, values);
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int64         | int          | VALUE | int64     | 1 1099511627776
          decimal(9,3)  | decimal(9,2) | VALUE | decimal   | -1.231
          timestamp[ns] | timestamp    | VALUE | timestamp | 2024-02-29T12:00:00.000000001
          binary        | string       | VALUE | binary    | 0xc328
          string        | date         | TYPE  | string    | 2024-02-29
          timestamp[us] | timestamptz  | TYPE  | timestamp | 2024-02-29T12:00
          int32         | double       | TYPE  | int32     | 7
          int64         | timestamp    | TYPE  | int64     | 1709208000000000
          """)
  void orcFileIsRefused(String form, String type, Cause cause, String named, String values) {
    assertRefused(ORC, form, type, cause, named, values);
  }

  @ParameterizedTest
  @CsvSource({
    "ORC, float32, float",
    "ORC, float64, double",
    "PARQUET, float32, float",
    "PARQUET, float64, double"
  })
  void columnOfOnlyZerosKeepsTheirSigns(FileFormat format, String form, String type) {
    ImportedTable table = IMPORTS.table(Place.schema(type)).withNameMapping();
    table.register(
        List.of(
            IMPORTS.write(format, 0, StoredColumn.inEveryPlace(form, "0.0 -0.0 0.0"), Map.of()),
            IMPORTS.write(format, 3, StoredColumn.inEveryPlace(form, "-0.0 0.0 0.0"), Map.of())));

    table.assertKeepsRows(FULL);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void nullInRequiredColumnIsRefused(FileFormat format) {
    ImportedTable table =
        IMPORTS.table(Schemas.withId(field("amount", "long").asRequired())).withNameMapping();
    String whole = IMPORTS.write(format, 0, List.of(column("amount", "int64", "1 2")), Map.of());
    String holed = IMPORTS.write(format, 2, List.of(column("amount", "int64", "3 null")), Map.of());
    table.register(List.of(whole, holed));

    Outcome outcome = table.assertRefuses(FULL, List.of(holed));

    assertThat(outcome.reason()).contains("amount");
    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(whole, holed));
  }

  @Test
  void runThatRefusesEveryFileIsSkippedAndCommitsNothing() {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("born", "date"))).withNameMapping();
    List<String> files =
        Stream.of(0, 1)
            .map(id -> IMPORTS.write(id, column("born", "string", "2024-02-29")))
            .toList();
    long head = table.register(files).table().currentSnapshot().snapshotId();

    assertSkipped(table.run(FULL), "born");

    assertThat(table.refused()).map(RefusedFile::location).hasSameElementsAs(files);
    assertThat(table.table().currentSnapshot().snapshotId()).isEqualTo(head);
  }

  @Test
  void fileIsTakenOnceItsColumnIsWidened() {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("hits", "int")));
    String small = IMPORTS.write(0, column("hits", "uint32", "7"));
    String large = IMPORTS.write(1, column("hits", "uint32", "3000000000"));
    table.withNameMapping().addOrRegister(List.of(small, large));
    table.assertRefuses(FULL, List.of(large));

    table
        .table()
        .updateSchema()
        .updateColumn("hits", Schemas.type("long").asPrimitiveType())
        .commit();

    table.assertRewritesTo(FULL, IMPORTS.rowsOf(small, large));
  }

  private static void assertKept(FileFormat format, String form, String type, String values) {
    List<StoredColumn> columns = StoredColumn.inEveryPlace(form, values + " null");
    ImportedTable table = IMPORTS.table(Place.schema(type)).withNameMapping();
    // The second file has no dictionaries, which take another way through a conversion.
    Map<String, ?> plain = format == PARQUET ? Map.of("use_dictionary", false) : Map.of();
    table.addOrRegister(
        List.of(
            IMPORTS.write(format, 0, columns, Map.of()),
            IMPORTS.write(format, 100, columns, plain)));

    table.assertKeepsRows(FULL);
  }

  /** One file for each place, beside a file that lacks these columns. */
  private static void assertRefused(
      FileFormat format, String form, String type, Cause cause, String named, String values) {
    ImportedTable table = IMPORTS.table(Place.schema(type)).withNameMapping();
    Map<String, Place> places = new LinkedHashMap<>();
    for (Place place : Place.values()) {
      places.put(IMPORTS.write(format, 0, List.of(place.holding(form, values)), Map.of()), place);
    }
    List<String> unfit = List.copyOf(places.keySet());
    table.register(unfit).register(List.of(IMPORTS.write(9, column("top_level", "null", "null"))));
    List<String> before = table.rows();

    Outcome outcome = table.assertRefuses(FULL, unfit);

    assertThat(table.rows()).isEqualTo(before);
    assertThat(outcome.reason())
        .containsIgnoringCase(named)
        .contains(Schemas.type(type).toString());
    for (RefusedFile refused : table.refused()) {
      Place place = places.get(refused.location());
      assertThat(refused.cause()).as(refused.reason()).isEqualTo(cause);
      assertThat(refused.reason())
          .contains(refused.location(), place.column())
          .containsPattern("\\b" + Pattern.quote(Schemas.type(type).toString()) + "(?!\\w)")
          .containsIgnoringCase(named);
    }
  }
}
