package io.sinter.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;

/** Sinter's compactions against Spark's {@code rewrite_data_files} and DuckDB, turn by turn. */
final class RewriteBenchmark {
  private static final String EVERYTHING = "'rewrite-all', 'true'";
  private static final String DELETED_FROM = "'delete-file-threshold', '1'";

  /** Spark is warmed up by its tries, and Sinter by as many runs. */
  private static final int WARM_UPS = 8;

  private static final int SECOND_TRIES = 3;

  private static final String Q6 =
      """
      SELECT sum(l_extendedprice * l_discount) FROM %s
      WHERE l_shipdate >= date '1994-01-01' AND l_shipdate < date '1995-01-01'
        AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""";

  private final BenchmarkEnvironment env;

  RewriteBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void full() {
    Report report = report();
    compare(report, "Full, 1,000 small files", small(), "full");
    compare(
        report, "Full, 30 medium files", Lineitem.inFiles(env, "medium", env.scale, 30), "full");
    compare(report, "Full, 4 files and 100 upserts", upserted(), "full");
  }

  void sort() {
    SampleTable sample = Lineitem.toSort(env, "unsorted", env.scale, 30);
    compare(report(), "Sorted Full, 30 medium files", sample, "full");
    sample.checkOrder();
  }

  void lite() {
    compare(report(), "Lite, 4 files and 100 upserts", upserted(), "lite");
  }

  void nested() {
    compare(
        report(),
        "Full, wide and nested, string keys",
        NestedTable.upserted(env, "nested"),
        "full");
    new Report("Peak resident memory of Spark", "Of Sinter")
        .row(
            Cost.peakMegabytes(env.spark().pid()) + " MB",
            Cost.peakMegabytes(env.sinter.pid()) + " MB");
  }

  void scans() {
    Report scans = new Report("TPC-H Q6 in Spark", "Before", "After Lite", "After Full");
    scan(scans, "1,000 small files", small());
    scan(scans, "4 files and 100 upserts", upserted());
  }

  /** Below the default scale it takes fewer files too, since the time goes by their number. */
  void onS3() {
    int files = (int) Math.max(10, Math.min(1000, 2000 * env.scale));
    Report report = report();
    compare(
        report,
        "Full on S3, %,d small files".formatted(files),
        Lineitem.inFiles(env, "small", env.scale, files),
        "full");
    compare(
        report,
        "Full on S3, 30 medium files",
        Lineitem.inFiles(env, "medium", env.scale, 30),
        "full");
  }

  private SampleTable small() {
    return Lineitem.inFiles(env, "small", env.scale, 1000);
  }

  private SampleTable upserted() {
    return Lineitem.upserted(env, "upserted");
  }

  private static Report report() {
    return new Report(
        "Work",
        "Input",
        "Spark",
        "Sinter",
        "Times faster",
        "Spark's CPU",
        "Sinter's CPU",
        "Times less CPU",
        "Size against Spark's",
        "Codec floor",
        "DuckDB",
        "Times faster",
        "Size against DuckDB's");
  }

  private void compare(Report report, String work, SampleTable sample, String type) {
    boolean full = type.equals("full");
    String options =
        full
            ? bestOptions(sample, EVERYTHING, Cost::seconds)
            : bestOptions(sample, DELETED_FROM, Cost::cpuSeconds);
    IntStream.range(0, WARM_UPS).forEach(round -> sample.warmUpSinter(type));
    DuckDbCopy duckDb = full && !env.onS3() ? new DuckDbCopy(env, sample) : null;
    List<Cost> copies = new ArrayList<>();
    List<Cost> sparks = new ArrayList<>();
    List<Cost> sinters = new ArrayList<>();
    long sparkBytes = 0;
    for (int round = 0; round < env.rounds; round++) {
      sparks.add(sample.compactWithSpark(options));
      sparkBytes = SampleTable.bytes(sample.files());
      sinters.add(sample.compactWithSinter(type));
      Report.progress("%s: Spark %s, Sinter %s", work, sparks.get(round), sinters.get(round));
      if (duckDb != null) {
        copies.add(duckDb.copy());
      }
    }
    if (duckDb != null) {
      duckDb.checkAgainst(sample.files());
    }
    double bytes = (double) SampleTable.bytes(sample.files());
    Cost spark = Cost.median(sparks);
    Cost sinter = Cost.median(sinters);
    report.row(
        work,
        Report.megabytes(SampleTable.bytes(sample.inputs())),
        Report.seconds(spark.seconds()),
        Report.seconds(sinter.seconds()),
        Report.ratio(spark.seconds(), sinter.seconds()),
        Report.seconds(spark.cpuSeconds()),
        Report.seconds(sinter.cpuSeconds()),
        Report.ratio(spark.cpuSeconds(), sinter.cpuSeconds()),
        full ? Report.ratio(bytes, (double) sparkBytes) : "",
        duckDb == null ? "" : Report.seconds(CodecFloor.seconds(sample.inputs(), sample.files())),
        duckDb == null ? "" : Report.seconds(Cost.median(copies).seconds()),
        duckDb == null ? "" : Report.ratio(Cost.median(copies).seconds(), sinter.seconds()),
        duckDb == null ? "" : Report.ratio(bytes, (double) duckDb.bytes()));
  }

  /**
   * At the default target size Spark has one task, and so one core. It gets its best of several.
   */
  private String bestOptions(SampleTable sample, String selection, ToDoubleFunction<Cost> figure) {
    long bytes = SampleTable.bytes(sample.inputs());
    int cores = Runtime.getRuntime().availableProcessors();
    List<String> choices =
        LongStream.concat(
                LongStream.of(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT),
                LongStream.of(1, 2, 4, 8)
                    .map(filesPerCore -> bytes * 11 / 10 / cores / filesPerCore))
            .mapToObj(target -> "%s, 'target-file-size-bytes', '%d'".formatted(selection, target))
            .toList();
    // A cold try would rule out whichever choice came first.
    sample.trySpark(choices.get(1));
    Map<String, Double> best = new HashMap<>();
    for (int kept : List.of(SECOND_TRIES, 1)) {
      for (String options : choices) {
        Cost cost = sample.trySpark(options);
        Report.progress("Trying Spark on %s with %s: %s", sample.name, options, cost);
        best.merge(options, figure.applyAsDouble(cost), Math::min);
      }
      choices = choices.stream().sorted(Comparator.comparing(best::get)).limit(kept).toList();
    }
    return choices.get(0);
  }

  private void scan(Report report, String layout, SampleTable sample) {
    sample.reset();
    String before = q6(sample);
    sample.compactWithSinter("lite");
    String afterLite = q6(sample);
    sample.compactWithSinter("full");
    report.row(layout, before, afterLite, q6(sample));
  }

  private String q6(SampleTable sample) {
    Runnable query = () -> env.spark().sql(Q6.formatted(sample.name));
    IntStream.range(0, 3).forEach(warmUp -> query.run());
    return Report.seconds(
        Cost.median(
                Stream.generate(() -> Cost.of(env.spark().pid(), query)).limit(env.rounds).toList())
            .seconds());
  }
}
