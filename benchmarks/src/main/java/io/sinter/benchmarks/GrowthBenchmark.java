package io.sinter.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Ten times the rows in ten times the files, in the same heap. */
final class GrowthBenchmark {
  private final BenchmarkEnvironment env;

  GrowthBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() {
    compare(
        "Full, 1,000 files",
        Lineitem.inFiles(env, "once", env.scale, 1000),
        Lineitem.inFiles(env, "tenfold", 10 * env.scale, 10_000));
  }

  void sorted() {
    SampleTable tenfold = Lineitem.toSort(env, "tenfold", 10 * env.scale, 300);
    compare("Sorted Full, 30 files", Lineitem.toSort(env, "once", env.scale, 30), tenfold);
    tenfold.checkOrder();
  }

  private void compare(String work, SampleTable once, SampleTable tenfold) {
    tenfold.warmUpSinter("full");
    IntStream.range(0, 8).forEach(round -> once.warmUpSinter("full"));
    List<Cost> small = new ArrayList<>();
    List<Cost> large = new ArrayList<>();
    for (int round = 0; round < env.rounds; round++) {
      small.add(once.compactWithSinter("full"));
      large.add(tenfold.compactWithSinter("full"));
      Report.progress("%s, and ten times the data %s", small.get(round), large.get(round));
    }
    double base = Cost.median(small).seconds();
    double grown = Cost.median(large).seconds();
    new Report(work, "Ten times the data", "Times longer", "Peak resident memory")
        .row(
            Report.seconds(base),
            Report.seconds(grown),
            Report.ratio(grown, base),
            Cost.peakMegabytes(env.sinter.pid()) + " MB");
  }
}
