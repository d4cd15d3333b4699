package io.sinter.engine.internal.policy;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.api.Totals;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads sizes, durations, counts and booleans as people type them, and writes them back. A value
 * that cannot be read throws {@link IllegalArgumentException} with the cause and the way out.
 */
public final class Units {
  private static final Pattern AMOUNT =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\s*([a-z]*)\\s*");
  private static final Pattern SIZE_UNIT = Pattern.compile("(?:([kmgt])i?)?b?|bytes?");
  private static final String SIZE_PREFIXES = "kmgt";
  private static final Map<Pattern, Duration> TIME_UNITS =
      Map.of(
          Pattern.compile("ms|millis|milliseconds?"), Duration.ofMillis(1),
          Pattern.compile("s|secs?|seconds?"), Duration.ofSeconds(1),
          Pattern.compile("m|mins?|minutes?"), Duration.ofMinutes(1),
          Pattern.compile("h|hrs?|hours?"), Duration.ofHours(1),
          Pattern.compile("d|days?"), Duration.ofDays(1),
          Pattern.compile("w|weeks?"), Duration.ofDays(7));
  private static final BigDecimal LONGEST = BigDecimal.valueOf(Duration.ofDays(36_500).toMillis());

  private Units() {}

  /** Bytes. As in Iceberg and Spark, {@code MB} and {@code MiB} both mean 1024 * 1024. */
  public static long parseSize(String text) {
    Matcher amount = AMOUNT.matcher(normalize(text));
    if (amount.matches()) {
      Matcher unit = SIZE_UNIT.matcher(amount.group(2));
      if (unit.matches()) {
        int shift = unit.group(1) == null ? 0 : 10 * (SIZE_PREFIXES.indexOf(unit.group(1)) + 1);
        BigDecimal number = new BigDecimal(amount.group(1));
        BigDecimal bytes = number.multiply(BigDecimal.valueOf(1L << shift));
        if (bytes.toBigInteger().bitLength() < 62 && (shift > 0 || number.scale() == 0)) {
          return bytes.longValue();
        }
      }
    }
    throw unreadable(text, "a size", "Use bytes, or a number and a unit, such as 512MB.");
  }

  /** A duration such as {@code 90m} or {@code 1h 30m}. Only zero may go without a unit. */
  public static Duration parseDuration(String text) {
    String normal = normalize(text);
    if (normal.equals("0")) {
      return Duration.ZERO;
    }
    Matcher amount = AMOUNT.matcher(normal);
    BigDecimal millis = BigDecimal.ZERO;
    do {
      if (!amount.lookingAt()) {
        throw notADuration(text);
      }
      Duration unit =
          TIME_UNITS.entrySet().stream()
              .filter(entry -> entry.getKey().matcher(amount.group(2)).matches())
              .map(Map.Entry::getValue)
              .findAny()
              .orElseThrow(() -> notADuration(text));
      millis =
          millis.add(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit.toMillis())));
      amount.region(amount.end(), normal.length());
    } while (amount.regionStart() < normal.length());
    if (millis.compareTo(LONGEST) > 0) {
      throw unreadable(text, "a duration of at most 100 years", "Use a shorter one.");
    }
    return Duration.ofMillis(millis.longValue());
  }

  public static boolean parseBoolean(String text) {
    return switch (normalize(text)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw unreadable(text, "a boolean", "Use true or false.");
    };
  }

  /** A whole number from 1 up. */
  public static int parseCount(String text) {
    String normal = normalize(text);
    if (normal.matches("\\d{1,9}") && Integer.parseInt(normal) > 0) {
      return Integer.parseInt(normal);
    }
    throw unreadable(text, "a count", "Use a whole number from 1 up.");
  }

  /** Such as "1 file" or "2 files". */
  public static String plural(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Such as "3 data files and 1 delete file (12MB)". */
  public static String describe(Totals files) {
    String data = plural(files.dataFiles(), "data file");
    String deletes = plural(files.deleteFiles(), "delete file");
    String size = " (" + formatSize(files.bytes()) + ")";
    if (files.deleteFiles() == 0) {
      return files.dataFiles() == 0 ? "no files" : data + size;
    }
    return (files.dataFiles() == 0 ? "" : data + " and ") + deletes + size;
  }

  /** Such as "a=1, b=2", in the order of the keys. */
  public static String pairs(Map<String, ?> map) {
    return new TreeMap<>(map)
        .entrySet().stream()
            .map(pair -> pair.getKey() + "=" + pair.getValue())
            .collect(Collectors.joining(", "));
  }

  /** Such as "3 files (12MB)". */
  public static String describe(Collection<SizedFile> files) {
    return describe(files.size(), totalBytes(files));
  }

  public static String describe(long files, long bytes) {
    return plural(files, "file") + " (" + formatSize(bytes) + ")";
  }

  public static long totalBytes(Collection<SizedFile> files) {
    return files.stream().mapToLong(file -> Math.max(0, file.bytes())).sum();
  }

  public static String formatSize(long bytes) {
    int step = Math.min(SIZE_PREFIXES.length(), (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    if (step == 0) {
      return bytes + "B";
    }
    String number = String.format(Locale.ROOT, "%.1f", bytes / (double) (1L << (10 * step)));
    return number.replace(".0", "") + Character.toUpperCase(SIZE_PREFIXES.charAt(step - 1)) + "B";
  }

  public static String formatDuration(Duration duration) {
    if (duration.toSeconds() == 0) {
      return duration.isZero() ? "0s" : duration.toMillis() + "ms";
    }
    return part(duration.toDays(), "d")
        + part(duration.toHoursPart(), "h")
        + part(duration.toMinutesPart(), "m")
        + part(duration.toSecondsPart(), "s");
  }

  public static IllegalArgumentException unreadable(String text, String expected, String wayOut) {
    String shown = text.length() > 80 ? text.substring(0, 80) + "..." : text;
    return new IllegalArgumentException("\"" + shown + "\" is not " + expected + ". " + wayOut);
  }

  public static String normalize(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }

  private static IllegalArgumentException notADuration(String text) {
    return unreadable(text, "a duration", "Use a number and a unit, such as 30s, 90m, 8h or 7d.");
  }

  private static String part(long amount, String unit) {
    return amount == 0 ? "" : amount + unit;
  }
}
