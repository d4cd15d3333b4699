package io.sinter.cluster.api;

import io.sinter.cluster.store.CostCounters;
import io.sinter.cluster.store.DeletionStore;
import io.sinter.cluster.store.RunCounters;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.reads.Rounding;
import io.sinter.engine.internal.reads.ScanComparison;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What maintenance has saved and cost, over the life of a table or of several. */
public record SavingsAccount(Measured measured, Estimated estimated) {
  /**
   * What was counted. docs/layout.md says how.
   *
   * @param dataFilesRemoved less those that were added, as are the delete files and the bytes saved
   * @param bytesFreed deleted from storage, less what storage keeps all the same
   * @param scansCompared how many scans stand behind each mean, which is null if there are none
   */
  public record Measured(
      long dataFilesRemoved,
      long deleteFilesRemoved,
      long bytesSaved,
      long bytesFreed,
      long bytesRewritten,
      double cpuSeconds,
      long groupsThrownAway,
      long bytesThrownAway,
      long scansCompared,
      @Nullable Double filesPerScanBefore,
      @Nullable Double filesPerScanAfter,
      @Nullable Double planningMillisBefore,
      @Nullable Double planningMillisAfter) {}

  /** What all scans were spared, if they gained as much as those that were compared. */
  public record Estimated(long fileOpensSaved, double planningSecondsSaved) {}

  public static SavingsAccount of(Map<String, Long> counters) {
    ToLongFunction<String> count = name -> counters.getOrDefault(name, 0L);
    MaintenanceStats.Savings savings = MaintenanceStats.Savings.of(counters);
    long deleteFiles =
        MaintenanceStats.sum(counters, JobRegistry.types(), RunCounters.DELETE_FILES_SAVED);
    long scans = count.applyAsLong(ScanComparison.SCANS);
    long timed = count.applyAsLong(ScanComparison.TIMED);
    return new SavingsAccount(
        new Measured(
            savings.work().filesSaved() - deleteFiles,
            deleteFiles,
            savings.work().bytesSaved(),
            savings.bytesDeleted() - count.applyAsLong(DeletionStore.BYTES_RETAINED),
            savings.work().bytesRewritten(),
            seconds(count.applyAsLong(CostCounters.CPU_MICROS)),
            count.applyAsLong(CostCounters.GROUPS_THROWN_AWAY),
            count.applyAsLong(CostCounters.BYTES_THROWN_AWAY),
            scans,
            Rounding.mean((double) count.applyAsLong(ScanComparison.FILES_BEFORE), (double) scans),
            Rounding.mean((double) count.applyAsLong(ScanComparison.FILES_AFTER), (double) scans),
            Rounding.mean(count.applyAsLong(ScanComparison.MICROS_BEFORE) / 1e3, (double) timed),
            Rounding.mean(count.applyAsLong(ScanComparison.MICROS_AFTER) / 1e3, (double) timed)),
        new Estimated(
            count.applyAsLong(ScanComparison.OPENS_SAVED),
            seconds(count.applyAsLong(ScanComparison.MICROS_SAVED))));
  }

  /** To the millisecond. */
  private static double seconds(long micros) {
    return Math.round(micros / 1e3) / 1e3;
  }
}
