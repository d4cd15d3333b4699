package io.sinter.engine.internal.policy;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Parts of the week, such as {@code mon-fri 22:00-06:00, sat-sun}, or "always". */
public final class TimeWindows {
  private static final int DAY = 24 * 60;
  private static final int WEEK = 7 * DAY;
  private static final List<String> DAYS = List.of("mon", "tue", "wed", "thu", "fri", "sat", "sun");
  private static final Pattern REST_OF_DAY = Pattern.compile("(?<=[a-z]{3})(?:s|nes|rs|ur)?day");
  private static final String A_DAY = "(" + String.join("|", DAYS) + ")";
  private static final String A_TIME = "((?:[01]?\\d|2[0-3]):[0-5]\\d|24:00)";
  private static final Pattern WINDOW =
      Pattern.compile("(?:%1$s(?: ?- ?%1$s)?)? ?(?:%2$s ?- ?%2$s)?".formatted(A_DAY, A_TIME));

  /** Counted from the start of Monday. */
  private final BitSet minutes;

  private TimeWindows(BitSet minutes) {
    this.minutes = minutes;
  }

  public static TimeWindows parse(String text) {
    String normal =
        REST_OF_DAY
            .matcher(Units.normalize(text).replaceAll("[\\s\\h]+", " ").replaceAll("\\p{Pd}", "-"))
            .replaceAll("");
    BitSet minutes = new BitSet(WEEK);
    boolean afterWholeDays = false;
    for (String part : (normal.equals("always") ? "mon-sun" : normal).split(",", -1)) {
      Matcher window = WINDOW.matcher(part.strip());
      if (part.isBlank() || !window.matches()) {
        throw Units.unreadable(
            text,
            "a time window",
            "Write it as 22:00-06:00, or as mon-fri 22:00-06:00, sat-sun. Or use \"always\".");
      }
      // In "mon, wed 22:00-06:00", Monday could be meant with the times or without.
      if (afterWholeDays && window.group(3) != null) {
        throw Units.unreadable(
            text,
            "an unambiguous time window",
            "Give each day its own times, and put whole days last.");
      }
      afterWholeDays = window.group(3) == null;
      int from = window.group(3) == null ? 0 : minute(window.group(3));
      int to = window.group(4) == null ? DAY : minute(window.group(4));
      int length = to < from ? to + DAY - from : to - from;
      if (length == 0) {
        throw Units.unreadable(text, "a usable time window", "Its start and end must differ.");
      }
      int first = window.group(1) == null ? 0 : DAYS.indexOf(window.group(1));
      int last =
          window.group(1) == null
              ? DAYS.size() - 1
              : DAYS.indexOf(requireNonNullElse(window.group(2), window.group(1)));
      for (int day = first; day <= first + Math.floorMod(last - first, DAYS.size()); day++) {
        IntStream.range(day * DAY + from, day * DAY + from + length)
            .forEach(minute -> minutes.set(minute % WEEK));
      }
    }
    return new TimeWindows(minutes);
  }

  /** When the next window opens; empty if one is open. */
  public Optional<Instant> closedUntil(Instant time, ZoneId zone) {
    Instant start = time.truncatedTo(ChronoUnit.MINUTES);
    int wait = minutesClosed(start, zone);
    if (wait == 0) {
      return Optional.empty();
    }
    Instant later = start.plus(wait, ChronoUnit.MINUTES);
    ZoneOffsetTransition change = zone.getRules().nextTransition(start);
    Instant next =
        change != null && change.getInstant().isBefore(later) ? change.getInstant() : later;
    return closedUntil(next, zone).or(() -> Optional.of(next));
  }

  /**
   * For how many minutes none opens at least, unless the clocks change. A window whose start they
   * skip opens that much later, so that a short one is not lost.
   */
  private int minutesClosed(Instant time, ZoneId zone) {
    int minute = minuteOfWeek(LocalDateTime.ofInstant(time, zone));
    ZoneOffsetTransition change = zone.getRules().previousTransition(time.plusSeconds(1));
    if (change != null && time.isBefore(change.getInstant().plus(change.getDuration()))) {
      int skipped = minuteOfWeek(change.getDateTimeBefore());
      int passed = (int) ChronoUnit.MINUTES.between(change.getInstant(), time);
      int gap = (int) change.getDuration().toMinutes();
      for (int late = 0; late < gap; late++) {
        if (has(skipped + late) && !has(skipped + late - 1)) {
          boolean inNextWindow =
              has(minute)
                  && !IntStream.range(skipped + late, skipped + gap + passed).allMatch(this::has);
          return inNextWindow || (passed >= late && (has(skipped + passed) || has(minute))) ? 0 : 1;
        }
      }
    }
    int next = minutes.nextSetBit(minute);
    return (next >= 0 ? next : minutes.nextSetBit(0) + WEEK) - minute;
  }

  private boolean has(int minute) {
    return minutes.get(Math.floorMod(minute, WEEK));
  }

  private static int minuteOfWeek(LocalDateTime local) {
    return (local.getDayOfWeek().getValue() - 1) * DAY + local.toLocalTime().toSecondOfDay() / 60;
  }

  private static int minute(String time) {
    int colon = time.indexOf(':');
    return 60 * Integer.parseInt(time.substring(0, colon))
        + Integer.parseInt(time.substring(colon + 1));
  }
}
