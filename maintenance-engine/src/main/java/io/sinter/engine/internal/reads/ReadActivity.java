package io.sinter.engine.internal.reads;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a table is read. Every sum halves in {@link #HALF_LIFE}, so the picture follows the queries
 * of late and takes the same room however many there are.
 *
 * @param since the first read that it knows of
 * @param asOf the time at which the sums hold
 */
public record ReadActivity(
    Instant since, Instant asOf, double loads, Sums all, List<Filter> filters) {
  public static final Duration HALF_LIFE = Duration.ofDays(7);

  private static final int COMMONEST_FILTERS = 24;

  /** Without room for these, a new kind of query could never gather weight. */
  private static final int LATEST_FILTERS = 8;

  private static final double DAY_MILLIS = (double) Duration.ofDays(1).toMillis();

  /** Some scans, added up. {@code timed} are those that have a planning time. */
  public record Sums(
      double scans, double dataFiles, double deleteFiles, double timed, double planningMillis) {
    public static final Sums NONE = new Sums(0, 0, 0, 0, 0);

    static Sums of(ReportedScan scan) {
      Duration planning = scan.planning();
      return new Sums(
          1,
          (double) scan.dataFiles(),
          (double) scan.deleteFiles(),
          planning == null ? 0 : 1,
          planning == null ? 0 : planning.toNanos() / 1e6);
    }

    public Sums plus(Sums other) {
      return new Sums(
          scans + other.scans,
          dataFiles + other.dataFiles,
          deleteFiles + other.deleteFiles,
          timed + other.timed,
          planningMillis + other.planningMillis);
    }

    Sums times(double factor) {
      return new Sums(
          scans * factor,
          dataFiles * factor,
          deleteFiles * factor,
          timed * factor,
          planningMillis * factor);
    }
  }

  /** The scans that filtered on just these columns. */
  public record Filter(Set<String> columns, Sums sums, Instant lastSeen) {
    Filter plus(Filter other) {
      return new Filter(columns, sums.plus(other.sums), later(lastSeen, other.lastSeen));
    }
  }

  public static ReadActivity ofLoads(long loads, Instant time) {
    return new ReadActivity(time, time, (double) loads, Sums.NONE, List.of());
  }

  public static ReadActivity of(ReportedScan scan, Instant time) {
    Sums sums = Sums.of(scan);
    List<Filter> filters =
        scan.filterColumns().isEmpty()
            ? List.of()
            : List.of(new Filter(scan.filterColumns(), sums, time));
    return new ReadActivity(time, time, 0, sums, filters);
  }

  /** What is left of it at a later time. */
  public ReadActivity decayedTo(Instant time) {
    if (!time.isAfter(asOf)) {
      return this;
    }
    double left = decayFactor(Duration.between(asOf, time));
    return new ReadActivity(
        since,
        time,
        loads * left,
        all.times(left),
        filters.stream()
            .map(filter -> new Filter(filter.columns, filter.sums.times(left), filter.lastSeen))
            .toList());
  }

  public ReadActivity plus(ReadActivity other) {
    Instant time = later(asOf, other.asOf);
    ReadActivity one = decayedTo(time);
    ReadActivity two = other.decayedTo(time);
    return new ReadActivity(
        since.isBefore(other.since) ? since : other.since,
        time,
        one.loads + two.loads,
        one.all.plus(two.all),
        topFilters(
            Stream.concat(one.filters.stream(), two.filters.stream())
                .collect(Collectors.toMap(Filter::columns, filter -> filter, Filter::plus))
                .values()));
  }

  /** The daily rate that gives this sum. A table that is new is taken to be a day old. */
  public double perDay(double sum) {
    double meanLife = HALF_LIFE.toMillis() / Math.log(2);
    double days = meanLife * (1 - decayFactor(Duration.between(since, asOf))) / DAY_MILLIS;
    return sum / Math.max(1, days);
  }

  private static double decayFactor(Duration age) {
    return Math.pow(0.5, age.toMillis() / (double) HALF_LIFE.toMillis());
  }

  private static List<Filter> topFilters(Collection<Filter> filters) {
    List<Filter> byWeight =
        filters.stream().sorted(Comparator.comparingDouble(filter -> -filter.sums.scans)).toList();
    return Stream.concat(
            byWeight.stream().limit(COMMONEST_FILTERS),
            byWeight.stream()
                .skip(COMMONEST_FILTERS)
                .sorted(Comparator.comparing(Filter::lastSeen).reversed())
                .limit(LATEST_FILTERS))
        .toList();
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
