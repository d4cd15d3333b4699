package io.sinter.engine.internal.foreign;

import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.foreign.StoredColumn.Place;
import io.sinter.engine.internal.rewrite.RefusedFile;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A manifest's partition value stands in for a column that a file lacks, and for no other. */
class StoredPartitionsIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  private static final Schema REGIONS =
      Schemas.withId(field("region", "string"), field("note", "string"));

  @ParameterizedTest
  @ValueSource(strings = {"lite", "medium", "full"})
  void nullBesideThePartitionValueIsNotOverwritten(RunType type) {
    String mixed = IMPORTS.write(0, column("region", "string", "eu null"));
    ImportedTable table =
        byRegion()
            .addFiles(
                mixed,
                IMPORTS.write(2, column("region", "string", "eu eu")),
                IMPORTS.write(4, column("region", "string", "eu eu")));

    assertRefusedForItsPartition(table, type, mixed, "region");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "medium", "full"})
  void valuesUnderANullPartitionAreNotOverwritten(RunType type) {
    String unmeasured = withoutStatistics(0, "eu eu");
    ImportedTable table =
        byRegion()
            .addFiles(
                unmeasured, withoutStatistics(2, "null null"), withoutStatistics(4, "null null"));

    assertRefusedForItsPartition(table, type, unmeasured, "region");
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, eu us", "PARQUET, null null", "ORC, eu us", "ORC, eu null"})
  void fileInTheWrongPartitionIsRefused(FileFormat format, String regions) {
    ImportedTable table = byRegion();
    String wrong = IMPORTS.write(format, 0, List.of(column("region", "string", regions)), Map.of());
    String right = IMPORTS.write(format, 2, List.of(column("region", "string", "eu eu")), Map.of());
    table.append(List.of(entry(table, wrong, "region=eu"), entry(table, right, "region=eu")));

    assertRefusedForItsPartition(table, FULL, wrong, "region");
  }

  @Test
  void partitionColumnInsideAStructIsNotOverwritten() {
    Schema schema = Place.schema("string");
    ImportedTable table =
        IMPORTS
            .table(schema, PartitionSpec.builderFor(schema).identity("in_struct.inner").build())
            .withNameMapping();
    String mixed = IMPORTS.write(0, Place.IN_STRUCT.holding("string", "eu null"));
    String pure = IMPORTS.write(2, Place.IN_STRUCT.holding("string", "eu eu"));
    table.append(
        List.of(
            entry(table, mixed, "in_struct.inner=eu"), entry(table, pure, "in_struct.inner=eu")));

    assertRefusedForItsPartition(table, FULL, mixed, "in_struct");
  }

  @Test
  void fullIntoAnotherSpecDoesNotOverwriteTheOldPartitionColumn() {
    String mixed = IMPORTS.write(0, column("region", "string", "eu null"));
    ImportedTable table =
        byRegion().addFiles(mixed, IMPORTS.write(2, column("region", "string", "eu eu")));
    table.table().updateSpec().removeField("region").addField("id").commit();

    assertRefusedForItsPartition(table, FULL, mixed, "region");
  }

  @Test
  void storedValueIsConvertedBeforeItIsCompared() {
    Schema schema = Schemas.withId(field("shop", "long"));
    ImportedTable table =
        IMPORTS
            .table(schema, PartitionSpec.builderFor(schema).identity("shop").build())
            .withNameMapping();
    for (String form : List.of("uint32", "uint64")) {
      String path = IMPORTS.write(0, column("shop", form, "3000000000 3000000000"));
      table.append(List.of(entry(table, path, "shop=3000000000")));
    }

    table.assertKeepsRows(FULL);
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int8            | long          | -7
          float32         | double        | 0.5
          decimal(9,2)    | decimal(20,2) | -0.01
          decimal(9,1)    | decimal(9,2)  | 1.50
          binary          | string        | é世🙂
          date32          | date          | 1582-10-10
          timestamp[ns]   | timestamp     | 2024-02-29T12:00:00.000001
          timestamp[ns]   | timestamp     | 1969-12-31T23:59:58.5
          """)
  void orcFileWithNoMetricsThatAgreesWithItsPartitionIsMerged(
      String form, String type, String value) {
    Schema schema = Schemas.withId(field("key", type));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("key").build();
    ImportedTable table = IMPORTS.table(schema, spec).withNameMapping();
    Type wanted = schema.findType("key");
    Record partition = GenericRecord.create(spec.partitionType());
    partition.set(
        0,
        wanted instanceof Types.TimestampType
            ? Literal.of(value).to(wanted).value()
            : Conversions.fromPartitionString(wanted, value));
    List<StoredColumn> columns = List.of(column("key", form, value + " " + value));
    for (int firstId : List.of(0, 2)) {
      String path = IMPORTS.write(FileFormat.ORC, firstId, columns, Map.of());
      table.append(List.of(table.entry(path, 2).withPartition(partition).build()));
    }

    table.assertKeepsRows(FULL);
  }

  @ParameterizedTest
  @CsvSource({"世, 29", "a, 300"})
  void partitionValueThatIsTooLongForAFolderIsKept(String character, int count) {
    String region = character.repeat(count);
    ImportedTable table = byRegion();
    for (int firstId : List.of(0, 2)) {
      String path = IMPORTS.write(firstId, column("region", "string", region + " " + region));
      table.append(List.of(entry(table, path, "region=" + region)));
    }

    table.assertKeepsRows(FULL);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void fileThatLacksTheColumnGetsTheManifestsValue(FileFormat format) {
    ImportedTable table = byRegion();
    StoredColumn notes = column("note", "string", "first second");
    for (int copy = 0; copy < 2; copy++) {
      String path = IMPORTS.write(format, 0, List.of(notes), Map.of());
      table.append(List.of(entry(table, path, "region=eu")));
    }
    String complete = IMPORTS.write(0, notes, column("region", "string", "eu eu"));

    table.assertRewritesTo(LITE, IMPORTS.rowsOf(complete, complete));
  }

  private static ImportedTable byRegion() {
    return IMPORTS
        .table(REGIONS, PartitionSpec.builderFor(REGIONS).identity("region").build())
        .withNameMapping();
  }

  private static String withoutStatistics(long firstId, String regions) {
    return IMPORTS.write(
        PARQUET,
        firstId,
        List.of(column("region", "string", regions)),
        Map.of("write_statistics", false));
  }

  private static DataFile entry(ImportedTable table, String path, String partition) {
    return table.entry(path, 2).withPartitionPath(partition).build();
  }

  private static void assertRefusedForItsPartition(
      ImportedTable table, RunType type, String path, String column) {
    List<String> before = table.rows();

    Outcome outcome = table.assertRefuses(type, List.of(path));

    assertThat(table.rows()).isEqualTo(before);
    assertThat(table.refused()).map(RefusedFile::cause).containsOnly(RefusedFile.Cause.PARTITION);
    assertThat(outcome.reason()).contains(column);
  }
}
