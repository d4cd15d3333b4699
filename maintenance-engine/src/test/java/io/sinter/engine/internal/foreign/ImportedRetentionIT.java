package io.sinter.engine.internal.foreign;

import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.api.RunType.RETENTION;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.cleanup.Cleanups;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retention judges the rows of an imported file by what the file stores. */
class ImportedRetentionIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  /** Ten days are kept, so from the start of 28 February. */
  private static final Instant NOW = Instant.parse("2030-03-10T20:00:00Z");

  private static final Schema SCHEMA = Schemas.withId(field("seen", "timestamp"));
  private static final PartitionSpec BY_DAY = PartitionSpec.builderFor(SCHEMA).day("seen").build();

  @Test
  void nullRowInAnOldDayPartitionStays() {
    ImportedTable table = IMPORTS.table(SCHEMA, BY_DAY).withNameMapping();
    String path = seen(0, "2020-01-01T12:00 null");
    // As add_files records it. It needs a package for this transform that the tests do not have.
    table.append(
        List.of(
            table
                .entry(path, 2)
                .withPartitionPath("seen_day=2020-01-01")
                .withMetrics(metrics(2, 1, "2020-01-01T12:00:00Z"))
                .build()));

    assertSucceeded(retain(table));

    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(seen(1, "null")));
  }

  @Test
  void nullAndRecentRowsInAnOldDayPartitionStayWhenNoMetricsTellOfThem() {
    ImportedTable table = IMPORTS.table(SCHEMA, BY_DAY).withNameMapping();
    String path = seen(0, "2020-01-01T12:00 null 2030-03-09");
    table.append(List.of(table.entry(path, 3).withPartitionPath("seen_day=2020-01-01").build()));

    assertSucceeded(retain(table));

    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(seen(1, "null 2030-03-09")));
  }

  @Test
  void oldRowInANullPartitionGoes() {
    ImportedTable table = IMPORTS.table(SCHEMA, BY_DAY).withNameMapping();
    String path = seen(0, "2020-01-01T12:00 null 2030-03-09");
    table.append(
        List.of(
            table.entry(path, 3).withPartitionPath("seen_day=__HIVE_DEFAULT_PARTITION__").build()));

    assertSucceeded(retain(table));

    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(seen(1, "null 2030-03-09")));
  }

  @Test
  void recentRowStaysThoughTheImportedBoundsCallItOld() {
    ImportedTable table = IMPORTS.table(SCHEMA).withNameMapping();
    String path = seen(0, "2020-01-01 2030-03-09");
    table.append(
        List.of(table.entry(path, 2).withMetrics(metrics(2, 0, "2020-01-01T00:00:00Z")).build()));

    assertSucceeded(retain(table));

    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(seen(1, "2030-03-09")));
  }

  /** Imported as PyIceberg does where it can, so with the bounds that it derives. */
  @ParameterizedTest(name = "{0} {1} into {2}")
  @CsvSource({
    "PARQUET, timestamp[ms], timestamp, 2030-02-27T23:59:59.999, 2030-02-28",
    "PARQUET, timestamp[ns], timestamp, 1969-12-31T23:59:59.999999, 2030-02-28",
    "PARQUET, timestamptz[ms], timestamptz, 2030-02-27T23:59:59.999, 2030-02-28",
    "PARQUET, timestamp[us], timestamp_ns, 2030-02-27T23:59:59.999999, 2030-02-28",
    "PARQUET, int96[us], timestamp, 2030-02-27T23:59:59.999999, 2030-02-28 9999-12-31",
    "PARQUET, int96[us], timestamptz, 0001-01-01, 2030-02-28",
    "PARQUET, date32, timestamp, 2030-02-27, 2030-02-28",
    "PARQUET, uint32, long, 1000000000, 3000000000",
    "PARQUET, uint64, long, 1000000000, 3000000000",
    "ORC, timestamp[ns], timestamp, 2030-02-27T23:59:59.999999, 2030-02-28",
    "ORC, date32, timestamp, 2030-02-27, 2030-02-28"
  })
  void onlyOldRowsGo(FileFormat format, String form, String type, String old, String recent) {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("seen", type))).withNameMapping();
    List<String> paths =
        List.of(old + " null " + recent, recent, old).stream()
            .map(
                values -> IMPORTS.write(format, 0, List.of(column("seen", form, values)), Map.of()))
            .toList();
    table.addOrRegister(paths);

    assertSucceeded(retain(table));

    String rest = IMPORTS.write(1, column("seen", form, "null " + recent));
    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(rest, paths.get(1)));
  }

  @ParameterizedTest(name = "{0} into {1}")
  @CsvSource({
    "uint64, long, 9223372036854775809, int64, 1000000000",
    "int64, timestamp, 1899000000, timestamp[us], 2020-01-01",
    "string, date, 2030-03-09, date32, 2020-01-01"
  })
  void fileWhoseColumnDoesNotConvertLosesNoRowAndHoldsUpNoOther(
      String form, String type, String value, String fitForm, String old) {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("seen", type))).withNameMapping();
    String unfit = IMPORTS.write(0, column("seen", form, value));
    table.register(List.of(unfit, IMPORTS.write(1, column("seen", fitForm, old))));

    Outcome outcome = retain(table);

    assertThat(table.rows()).as(outcome.reason()).isEqualTo(IMPORTS.rowsOf(unfit));
    assertThat(table.liveFiles()).contains(unfit);
    assertSucceeded(outcome);
    assertThat(outcome.reason()).contains(unfit, "seen", form, type);
  }

  private static String seen(long firstId, String values) {
    return IMPORTS.write(firstId, column("seen", "timestamp[us]", values));
  }

  private static Metrics metrics(long rows, long nulls, String bothBounds) {
    int id = SCHEMA.findField("seen").fieldId();
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(bothBounds));
    Map<Integer, ByteBuffer> bounds =
        Map.of(id, Conversions.toByteBuffer(Types.TimestampType.withoutZone(), micros));
    return new Metrics(rows, null, Map.of(id, rows), Map.of(id, nulls), null, bounds, bounds);
  }

  private static Outcome retain(ImportedTable table) {
    return Cleanups.of(table.table())
        .at(NOW)
        .run(
            RETENTION,
            "retention.column",
            "seen",
            "retention.keep",
            "10d",
            "retention.epoch-unit",
            "seconds",
            "retention.allow-empty",
            "true");
  }
}
