package io.sinter.engine;

import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.DroppedColumns.idsAfter;
import static io.sinter.engine.DroppedColumns.run;
import static io.sinter.engine.TestWarehouse.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.DroppedColumns.Deletes;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Python;
import io.sinter.testing.outside.Spark;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What PyIceberg and Spark make of the partition values in the manifests that Sinter writes. */
class PartitionReadersIT {
  private static final String SCRIPT = "partition_readers.py";

  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();
  @TempDir static Path folder;
  private static Spark spark;

  /** One version of a table, and the ids that it must hold. */
  private record Expected(String label, String metadataFile, List<Long> ids) {
    static Expected of(String label, Table table, List<Long> ids) {
      table.refresh();
      return new Expected(label, FrozenTable.of(table).metadata().metadataFileLocation(), ids);
    }
  }

  @BeforeAll
  static void startSpark() {
    spark = Spark.small(folder, catalog());
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  @Test
  void pyIcebergReadsATableWithADroppedPartitionColumnAfterEachJob() {
    List<Expected> versions = new ArrayList<>();
    for (int version = 1; version <= 3; version++) {
      Deletes deletes = version == 1 ? Deletes.NONE : Deletes.POSITIONS;
      for (RunType job : DroppedColumns.JOBS) {
        Table table = DroppedColumns.table(WAREHOUSE, version, deletes);
        assertSucceeded(run(table, job));
        versions.add(Expected.of(job + " on version " + version, table, idsAfter(job, deletes)));
      }
    }

    assertPyIcebergReads(versions);
  }

  @ParameterizedTest
  @CsvSource({"1, NONE", "2, EQUALITY", "2, POSITIONS", "3, EQUALITY", "3, POSITIONS"})
  void sparkReadsATableWithADroppedPartitionColumnAfterEachJob(int version, Deletes deletes) {
    for (RunType job : DroppedColumns.JOBS) {
      Table table = DroppedColumns.table(WAREHOUSE, version, deletes);
      assertSucceeded(run(table, job));
      assertThat(sparkIds(table, "true")).as("%s", job).isEqualTo(idsAfter(job, deletes));
    }
  }

  @Test
  void pyIcebergFindsEveryPartition() {
    List<Expected> versions = new ArrayList<>();
    for (PartitionValues column : PartitionValues.all()) {
      // Iceberg's Java library encodes these in a way that PyIceberg cannot read, before any job.
      if (column.type() instanceof Types.FixedType) {
        continue;
      }
      Table table = column.table(WAREHOUSE, 2);
      for (RunType job : List.of(RunType.MANIFESTS, RunType.FULL)) {
        assertSucceeded(run(table, job));
        versions.add(
            Expected.of(job + " of " + column, table, ids(0, 2L * column.values().size())));
      }
    }

    assertPyIcebergReads(versions);
  }

  @Test
  void sparkFindsUuidPartitionsOfBothSigns() {
    Table table = PartitionValues.UUIDS.table(WAREHOUSE, 2);
    List<?> values = PartitionValues.UUIDS.values();

    assertSucceeded(run(table, RunType.MANIFESTS));

    assertThat(sparkIds(table, "part = '" + values.get(0) + "'")).containsExactly(0L, 1L);
    assertThat(sparkIds(table, "part = '" + values.get(1) + "'")).containsExactly(2L, 3L);
  }

  @Test
  void boundsOfUuidsThatDifferInTheSignOfTheirSecondHalfHoldForBoth() {
    Table table =
        WAREHOUSE.table(
            2, DroppedColumns.schema(Types.UUIDType.get()), PartitionSpec.unpartitioned());
    List<UUID> values = List.of(new UUID(6, -1), new UUID(7, 1), new UUID(7, -1));
    TableWriter writer = new TableWriter(table);
    for (int id = 0; id < values.size(); id++) {
      writer.append(writer.row((long) id, null, values.get(id)));
    }

    assertSucceeded(run(table, RunType.FULL));

    assertPyIcebergReads(List.of(Expected.of("Full", table, ids(0, 3))));
    writer.deleteKeys(List.of(writer.row(1L, null, values.get(1))), "part");
    assertThat(sparkIds(table, "true")).containsExactly(0L, 2L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "10000000-0000-4000-8000-000000000000 90000000-0000-4000-8000-000000000000",
        "00000000-0000-0006-ffff-ffffffffffff 00000000-0000-0007-0000-000000000001 00000000-0000-0007-ffff-ffffffffffff"
      })
  void sparkStillFindsEachRowByItsUuidAfterFull(String values) {
    Table table =
        WAREHOUSE.table(
            2, DroppedColumns.schema(Types.UUIDType.get()), PartitionSpec.unpartitioned());
    List<String> uuids = List.of(values.split(" "));
    TableWriter writer = new TableWriter(table);
    uuids.forEach(
        uuid -> writer.append(writer.row((long) uuids.indexOf(uuid), null, UUID.fromString(uuid))));

    assertSucceeded(run(table, RunType.FULL));

    for (String uuid : uuids) {
      assertThat(sparkIds(table, "part = '" + uuid + "'"))
          .containsExactly((long) uuids.indexOf(uuid));
    }
  }

  @Test
  void tableKeepsItsPartitionColumnAfterAnotherOverItsManifestsWasCompacted() {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    TestWarehouse.appendFragments(table, "a", 0, 3);
    run(TableCopies.register(WAREHOUSE, table, TableCopies::renumberPartitionField), RunType.LITE);

    assertSucceeded(run(table, RunType.LITE));

    assertThat(sparkIds(table, "part = 'a'")).isEqualTo(ids(0, 30));
  }

  @Test
  void manifestsThatPyIcebergWroteAreMergedWithTheirPartitionValues() {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.required(2, "day", Types.DateType.get()),
            Types.NestedField.required(3, "part", Types.StringType.get()),
            Types.NestedField.optional(4, "price", Types.DecimalType.of(9, 2)));
    PartitionSpec spec =
        PartitionSpec.builderFor(schema)
            .identity("part")
            .identity("day")
            .identity("price", "the price")
            .build();
    List<Table> tables =
        List.of(WAREHOUSE.table(1, schema, spec), WAREHOUSE.table(2, schema, spec));
    Python.run(
        folder,
        SCRIPT,
        "write",
        catalog(),
        TestWarehouse.nameOf(tables.get(0)),
        TestWarehouse.nameOf(tables.get(1)));

    List<Expected> versions = new ArrayList<>();
    for (Table table : tables) {
      table.refresh();
      table.updateSpec().removeField("the price").commit();
      table.updateSchema().deleteColumn("price").commit();
      for (RunType job : List.of(RunType.MANIFESTS, RunType.MEDIUM)) {
        assertSucceeded(run(table, job));
        versions.add(Expected.of(job + " of " + table.name(), table, ids(0, 6)));
      }
      assertThat(sparkIds(table, "day < '1970-01-01'")).containsExactly(0L, 2L, 4L);
    }

    assertPyIcebergReads(versions);
  }

