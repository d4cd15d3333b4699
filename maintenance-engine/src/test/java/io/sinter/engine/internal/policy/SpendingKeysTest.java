package io.sinter.engine.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.RunType;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Budgets and windows, as people type them. */
class SpendingKeysTest {
  /** 1 January 2024 is a Monday. In Berlin, 31 March lacks the hour from 02:00. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Always                                | UTC           | 01-01T12:00 |
          22:00-06:00                           | UTC           | 01-01T05:59 |
          22:00-06:00                           | UTC           | 01-01T06:00 | 01-01T22:00
          ' 1:30 - 4:00 '                       | UTC           | 01-01T12:00 | 01-02T01:30
          22:00–24:00                           | UTC           | 01-02T00:00 | 01-02T22:00
          22:00-06:00                           | Asia/Kolkata  | 01-01T12:00 | 01-01T16:30
          02:30-05:00                           | Europe/Berlin | 03-31T00:00 | 03-31T01:30
          02:30-05:00                           | Europe/Berlin | 03-31T01:10 | 03-31T01:30
          02:30-02:45, 03:00-03:15              | Europe/Berlin | 03-31T01:00 |
          02:00-03:00                           | Europe/Berlin | 03-31T01:30 |
          02:00-02:30                           | Europe/Berlin | 03-31T01:30 | 04-01T00:00
          22:00-03:00                           | Europe/Berlin | 03-31T01:00 | 03-31T20:00
          03:00-05:00                           | Europe/Berlin | 03-31T00:30 | 03-31T01:00
          02:00-02:30                           | Europe/Berlin | 10-27T00:45 | 10-27T01:00
          Mon-Fri 22:00-06:00                   | UTC           | 01-06T05:00 |
          Mon-Fri 22:00-06:00                   | UTC           | 01-06T06:00 | 01-08T22:00
          mon-fri 22:00-06:00,  sat - sun       | UTC           | 01-07T12:00 |
          fri-mon                               | UTC           | 01-02T00:00 | 01-05T00:00
          Saturday, Sunday                      | UTC           | 01-01T00:00 | 01-06T00:00
          Tuesday-Thursday 01:00-02:00          | UTC           | 01-04T02:00 | 01-09T01:00
          wednesday 9:00-10:00, sun 23:00-01:00 | UTC           | 01-01T00:30 |
          """)
  void windowIsOpenOrSaysWhenItOpens(String text, ZoneId zone, String time, String opening) {
    TimeWindows windows = policy("full.window", text).get(PolicyKeys.window(RunType.FULL));

    assertThat(windows.closedUntil(in2024(time), zone))
        .isEqualTo(Optional.ofNullable(opening).map(SpendingKeysTest::in2024));
  }

  @ParameterizedTest
  @CsvSource({"500GB, 536870912000", "' 1.5 tib ', 1649267441664", "None, " + Long.MAX_VALUE})
  void budgetIsASizeOrNone(String text, long bytes) {
    assertThat(policy("budget.table", text).get(PolicyKeys.TABLE_BUDGET).bytes()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lite.window    | ''                   | Write it as 22:00-06:00
          lite.window    | 10pm-6am             | Write it as 22:00-06:00
          lite.window    | 22-6                 | Write it as 22:00-06:00
          lite.window    | 22:00                | Write it as 22:00-06:00
          medium.window  | 22:00-25:00          | Write it as 22:00-06:00
          medium.window  | 22:00-06:00 UTC      | Write it as 22:00-06:00
          medium.window  | sat,                 | Write it as 22:00-06:00
          full.window    | 0 2 * * *            | Write it as 22:00-06:00
          full.window    | 06:00-06:00          | Its start and end must differ
          full.window    | sat,sun 01:00-05:00  | Give each day its own times
          budget.table   | 500                  | Give a unit
          budget.table   | 0                    | or use "none"
          budget.catalog | -5GB                 | is not a size
          budget.catalog | 1,5TB                | is not a size
          """)
  void badValueIsRefusedWithItsKeyAndTheWayOut(String key, String text, String wayOut) {
    assertThatThrownBy(() -> policy(key, text))
        .isInstanceOf(PolicyException.class)
        .hasMessageContainingAll("sinter." + key, "sales.orders", '"' + text + '"', wayOut);
  }

  private static Policy policy(String key, String text) {
    return Policy.of(List.of(new PolicyLayer("sales.orders", Map.of("sinter." + key, text))));
  }

  private static Instant in2024(String time) {
    return Instant.parse("2024-" + time + ":00Z");
  }
}
