package io.sinter.engine.internal.policy;

import static java.util.stream.Collectors.joining;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Hands an expression to cron-utils, and says which field it refuses. */
final class CronParsing {
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

  private record Field(String name, String values) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field("minute", "0 to 59"),
          new Field("hour", "0 to 23"),
          new Field("day of the month", "1 to 31"),
          new Field("month", "1 to 12 or jan to dec"),
          new Field("day of the week", "0 to 7 or sun to sat"));

  private static final List<String> DAYS = List.of("mon", "tue", "wed", "thu", "fri", "sat", "sun");
  private static final Pattern DAY_RANGE =
      Pattern.compile(
          "(?<![^,])([0-7]|%1$s)-([0-7]|%1$s)(?:/([1-7]))?(?![^,])"
              .formatted(String.join("|", DAYS)));

  private CronParsing() {}

  /** {@code fields} are those of {@code text}, in lower case. */
  static ExecutionTime parse(String text, List<String> fields) {
    if (fields.size() != FIELDS.size()) {
      throw Units.unreadable(text, "a cron expression", "Use five fields, or \"never\".");
    }
    try {
      return timesOf(fields);
    } catch (RuntimeException e) {
      String faults =
          IntStream.range(0, FIELDS.size())
              .filter(index -> !isValidAlone(index, fields.get(index)))
              .mapToObj(index -> describeFault(FIELDS.get(index), fields.get(index)))
              .collect(joining(" "));
      throw Units.unreadable(text, "a cron expression", faults);
    }
  }

  private static ExecutionTime timesOf(List<String> fields) {
    String days = DAY_RANGE.matcher(fields.get(4)).replaceAll(CronParsing::unwrap);
    String cron = String.join(" ", fields.subList(0, 4)) + " " + days;
    return ExecutionTime.forCron(PARSER.parse(cron).validate());
  }

  /** The library's week ends on "sun", and it refuses a range that runs past that. */
  private static String unwrap(MatchResult range) {
    int first = dayNumber(range.group(1));
    int last = dayNumber(range.group(2));
    int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
    return first <= last
        ? range.group()
        : IntStream.iterate(first, day -> day <= last + DAYS.size(), day -> day + step)
            .mapToObj(day -> DAYS.get((day - 1) % DAYS.size()))
            .collect(joining(","));
  }

  private static int dayNumber(String day) {
    return DAYS.contains(day) ? DAYS.indexOf(day) + 1 : Integer.parseInt(day);
  }

  private static boolean isValidAlone(int index, String field) {
    List<String> alone = new ArrayList<>(Collections.nCopies(FIELDS.size(), "*"));
    alone.set(index, field);
    try {
      timesOf(alone);
      return true;
    } catch (RuntimeException e) {
      return false;
    }
  }

  private static String describeFault(Field field, String text) {
    return "The %s is \"%.40s\". Use %s.%s"
        .formatted(
            field.name(),
            text,
            field.values(),
            text.contains("-") ? " A range goes from low to high." : "");
  }
}
