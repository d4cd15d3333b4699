package io.sinter.cli.monitoring;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.YamlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A PromQL expression of the alert rules or the dashboard.
 *
 * @param name its alert's name, or its panel's title
 * @param caption the legend or the annotations, which may name labels of the result
 */
record PromQuery(String name, String expression, String caption) {
  static final Path RULES = Path.of("../conf/prometheus-alerts.yaml");
  static final Path DASHBOARD = Path.of("../conf/grafana-dashboard.json");

  private static final String GROUPING = "\\b(?:by|without|on|ignoring) *\\(([^)]*)\\)";
  private static final Set<String> OPERATORS =
      Set.of("sum", "min", "max", "count", "and", "or", "unless");

  /** {@code matchers} is the text between the braces. */
  record Selector(String metric, String matchers) {}

  static List<PromQuery> alerts() throws IOException {
    return read(RULES).findParents("alert").stream()
        .map(
            rule ->
                new PromQuery(
                    rule.path("alert").asText(),
                    rule.path("expr").asText(),
                    rule.path("annotations").toString()))
        .toList();
  }

  static List<PromQuery> panels() throws IOException {
    List<PromQuery> queries = new ArrayList<>();
    for (JsonNode panel : read(DASHBOARD).path("panels")) {
      for (JsonNode target : panel.path("targets")) {
        queries.add(
            new PromQuery(
                panel.path("title").asText(),
                target.path("expr").asText(),
                target.path("legendFormat").asText()));
      }
    }
    return queries;
  }

  static List<PromQuery> variables() throws IOException {
    return read(DASHBOARD)
        .at("/templating/list")
        .valueStream()
        .filter(variable -> variable.path("type").asText().equals("query"))
        .map(
            variable ->
                new PromQuery(
                    variable.path("name").asText(),
                    variable
                        .path("query")
                        .asText()
                        .replaceFirst("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)"),
                    ""))
        .toList();
  }

  /** Every word that is no function, operator, label or range is taken for a metric. */
  List<Selector> selectors() {
    String bare = expression.replaceAll(GROUPING, "").replaceAll("\\[[^]]*]", "");
    return find("\\b([a-zA-Z_]\\w*+)(?! *\\()(?:\\{([^}]*)})?", bare)
        .filter(match -> !OPERATORS.contains(match.group(1)))
        .map(match -> new Selector(match.group(1), match.group(2) == null ? "" : match.group(2)))
        .toList();
  }

  /** The labels that it groups by, or that its caption shows. */
  List<String> labels() {
    return Stream.concat(
            find(GROUPING, expression).flatMap(match -> Stream.of(match.group(1).split(", *"))),
            find("\\{\\{ *(?:\\$labels\\.)?(\\w+)", caption).map(match -> match.group(1)))
        .toList();
  }

  @Override
  public String toString() {
    return name;
  }

  static Stream<MatchResult> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results();
  }

  private static JsonNode read(Path file) throws IOException {
    return YamlText.documents(Files.readString(file)).get(0);
  }
}
