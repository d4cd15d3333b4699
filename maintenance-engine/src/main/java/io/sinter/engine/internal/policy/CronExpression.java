package io.sinter.engine.internal.policy;

import static java.time.ZoneOffset.UTC;

import com.cronutils.model.time.ExecutionTime;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The times of five fields of cron, in any zone.
 *
 * <p>A time that the clocks skip fires as they change, and one that they repeat fires once. An
 * expression for every hour goes by the clock as it runs, and so keeps its pace. The library is
 * asked only about a clock that never changes, since it drops a skipped time.
 */
record CronExpression(ExecutionTime times, boolean everyHour) {
  /** {@code fields} are in lower case, and an error quotes {@code text}. */
  static CronExpression parse(String text, List<String> fields) {
    return new CronExpression(CronParsing.parse(text, fields), isEveryHour(fields.get(1)));
  }

  Optional<Instant> nextAfter(Instant time, ZoneId zone) {
    ZonedDateTime here = time.truncatedTo(ChronoUnit.SECONDS).atZone(zone);
    ZoneRules rules = zone.getRules();
    return everyHour
        ? nextByTheClock(here.toLocalDateTime(), time, rules)
        : nextLocal(latestTimeShown(here)).map(next -> firstReached(next, rules));
  }

  /** {@code since} is an instant that has the offset by which {@code after} is read. */
  private Optional<Instant> nextByTheClock(LocalDateTime after, Instant since, ZoneRules rules) {
    ZoneOffsetTransition change = rules.nextTransition(since);
    return nextLocal(after)
        .flatMap(
            next ->
                change == null || next.isBefore(change.getDateTimeBefore())
                    ? Optional.of(next.toInstant(rules.getOffset(since)))
                    : nextByTheClock(
                        change.getDateTimeAfter().minusSeconds(1), change.getInstant(), rules));
  }

  private Optional<LocalDateTime> nextLocal(LocalDateTime after) {
    return times.nextExecution(after.atZone(UTC)).map(ZonedDateTime::toLocalDateTime);
  }

  private static boolean isEveryHour(String field) {
    if (field.equals("*")) {
      return true;
    }
    ExecutionTime hours = CronParsing.parse(field, List.of("0", field, "*", "*", "*"));
    return IntStream.range(0, 24)
        .allMatch(hour -> hours.isMatch(LocalDate.EPOCH.atTime(hour, 0).atZone(UTC)));
  }

  /** While the clocks repeat an hour, they have already shown all of it. */
  private static LocalDateTime latestTimeShown(ZonedDateTime here) {
    LocalDateTime local = here.toLocalDateTime();
    return here.equals(here.withEarlierOffsetAtOverlap())
        ? local
        : here.getZone().getRules().getTransition(local).getDateTimeBefore().minusSeconds(1);
  }

  private static Instant firstReached(LocalDateTime local, ZoneRules rules) {
    ZoneOffsetTransition change = rules.getTransition(local);
    return change != null && change.isGap()
        ? change.getInstant()
        : local.toInstant(rules.getOffset(local));
  }
}
