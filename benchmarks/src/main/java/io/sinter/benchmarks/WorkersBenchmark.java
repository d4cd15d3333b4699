package io.sinter.benchmarks;

import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Ports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One Full on a cluster of one worker and on a cluster of two, each worker held to one core. */
final class WorkersBenchmark {
  private static final int WARM_UPS = 6;

  private final BenchmarkEnvironment env;
  private final PackagedSinter packaged;

  WorkersBenchmark(BenchmarkEnvironment env) {
    this.env = env;
    this.packaged = PackagedSinter.unpack(env.folder.resolve("workers"));
  }

  void run() {
    SampleTable sample = Lineitem.partitioned(env, "partitioned");
    int port = Ports.free();
    try (SinterServer alone = worker("one", 0, Ports.free(), List.of());
        SinterServer first = worker("two", 0, port, List.of());
        SinterServer second =
            worker("two", 1, Ports.free(), List.of("--join", "127.0.0.1:" + port))) {
      List<Cost> one = new ArrayList<>();
      List<Cost> two = new ArrayList<>();
      for (int round = 0; round < WARM_UPS; round++) {
        // Each of the two sees half of a run's groups, and so needs twice the runs.
        for (SinterServer server : List.of(alone, first, second)) {
          sample.reset();
          server.compact(sample.name, "full");
        }
      }
      for (int round = 0; round < env.rounds; round++) {
        one.add(sample.compactWith(alone, "full"));
        two.add(sample.compactWith(first, "full"));
        Report.progress("%.2f s and %.2f s", one.get(round).seconds(), two.get(round).seconds());
      }
      double slow = Cost.median(one).seconds();
      double fast = Cost.median(two).seconds();
      new Report("Input", "Groups", "One worker", "Two workers", "Times faster", "zstd alone")
          .row(
              Report.megabytes(SampleTable.bytes(sample.inputs())),
              Lineitem.PARTITIONS,
              Report.seconds(slow),
              Report.seconds(fast),
              Report.ratio(slow, fast),
              Report.ratio(CodecFloor.gainOfSecondCore(sample.files()), 1));
    }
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
