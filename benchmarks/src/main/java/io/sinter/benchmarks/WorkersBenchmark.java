package io.sinter.benchmarks;

import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Ports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One Full on a cluster of one worker and on a cluster of two, each worker held to one core: of
 * many partitions, and of a single one that is sorted.
 */
final class WorkersBenchmark {
  private static final int WARM_UPS = 6;

  /** Both workers have a part in each run, and most of the code is warm by then. */
  private static final int SORT_WARM_UPS = 3;

  /** A sort is divided only into parts that fill a file, so the target follows the scale. */
  private static final int SORTED_FILES = 8;

  private final BenchmarkEnvironment env;
  private final PackagedSinter packaged;

  WorkersBenchmark(BenchmarkEnvironment env) {
    this.env = env;
    this.packaged = PackagedSinter.unpack(env.folder.resolve("workers"));
  }

  void run() {
    SampleTable sample = Lineitem.partitioned(env, "partitioned");
    SampleTable sorted = Lineitem.toSort(env, "sorted", env.scale, 30);
    env.catalog
        .loadTable(sorted.name)
        .updateProperties()
        .set(
            "sinter.target-file-size",
            String.valueOf(SampleTable.bytes(sorted.inputs()) / SORTED_FILES))
        .commit();
    int port = Ports.free();
    try (SinterServer alone = worker("one", 0, Ports.free(), List.of());
        SinterServer first = worker("two", 0, port, List.of());
        SinterServer second =
            worker("two", 1, Ports.free(), List.of("--join", "127.0.0.1:" + port))) {
      // Each of the two sees half of a run's groups, and so needs twice the runs.
      warmUp(sample, WARM_UPS, alone, first, second);
      Object[] merged = compare(Lineitem.PARTITIONS + " partitions", sample, alone, first);
      warmUp(sorted, SORT_WARM_UPS, alone, first);
      Object[] divided = compare("One sorted partition", sorted, alone, first);
      sorted.checkOrder();
      Report report =
          new Report("Table", "Input", "One worker", "Two workers", "Times faster", "zstd alone");
      report.row(merged);
      report.row(divided);
    }
  }

  private static void warmUp(SampleTable sample, int rounds, SinterServer... servers) {
    for (int round = 0; round < rounds; round++) {
      for (SinterServer server : servers) {
        sample.reset();
        server.compact(sample.name, "full");
      }
    }
  }

  private Object[] compare(
      String table, SampleTable sample, SinterServer alone, SinterServer ofTwo) {
    List<Cost> one = new ArrayList<>();
    List<Cost> two = new ArrayList<>();
    for (int round = 0; round < env.rounds; round++) {
      one.add(sample.compactWith(alone, "full"));
      two.add(sample.compactWith(ofTwo, "full"));
      Report.progress("%.2f s and %.2f s", one.get(round).seconds(), two.get(round).seconds());
    }
    double slow = Cost.median(one).seconds();
    double fast = Cost.median(two).seconds();
    return new Object[] {
      table,
      Report.megabytes(SampleTable.bytes(sample.inputs())),
      Report.seconds(slow),
      Report.seconds(fast),
      Report.ratio(slow, fast),
      Report.ratio(CodecFloor.gainOfSecondCore(sample.files()), 1)
    };
  }

  private SinterServer worker(String cluster, int core, int port, List<String> join) {
    Path folder = env.folder.resolve("workers");
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--upstream=" + env.upstream.uri(),
                "--roles=worker",
                "--cluster-name=" + cluster,
                "--cluster-port=" + port,
                "--store=jdbc:sqlite:" + folder.resolve(cluster + ".db")));
    flags.addAll(join);
    return new SinterServer(
        packaged.under("taskset", "--cpu-list", String.valueOf(core)),
        folder.resolve(cluster + core),
        flags);
  }
}
