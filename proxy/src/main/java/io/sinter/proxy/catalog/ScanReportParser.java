package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.internal.reads.ReportedScan;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the REST specification's scan report as loose JSON. Of the filter it takes only the names
 * of columns, so no value leaves this class, masked or not.
 */
final class ScanReportParser {
  private static final int MAX_COLUMNS = 16;
  private static final int MAX_NAME_LENGTH = 200;
  private static final long MAX_FILES = 1_000_000_000;
  private static final Duration MAX_PLANNING = Duration.ofDays(1);

  /** Those that rule out files whose bounds lie elsewhere. Engines add not-null to any join key. */
  private static final Set<String> PRUNING =
      Set.of("eq", "in", "lt", "lt-eq", "gt", "gt-eq", "starts-with", "is-null");

  private static final Set<String> PRUNING_WHEN_NEGATED =
      Set.of("not-eq", "not-in", "lt", "lt-eq", "gt", "gt-eq", "not-starts-with", "not-null");

  private static final Pattern KEEPS_ORDER =
      Pattern.compile("identity|year|month|day|hour|truncate(\\[\\d+])?");

  private final JsonNode report;

  private ScanReportParser(JsonNode report) {
    this.report = report;
  }

  /** Empty for another kind of report, and for one that is malformed. */
  static Optional<ReportedScan> parse(JsonNode json) {
    try {
      return json.path("report-type").asText().equals("scan-report")
          ? Optional.of(new ScanReportParser(json).scan())
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private ReportedScan scan() {
    JsonNode metrics = report.path("metrics");
    JsonNode deletes = metrics.path("result-delete-files");
    JsonNode planning = metrics.path("total-planning-duration");
    return new ReportedScan(
        columns(report.path("filter"), false).stream()
            .filter(name -> name.length() <= MAX_NAME_LENGTH)
            .limit(MAX_COLUMNS)
            .collect(Collectors.toUnmodifiableSet()),
        number(metrics.at("/result-data-files/value"), MAX_FILES),
        deletes.isObject() ? number(deletes.path("value"), MAX_FILES) : 0,
        planning.isObject() ? duration(planning) : null);
  }

  /** The columns of which each is enough to skip a file. */
  private Set<String> columns(JsonNode predicate, boolean negated) {
    String type = predicate.path("type").asText();
    Set<String> columns = new TreeSet<>();
    if (type.equals("not")) {
      return columns(predicate.path("child"), !negated);
    } else if (type.equals("and") || type.equals("or")) {
      columns.addAll(columns(predicate.path("left"), negated));
      Set<String> right = columns(predicate.path("right"), negated);
      if (type.equals("and") != negated) {
        columns.addAll(right);
      } else {
        columns.retainAll(right);
      }
    } else if ((negated ? PRUNING_WHEN_NEGATED : PRUNING).contains(type)) {
      List<String> named =
          predicate.has("term")
              ? term(predicate.path("term")).toList()
              : Stream.of("child", "left", "right")
                  .map(predicate::path)
                  .flatMap(this::operand)
                  .toList();
      // Bounds say nothing about a comparison of two columns.
      if (named.size() == 1) {
        columns.addAll(named);
      }
    } else if (type.isEmpty() && !predicate.isBoolean()) {
      throw new IllegalArgumentException("It is no predicate");
    }
    return columns;
  }

  /** The older form, in which a bare string names a column. */
  private Stream<String> term(JsonNode term) {
    if (term.isTextual()) {
      return Stream.of(term.asText());
    }
    return KEEPS_ORDER.matcher(term.path("transform").asText()).matches()
        ? term(term.path("term"))
        : operand(term);
  }

  /** The newer form, in which a bare string is a value. */
  private Stream<String> operand(JsonNode operand) {
    return switch (operand.path("type").asText()) {
      case "reference" ->
          operand.has("id")
              ? projectedName(operand.path("id"))
              : Stream.ofNullable(operand.path(operand.has("name") ? "name" : "term").textValue());
      case "apply" ->
          KEEPS_ORDER.matcher(operand.path("function").asText()).matches()
              ? operand.path("arguments").valueStream().flatMap(this::operand)
              : Stream.empty();
      default -> Stream.empty();
    };
  }

  private Stream<String> projectedName(JsonNode id) {
    int position = report.path("projected-field-ids").valueStream().toList().indexOf(id);
    return Stream.ofNullable(report.path("projected-field-names").path(position).textValue());
  }

  private static Duration duration(JsonNode timer) {
    TimeUnit unit = TimeUnit.valueOf(timer.path("time-unit").asText().toUpperCase(Locale.ROOT));
    return Duration.ofNanos(
        unit.toNanos(number(timer.path("total-duration"), unit.convert(MAX_PLANNING))));
  }

  private static long number(JsonNode value, long max) {
    if (!value.isIntegralNumber()
        || !value.canConvertToLong()
        || value.asLong() < 0
        || value.asLong() > max) {
      throw new IllegalArgumentException("It is no count");
    }
    return value.asLong();
  }
}
