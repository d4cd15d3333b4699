package io.sinter.engine.internal.check;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertSucceeded;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The check alone stands between a merger that alters values and the commit. */
class RewriteVerifierTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Types.NestedField ID = required(1, "id", Types.LongType.get());
  private static final Schema SCHEMA =
      new Schema(
          ID,
          optional(2, "text", Types.StringType.get()),
          optional(3, "ratio", Types.DoubleType.get()),
          optional(4, "moment", Types.TimestampType.withoutZone()),
          optional(5, "tags", Types.ListType.ofOptional(6, Types.IntegerType.get())));
  private static final Schema REGIONS =
      new Schema(ID, optional(2, "region", Types.StringType.get()));
  private static final PartitionSpec BY_REGION =
      PartitionSpec.builderFor(REGIONS).identity("region").build();
  private static final LocalDateTime NOON = LocalDateTime.parse("2026-01-05T12:00:00");

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of("id", "id", 9, 8L),
        Arguments.of("id", "id", 4, -1L),
        Arguments.of("text", "text", 4, null),
        Arguments.of("text", "text", 0, "t4"),
        Arguments.of("text", "text", 4, "u"),
        Arguments.of("ratio", "ratio", 4, Double.NaN),
        Arguments.of("ratio", "ratio", 4, 1e9),
        Arguments.of("moment", "moment", 9, NOON.plusHours(1)),
        Arguments.of("tags.element", "tags", 4, List.of(4)),
        Arguments.of("tags.element", "tags", 4, Arrays.asList(4, 4)));
  }

  @ParameterizedTest(name = "{1} of row {2} becomes {3}")
  @MethodSource("faults")
  void oneAlteredValueStopsTheCommit(String column, String field, int id, Object value) {
    Table table = WAREHOUSE.table(2, SCHEMA, PartitionSpec.unpartitioned());
    new TableWriter(table).append(rows(0, 5));
    new TableWriter(table).append(rows(5, 10));
    List<Record> altered = rows(0, 10);
    altered.get(id).setField(field, value);

    assertStopped(table, altered, column);
    assertSucceeded(runWriting(table, rows(0, 10)));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void deletedRowsExplainLessAndNeverMore(FileFormat format) {
    Table table = WAREHOUSE.table(2, SCHEMA, PartitionSpec.unpartitioned());
    new TableWriter(table).inFormat(format).append(rows(0, 10));
    new TableWriter(table).delete(row -> row.id() == 0 || row.id() == 9);
    List<Record> altered = rows(1, 9);
    altered.get(3).setField("id", 10L);

    assertStopped(table, altered, "id");
    assertSucceeded(runWriting(table, rows(1, 9)));
  }

  @ParameterizedTest(name = "with statistics: {0}")
  @ValueSource(booleans = {true, false})
  void unsignedValueThatIsReadAsSignedStopsTheCommit(boolean statistics) throws IOException {
    Schema schema = new Schema(ID, optional(2, "count", Types.LongType.get()));
    Table table = WAREHOUSE.table(2, schema, PartitionSpec.unpartitioned());
    register(
        table,
        "optional int32 count (INTEGER(32,false)) = 2;",
        statistics,
        "",
        first -> first.add("count", (int) 3_000_000_000L));
    Record empty = GenericRecord.create(schema).copy("id", 1L);

    assertStopped(table, List.of(empty.copy("id", 0L, "count", -1_294_967_296L), empty), "count");
    assertSucceeded(
        runWriting(table, List.of(empty.copy("id", 0L, "count", 3_000_000_000L), empty)));
  }

  @ParameterizedTest(name = "with statistics: {0}, in {1}")
  @CsvSource({"true,region=eu", "false,region=eu", "false,region=__HIVE_DEFAULT_PARTITION__"})
  void partitionValueInThePlaceOfStoredOnesStopsTheCommit(boolean statistics, String partition)
      throws IOException {
    Table table = WAREHOUSE.table(2, REGIONS, BY_REGION);
    register(
        table,
        "optional binary region (STRING) = 2;",
        statistics,
        partition,
        first -> first.add("region", "eu"));
    String value = partition.endsWith("eu") ? "eu" : null;

    assertStopped(table, TableWriter.rows(0, 2, id -> inRegion(id, value)), "region");
  }

  @ParameterizedTest(name = "the file stores {0} and null")
  @NullSource
  @ValueSource(strings = "eu")
  void partitionValueInThePlaceOfAnOrcFilesNullStopsTheCommit(String first) {
    Table table = WAREHOUSE.table(2, REGIONS, BY_REGION);
    registerOrc(table, List.of(inRegion(0, first), inRegion(1, null)));

    assertStopped(table, List.of(inRegion(0, "eu"), inRegion(1, "eu")), "region");
  }

  @Test
  void partitionValueMayFillAColumnThatAnOrcFileLacks() {
    Table table = WAREHOUSE.table(2, REGIONS, BY_REGION);
    registerOrc(table, List.of(GenericRecord.create(new Schema(ID)).copy("id", 0L)));

    assertSucceeded(runWriting(table, List.of(inRegion(0, "eu"))));
  }

  @Test
  void wrongStatisticsInAManifestStopNothing() {
    Table table = WAREHOUSE.table(2, SCHEMA, PartitionSpec.unpartitioned());
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.ORC)) {
      DataFile file = new ContentWriter(table).inFormat(format).data(rows(0, 10)).get(0);
      Metrics wrong =
          new Metrics(10L, null, Map.of(2, 10L, 3, 10L), Map.of(2, 7L, 3, 0L), Map.of(3, 4L));
      table
          .newAppend()
          .appendFile(DataFiles.builder(table.spec()).copy(file).withMetrics(wrong).build())
          .commit();
    }

    Compactions.assertKeepsRows(table, RunType.FULL);
  }

  private static void assertStopped(Table table, List<Record> output, String column) {
    long head = table.currentSnapshot().snapshotId();

    assertFailed(runWriting(table, output), "it changes the column " + column + ",");

    assertThat(WAREHOUSE.reopen(table).currentSnapshot().snapshotId()).isEqualTo(head);
  }

  /** Runs Full with a merger that writes these rows, whatever its inputs hold. */
  private static Outcome runWriting(Table table, List<Record> rows) {
    Function<MergeTask, MergeResult> merger =
        task -> new MergeResult(new ContentWriter(table).data(rows), Map.of());
    return new JobRunner(Compactions.mergingWith(merger))
        .run(
            table,
            new JobRequest(RunType.FULL, Policy.of(table), true),
            CleanupContext.standalone(),
            RunContext.standalone());
  }

  private static List<Record> rows(long from, long to) {
    return new ArrayList<>(
        TableWriter.rows(
            from,
            to,
            id -> {
              Record row = GenericRecord.create(SCHEMA);
              row.set(0, id);
              row.set(1, id == 0 ? null : "t" + id);
              row.set(2, id == 7 ? Double.NaN : id / 2.0);
              row.set(3, NOON.plusSeconds(id));
              row.set(4, Arrays.asList((int) id, null));
              return row;
            }));
  }

  private static Record inRegion(long id, String region) {
    return GenericRecord.create(REGIONS).copy("id", id, "region", region);
  }

  /** Adds the rows to the partition {@code eu}, with no metrics. */
  private static void registerOrc(Table table, List<Record> rows) {
    Table elsewhere = WAREHOUSE.table(2, REGIONS, PartitionSpec.unpartitioned());
    DataFile file = new ContentWriter(elsewhere).inFormat(FileFormat.ORC).data(rows).get(0);
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(file.location())
                .withPartitionPath("region=eu")
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withRecordCount(rows.size())
                .build())
        .commit();
  }

  /** Adds a file of two rows, the second of which has only its id, with no metrics. */
  private static void register(
      Table table, String column, boolean statistics, String partition, Consumer<Group> fill)
      throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType("message m { required int64 id = 1; " + column + " }");
    Path path = Path.of(table.location(), "imported.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path))
            .withType(type)
            .withStatisticsEnabled(statistics)
            .build()) {
      Group first = new SimpleGroupFactory(type).newGroup().append("id", 0L);
      fill.accept(first);
      writer.write(first);
      writer.write(new SimpleGroupFactory(type).newGroup().append("id", 1L));
    }
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(path.toString())
                .withPartitionPath(partition)
                .withFileSizeInBytes(Files.size(path))
                .withRecordCount(2)
                .build())
        .commit();
  }
}
