package io.sinter.cluster.api;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cluster.catalog.TableOrNamespace;
import io.sinter.engine.internal.storage.Json;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The savings report as CSV. A spreadsheet must not read a name as a formula, number or date. */
public final class SavingsCsv {
  /** Without it, Excel does not read UTF-8. */
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

  /** What does not start with a letter, a truth value, or a date such as "mar1". */
  private static final Pattern NOT_PLAIN =
      Pattern.compile(
          "[^\\p{L}_].*|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., ]*\\d[-/., \\d]*",
          Pattern.CASE_INSENSITIVE);

  /** Where semicolons part the cells, a spreadsheet starts a new one in spite of the quotes. */
  private static final Pattern FORMULA_AFTER_SEMICOLON = Pattern.compile(";(?=[ \"]*[-=+@])");

  private SavingsCsv() {}

  public static String of(SavingsReport report) {
    StringBuilder csv = new StringBuilder(BYTE_ORDER_MARK);
    line(
        csv,
        Stream.of("catalog", "namespace", "table"),
        figures(SavingsAccount.of(Map.of())).keySet());
    for (SavingsReport.Entry entry : report.entries()) {
      TableOrNamespace place = entry.place();
      String table = requireNonNullElse(place.name(), "");
      Stream<String> names = Stream.of(place.catalog(), String.join(".", place.namespace()), table);
      line(csv, names.map(SavingsCsv::text), figures(entry.account()).values());
    }
    if (report.unlisted() != null) {
      line(
          csv,
          Stream.of("", "", SavingsReport.UNLISTED).map(SavingsCsv::text),
          figures(report.unlisted()).values());
    }
    return csv.toString();
  }

  private static void line(StringBuilder csv, Stream<String> names, Collection<String> figures) {
    csv.append(Stream.concat(names, figures.stream()).collect(Collectors.joining(",", "", "\r\n")));
  }

  /** By their headings, such as "measured-bytes-freed". */
  private static Map<String, String> figures(SavingsAccount account) {
    Map<String, String> figures = new LinkedHashMap<>();
    JsonNode kinds = Json.MAPPER.valueToTree(account);
    kinds.forEachEntry(
        (kind, values) ->
            values.forEachEntry(
                (name, value) ->
                    figures.put(
                        kind + "-" + name,
                        value.isNull()
                            ? ""
                            : value.decimalValue().stripTrailingZeros().toPlainString())));
    return figures;
  }

  private static String text(String name) {
    String visible =
        CONTROL
            .matcher(name)
            .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
    String safe = FORMULA_AFTER_SEMICOLON.matcher(visible).replaceAll(";'");
    return "\""
        + (NOT_PLAIN.matcher(safe).matches() ? "'" : "")
        + safe.replace("\"", "\"\"")
        + "\"";
  }
}
