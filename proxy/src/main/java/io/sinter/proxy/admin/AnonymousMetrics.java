package io.sinter.proxy.admin;

import io.micrometer.core.instrument.Clock;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.DataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.SummarySnapshot;
import io.prometheus.metrics.model.snapshots.SummarySnapshot.SummaryDataPointSnapshot;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The metrics for a caller with no token, which name no table. Counts and times are summed into
 * {@code table="(other)"}, so that alerts still work. Any other series of a table is left out.
 */
record AnonymousMetrics(PrometheusRegistry named) implements MultiCollector {
  private static final String TABLE = "table";
  private static final String OTHER = "(other)";

  static String scrape(PrometheusMeterRegistry registry) {
    PrometheusRegistry anonymous = new PrometheusRegistry();
    anonymous.register(new AnonymousMetrics(registry.getPrometheusRegistry()));
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT, anonymous, Clock.SYSTEM).scrape();
  }

  @Override
  public MetricSnapshots collect() {
    return new MetricSnapshots(
        named.scrape().stream().flatMap(AnonymousMetrics::anonymize).toList());
  }

  private static Stream<MetricSnapshot> anonymize(MetricSnapshot metric) {
    if (metric.getDataPoints().stream().noneMatch(point -> point.getLabels().contains(TABLE))) {
      return Stream.of(metric);
    } else if (metric instanceof CounterSnapshot counter) {
      return Stream.of(
          new CounterSnapshot(
              metric.getMetadata(), sums(counter.getDataPoints(), AnonymousMetrics::count)));
    } else if (metric instanceof SummarySnapshot summary) {
      return Stream.of(
          new SummarySnapshot(
              metric.getMetadata(), sums(summary.getDataPoints(), AnonymousMetrics::time)));
    }
    return Stream.empty();
  }

  private static <T extends DataPointSnapshot> List<T> sums(
      List<T> points, BiFunction<Labels, List<T>, T> sum) {
    Map<Labels, List<T>> groups =
        points.stream().collect(Collectors.groupingBy(point -> withoutName(point.getLabels())));
    return groups.entrySet().stream()
        .map(group -> sum.apply(group.getKey(), group.getValue()))
        .toList();
  }

  private static CounterDataPointSnapshot count(
      Labels labels, List<CounterDataPointSnapshot> points) {
    return CounterDataPointSnapshot.builder()
        .labels(labels)
        .value(points.stream().mapToDouble(CounterDataPointSnapshot::getValue).sum())
        .build();
  }

  private static SummaryDataPointSnapshot time(
      Labels labels, List<SummaryDataPointSnapshot> points) {
    return SummaryDataPointSnapshot.builder()
        .labels(labels)
        .count(points.stream().mapToLong(SummaryDataPointSnapshot::getCount).sum())
        .sum(points.stream().mapToDouble(SummaryDataPointSnapshot::getSum).sum())
        .build();
  }

  private static Labels withoutName(Labels labels) {
    Labels.Builder hidden = Labels.builder();
    labels.forEach(
        label ->
            hidden.label(
                label.getName(), label.getName().equals(TABLE) ? OTHER : label.getValue()));
    return hidden.build();
  }
}