  @Test
  void fixedPartitionValuesThatJavaMisreadsAreLeftAsPyIcebergWroteThem() {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "code", Types.FixedType.ofLength(2)));
    Table table =
        WAREHOUSE.table(2, schema, PartitionSpec.builderFor(schema).identity("code").build());
    Python.run(folder, SCRIPT, "write", catalog(), TestWarehouse.nameOf(table));

    for (RunType job : List.of(RunType.MANIFESTS, RunType.FULL)) {
      assertThat(run(table, job).reason()).contains("fixed partition value");
    }

    assertPyIcebergReads(List.of(Expected.of("fixed", table, ids(0, 6))));
  }

  private static URI catalog() {
    return URI.create(((RESTCatalog) WAREHOUSE.catalog()).properties().get(CatalogProperties.URI));
  }

  private static List<Long> sparkIds(Table table, String filter) {
    return spark.sql("SELECT id FROM " + TestWarehouse.nameOf(table) + " WHERE " + filter).stream()
        .map(row -> row.path("id").asLong())
        .sorted()
        .toList();
  }

  private static void assertPyIcebergReads(List<Expected> versions) {
    Object[] arguments =
        Stream.concat(Stream.of("read"), versions.stream().map(Expected::metadataFile)).toArray();
    JsonNode readings = JsonUtil.parse(Python.run(folder, SCRIPT, arguments), node -> node);
    assertSoftly(
        softly -> {
          for (int index = 0; index < versions.size(); index++) {
            Expected expected = versions.get(index);
            JsonNode reading = readings.path(index);
            String label = expected.label() + ": " + reading.path("error").asText();
            softly
                .assertThat(reading.path("ids").valueStream().map(JsonNode::asLong).toList())
                .as(label)
                .isEqualTo(expected.ids());
            softly.assertThat(reading.path("pruned").valueStream().toList()).as(label).isEmpty();
          }
        });
  }
}
