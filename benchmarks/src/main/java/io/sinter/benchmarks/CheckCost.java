package io.sinter.benchmarks;

import io.sinter.engine.check.RewriteCheck;
import io.sinter.engine.columnar.ColumnarMerger;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.Merged;
import io.sinter.engine.rewrite.Source;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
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
final class CheckCost {
  private static final int WARM_UPS = 8;

  private final Rig rig;

  CheckCost(Rig rig) {
    this.rig = rig;
  }

  void run() {
    Report report = new Report("Work", "Full", "The check alone", "Percent of Full");
    measure(report, "1,000 small files", Lineitem.inFiles(rig, "small", rig.scale, 1000));
    measure(report, "30 medium files", Lineitem.inFiles(rig, "medium", rig.scale, 30));
    measure(report, "Wide and nested, with upserts", Profiles.upserted(rig, "nested"));
  }

  private void measure(Report report, String work, Sample sample) {
    Runnable check = replay(FrozenTable.of(rig.catalog.loadTable(sample.name)));
    List<Cost> fulls = new ArrayList<>();
    List<Cost> checks = new ArrayList<>();
    for (int round = -WARM_UPS; round < rig.rounds; round++) {
      sample.reset();
      Cost full = Cost.of(rig.sinter.pid(), () -> rig.sinter.compact(sample.name, "full"));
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
    Layouts layouts = new Layouts();
    Layout layout = layouts.ofHead(table);
    MergeTask task =
        MergeTask.of(
            table,
            table.spec(),
            layout.dataFiles().get(0).partition(),
            layout.dataFiles().stream().map(file -> new Source(file, new RoaringBitmap())).toList(),
            new Request(RunType.FULL, Policy.of(table), true),
            new NewFiles(table, location -> {}),
            "checked",
            () -> {});
    Map<Source, FileMetaData> footers = new ConcurrentHashMap<>();
    Merged merged;
    try (ColumnarMerger merger = new ColumnarMerger(2, 512 << 20)) {
      merged = merger.merge(task.withFooters(footers::put));
    }
    return () ->
        RewriteCheck.run(
            layouts.ofHead(table),
            task,
            checked -> {
              footers.forEach(checked.footers());
              return merged;
            });
  }
}
