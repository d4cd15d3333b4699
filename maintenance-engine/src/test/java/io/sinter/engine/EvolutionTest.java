package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static java.util.stream.Collectors.toSet;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.RunType;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Schemas, specs and format versions that changed between writes, and unusual values. */
class EvolutionTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Types.NestedField ID = required(1, "id", Types.LongType.get());

  @Test
  void valuesFollowFieldIds() {
    Table table =
        table(
            2,
            optional(2, "a", Types.IntegerType.get()),
            optional(3, "b", Types.StringType.get()),
            optional(4, "c", Types.FloatType.get()));
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(1L, 10, "old", 0.1f));
    table
        .updateSchema()
        .deleteColumn("b")
        .updateColumn("a", Types.LongType.get())
        .updateColumn("c", Types.DoubleType.get())
        .commit();
    table.updateSchema().renameColumn("a", "z").addColumn("b", Types.StringType.get()).commit();
    writer.append(writer.row(2L, 1L << 40, 0.5, "new"));

    assertKeepsRows(table, FULL);

    assertThat(Rows.of(table))
        .map(Object::toString)
        .containsExactly(
            "{id=1, z=10, c=" + (double) 0.1f + ", b=null}",
            "{id=2, z=1099511627776, c=0.5, b=new}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void equalityDeleteOnADroppedColumnStillApplies(RunType type) {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    new TableWriter(table).deleteKeys(rows("a", 3, 4), "text");
    table.updateSchema().deleteColumn("text").commit();
    table.updateSchema().addColumn("text", Types.StringType.get()).commit();

    assertKeepsRows(table, type);

    assertHolds(table, ids(0, 10, 3));
    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void nullKeyMatchesNullAndNothingElse(RunType type) {
    Types.StructType struct = Types.StructType.of(optional(5, "k", Types.IntegerType.get()));
    Table table =
        table(
            2,
            optional(2, "a", Types.StringType.get()),
            optional(3, "b", Types.IntegerType.get()),
            optional(4, "s", struct));
    TableWriter writer = new TableWriter(table);
    Record empty = GenericRecord.create(table.schema().findType("s").asStructType());
    writer.append(
        writer.row(0L, null, 0, empty.copy("k", 1)),
        writer.row(1L, "", 0, empty.copy("k", 1)),
        writer.row(2L, null, null, empty.copy("k", 1)),
        writer.row(3L, "x", null, empty.copy("k", 0)),
        writer.row(4L, "x", 0, null),
        writer.row(5L, "x", 0, empty),
        writer.row(6L, "x", 0, empty.copy("k", 0)));
    writer.deleteKeys(List.of(writer.row(0L, null, 0), writer.row(0L, "x", null)), "a", "b");
    writer.deleteKeys(List.of(writer.row(0L, null, null, empty)), "s.k");

    assertKeepsRows(table, type);

    assertHolds(table, List.of(1L, 2L, 6L));
    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void equalityDeletesApplyWithinTheirSpecOrEverywhereIfUnpartitioned(RunType type) {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    table.updateSpec().addField(Expressions.bucket("id", 4)).commit();
    writer.append(rows("a", 0, 6));
    table
        .updateSpec()
        .removeField(Expressions.bucket("id", 4))
        .addField(Expressions.bucket("id", 20))
        .commit();
    writer.append(rows("a", 0, 6));
    writer.underSpec(1).deleteKeys(rows("a", 1, 2), "id");
    writer.underSpec(2).deleteKeys(rows("a", 2, 3), "id");
    writer.underSpec(0).deleteKeys(rows("a", 3, 4), "id");

    assertKeepsRows(table, type);

    assertHolds(table, List.of(0L, 0L, 1L, 2L, 4L, 4L, 5L, 5L));
    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    assertThat(TableFiles.data(table).stream().map(DataFile::specId).collect(toSet()))
        .isEqualTo(type == FULL ? Set.of(2) : Set.of(1, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void partitionsStayApartAfterTheirSourceColumnIsDropped(RunType type) {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    appendFragments(table, "a", 0, 3);
    appendFragments(table, "b", 0, 3);
    new TableWriter(table).deleteKeys(rows("a", 3, 4), "id");
    List<Long> expected = Rows.ids(table);
    table.updateSpec().removeField("part").commit();
    table.updateSchema().deleteColumn("part").commit();

    assertKeepsRows(table, type);

    assertHolds(table, expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void version1TableIsCompactedAfterItsOnlyPartitionFieldIsRemoved(RunType type) {
    Table table = WAREHOUSE.table(1, SCHEMA, BY_PART);
    appendFragments(table, "a", 0, 3);
    table.updateSpec().removeField("part").commit();
    appendFragments(table, "b", 30, 3);

    assertKeepsRows(table, type);

    assertThat(TableFiles.data(table)).hasSize(type == FULL ? 1 : 2);
  }

  @Test
  void importedFilesGainThePartitionColumnThatOnlyTheManifestHeld() throws IOException {
    Table table =
        WAREHOUSE.table(
            2,
            SCHEMA,
            BY_PART,
            TableProperties.DEFAULT_NAME_MAPPING,
            NameMappingParser.toJson(MappingUtil.create(SCHEMA)));
    for (long id = 0; id < 3; id++) {
      table.newAppend().appendFile(hiveFile(table, id)).commit();
    }
    new TableWriter(table).deleteKeys(rows("a", 1, 2), "id", "part");

    assertKeepsRows(table, FULL);

    DataFile output = TableFiles.data(table).get(0);
    try (CloseableIterable<Record> stored =
        Parquet.read(table.io().newInputFile(output.location()))
            .project(SCHEMA)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(SCHEMA, type))
            .build()) {
      assertThat(stored)
          .map(Object::toString)
          .containsExactly("Record(0, a, row 0)", "Record(2, a, row 2)");
    }
  }

  @Test
  void nullAndEmptyStayApartUnderPositionDeletes() {
    Table table =
        table(
            2,
            optional(2, "list", Types.ListType.ofOptional(5, Types.IntegerType.get())),
            optional(
                3,
                "map",
                Types.MapType.ofOptional(6, 7, Types.StringType.get(), Types.IntegerType.get())),
            optional(4, "struct", Types.StructType.of(optional(8, "k", Types.IntegerType.get()))));
    TableWriter writer = new TableWriter(table);
    Record empty = GenericRecord.create(table.schema().findType("struct").asStructType());
    writer.append(
        writer.row(0L, List.of(1, 2, 3), Map.of("a", 1), empty.copy("k", 1)),
        writer.row(1L),
        writer.row(2L, List.of(), Map.of(), empty),
        writer.row(3L, List.of(4), Map.of("b", 2), empty.copy("k", 2)),
        writer.row(4L, Arrays.asList(null, 5), Collections.singletonMap("c", null), empty));
    writer.delete(row -> row.id() % 3 == 0);

    assertKeepsRows(table, FULL);

    assertThat(Rows.of(table))
        .map(Object::toString)
        .containsExactly(
            "{id=1, list=null, map=null, struct=null}",
            "{id=2, list=[], map={}, struct={k=null}}",
            "{id=4, list=[null, 5], map={c=null}, struct={k=null}}");
  }

  @Test
  void nullAndNaNAreOnePartitionEachAndFiltersStillFindThem() {
    Schema schema = new Schema(ID, optional(2, "x", Types.DoubleType.get()));
    Table table =
        WAREHOUSE.table(2, schema, PartitionSpec.builderFor(schema).identity("x").build());
    TableWriter writer = new TableWriter(table);
    for (long id = 0; id < 3; id++) {
      writer.append(
          writer.row(id, null),
          writer.row(10 + id, Double.NaN),
          writer.row(20 + id, 0.0),
          writer.row(30 + id, -0.0));
    }

    assertKeepsRows(table, LITE);

    assertThat(TableFiles.data(table)).hasSize(4);
    assertThat(IcebergGenerics.read(table).where(Expressions.isNull("x")).build())
        .map(row -> row.get(0))
        .containsExactly(0L, 1L, 2L);
    assertThat(IcebergGenerics.read(table).where(Expressions.isNaN("x")).build())
        .map(row -> row.get(0))
        .containsExactly(10L, 11L, 12L);
  }

  @Test
  void rowLineageSurvivesUpgradeUpdateCompactionAndManifestRewrite() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    appendFragments(table, "a", 0, 3);
    writer.sharingDeleteFiles().delete(row -> row.id() % 10 == 1);
    table.updateProperties().set("format-version", "3").commit();
    appendFragments(table, "a", 30, 1);
    writer.update(row -> row.id() == 5, row -> row.setField("text", "new"));
    List<Map<String, Object>> before = Rows.withLineage(table);
    assertThat(before)
        .extracting(row -> row.get("_row_id"))
        .doesNotContainNull()
        .doesNotHaveDuplicates();

    assertKeepsRows(table, LITE);
    table.rewriteManifests().clusterBy(file -> 0).commit();
    assertKeepsRows(table, FULL);

    assertThat(Rows.withLineage(table)).isEqualTo(before);
    appendFragments(table, "a", 40, 1);
    assertThat(Rows.located(table)).extracting(Row::rowId).doesNotHaveDuplicates();
  }

  @Test
  void firstCommitAfterAnUpgradeGivesEveryRowAnId() {
    Table table = WAREHOUSE.table(2, "sinter.small-file-size", "4KB");
    new TableWriter(table).append(rows("a", 0, 300));
    appendFragments(table, "a", 300, 3);
    table.updateProperties().set("format-version", "3").commit();

    assertSucceeded(run(table, LITE));

    assertHolds(table, ids(0, 330));
    assertThat(Rows.located(table))
        .extracting(Row::rowId)
        .doesNotContainNull()
        .doesNotHaveDuplicates();
  }

  @Test
  void oldRowsGetTheInitialDefaultAndStoredNullsStayNull() {
    Table table = table(3);
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(1L));
    table.updateSchema().addColumn("n", Types.IntegerType.get(), Literal.of(7)).commit();
    table.updateSchema().updateColumnDefault("n", Literal.of(8)).commit();
    writer.append(writer.row(2L, null));

    assertKeepsRows(table, FULL);

    assertThat(Rows.of(table))
        .map(Object::toString)
        .containsExactly("{id=1, n=7}", "{id=2, n=null}");
  }

  @ParameterizedTest
  @CsvSource({"AVRO,2", "ORC,2", "AVRO,3", "ORC,3"})
  void otherFormatsComeOutAsParquet(FileFormat format, int version) {
    Table table = WAREHOUSE.table(version, "write.format.default", format.name());
    TableWriter writer = new TableWriter(table).inFormat(format);
    for (long id = 0; id < 30; id += 10) {
      writer.append(rows("a", id, id + 10));
    }
    writer.delete(row -> row.id() == 3);
    writer.deleteKeys(rows("a", 14, 15), "id");

    assertKeepsRows(table, LITE);

    assertHolds(table, ids(0, 30, 3, 14));
    assertThat(TableFiles.data(table))
        .extracting(DataFile::format)
        .containsExactly(FileFormat.PARQUET);
    assertThat(TableFiles.deletes(table)).isEmpty();
  }

  private static Table table(int version, Types.NestedField... columns) {
    return WAREHOUSE.table(
        version,
        new Schema(Stream.concat(Stream.of(ID), Stream.of(columns)).toList()),
        PartitionSpec.unpartitioned());
  }

  /** One row with no field ids, in another column order, and without the partition column. */
  private static DataFile hiveFile(Table table, long id) throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message hive { optional binary text (STRING); required int64 id; }");
    Path path = Path.of(table.location(), "part=a", id + ".parquet");
    Files.createDirectories(path.getParent());
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path)).withType(type).build()) {
      writer.write(new SimpleGroup(type).append("text", "row " + id).append("id", id));
    }
    return DataFiles.builder(table.spec())
        .withPath(path.toString())
        .withPartitionPath("part=a")
        .withFileSizeInBytes(Files.size(path))
        .withRecordCount(1)
        .build();
  }
}
