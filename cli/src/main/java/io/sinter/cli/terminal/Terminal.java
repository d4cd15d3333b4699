package io.sinter.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** What a command has of the outside world. Results go to {@code out}, all else to {@code err}. */
public record Terminal(PrintWriter out, PrintWriter err, Map<String, String> environment) {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");

  public static Terminal ofProcess() {
    return new Terminal(
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        System.getenv());
  }

  public void print(String line) {
    out.println(plain(line));
  }

  public void note(String line) {
    err.println(plain(line));
  }

  public void print(JsonNode document) {
    document.toPrettyString().lines().forEach(this::print);
  }

  /** Aligned columns. A heading that starts with {@code >} aligns its column to the right. */
  public void table(List<String> headings, List<List<String>> rows) {
    List<List<String>> all = new ArrayList<>();
    all.add(headings.stream().map(heading -> heading.replace(">", "")).toList());
    rows.forEach(row -> all.add(row.stream().map(Terminal::plain).toList()));
    int[] widths = new int[headings.size()];
    all.forEach(
        row -> Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length())));
    for (List<String> row : all) {
      StringJoiner line = new StringJoiner("  ");
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        String padding = " ".repeat(widths[column] - cell.length());
        line.add(headings.get(column).startsWith(">") ? padding + cell : cell + padding);
      }
      out.println(line.toString().stripTrailing());
    }
  }

  /** Names and errors come from others, and must not steer the terminal. */
  private static String plain(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }
}
