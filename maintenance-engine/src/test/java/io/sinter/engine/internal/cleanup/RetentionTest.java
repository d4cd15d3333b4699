package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.RETENTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyException;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** Already 11 March in Shanghai. Ten days are kept. */
  private static final Instant NOW = Instant.parse("2030-03-10T20:00:00Z");

  private static final LocalDate FIRST_KEPT = LocalDate.parse("2030-02-28");
  private static final String[] TEN_DAYS = {"retention.column", "at", "retention.keep", "10d"};

  @ParameterizedTest
  @CsvSource({
    "date, , UTC, full, day",
    "date, , Asia/Shanghai, none, identity",
    "timestamp, , UTC, full, ",
    "timestamp, , Asia/Shanghai, counts, day",
    "timestamptz, , UTC, none, day",
    "timestamptz, , Asia/Shanghai, full, day",
    "timestamptz_ns, , Asia/Shanghai, full, day",
    "timestamp_ns, , UTC, none, ",
    "long, millis, Asia/Shanghai, full, ",
    "long, micros, UTC, none, identity",
    "int, seconds, UTC, full, "
  })
  @Tag("slow")
  void removesTheSameRowsInAnyZoneOfTheMachine(
      String type, String unit, ZoneId zone, String metrics, String transform) {
    Schema schema = schema(type);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    Table table =
        WAREHOUSE.table(
            type.endsWith("ns") ? 3 : 2,
            schema,
            (transform == null
                    ? spec
                    : transform.equals("day") ? spec.day("at") : spec.identity("at"))
                .build(),
            "write.metadata.metrics.default",
            metrics,
            "sinter.time-zone",
            zone.getId(),
            "sinter.retention.epoch-unit",
            unit == null ? "seconds" : unit);
    ZonedDateTime start =
        (zone.getId().equals("UTC") ? FIRST_KEPT : FIRST_KEPT.plusDays(1)).atStartOfDay(zone);
    Function<Integer, Object> at =
        seconds -> {
          ZonedDateTime time = start.plusSeconds(seconds);
          return switch (type) {
            case "date" -> time.toLocalDate();
            case "timestamp", "timestamp_ns" -> time.toLocalDateTime();
            case "int" -> (int) time.toEpochSecond();
            case "long" -> time.toEpochSecond() * (unit.equals("millis") ? 1000 : 1_000_000);
            default -> time.toOffsetDateTime();
          };
        };
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(10L, at.apply(-900_000)), writer.row(11L, at.apply(-900_001)));
    writer.append(writer.row(12L, at.apply(-900_000)), writer.row(0L, null));
    writer.append(
        writer.row(13L, at.apply(-1)), writer.row(1L, at.apply(0)), writer.row(2L, at.apply(1)));
    writer.append(writer.row(3L, null));
    writer.append(writer.row(4L, at.apply(500_000)));
    Cleanups jobs = Cleanups.of(table).at(NOW);
    TimeZone original = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("GMT+8"));
    try {
      JobPlan preview = jobs.preview(RETENTION, TEN_DAYS);
      Outcome outcome = jobs.run(RETENTION, TEN_DAYS);

      assertSucceeded(outcome);
      assertThat(outcome.counts()).isEqualTo(preview.counts()).containsEntry("rows", 4L);
    } finally {
      TimeZone.setDefault(original);
    }
    assertHolds(table, ids(0, 5));
    assertThat(strays(table)).isEmpty();
    assertSkipped(jobs.run(RETENTION, TEN_DAYS), "No row has at before " + start.toLocalDate());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void wholeFilesGoUnreadAsADelete(int version) {
    Table table = dated(version);
    DataFile old = append(table, 5, 10, -1);
    append(table, 0, 5, 0);
    table.io().deleteFile(old.location());
    MemoryRunJournal journal = new MemoryRunJournal();

    assertSucceeded(
        Cleanups.of(table)
            .with(RunContext.standalone().withJournal(journal))
            .at(NOW)
            .run(RETENTION, TEN_DAYS));

    assertThat(Rows.ids(table)).isEqualTo(ids(0, 5));
    assertThat(table.currentSnapshot().operation()).isEqualTo("delete");
    assertThat(table.currentSnapshot().summary())
        .containsEntry("sinter.run-type", "retention")
        .containsEntry("total-records", "5");
    assertThat(journal.receipts())
        .extracting(CommitReceipt::effect)
        .containsExactly(CommitReceipt.Effect.REMOVES_ROWS);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void countsOnlyLiveRowsAndKeepsDeletesThatLandMeanwhile(int version) {
    Table table = dated(version);
    TableWriter writer = new TableWriter(table);
    append(table, 20, 25, -3);
    writer.append(TableWriter.rows(0, 20, id -> writer.row(id, FIRST_KEPT.minusDays(id / 10))));
    writer.delete(row -> row.id() == 1 || row.id() == 11 || row.id() == 21);
    writer.deleteKeys(List.of(writer.row(2L), writer.row(12L), writer.row(22L)), "id");
    List<Map<String, Object>> before = Rows.withLineage(table);
    Cleanups jobs =
        Cleanups.of(table)
            .with(
                interruptedBy(
                    () -> {
                      writer.delete(row -> row.id() == 3 || row.id() == 23);
                      writer.deleteKeys(List.of(writer.row(4L)), "id");
                    }))
            .at(NOW);

    assertThat(jobs.preview(RETENTION, TEN_DAYS).counts())
        .containsEntry("rows", 11L)
        .containsEntry("rewritten-files", 1L);
    assertSucceeded(jobs.run(RETENTION, TEN_DAYS));

    assertHolds(table, ids(0, 10, 1, 2, 3, 4));
    assertThat(before).containsAll(Rows.withLineage(table));
    assertThat(table.currentSnapshot().operation()).isEqualTo("overwrite");
  }

  @Test
  void plansAgainWhenACompactionTakesItsFiles() {
    Table table = dated(2);
    append(table, 5, 10, -1);
    append(table, 0, 5, 0);

    Outcome outcome =
        Cleanups.of(table)
            .with(interruptedBy(() -> assertKeepsRows(WAREHOUSE.reopen(table), FULL)))
            .at(NOW)
            .run(RETENTION, TEN_DAYS);

    assertThat(outcome.counts()).containsEntry("rows", 5L);
    assertHolds(table, ids(0, 5));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void emptyingAnIdleTableNeedsConsent() {
    Table table = dated(2);
    append(table, 0, 5, -2);
    append(table, 5, 10, -1);
    assertKeepsRows(table, FULL);
    append(table, 10, 11, 3);
    new TableWriter(table).delete(row -> row.id() == 10);
    Cleanups jobs = Cleanups.of(table).at(NOW);

    assertFailed(jobs.run(RETENTION, TEN_DAYS), "retention.allow-empty to true");
    assertThat(jobs.preview(RETENTION, TEN_DAYS).counts()).containsEntry("rows", 10L);
    assertHolds(table, ids(0, 10));
    table.updateProperties().set("sinter.retention.allow-empty", "true").commit();
    assertSucceeded(jobs.run(RETENTION, TEN_DAYS));

    assertHolds(table, List.of());
  }

  @Test
  void rowsWithANullDoNotStandInForConsent() {
    Table table =
        WAREHOUSE.table(
            2,
            schema("long"),
            PartitionSpec.unpartitioned(),
            "sinter.retention.epoch-unit",
            "millis");
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(0L, NOW.getEpochSecond()), writer.row(1L, null));
    writer.append(writer.row(2L, null));

    Outcome outcome = Cleanups.of(table).at(NOW).run(RETENTION, TEN_DAYS);

    assertHolds(table, ids(0, 3));
    assertFailed(outcome, "retention.allow-empty to true");
  }

  @Test
  void importedFileWithTimestampsInMillisecondsKeepsItsYoungRows() throws IOException {
    Table table = WAREHOUSE.table(2, schema("timestamptz"), PartitionSpec.unpartitioned());
    MessageType columns =
        MessageTypeParser.parseMessageType(
            "message m { required int64 id = 1; optional int64 at (TIMESTAMP(MILLIS,true)) = 2; }");
    Path path = Path.of(table.location(), "imported.parquet");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(path)).withType(columns).build()) {
      out.write(new SimpleGroup(columns).append("id", 0L).append("at", NOW.toEpochMilli()));
      out.write(
          new SimpleGroup(columns)
              .append("id", 2L)
              .append("at", NOW.minus(Duration.ofDays(99)).toEpochMilli()));
    }
    InputFile file = table.io().newInputFile(path.toString());
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withInputFile(file)
                .withMetrics(ParquetUtil.fileMetrics(file, MetricsConfig.forTable(table)))
                .build())
        .commit();
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(1L, NOW.atOffset(ZoneOffset.UTC)));

    assertSucceeded(Cleanups.of(table).at(NOW).run(RETENTION, TEN_DAYS));

    assertHolds(table, ids(0, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"enabled", "column", "keep"})
  void isNeverInherited(String key) {
    Map<String, String> own =
        new HashMap<>(Map.of("enabled", "true", "column", "AT", "keep", "10d"));
    PolicyLayer namespace =
        PolicyLayer.ofSettings("namespace test", Map.of("retention." + key, own.get(key)));
    Table table = dated(2);
    own.forEach(
        (name, value) -> table.updateProperties().set("sinter.retention." + name, value).commit());
    table.updateProperties().remove("sinter.retention." + key).commit();
    append(table, 5, 10, -1);
    append(table, 0, 5, 0);
    Cleanups jobs = Cleanups.of(table).at(NOW);

    assertSkipped(
        jobs.scheduled(RETENTION, namespace),
        "sinter.retention." + key + " comes from namespace test");
    table.updateProperties().set("sinter.retention." + key, own.get(key)).commit();
    assertSucceeded(jobs.scheduled(RETENTION, namespace));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void readsAColumnInsideAStructThatMayBeNull(FileFormat format) {
    Types.StructType event =
        Types.StructType.of(Types.NestedField.optional(3, "at", Types.DateType.get()));
    Table table =
        WAREHOUSE.table(
            2,
            new Schema(
                Types.NestedField.required(1, "id", Types.LongType.get()),
                Types.NestedField.optional(2, "event", event)),
            PartitionSpec.unpartitioned());
    TableWriter writer = new TableWriter(table).inFormat(format);
    Record old = GenericRecord.create(event).copy("at", FIRST_KEPT.minusDays(1));
    writer.append(
        writer.row(0L, null),
        writer.row(1L, GenericRecord.create(event).copy("at", FIRST_KEPT)),
        writer.row(3L, old));
    writer.append(writer.row(2L, null), writer.row(4L, old));

    assertSucceeded(
        Cleanups.of(table)
            .at(NOW)
            .run(RETENTION, "retention.column", "event.at", "retention.keep", "10d"));

    assertHolds(table, ids(0, 3));
  }

  @ParameterizedTest
  @CsvSource({
    "nope, has no column nope",
    "text, has the type string",
    "id, sinter.retention.epoch-unit"
  })
  void refusesABadColumn(String column, String message) {
    assertFailed(
        Cleanups.of(WAREHOUSE.table(2))
            .run(RETENTION, "retention.column", column, "retention.keep", "1d"),
        message);
  }

  @ParameterizedTest
  @CsvSource({
    "retention.keep, 0d",
    "retention.keep, -1d",
    "retention.keep, 36h",
    "retention.keep, 90",
    "orphans.older-than, 0s",
    "orphans.max-share, 0.5",
    "expire.older-than, -1s",
    "expire.retain-last, 0",
    "hold.etl, yesterday"
  })
  void refusesAValueThatIsUnsafeOrMeaningless(String key, String value) {
    assertThatThrownBy(() -> Policy.of(List.of(PolicyLayer.ofRun(Map.of(key, value)))))
        .isInstanceOf(PolicyException.class)
        .hasMessageContainingAll(key, value);
  }

  private static Schema schema(String type) {
    return new Schema(
        Types.NestedField.required(1, "id", Types.LongType.get()),
        Types.NestedField.optional(2, "at", Types.fromPrimitiveString(type)));
  }

  private static Table dated(int version) {
    return WAREHOUSE.table(version, schema("date"), PartitionSpec.unpartitioned());
  }

  private static DataFile append(Table table, long from, long to, int day) {
    TableWriter writer = new TableWriter(table);
    return writer
        .append(TableWriter.rows(from, to, id -> writer.row(id, FIRST_KEPT.plusDays(day))))
        .get(0);
  }
}
