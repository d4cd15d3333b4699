package io.sinter.cli.terminal;

import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reads.Rounding;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Formats values for people. A value that is missing is shown as a dash. */
public final class CellFormat {
  private CellFormat() {}

  public static String yesNo(@Nullable Boolean flag) {
    return flag == null ? "unknown" : flag ? "yes" : "no";
  }

  public static String size(long bytes) {
    return (bytes < 0 ? "-" : "") + Units.formatSize(Math.abs(bytes));
  }

  /** A mean or a rate, with no exponent. */
  public static String number(@Nullable Double value) {
    return value == null ? "-" : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }

  public static String millis(@Nullable Double value) {
    return value == null ? "-" : number(value) + "ms";
  }

  public static String percent(@Nullable Double share) {
    return share == null ? "-" : Rounding.percent(share);
  }

  /** In UTC, to the second. */
  public static String time(@Nullable Instant time) {
    return time == null ? "-" : time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  public static String age(@Nullable Instant time) {
    if (time == null) {
      return "-";
    }
    Duration age = Duration.ofSeconds(Math.max(0, time.until(Instant.now(), ChronoUnit.SECONDS)));
    // Its largest unit is enough.
    return Units.formatDuration(age).replaceFirst("(?<=[a-z]).*", "") + " ago";
  }

  public static String partition(String name) {
    return name.isEmpty() ? "(whole table)" : name;
  }

  /** Each entry as KEY=VALUE. */
  public static List<String> pairs(Map<String, ?> map) {
    return map.entrySet().stream().map(pair -> pair.getKey() + "=" + pair.getValue()).toList();
  }
}
