package io.sinter.cluster.service;

import io.sinter.cluster.api.CostEstimate;
import io.sinter.cluster.store.PageRequest;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunHistory;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Units;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how long a job's run takes. Most runs are small, so their bytes per second say little
 * of a large one. A model therefore has a time for the run, for each file and for each byte, and
 * recent runs scale all three by how long they really took.
 *
 * @param factor the time that the measured runs took, over the time that the model gives them
 */
record JobSpeed(RunType type, int measuredRuns, double factor) {
  private static final int RUNS_MEASURED = 100;
  private static final double SECONDS_PER_RUN = 1;
  private static final double FILES_READ_PER_SECOND = 100;
  private static final double BYTES_READ_PER_SECOND = 32 << 20;
  private static final double FILES_DELETED_PER_SECOND = 500;

  // The names under which jobs count what they work on.
  private static final List<String> FILES = List.of("files", "files-read", "manifests");
  private static final List<String> BYTES = List.of("bytes", "bytes-read");

  /** From the job's newest successful runs in the catalog, or else the default. */
  static JobSpeed measure(@Nullable Store store, String catalog, RunType type) {
    JobSpeed model = new JobSpeed(type, 0, 1);
    if (store == null) {
      return model;
    }
    RunHistory.Filter successes =
        new RunHistory.Filter(catalog, null, null, type, List.of(Run.Status.SUCCESS), null);
    int runs = 0;
    double took = 0;
    double modelled = 0;
    for (Run run :
        store.history().list(successes, new PageRequest(false, 0, RUNS_MEASURED)).runs()) {
      // An interrupted run's times include its wait in the queue.
      if (run.attempt() <= 1 && run.startedAt() != null && run.endedAt() != null && isSized(run)) {
        runs++;
        took += Duration.between(run.startedAt(), run.endedAt()).toMillis() / 1000.0;
        modelled += model.exactSeconds(run);
      }
    }
    return took > 0 ? new JobSpeed(type, runs, took / modelled) : model;
  }

  /** Whether the files in the job's counts are deleted from storage, and not read. */
  static boolean onlyDeletes(RunType type) {
    JobDescriptor job = JobRegistry.describe(type);
    return job.has(JobDescriptor.Effect.DELETES_FILES)
        && !job.has(JobDescriptor.Effect.ADDS_SNAPSHOTS);
  }

  long seconds(long files, long bytes) {
    return (long) Math.ceil(exactSeconds(files, bytes));
  }

  /** For the counts of a job that is no compaction. */
  long seconds(Map<String, Long> counts) {
    return seconds(first(counts, FILES), first(counts, BYTES));
  }

  CostEstimate.Speed describe() {
    String rates =
        onlyDeletes(type)
            ? Math.round(FILES_DELETED_PER_SECOND / factor) + " files a second"
            : "%s and %d files a second"
                .formatted(
                    Units.formatSize((long) (BYTES_READ_PER_SECOND / factor)),
                    Math.round(FILES_READ_PER_SECOND / factor));
    String source =
        measuredRuns == 0
            ? "This is the default, because the state store has no run in this catalog to measure."
            : "This is measured on the last "
                + Units.plural(measuredRuns, "run")
                + " in this catalog.";
    return new CostEstimate.Speed(
        type,
        measuredRuns,
        String.format(
            Locale.ROOT,
            "The time of %s assumes %s, and %.1fs for each run. %s",
            type,
            rates,
            SECONDS_PER_RUN * factor,
            source));
  }

  private double exactSeconds(Run run) {
    Totals removed = run.result().removed();
    Map<String, Long> counts = run.result().counts();
    return type.isCompaction()
        ? exactSeconds(
            removed.dataFiles() + removed.deleteFiles(),
            Math.max(removed.dataBytes(), run.progress().bytesDone()))
        : exactSeconds(
            first(counts, FILES), Math.max(first(counts, BYTES), run.progress().bytesDone()));
  }

  private double exactSeconds(long files, long bytes) {
    double work =
        onlyDeletes(type)
            ? files / FILES_DELETED_PER_SECOND
            : files / FILES_READ_PER_SECOND + bytes / BYTES_READ_PER_SECOND;
    return factor * (SECONDS_PER_RUN + work);
  }

  /** The time of a run that does not say how much it did would count as overhead alone. */
  private static boolean isSized(Run run) {
    return run.type().isCompaction()
        || run.progress().bytesDone() > 0
        || FILES.stream().anyMatch(run.result().counts()::containsKey);
  }

  private static long first(Map<String, Long> counts, List<String> names) {
    return names.stream().filter(counts::containsKey).findFirst().map(counts::get).orElse(0L);
  }
}
