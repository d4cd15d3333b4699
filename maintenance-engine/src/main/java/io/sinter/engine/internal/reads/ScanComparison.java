package io.sinter.engine.internal.reads;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scans just before a table's latest compaction, against as many just after it. The {@link
 * #counters} of one comparison after another add up to those of the table's life.
 *
 * @param cut when that compaction ended; null before the first
 * @param latest the last scans since then, which come before the next compaction
 * @param scansSince all scans since then
 */
public record ScanComparison(
    @Nullable Instant cut,
    List<Sample> before,
    List<Sample> after,
    List<Sample> latest,
    long scansSince) {
  public static final ScanComparison NONE = splitAt(null);

  /** The most scans on either side. */
  public static final int WIDTH = 20;

  public static final String SCANS = "scans-compared";
  public static final String FILES_BEFORE = "scan-files-before";
  public static final String FILES_AFTER = "scan-files-after";
  public static final String TIMED = "scans-timed";
  public static final String MICROS_BEFORE = "planning-micros-before";
  public static final String MICROS_AFTER = "planning-micros-after";

  /** These two take the scans that were compared to stand for all until the next compaction. */
  public static final String OPENS_SAVED = "opens-saved";

  public static final String MICROS_SAVED = "planning-micros-saved";

  /** One scan. {@code files} counts data and delete files. */
  public record Sample(Instant time, long files, @Nullable Long planningMicros) {
    public static Sample of(ReportedScan scan, Instant time) {
      Duration planning = scan.planning();
      return new Sample(
          time,
          scan.dataFiles() + scan.deleteFiles(),
          planning == null ? null : planning.toNanos() / 1000);
    }
  }

  /** The comparison as it is now, and what to add to the figures of the table's life. */
  public record Update(ScanComparison next, Map<String, Long> change) {}

  /**
   * Takes in some scans.
   *
   * @param samples the last of them
   * @param compacted when the table's latest compaction ended
   */
  public Update addScans(long scans, List<Sample> samples, @Nullable Instant compacted) {
    Map<String, Long> change = new HashMap<>();
    counters().forEach((name, amount) -> change.put(name, -amount));
    ScanComparison next;
    if (compacted == null || (cut != null && !compacted.isAfter(cut))) {
      next = with(scans, samples);
    } else {
      List<Sample> early = samples.stream().filter(one -> one.time.isBefore(compacted)).toList();
      List<Sample> late = samples.stream().filter(one -> !one.time.isBefore(compacted)).toList();
      long lateScans = early.isEmpty() ? scans : late.size();
      ScanComparison closed = with(scans - lateScans, early);
      closed.counters().forEach((name, amount) -> change.merge(name, amount, Long::sum));
      next = splitAt(compacted).with(closed.latest.size(), closed.latest).with(lateScans, late);
    }
    next.counters().forEach((name, amount) -> change.merge(name, amount, Long::sum));
    change.values().removeIf(amount -> amount == 0);
    return new Update(next, change);
  }

  private static ScanComparison splitAt(@Nullable Instant cut) {
    return new ScanComparison(cut, List.of(), List.of(), List.of(), 0);
  }

  private ScanComparison with(long scans, List<Sample> samples) {
    List<Sample> early =
        samples.stream().filter(one -> cut != null && one.time.isBefore(cut)).toList();
    List<Sample> late =
        samples.stream().filter(one -> cut == null || !one.time.isBefore(cut)).toList();
    return new ScanComparison(
        cut,
        last(inOrder(before, early), WIDTH),
        first(inOrder(after, late), WIDTH),
        last(inOrder(latest, late), WIDTH),
        scansSince + scans - early.size());
  }

  private Map<String, Long> counters() {
    Map<String, Long> figures = new HashMap<>();
    compare(Sample::files, List.of(SCANS, FILES_BEFORE, FILES_AFTER, OPENS_SAVED), figures);
    compare(
        Sample::planningMicros, List.of(TIMED, MICROS_BEFORE, MICROS_AFTER, MICROS_SAVED), figures);
    return figures;
  }

  /** {@code names} are those of the count, the sums before and after, and the saving. */
  private void compare(
      Function<Sample, @Nullable Long> measure, List<String> names, Map<String, Long> figures) {
    List<Long> earlier = values(before, measure);
    List<Long> later = values(after, measure);
    int pairs = Math.min(earlier.size(), later.size());
    if (pairs > 0) {
      long sumBefore = last(earlier, pairs).stream().reduce(0L, Long::sum);
      long sumAfter = first(later, pairs).stream().reduce(0L, Long::sum);
      figures.put(names.get(0), (long) pairs);
      figures.put(names.get(1), sumBefore);
      figures.put(names.get(2), sumAfter);
      figures.put(names.get(3), Math.round((sumBefore - sumAfter) / (double) pairs * scansSince));
    }
  }

  private static List<Long> values(List<Sample> samples, Function<Sample, @Nullable Long> measure) {
    return samples.stream().flatMap(sample -> Stream.ofNullable(measure.apply(sample))).toList();
  }

  private static List<Sample> inOrder(List<Sample> some, List<Sample> more) {
    return Stream.concat(some.stream(), more.stream())
        .sorted(Comparator.comparing(Sample::time))
        .toList();
  }

  private static <T> List<T> first(List<T> items, int count) {
    return items.stream().limit(count).toList();
  }

  private static <T> List<T> last(List<T> items, int count) {
    return items.stream().skip(Math.max(0, items.size() - count)).toList();
  }
}
