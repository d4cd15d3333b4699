package io.sinter.engine.internal.policy;

import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CronScheduleTest {
  private static final Map<String, Predicate<LocalDateTime>> SET_HOURS =
      Map.of(
          "0 2 * * 0", t -> is(t, 2, 0) && t.getDayOfWeek().getValue() == 7,
          "0 0 * * *", t -> is(t, 0, 0),
          "30 1 * * *", t -> is(t, 1, 30),
          "45 23 * * *", t -> is(t, 23, 45),
          "15,45 1-3 * * *", t -> t.getMinute() % 30 == 15 && t.getHour() >= 1 && t.getHour() <= 3,
          "30 2 * * * || 0 4 * * *", t -> is(t, 2, 30) || is(t, 4, 0),
          "0 */2 * * *", t -> t.getMinute() == 0 && t.getHour() % 2 == 0);

  private static final Map<String, Predicate<LocalDateTime>> EVERY_HOUR =
      Map.of(
          "0 * * * *", t -> t.getMinute() == 0,
          "*/20 0-23 * * *", t -> t.getMinute() % 20 == 0,
          "30 * * * sun", t -> t.getMinute() == 30 && t.getDayOfWeek().getValue() == 7);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 2 * * 0    | 2027-03-08T00:00-05:00 | 2027-03-14T03:00-04:00
          0 2 * * 0    | 2027-03-14T03:00-04:00 | 2027-03-21T02:00-04:00
          0 1,2 * * *  | 2027-11-07T01:00-04:00 | 2027-11-07T02:00-05:00
          30 1 * * *   | 2027-11-07T01:10-05:00 | 2027-11-08T01:30-05:00
          30 * * * *   | 2027-11-07T01:30-04:00 | 2027-11-07T01:30-05:00
          0 * 1 12 *   | 2027-01-01T00:00-05:00 | 2027-12-01T00:00-05:00
          """)
  void firesInNewYork(String cron, OffsetDateTime after, OffsetDateTime next) {
    assertThat(CronSchedule.parse(cron).nextAfter(after.toInstant(), ZoneId.of("America/New_York")))
        .contains(next.toInstant());
  }

  /** Their clocks change at 02:00, at midnight, by half an hour and by two hours. */
  @ParameterizedTest
  @ValueSource(
      strings = {"America/New_York", "America/Santiago", "Australia/Lord_Howe", "Antarctica/Troll"})
  void agreesWithAWatcherOfTheClockAroundEachChange(ZoneId zone) {
    Instant change = Instant.parse("2024-01-01T00:00:00Z");
    for (int i = 0; i < 2; i++) {
      change = zone.getRules().nextTransition(change).getInstant();
      Instant from = change.minus(1, DAYS);
      SET_HOURS.forEach((cron, due) -> assertFires(cron, zone, from, watch(due, zone, from, true)));
      EVERY_HOUR.forEach(
          (cron, due) -> assertFires(cron, zone, from, watch(due, zone, from, false)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sun-thu         | 1 2 3 4 7
          SUN-SAT         | 1 2 3 4 5 6 7
          7-2             | 1 2 7
          sun-thu/2       | 2 4 7
          fri-mon         | 1 5 6 7
          wed,sat-0       | 3 6 7
          sun-sun         | 7
          0-0             | 7
          0-7             | 1 2 3 4 5 6 7
          mon-wed,fri-sun | 1 2 3 5 6 7
          1-7/2           | 1 3 5 7
          */2             | 2 4 6 7
          sun/3           | 3 6 7
          """)
  void namesDaysOfTheWeek(String field, String days) {
    CronSchedule schedule = CronSchedule.parse("0 12 * * " + field);
    // That month begins on a Monday.
    Stream<String> fired =
        Stream.iterate(
                Instant.parse("2024-01-01T00:00:00Z"),
                time -> schedule.nextAfter(time, ZoneOffset.UTC).orElseThrow())
            .skip(1)
            .map(time -> time.atOffset(ZoneOffset.UTC).getDayOfMonth())
            .takeWhile(day -> day <= 7)
            .map(String::valueOf);
    assertThat(fired).containsExactly(days.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 25 * * *      | The hour is "25". Use 0 to 23
          */90 * * * *    | The minute is "*/90". Use 0 to 59
          0 22-2 * * *    | A range goes from low to high
          0 0 32 * *      | The day of the month is "32"
          0 0 * 13 *      | The month is "13"
          0 0 * * 8-2     | The day of the week is "8-2"
          0 0 * * 5-1/0   | The day of the week is "5-1/0"
          0 0 * *         | Use five fields
          """)
  void refusalNamesTheFieldAtFault(String cron, String words) {
    assertThatThrownBy(() -> CronSchedule.parse(cron)).hasMessageContaining(words);
  }

  private static void assertFires(
      String cron, ZoneId zone, Instant from, NavigableSet<Instant> expected) {
    CronSchedule schedule = CronSchedule.parse(cron);
    for (int minutes = 20 * 60; minutes < 28 * 60; minutes += 10) {
      Instant time = from.plusSeconds(60L * minutes);
      assertThat(schedule.nextAfter(time, zone))
          .as("%s after %s", cron, time.atZone(zone))
          .contains(expected.higher(time));
    }
  }

  /** Looks at the clock each minute. To catch up is to act once on each time that it has passed. */
  private static NavigableSet<Instant> watch(
      Predicate<LocalDateTime> due, ZoneId zone, Instant from, boolean catchesUp) {
    NavigableSet<Instant> fired = new TreeSet<>();
    LocalDateTime seen = LocalDateTime.ofInstant(from, zone);
    for (Instant time = from; time.isBefore(from.plus(10, DAYS)); time = time.plusSeconds(60)) {
      LocalDateTime clock = LocalDateTime.ofInstant(time, zone);
      seen = catchesUp ? seen : clock.minusMinutes(1);
      while (seen.isBefore(clock)) {
        seen = seen.plusMinutes(1);
        if (due.test(seen)) {
          fired.add(time);
        }
      }
    }
    return fired;
  }

  private static boolean is(LocalDateTime time, int hour, int minute) {
    return time.getHour() == hour && time.getMinute() == minute;
  }
}
