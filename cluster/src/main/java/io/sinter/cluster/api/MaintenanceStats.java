package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.execute.EndedRunCleaner;
import io.sinter.cluster.store.DeletionStore;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunCounters;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** What maintenance has done to some tables over their lifetime. */
public record MaintenanceStats(List<OfType> types, Savings totals, SavingsAccount ledger) {
  /** The gate's counter of the stale commits that it made land. */
  private static final String REBASED = "commits-rebased";

  /**
   * What runs have come to.
   *
   * @param filesCompacted the data and delete files that compactions took out
   * @param filesSaved the files that were taken out, less those that were added
   * @param bytesSaved the same in bytes, which a rewrite can also add to
   */
  public record Work(
      long runsDone,
      long runsFailed,
      long runsCancelled,
      long runsSkipped,
      long filesCompacted,
      long filesSaved,
      long bytesRewritten,
      long bytesSaved) {
    static Work of(Map<String, Long> counters, List<RunType> types) {
      List<RunType> compactions = types.stream().filter(RunType::isCompaction).toList();
      ToLongFunction<String> all = figure -> sum(counters, types, figure);
      return new Work(
          all.applyAsLong(RunCounters.runsFigure(Run.Status.SUCCESS)),
          all.applyAsLong(RunCounters.runsFigure(Run.Status.FAILED)),
          all.applyAsLong(RunCounters.runsFigure(Run.Status.CANCELLED)),
          all.applyAsLong(RunCounters.runsFigure(Run.Status.SKIPPED)),
          sum(counters, compactions, RunCounters.FILES_REMOVED),
          all.applyAsLong(RunCounters.FILES_REMOVED) - all.applyAsLong(RunCounters.FILES_ADDED),
          sum(counters, compactions, RunCounters.BYTES_REMOVED),
          all.applyAsLong(RunCounters.BYTES_REMOVED) - all.applyAsLong(RunCounters.BYTES_ADDED));
    }
  }

  /**
   * One type's part.
   *
   * @param counts the sums of what a cleanup job's runs counted
   * @param thresholds the policy keys that decide what it works on
   */
  public record OfType(
      RunType type,
      @JsonUnwrapped Work work,
      Map<String, Long> counts,
      Map<String, String> thresholds) {}

  /** All types together, and what belongs to none. */
  public record Savings(
      @JsonUnwrapped Work work,
      long filesDeleted,
      long bytesDeleted,
      long receiptsRecovered,
      long conflictsAvoided) {
    public static Savings of(Map<String, Long> counters) {
      return new Savings(
          Work.of(counters, JobRegistry.types()),
          counters.getOrDefault(DeletionStore.FILES, 0L),
          counters.getOrDefault(DeletionStore.BYTES, 0L),
          counters.getOrDefault(EndedRunCleaner.RECOVERED, 0L),
          counters.getOrDefault(REBASED, 0L));
    }
  }

  /** {@code policy} gives the thresholds. */
  public static MaintenanceStats of(Map<String, Long> counters, Policy policy) {
    List<OfType> types = new ArrayList<>();
    for (RunType type : JobRegistry.types()) {
      Work work = Work.of(counters, List.of(type));
      types.add(new OfType(type, work, counts(counters, type), thresholds(policy, type)));
    }
    return new MaintenanceStats(types, Savings.of(counters), SavingsAccount.of(counters));
  }

  static long sum(Map<String, Long> counters, List<RunType> types, String figure) {
    return types.stream()
        .mapToLong(type -> counters.getOrDefault(RunCounters.counterName(type, figure), 0L))
        .sum();
  }

  private static Map<String, Long> counts(Map<String, Long> counters, RunType type) {
    String start = RunCounters.counterName(type, RunCounters.COUNTED);
    Map<String, Long> counts = new TreeMap<>();
    counters.forEach(
        (name, total) -> {
          if (name.startsWith(start)) {
            counts.put(name.substring(start.length()), total);
          }
        });
    return counts;
  }

  private static Map<String, String> thresholds(Policy policy, RunType type) {
    List<PolicyKey<?>> keys = new ArrayList<>();
    if (type.isCompaction()) {
      keys.addAll(
          List.of(
              PolicyKeys.TARGET_FILE_SIZE, PolicyKeys.SMALL_FILE_SIZE, PolicyKeys.MAX_INPUT_FILES));
    }
    PolicyKeys.storable().stream()
        .filter(key -> key.name().startsWith(type + "."))
        .forEach(keys::add);
    if (JobRegistry.describe(type).isScheduled()) {
      keys.removeAll(
          List.of(PolicyKeys.enabled(type), PolicyKeys.schedule(type), PolicyKeys.LITE_ON_COMMIT));
    }
    Map<String, String> thresholds = new LinkedHashMap<>();
    keys.forEach(
        key ->
            policy.setting(key).ifPresent(setting -> thresholds.put(key.name(), setting.text())));
    return thresholds;
  }
}
