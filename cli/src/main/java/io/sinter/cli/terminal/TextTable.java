package io.sinter.cli.terminal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of aligned columns, with one line for each row. {@link Terminal#table} starts one. */
public final class TextTable<T> {
  private static final String BOLD = "1";

  /** Gives a column's value for one row. Null is shown as a dash. */
  public interface Cell<R> {
    @Nullable Object of(R row);
  }

  private enum Style {
    LEFT,
    RIGHT,
    STATUS
  }

  private final Terminal terminal;
  private final Collection<T> rows;
  private final List<StringJoiner> lines;

  TextTable(Terminal terminal, Collection<T> rows) {
    this.terminal = terminal;
    this.rows = rows;
    this.lines = Stream.generate(() -> new StringJoiner("  ")).limit(rows.size() + 1L).toList();
  }

  public TextTable<T> left(String heading, Cell<T> cell) {
    return add(heading, cell, Style.LEFT);
  }

  public TextTable<T> right(String heading, Cell<T> cell) {
    return add(heading, cell, Style.RIGHT);
  }

  public TextTable<T> size(String heading, ToLongFunction<T> bytes) {
    return right(heading, row -> CellFormat.size(bytes.applyAsLong(row)));
  }

  /** A column in which words such as "success" and "failed" are coloured. */
  public TextTable<T> status(String heading, Cell<T> cell) {
    return add(heading, cell, Style.STATUS);
  }

  public void print() {
    lines.forEach(line -> terminal.out().println(line.toString().stripTrailing()));
  }

  private TextTable<T> add(String heading, Cell<T> cell, Style style) {
    List<String> texts = new ArrayList<>(List.of(heading));
    rows.forEach(row -> texts.add(Terminal.sanitize(Objects.toString(cell.of(row), "-"))));
    int widest = texts.stream().mapToInt(TextTable::width).max().orElseThrow();
    for (int line = 0; line < texts.size(); line++) {
      String text = texts.get(line);
      String padding = " ".repeat(widest - width(text));
      String shown = styled(text, line == 0 ? BOLD : style == Style.STATUS ? colourOf(text) : "");
      lines.get(line).add(style == Style.RIGHT ? padding + shown : shown + padding);
    }
    return this;
  }

  private String styled(String text, String style) {
    return terminal.hasColour() && !style.isEmpty() && !text.isEmpty()
        ? "\u001b[" + style + "m" + text + "\u001b[0m"
        : text;
  }

  private static String colourOf(String word) {
    return switch (word) {
      case "success", "healthy", "done", "yes" -> "32";
      case "running", "queued", "due", "degraded", "gated" -> "33";
      case "failed", "cancelled", "sick", "blocked" -> "31";
      default -> "";
    };
  }

  /** The cells that the text takes on a screen. */
  private static int width(String text) {
    return text.codePoints().map(TextTable::width).sum();
  }

  private static int width(int point) {
    if (point < 0x300) {
      return 1;
    }
    int type = Character.getType(point);
    if (type == Character.NON_SPACING_MARK || type == Character.FORMAT) {
      return 0;
    }
    // Chinese, Japanese and Korean, their full-width forms, and emoji.
    boolean wide =
        Character.isIdeographic(point)
            || (point >= 0x2e80 && point <= 0xa4cf)
            || (point >= 0xac00 && point <= 0xd7a3)
            || (point >= 0xff01 && point <= 0xff60)
            || (point >= 0x1f300 && point <= 0x1faff);
    return wide ? 2 : 1;
  }
}
