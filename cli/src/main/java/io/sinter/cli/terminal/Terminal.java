package io.sinter.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.internal.storage.Json;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a command has of the outside world. Results go to {@code out}, all else to {@code err}.
 *
 * @param outIsScreen whether a terminal shows {@code out}, and not a pipe or a file
 */
public record Terminal(
    PrintWriter out,
    PrintWriter err,
    Map<String, String> environment,
    boolean outIsScreen,
    boolean errIsScreen) {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

  /** Java cannot tell which stream is a terminal, so the launcher does. */
  public static Terminal ofProcess() {
    return new Terminal(
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        System.getenv(),
        Boolean.getBoolean("sinter.out.screen"),
        Boolean.getBoolean("sinter.err.screen"));
  }

  public boolean hasColour() {
    return outIsScreen && environment.getOrDefault("NO_COLOR", "").isEmpty();
  }

  public void print(String line) {
    out.println(sanitize(line));
  }

  public void printErr(String line) {
    err.println(sanitize(line));
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
  public void printf(String format, @Nullable Object... values) {
    print(format.formatted(values));
  }

  /** Prints a record as the API writes it. */
  public void printJson(Object document) {
    Json.MAPPER.valueToTree(document).toPrettyString().lines().forEach(this::print);
  }

  public <T> TextTable<T> table(Collection<T> rows) {
    return new TextTable<>(this, rows);
  }

  /** Names and errors come from others, and must not steer the terminal. */
  static String sanitize(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }
}
