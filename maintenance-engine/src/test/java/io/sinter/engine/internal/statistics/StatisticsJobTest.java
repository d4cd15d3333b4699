package io.sinter.engine.internal.statistics;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.scheduled;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.STATISTICS;
import static io.sinter.engine.internal.statistics.StoredStatistics.estimates;
import static io.sinter.engine.internal.statistics.StoredStatistics.partitionCounts;
import static io.sinter.engine.internal.statistics.StoredStatistics.sketches;
import static io.sinter.engine.internal.statistics.StoredStatistics.truePartitionCounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Union;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatisticsJobTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void sketchOfEachTypeIsTheLibrarysByteForByte(FileFormat format) throws IOException {
    List<String> types =
        List.of(
            "boolean",
            "int",
            "long",
            "float",
            "double",
            "decimal(9,2)",
            "decimal(18,0)",
            "decimal(38,4)",
            "date",
            "time",
            "timestamp",
            "timestamptz",
            "string",
            "uuid",
            "fixed[5]",
            "binary");
    Schema schema =
        new Schema(
            types.stream()
                .map(
                    type ->
                        Types.NestedField.optional(
                            types.indexOf(type) + 1,
                            "c" + types.indexOf(type),
                            Types.fromPrimitiveString(type)))
                .toList());
    Table table = WAREHOUSE.table(2, schema, PartitionSpec.unpartitioned());
    Random random = new Random(1);
    List<Record> distinct = TableWriter.rows(0, 400, id -> randomRow(schema, random));
    // A file of few values has dictionaries.
    List<Record> few = TableWriter.rows(0, 5, id -> randomRow(schema, random));
    List<Record> repeated = TableWriter.rows(0, 400, id -> few.get((int) (id % 5)));
    new TableWriter(table).inFormat(format).append(distinct);
    new TableWriter(table).inFormat(format).append(repeated);

    // In a budget that has room for the sketches of two columns at a time.
    try (ColumnarMerger small = new ColumnarMerger(2, 20 << 20)) {
      assertSucceeded(
          new JobRunner(small)
              .run(
                  table,
                  new JobRequest(STATISTICS, Policy.of(table), true),
                  CleanupContext.standalone(),
                  RunContext.standalone()));
    }

    assertSketchesOf(table, Stream.concat(distinct.stream(), few.stream()).toList());
  }

  @Test
  void extendedSketchOfManyValuesIsTheLibrarysAndWithinThreePercent() throws IOException {
    Schema schema = TestWarehouse.SCHEMA;
    Table table = WAREHOUSE.table(2);
    GenericRecord blank = GenericRecord.create(schema);
    List<Record> all = TableWriter.rows(0, 150_000, id -> blank.copy("id", id, "part", "only"));
    new TableWriter(table).append(all.subList(0, 110_000));
    assertReads(run(table, STATISTICS), 110_000);
    new TableWriter(table).append(all.subList(100_000, 150_000));

    assertReads(run(table, STATISTICS), 50_000);

    assertSketchesOf(table, all);
    assertThat(estimates(table).get("id")).isCloseTo(150_000L, withinPercentage(3));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deletedRowsDoNotCount(int version) throws IOException {
    Table table = partitioned(version);
    TableWriter writer = new TableWriter(table);
    writer.append(rows("c", 40, 50));
    writer.delete(row -> row.id() == 3 || row.id() >= 40);
    writer.deleteKeys(rows("b", 31, 34), "id");
    writer.upsert(rows("a", 5, 7), "id");

    assertReads(run(table, STATISTICS), 36);

    assertThat(estimates(table)).isEqualTo(Map.of("id", 36L, "part", 2L, "text", 36L));
    assertThat(partitionCounts(table)).hasSize(3).isEqualTo(truePartitionCounts(table));
    assertSkipped(run(table, STATISTICS), "up to date");
    assertThat(strays(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void compactionsAndExpiryForceNoRescan(int version) throws IOException {
    Table table = partitioned(version);
    assertReads(run(table, STATISTICS), 40);
    assertKeepsRows(table, RunType.LITE);
    Cleanups.of(table).expireAll();
    assertSkipped(run(table, STATISTICS), "up to date");
    new TableWriter(table).append(rows("a", 35, 45));
    assertKeepsRows(table, RunType.FULL);
    appendFragments(table, "c", 45, 1);

    assertThat(Cleanups.of(table).preview(STATISTICS).counts()).containsEntry("files-read", 2L);
    assertReads(run(table, STATISTICS), 20);

    assertThat(estimates(table)).isEqualTo(Map.of("id", 55L, "part", 3L, "text", 55L));
    assertThat(partitionCounts(table)).hasSize(3).isEqualTo(truePartitionCounts(table));
  }

  @Test
  void scheduledRunLetsNoEstimateDriftByMoreThanOnePercent() {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    TableWriter writer = new TableWriter(table);
    writer.append(rows("a", 0, 994));
    writer.append(rows("b", 994, 1000));
    scheduled(table, STATISTICS);

    table.newDelete().deleteFromRowFilter(Expressions.equal("part", "b")).commit();
    assertSucceeded(scheduled(table, STATISTICS));
    assertThat(estimates(table)).isEqualTo(Map.of("id", 1000L, "part", 1L, "text", 1000L));
    assertThat(StoredStatistics.partitions(table)).hasSize(1);

    writer.delete(row -> row.id() < 6);
    assertSucceeded(scheduled(table, STATISTICS));
    assertThat(estimates(table)).containsEntry("id", 988L);

    writer.delete(row -> row.id() == 6);
    assertSucceeded(scheduled(table, STATISTICS));
    assertThat(estimates(table)).containsEntry("id", 988L);
    assertSucceeded(run(table, STATISTICS));
    assertThat(estimates(table)).as("a person's run is exact").containsEntry("id", 987L);

    writer.deleteKeys(rows("a", 7, 8), "part");
    assertSucceeded(scheduled(table, STATISTICS));
    assertThat(estimates(table)).as("one key deleted all rows").containsEntry("id", 0L);
  }

  @Test
  void widenedAndAddedColumnsAreSketchedAnew() throws IOException {
    Schema schema = new Schema(Types.NestedField.optional(1, "n", Types.IntegerType.get()));
    Table table = WAREHOUSE.table(2, schema, PartitionSpec.unpartitioned());
    new TableWriter(table).append(GenericRecord.create(schema).copy("n", 7));
    run(table, STATISTICS);
    table
        .updateSchema()
        .updateColumn("n", Types.LongType.get())
        .addColumn("s", Types.StringType.get())
        .commit();
    Record row = GenericRecord.create(table.schema()).copy("n", 7L, "s", "new");
    new TableWriter(table).append(row);

    assertReads(run(table, STATISTICS), 2);

    assertSketchesOf(table, List.of(row));
  }

  @Test
  void partitionsOfEverySpecAreCounted() throws IOException {
    Table table = partitioned(2);
    table.updateSpec().removeField("part").addField(Expressions.bucket("id", 2)).commit();
    appendFragments(table, "c", 40, 1);

    assertSucceeded(run(table, STATISTICS));

    assertThat(partitionCounts(table)).hasSize(4).isEqualTo(truePartitionCounts(table));
  }

  @Test
  void rollbackForgetsTheValuesThatItUndid() {
    Table table = partitioned(2);
    long before = table.currentSnapshot().snapshotId();
    appendFragments(table, "c", 40, 1);
    run(table, STATISTICS);
    table.manageSnapshots().rollbackTo(before).commit();

    assertSucceeded(run(table, STATISTICS));

    assertThat(estimates(table)).containsEntry("id", 40L);
  }

  @Test
  void damagedSketchesAreComputedAgain() throws IOException {
    Table table = partitioned(2);
    run(table, STATISTICS);
    Path file = Path.of(StoredStatistics.file(table).orElseThrow().path());
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 40, 80, (byte) 0);
    Files.write(file, bytes);
    appendFragments(table, "c", 40, 1);

    assertReads(run(table, STATISTICS), 50);

    assertThat(estimates(table)).containsEntry("id", 50L);
  }

  @Test
  void lostFilesAreNotUpToDate() throws IOException {
    Table table = partitioned(2);
    run(table, STATISTICS);
    Files.delete(Path.of(StoredStatistics.file(table).orElseThrow().path()));
    Files.delete(Path.of(table.partitionStatisticsFiles().get(0).path()));

    assertReads(run(table, STATISTICS), 40);

    assertHolds(table, ids(0, 40));
  }

  @Test
  void tableWithADeadlineForErasureHandsOnNoDeletedValue() {
    Table table =
        WAREHOUSE.table(2, "sinter.erase.within", "30d", "sinter.statistics.columns", "id");
    new TableWriter(table).append(rows("a", 0, 200));
    scheduled(table, STATISTICS);
    new TableWriter(table).delete(row -> row.id() == 7);

    assertSucceeded(scheduled(table, STATISTICS));

    assertThat(estimates(table)).isEqualTo(Map.of("id", 199L));
  }

  @Test
  void columnsCanBeChosenAndAWrongNameIsRefused() {
    Table table = partitioned(2);

    assertFailed(Cleanups.of(table).run(STATISTICS, "statistics.columns", "id,txt"), "'txt'");
    assertSucceeded(Cleanups.of(table).run(STATISTICS, "statistics.columns", "text, part"));

    assertThat(estimates(table)).isEqualTo(Map.of("part", 2L, "text", 40L));
  }

  @Test
  void fileOfAnotherTableIsNotSketched() {
    Table table = partitioned(2);
    DataFile foreign = appendFragments(table, "c", 40, 1).get(0);
    RunContext context =
        RunContext.standalone()
            .withOwnership(
                (owner, files) ->
                    files.contains(foreign.location())
                        ? Map.of(foreign.location(), "it belongs to another table")
                        : Map.of());

    assertFailed(run(table, STATISTICS, context), "it belongs to another table");

    assertThat(estimates(table)).isEmpty();
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void writerThatCommitsMeanwhileKeepsItsRowsAndTheStatisticsNameTheirOwnSnapshot() {
    Table table = partitioned(2);
    long sketched = table.currentSnapshot().snapshotId();
    Table writer = WAREHOUSE.reopen(table);

    assertSucceeded(
        run(table, STATISTICS, interruptedBy(() -> appendFragments(writer, "c", 40, 1))));

    assertHolds(table, ids(0, 50));
    assertThat(table.statisticsFiles())
        .extracting(StatisticsFile::snapshotId)
        .containsExactly(sketched);
    assertReads(run(table, STATISTICS), 10);
  }

  @Test
  void snapshotThatExpiresMeanwhileGetsNoStatistics() {
    Table table = partitioned(2);
    Table writer = WAREHOUSE.reopen(table);
    Runnable expiry =
        () -> {
          appendFragments(writer, "c", 40, 1);
          writer.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        };

    assertSkipped(run(table, STATISTICS, interruptedBy(expiry)), "no longer shows");

    assertThat(table.statisticsFiles()).isEmpty();
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void lostReplyIsRecognisedAsSuccess() {
    Table table = partitioned(2);
    Table lossy =
        CommitInterceptor.commits(
            table,
            commit -> {
              commit.run();
              throw new CommitStateUnknownException(new IOException("timeout"));
            });

    assertSucceeded(run(lossy, STATISTICS));

    assertThat(Path.of(StoredStatistics.file(table).orElseThrow().path())).exists();
  }

  @Test
  void refusalIsReportedAndLeavesNoFile() {
    Table table = partitioned(2);
    Table refusing =
        CommitInterceptor.refusing(
            table,
            MetadataUpdate.SetStatistics.class::isInstance,
            () -> new ForbiddenException("No"));

    assertThat(run(refusing, STATISTICS).code()).isEqualTo(ReasonCode.CATALOG_REFUSED);

    assertThat(strays(table)).isEmpty();
  }

  @Test
  void catalogThatKnowsNoPartitionStatisticsStillGetsTheSketches() {
    Table table = partitioned(2);
    Table refusing =
        CommitInterceptor.refusing(
            table,
            MetadataUpdate.SetPartitionStatistics.class::isInstance,
            () -> new ForbiddenException("Unknown update"));

    assertReads(run(refusing, STATISTICS), 40);
    assertSkipped(run(refusing, STATISTICS), "Unknown update");

    assertThat(estimates(table)).containsEntry("id", 40L);
    assertHolds(table, ids(0, 40));
    assertThat(strays(table)).isEmpty();
  }

  private static Table partitioned(int version) {
    Table table = WAREHOUSE.table(version, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    appendFragments(table, "a", 0, 3);
    appendFragments(table, "b", 30, 1);
    return table;
  }

  private static void assertReads(Outcome outcome, long rows) {
    assertSucceeded(outcome);
    assertThat(outcome.counts()).containsEntry("rows-read", rows);
  }

  /** DataSketches and Iceberg's serialisation are the judges, as they are in Spark and Trino. */
  private static void assertSketchesOf(Table table, List<Record> rows) throws IOException {
    assumeThat(Runtime.version().feature()).as("a Java that the library runs on").isIn(17, 21);
    Map<String, byte[]> stored = sketches(table);
    Map<String, Long> estimates = estimates(table);
    InternalRecordWrapper internal = new InternalRecordWrapper(table.schema().asStruct());
    for (int position = 0; position < table.schema().columns().size(); position++) {
      Types.NestedField column = table.schema().columns().get(position);
      Union union = SetOperation.builder().setNominalEntries(32_768).buildUnion();
      for (Record row : rows) {
        Object value = internal.wrap(row).get(position, Object.class);
        if (value instanceof ByteBuffer bytes) {
          union.update(ByteBuffers.toByteArray(bytes));
        } else if (value != null) {
          Object plain = column.type().typeId() == Type.TypeID.UUID ? row.get(position) : value;
          union.update(ByteBuffers.toByteArray(Conversions.toByteBuffer(column.type(), plain)));
        }
      }
      assertThat(stored.get(column.name()))
          .as("%s", column)
          .isEqualTo(union.getResult().toByteArray());
      assertThat(estimates).containsEntry(column.name(), (long) union.getResult().getEstimate());
    }
  }

  private static Record randomRow(Schema schema, Random random) {
    Record row = GenericRecord.create(schema);
    for (Types.NestedField column : schema.columns()) {
      row.setField(
          column.name(), random.nextInt(9) == 0 ? null : randomValue(column.type(), random));
    }
    return row;
  }

  private static Object randomValue(Type type, Random random) {
    LocalDateTime time = LocalDateTime.ofEpochSecond(random.nextInt(), 0, ZoneOffset.UTC);
    byte[] bytes = new byte[type instanceof Types.FixedType ? 5 : random.nextInt(40)];
    random.nextBytes(bytes);
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt() >> random.nextInt(32);
      case LONG -> random.nextLong() >> random.nextInt(64);
      case FLOAT -> random.nextInt(9) == 0 ? Float.NaN : (float) random.nextGaussian();
      case DOUBLE -> random.nextInt(9) == 0 ? -0.0 : random.nextGaussian();
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        BigInteger digits = new BigInteger(random.nextInt(3 * decimal.precision()), random);
        yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
      }
      case DATE -> LocalDate.from(time);
      case TIME -> LocalTime.from(time);
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC() ? time.atOffset(ZoneOffset.UTC) : time;
      case STRING ->
          "é".repeat(bytes.length / 8) + new BigInteger(1, bytes).toString(36).substring(1);
      case UUID -> new UUID(random.nextLong(), random.nextLong());
      case FIXED -> bytes;
      default -> ByteBuffer.wrap(bytes);
    };
  }
}
