package io.sinter.engine.policy;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values that only the cleanup jobs have. */
final class CleanupValues {
  private CleanupValues() {}

  static Duration orphanAge(String text) {
    Duration age = Values.duration(text);
    if (age.isZero()) {
      throw Values.unreadable(
          text,
          "a safe age",
          "Files that are being written look like orphans, so use an age above the longest write, such as 3d.");
    }
    return age;
  }

  static Duration days(String text) {
    Duration keep = Values.duration(text);
    if (keep.isZero() || !keep.equals(Duration.ofDays(keep.toDays()))) {
      throw Values.unreadable(text, "a number of whole days", "Use 1d or more, such as 90d.");
    }
    return keep;
  }

  static int percent(String text) {
    Matcher percent = Pattern.compile("(100|\\d{1,2}) ?%").matcher(text.strip());
    if (!percent.matches()) {
      throw Values.unreadable(text, "a share", "Use 0% to 100%.");
    }
    return Integer.parseInt(percent.group(1));
  }

  static String column(String text) {
    if (text.isBlank()) {
      throw Values.unreadable(text, "a column", "Name a date, timestamp or epoch column.");
    }
    return text.strip();
  }

  static TimeUnit epochUnit(String text) {
    return switch (Values.normal(text)) {
      case "s", "seconds" -> TimeUnit.SECONDS;
      case "ms", "millis", "milliseconds" -> TimeUnit.MILLISECONDS;
      case "us", "micros", "microseconds" -> TimeUnit.MICROSECONDS;
      case "ns", "nanos", "nanoseconds" -> TimeUnit.NANOSECONDS;
      default ->
          throw Values.unreadable(text, "an epoch unit", "Use seconds, millis, micros or nanos.");
    };
  }
}
