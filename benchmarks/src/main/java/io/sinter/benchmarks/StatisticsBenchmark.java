package io.sinter.benchmarks;

import io.sinter.testing.outside.Spark;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** The statistics job against Spark's two procedures, turn by turn, each from no statistics. */
final class StatisticsBenchmark {
  private static final int WARM_UPS = 2;
  private final BenchmarkEnvironment env;

  StatisticsBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() {
    Report report =
        new Report(
            "Table",
            "Input",
            "Spark",
            "Sinter",
            "Times faster",
            "Spark's CPU",
            "Sinter's CPU",
            "Times less CPU",
            "Spark's worst error",
            "Sinter's worst error");
    SampleTable plain = Lineitem.inFiles(env, "plain", env.scale, 30);
    // Both tables have the same rows.
    List<Long> distinct = countDistinct(plain);
    compare(report, "30 files", plain, distinct, WARM_UPS);
    compare(report, "24 partitions of 20 files", Lineitem.partitioned(env, "buckets"), distinct, 1);
  }

  private void compare(
      Report report, String label, SampleTable sample, List<Long> distinct, int warmUps) {
    Table table = env.catalog.loadTable(sample.name);
    // Spark would otherwise read a table of this size in one task, and so on one core.
    long split =
        SampleTable.bytes(sample.inputs()) / Runtime.getRuntime().availableProcessors() / 2;
    table
        .updateProperties()
        .set("read.split.target-size", String.valueOf(split))
        .set("read.split.open-file-cost", "0")
        .commit();
    List<Cost> sparks = new ArrayList<>();
    List<Cost> sinters = new ArrayList<>();
    double sparkError = 0;
    double sinterError = 0;
    for (int round = -warmUps; round < env.rounds; round++) {
      removeStatistics(table);
      Cost spark = Cost.of(env.spark().pid(), () -> computeInSpark(table, sample.name));
      sparkError = worstError(table, distinct);
      removeStatistics(table);
      Cost sinter = Cost.of(env.sinter.pid(), () -> env.sinter.compact(sample.name, "statistics"));
      sinterError = worstError(table, distinct);
      Report.progress("%s: Spark %s, Sinter %s", label, spark, sinter);
      if (round >= 0) {
        sparks.add(spark);
        sinters.add(sinter);
      }
    }
    Cost spark = Cost.median(sparks);
    Cost sinter = Cost.median(sinters);
    report.row(
        label,
        Report.megabytes(SampleTable.bytes(sample.inputs())),
        Report.seconds(spark.seconds()),
        Report.seconds(sinter.seconds()),
        Report.ratio(spark.seconds(), sinter.seconds()),
        Report.seconds(spark.cpuSeconds()),
        Report.seconds(sinter.cpuSeconds()),
        Report.ratio(spark.cpuSeconds(), sinter.cpuSeconds()),
        percent(sparkError),
        percent(sinterError));
  }

  private void computeInSpark(Table table, TableIdentifier name) {
    String call = "CALL " + Spark.CATALOG + ".system.%s(table => '%s')";
    env.spark().sql(call.formatted("compute_table_stats", name));
    if (table.spec().isPartitioned()) {
      env.spark().sql(call.formatted("compute_partition_stats", name));
    }
  }

  /** DuckDB's exact counts, in the order of the columns. */
  private List<Long> countDistinct(SampleTable sample) {
    String files = DuckDb.scan(sample.inputs().stream().map(DataFile::location).toList());
    return Stream.of(env.duckDb().sql("SELECT count(DISTINCT COLUMNS(*)) FROM " + files).split(" "))
        .map(Long::valueOf)
        .toList();
  }

  private static void removeStatistics(Table table) {
    table.refresh();
    long head = table.currentSnapshot().snapshotId();
    table.updateStatistics().removeStatistics(head).commit();
    table.updatePartitionStatistics().removePartitionStatistics(head).commit();
  }

  /** It fails unless every column has an estimate, and a partitioned table its statistics. */
  private static double worstError(Table table, List<Long> distinct) {
    table.refresh();
    StatisticsFile file = table.statisticsFiles().get(0);
    if (file.blobMetadata().size() != distinct.size()
        || table.partitionStatisticsFiles().isEmpty() == table.spec().isPartitioned()) {
      throw new IllegalStateException("Some statistics of " + table.name() + " are missing");
    }
    double worst = 0;
    for (BlobMetadata blob : file.blobMetadata()) {
      double truth = distinct.get(blob.fields().get(0) - 1);
      double estimate = Double.parseDouble(blob.properties().getOrDefault("ndv", "0"));
      worst = Math.max(worst, Math.abs(estimate / truth - 1));
    }
    return worst;
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.2f%%", 100 * share);
  }
}
