package io.sinter.engine.internal.reads;

import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.health.HealthCounts;
import io.sinter.engine.internal.policy.FileSizes;

/**
 * An estimate of what a compaction saves readers, against what it costs.
 *
 * @param readsPerDay scans, and a tenth of the loads
 * @param filesSavedPerRead how many fewer files a read would open
 * @param bytes what would be rewritten
 * @param opensSavedPerMegabyte the opens saved each day, for each megabyte rewritten
 */
public record Payoff(
    double readsPerDay,
    double filesSavedPerRead,
    double opensSavedPerDay,
    long bytes,
    double opensSavedPerMegabyte) {
  /** Writers load a table too, and an engine loads it several times for one query. */
  private static final double LOADS_PER_READ = 10;

  /** A read a week, so that tables which nobody reads still have an order among themselves. */
  private static final double FEWEST_READS = 1.0 / 7;

  private static final double MEGABYTE = 1 << 20;

  /**
   * For work that has been planned.
   *
   * @param gain how many fewer files it leaves
   */
  public static Payoff of(ReadActivity reads, Totals table, long gain, long bytes) {
    double perDay = reads.perDay(reads.all().scans() + reads.loads() / LOADS_PER_READ);
    double saved = Math.max(0, gain) * shareOpened(reads.all(), table);
    double opens = saved * Math.max(perDay, FEWEST_READS);
    return new Payoff(
        Rounding.rounded(perDay),
        Rounding.rounded(saved),
        Rounding.rounded(opens),
        bytes,
        Rounding.rounded(opens / Math.max(1, bytes / MEGABYTE)));
  }

  /** From a table's health alone, since a queue cannot plan every table in it. */
  public static Payoff of(ReadActivity reads, RunType type, HealthCounts counts, FileSizes sizes) {
    Totals files = counts.files();
    double fragmentBytes =
        files.dataBytes() * (1 - counts.largeFileRows() / (double) Math.max(1, counts.rows()));
    long segments = Math.max(0, counts.excessFiles() - counts.fragments());
    double dataBytes =
        type == RunType.LITE
            ? fragmentBytes
            : type == RunType.MEDIUM
                ? Math.min(
                    (double) files.dataBytes(), fragmentBytes + segments * (sizes.target() / 2.0))
                : files.dataBytes();
    long merged = counts.excessFiles() - (type == RunType.LITE ? segments : 0);
    return of(
        reads,
        files,
        merged + files.deleteFiles(),
        Math.round(dataBytes) + files.bytes() - files.dataBytes());
  }

  /** With no report, a read is taken to open all files. */
  private static double shareOpened(ReadActivity.Sums scans, Totals table) {
    return scans.scans() > 0 && table.dataFiles() > 0
        ? Math.min(1, scans.dataFiles() / scans.scans() / table.dataFiles())
        : 1;
  }
}
