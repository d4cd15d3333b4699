package io.sinter.engine.internal.filter;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhereFilterTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.IntegerType.get()),
          optional(2, "Name", Types.StringType.get()),
          optional(3, "ts", Types.TimestampType.withZone()),
          optional(4, "local", Types.TimestampType.withoutZone()),
          optional(5, "day", Types.DateType.get()),
          optional(6, "price", Types.DecimalType.of(9, 2)),
          optional(7, "paid", Types.BooleanType.get()),
          optional(8, "home", Types.StructType.of(optional(20, "zip code", Types.LongType.get()))),
          optional(9, "tags", Types.ListType.ofOptional(21, Types.StringType.get())),
          optional(10, "ratio", Types.FloatType.get()),
          optional(11, "uuid", Types.StringType.get()),
          optional(12, "a.b`c", Types.IntegerType.get()));

  /** The clocks went forward that morning. */
  private static final ZonedDateTime NOW =
      ZonedDateTime.parse("2026-03-29T12:00+02:00[Europe/Berlin]");

  private static final Record ROW =
      row(
          7,
          "it's",
          micros("2026-03-28T11:00:00Z"),
          micros("2026-03-28T11:00:00Z"),
          (int) LocalDate.parse("2026-03-22").toEpochDay(),
          new BigDecimal("1.50"),
          true,
          GenericRecord.create(SCHEMA.findType("home").asStructType()).copy("zip code", 10115L),
          null,
          0.1f,
          "é_\\n''\"",
          1);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 7",
        "ID='7'",
        "id == 7",
        "`a.b``c` = 1",
        "uuid = \"\\u00e9_\\\\n''\"\"\"",
        "uuid like 'é\\_%'",
        "uuid between r'é_\\n' and r'é_\\o'",
        "ts = '2026-03-28 13:00:00+02' and ts = '2026-03-28 13:30:00+0230'",
        "day = date_add(current_date, -7)",
        "day = to_date('2026-03-22') and ts = timestamp('2026-03-28 12:00:00')",
        "-1 < id and 8 > id",
        "id < 99999999999",
        "id between 7 and 9",
        "id not in (1, 2) and (id in (7))",
        "not (id <> 7 or not paid)",
        "name = 'it''s'",
        "name = \"it's\"",
        "name = 'it\\'s'",
        "name like 'it%'",
        "name not like 'It%'",
        "ts = '2026-03-28 12:00:00'",
        "ts = '2026-03-28T11:00Z'",
        "ts = timestamp '2026-03-28 13:00:00.000+02:00'",
        "ts = '2026-03-28 11:00:00 UTC'",
        "ts = now() - interval 1 day",
        "ts = current_timestamp - INTERVAL '23' HOURS",
        "ts > '2026-03-28' and ts < current_date",
        "local = '2026-03-28 11:00:00'",
        "day = date '2026-03-22'",
        "day = cast('2026-03-22 10:00:00' as date)",
        "day = date_sub(current_date(), 7)",
        "day = current_date - 7",
        "day = current_date - interval '1 week'",
        "price = 1.5",
        "ratio = 0.1",
        "paid = TRUE",
        "home.`zip code` = 10115",
        "lake.system.truncate(5, id) = 5",
        "\r\n  id = 7\r\n\r\n\r\n  AND paid\r\n",
        "id = 7\n\n\n\nAND paid -- the usual",
      })
  void conditionHoldsForTheRowAndItsNegationDoesNotAndNeitherHoldsForNull(String sql) {
    String negation = "not (" + sql + "\n)";

    assertThat(matches(sql, ROW)).isTrue();
    assertThat(matches(negation, ROW)).isFalse();
    assertThat(matches(sql, row())).isFalse();
    assertThat(matches(negation, row())).isFalse();
  }

  @Test
  void columnWithoutAZoneHasTheHourThatTheClocksSkip() {
    Record row = row(null, null, null, micros("2026-03-29T02:30:00Z"));

    assertThat(matches("local = '2026-03-29 02:30:00'", row)).isTrue();
    assertThat(matches("local = timestamp '2026-03-29 02:30:00'", row)).isTrue();
  }

  @Test
  void onlyIsNullFindsNull() {
    assertThat(matches("id is null", row())).isTrue();
    assertThat(matches("id is null", ROW)).isFalse();
    assertThat(matches("id is not null", ROW)).isTrue();
    assertThat(matches("id is not null", row())).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ~  ~                          | It is empty
          id = 1; drop table t          | cannot be read past 1
          id >=                         | is not a condition
          name = 'open                  | is not a condition
          nme = 'a'                     | "nme" is not a column of the table
          name = paid                   | "paid" is not a value
          "id" = 1                      | Double quotes make text
          date(ts) = '2026-01-05'       | Compare a column itself
          days(ts) = '2026-01-05'       | Compare a column itself
          id + 1 = 2                    | Compare a column itself
          id = 1.5                      | is not a value of the column's type, int
          id = 1e999999999              | is not a value of the column's type, int
          price = 1.234                 | decimal(9, 2)
          name = 5                      | is not a value of the column's type, string
          id                            | is not a value of the column's type, int
          day = '2026-01-05 08:00:00'   | is not a value of the column's type, date
          ts > '05/01/2026'             | is not a value of the column's type, timestamptz
          ts > '2026-02-30'             | is not a value of the column's type, timestamptz
          ts > now() - interval 1 month | is not a duration
          ts > '+999999999-01-01'       | outside the range
          id = null                     | Use IS NULL
          id in (select 1)              | is not a condition that can select files
          name like '%a'                | no other wildcard
          id like '1%'                  | Cannot use the filter
          tags.element = 'a'            | inside a list or a map
          system.days(name) = 1         | Cannot use the filter
          """)
  void refusalNamesTheCause(String sql, String cause) {
    assertThatThrownBy(() -> matches(sql, ROW))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void filterBeyondTheLimitsIsRefusedAndOneWithinThemIsRead() {
    for (String sql :
        List.of(
            "(".repeat(21) + "paid" + ")".repeat(21),
            "name = '" + ")".repeat(900) + "' or " + "(".repeat(900),
            "id = " + "[".repeat(1900),
            "not ".repeat(500) + "paid")) {
      assertThatThrownBy(() -> WhereFilter.parse(sql)).hasMessageContaining("at most 2000");
    }
    assertThat(matches("not ".repeat(498) + "paid", ROW)).isTrue();
    assertThat(matches("id=1 or ".repeat(249) + "id=7", ROW)).isTrue();
  }

  @Test
  void tableCannotHoldAFilterAndOnlyACompactionTakesOne() {
    assertThatThrownBy(
            () -> Policy.of(List.of(new PolicyLayer("t", Map.of("sinter.where", "id = 1")))))
        .hasMessageContaining("only be given for one run");
    Policy ofRun = Policy.of(List.of(PolicyLayer.ofRun(Map.of("where", "id = 1"))));
    ofRun.requireOnlyArgumentsOf(RunType.MEDIUM);
    assertThatThrownBy(() -> ofRun.requireOnlyArgumentsOf(RunType.RETENTION))
        .hasMessageContaining("retention does not take where");
  }

  private static boolean matches(String sql, Record row) {
    return new Evaluator(SCHEMA.asStruct(), WhereFilter.parse(sql).toIceberg(SCHEMA, NOW))
        .eval(row);
  }

  private static Record row(Object... values) {
    Record row = GenericRecord.create(SCHEMA);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  private static long micros(String time) {
    return Instant.parse(time).toEpochMilli() * 1000;
  }
}
