package io.sinter.benchmarks;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table, which is printed a row at a time. */
final class Report {
  Report(String... headings) {
    System.out.println();
    row((Object[]) headings);
    System.out.println("|---".repeat(headings.length) + "|");
  }

  void row(Object... cells) {
    System.out.println(
        Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
  }

  static String seconds(double seconds) {
    return String.format(Locale.ROOT, "%.2f s", seconds);
  }

  static String millis(double millis) {
    return String.format(Locale.ROOT, "%.1f ms", millis);
  }

  static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%.0f MB", bytes / 1048576.0);
  }

  static String ratio(double one, double other) {
    return String.format(Locale.ROOT, "%.2f", one / other);
  }

  static void progress(String format, Object... values) {
    System.err.println("  " + String.format(Locale.ROOT, format, values));
  }
}
