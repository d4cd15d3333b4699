package io.sinter.cli.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.Manual;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The alert rules and the dashboard, held against what a server reports. */
@Tag("slow")
class MetricNamesTest extends ScrapedServer {
  /** Prometheus adds these to every series, and makes the metric {@code up}. */
  private static final Set<String> OF_THE_TARGET = Set.of("job", "namespace", "instance");

  @Test
  void everyMetricAndLabelThatIsNamedExists() throws IOException {
    for (List<PromQuery> queries :
        List.of(PromQuery.alerts(), PromQuery.panels(), PromQuery.variables())) {
      assertThat(queries)
          .isNotEmpty()
          .allSatisfy(
              query -> {
                assertThat(query.selectors()).isNotEmpty();
                assertThat(missing(query, used)).isEmpty();
              });
    }
  }

  @Test
  void misspeltNamesAreFound() {
    PromQuery query =
        new PromQuery(
            "wrong",
            "sum by (typ) (rate(sinter_runs_ended_total{status=\"fail\", kind!=\"a\"}[5m])) / sintr_pauses",
            "{{ $labels.table }} {{type}}");

    assertThat(missing(query, used))
        .containsExactly("status=\"fail\"", "kind=", "sintr_pauses", "typ", "table");
  }

  @Test
  void countersOfSingleEventsAreAtZeroFromTheStart() throws IOException {
    assertThat(PromQuery.alerts())
        .filteredOn(alert -> alert.expression().contains("increase("))
        .isNotEmpty()
        .allSatisfy(alert -> assertThat(missing(alert, fresh)).isEmpty());
  }

  @Test
  void whatAllNodesReportAlikeIsNeverSummedOverThem() throws IOException {
    assertThat(Stream.concat(PromQuery.alerts().stream(), PromQuery.panels().stream()))
        .extracting(PromQuery::expression)
        .noneMatch(
            text ->
                text.matches(".*sum( by \\([^)]*\\) )?\\(sinter_(table|catalog|ledger|pauses).*"));
  }

  @Test
  void manualNamesEveryAlert() throws IOException {
    assertThat(PromQuery.alerts()).extracting(PromQuery::name).allMatch(Manual::names);
  }

  private static List<String> missing(PromQuery query, String scrape) {
    List<String> missing = new ArrayList<>();
    List<String> read = new ArrayList<>();
    for (PromQuery.Selector selector : query.selectors()) {
      List<String> series =
          scrape.lines().filter(line -> line.matches(selector.metric() + "[{ ].*")).toList();
      if (series.isEmpty() && !selector.metric().equals("up")) {
        missing.add(selector.metric());
      }
      PromQuery.find("(\\w+)(=|!=|=~|!~)\"[^\"]*\"", selector.matchers())
          .filter(matcher -> !OF_THE_TARGET.contains(matcher.group(1)))
          .map(matcher -> matcher.group(2).equals("=") ? matcher.group() : matcher.group(1) + "=")
          .filter(label -> !has(series, label))
          .forEach(missing::add);
      read.addAll(series);
    }
    query.labels().stream()
        .filter(label -> !OF_THE_TARGET.contains(label) && !has(read, label + "="))
        .forEach(missing::add);
    return missing;
  }

  private static boolean has(List<String> series, String label) {
    return series.stream()
        .anyMatch(line -> line.contains("{" + label) || line.contains("," + label));
  }
}
