package io.sinter.benchmarks;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.check.RewriteVerifier;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.format.FileMetaData;
import org.roaringbitmap.RoaringBitmap;

/**
 * What the check of a rewrite adds to a Full. That is too little to show between two timings of a
 * whole run, so the check is timed alone, over the footers and outputs of a merge that was done
 * before.
 */
final class VerificationBenchmark {
  private static final int WARM_UPS = 8;

  private final BenchmarkEnvironment env;

  VerificationBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() {
    Report report = new Report("Work", "Full", "The check alone", "Percent of Full");
    measure(report, "1,000 small files", Lineitem.inFiles(env, "small", env.scale, 1000));
    measure(report, "30 medium files", Lineitem.inFiles(env, "medium", env.scale, 30));
    measure(report, "Wide and nested, with upserts", NestedTable.upserted(env, "nested"));
  }

  private void measure(Report report, String work, SampleTable sample) {
    Runnable check = replay(FrozenTable.of(env.catalog.loadTable(sample.name)));
    List<Cost> fulls = new ArrayList<>();
    List<Cost> checks = new ArrayList<>();
    for (int round = -WARM_UPS; round < env.rounds; round++) {
      sample.reset();
      Cost full = Cost.of(env.sinter.pid(), () -> env.sinter.compact(sample.name, "full"));
      Cost alone = Cost.of(ProcessHandle.current().pid(), check);
      if (round >= 0) {
        fulls.add(full);
        checks.add(alone);
      }
    }
    double full = Cost.median(fulls).seconds();
    double alone = Cost.median(checks).seconds();
    report.row(
        work, Report.seconds(full), Report.millis(1000 * alone), Report.ratio(100 * alone, full));
  }

  private static Runnable replay(FrozenTable table) {
    SnapshotFilesCache fileCache = new SnapshotFilesCache();
    SnapshotFiles files = fileCache.ofHead(table);
    MergeTask task =
        MergeTask.of(
            table,
            table.spec(),
            files.dataFiles().get(0).partition(),
            files.dataFiles().stream()
                .map(file -> new MergeInput(file, new RoaringBitmap()))
                .toList(),
            RunType.FULL,
            Policy.of(table),
            new OutputFiles(table, location -> {}),
            "checked",
            () -> {});
    Map<MergeInput, FileMetaData> footers = new ConcurrentHashMap<>();
    MergeResult merged;
    try (ColumnarMerger merger = new ColumnarMerger(2, 512 << 20)) {
      merged = merger.merge(task.withFooters(footers::put));
    }
    return () ->
        RewriteVerifier.rewriteAndVerify(
            fileCache.ofHead(table),
            task,
            MemoryBudget.ofHeap(),
            checked -> {
              footers.forEach(checked.footers());
              return merged;
            });
  }
}
