package io.sinter.engine.internal.foreign;

import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.testing.TableFiles;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Full into a new spec puts each row where PyIceberg's transforms put it. */
class TransformEdgesIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  @Test
  void pyIcebergFindsTheLastDayOf1969AfterItIsPartitioned() {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("edge", "timestamp")));
    table.addFiles(
        IMPORTS.write(0, column("edge", "timestamp[us]", "1969-12-31T00:00:00.999999 1969-12-30")));
    partition(table, "day");

    table.assertKeepsRows(FULL);

    assertThat(table.idsWhere("edge >= '1969-12-31T00:00:00' and edge < '1970-01-01T00:00:00'"))
        .containsExactly(0L);
  }

  @ParameterizedTest(name = "{0} of {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hour  | timestamp   | timestamp[us]   | 1969-12-31T23:00:00.999999 1969-12-31T22:59:59.999999 1970-01-01 0001-01-01
          day   | timestamptz | timestamptz[us] | 1969-12-31T00:00:00.999999 1969-12-31T23:59:59.999999 1969-12-30 9999-12-31T23:59:59.999999
          month | timestamp   | timestamp[us]   | 1969-12-01T00:00:00.999999 1969-11-30T23:59:59.999999 1969-12-01 0001-01-01
          year  | timestamp   | int96[us]       | 1969-01-01T00:00:00.999999 1968-12-31T23:59:59.999999 1969-01-01 0001-01-01
          hour  | timestamp_ns   | timestamp[ns]   | 1969-12-31T23:00:00.999999999 1969-12-31T22:59:59.999999999 1677-09-21T00:12:43.145224193
          day   | timestamptz_ns | timestamptz[ns] | 1969-12-31T00:00:00.999999999 1969-12-31T00:00:00.999999 2262-04-11T23:47:16.854775807
          month | timestamp_ns   | timestamp[ns]   | 1969-12-01T00:00:00.999999999 1969-11-30T23:59:59.999999999
          year  | timestamp_ns   | timestamp[ns]   | 1969-01-01T00:00:00.999999999 1968-12-31T23:59:59.999999999
          day   | date | date32 | 1969-12-31 1970-01-01 0001-01-01
          month | date | date32 | 1969-12-01 1969-11-30 1969-12-31 1582-10-10
          year  | date | date32 | 1969-01-01 1968-12-31 0001-01-01 9999-12-31
          bucket[1000] | int  | int32  | -2147483648 -1 2147483647
          bucket[1000] | long | uint32 | 3000000000 4294967295
          bucket[1000] | decimal(9,2) | decimal(20,4) | -1.29 1.28 0 -9999999.99
          bucket[1000] | date      | date32        | 1969-12-31 0001-01-01
          bucket[1000] | time      | time64[ns]    | 00:00:00 23:59:59.999999
          bucket[1000] | timestamp | timestamp[ms] | 1969-12-31T23:59:59.999
          bucket[1000] | timestamp_ns | timestamp[ns] | 1969-12-31T23:59:59.999999999 2024-02-29T12:00:00.000000999
          bucket[1000] | string   | string   | 0x 🙂 a🙂b é
          bucket[1000] | binary   | binary   | 0x 0xff 0x80000001ff
          bucket[1000] | fixed[3] | fixed[3] | 0xff00fe
          bucket[1000] | uuid     | uuid     | 90000000-0000-0000-8000-000000000001
          truncate[10] | int  | int32 | -2147483640 -1 -10 0 2147483647
          truncate[16] | int  | int32 | -2147483648
          truncate[10] | long | int64 | -9223372036854775800 -1 9223372036854775807
          truncate[50] | decimal(9,2) | decimal(9,2) | -0.01 10.65 9999999.99 -9999999.50
          truncate[2]  | string | string | 0x a 🙂🙂🙂 a🙂b
          truncate[2]  | binary | binary | 0x 0xff 0xff00fe
          identity | timestamp_ns | timestamp[ns] | 1969-12-31T23:59:59.999999999
          identity | timestamp    | int96[us]     | 1969-12-31T00:00:00.999999
          identity | long         | uint32        | 3000000000
          """)
  void rowsLandInThePartitionsOfTheSpecification(
      String transform, String type, String form, String values) {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("edge", type))).withNameMapping();
    table.register(List.of(IMPORTS.write(0, column("edge", form, values + " null"))));
    PartitionSpec spec = partition(table, transform);

    table.assertKeepsRows(FULL);

    Type result = spec.partitionType().fields().get(0).type();
    for (DataFile file : TableFiles.data(table.table())) {
      assertThat(file.specId()).isEqualTo(spec.specId());
      Object value = file.partition().get(0, Object.class);
      assertThat(
              IMPORTS
                  .python()
                  .texts("output_audit.partitions", file.location(), "edge", type, transform))
          .as("%s in %s", IMPORTS.rowsOf(file.location()), file.partition())
          .containsExactly(
              value == null ? "null" : ImportedTable.hex(Conversions.toByteBuffer(result, value)));
    }
  }

  @ParameterizedTest(name = "{0} of {3}")
  @CsvSource({
    "truncate[10], int, int32, -2147483648, 7",
    "truncate[10], int, int32, -2147483641, 7",
    "truncate[10], long, int64, -9223372036854775808, 7",
    "truncate[2000000000], int, int32, 1999999999, 7",
    "hour, timestamp, timestamp[us], 250000-01-01, 2024-02-29",
    "hour, timestamp, timestamp[us], -250000-01-01, 2024-02-29",
    "bucket[1000], 'decimal(9,2)', 'decimal(9,2)', -1.28, 7",
    "bucket[1000], 'decimal(9,2)', 'decimal(9,2)', -327.68, 7"
  })
  void fileStaysInItsOldSpecWhereReadersWouldDisagree(
      String transform, String type, String form, String edge, String usual) {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("edge", type))).withNameMapping();
    String stays = IMPORTS.write(0, column("edge", form, usual + " " + edge));
    String moves = IMPORTS.write(2, column("edge", form, usual));
    table.register(List.of(stays, moves));
    PartitionSpec spec = partition(table, transform);

    assertThat(table.assertRefuses(FULL, List.of(stays)).reason()).contains("edge");

    assertThat(table.refused()).map(RefusedFile::cause).containsOnly(RefusedFile.Cause.TRANSFORM);
    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(stays, moves));
    assertThat(TableFiles.data(table.table()))
        .filteredOn(file -> file.specId() != spec.specId())
        .map(DataFile::location)
        .containsExactly(stays);
  }

  private static PartitionSpec partition(ImportedTable table, String transform) {
    table
        .table()
        .updateSpec()
        .addField(Expressions.transform("edge", Transforms.fromString(transform)))
        .commit();
    return table.table().spec();
  }
}
