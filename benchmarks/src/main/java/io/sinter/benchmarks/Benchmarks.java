package io.sinter.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entry point. Figures go to standard output as Markdown, and progress to standard error. */
@Command(
    name = "benchmarks/run",
    showDefaultValues = true,
    description = "Measures Sinter. docs/performance.md gives the method.")
public final class Benchmarks implements Callable<Integer> {
  enum Name {
    FULL,
    LITE,
    NESTED,
    CHECK,
    SCANS,
    S3,
    LARGE,
    GROWTH,
    PARTITIONS,
    COLD,
    SORT,
    SPILL,
    SHAPES,
    STREAM,
    PROXY,
    WRITERS,
    APPENDERS,
    READABLE,
    BURST,
    EXPIRY,
    STATISTICS,
    DISCOVERY,
    CHANGES,
    MILLION,
    DELETION,
    WORKERS
  }

  @Parameters(
      paramLabel = "NAME",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. With none, all run.")
  private List<Name> names = List.of(Name.values());

  @Option(
      names = "--scale",
      description =
          "The TPC-H scale of lineitem. Discovery and deletion have 40,000 times as many tables.")
  private double scale = 0.5;

  @Option(names = "--rounds", description = "The measured rounds, of which the median counts.")
  private int rounds = 5;

  @Option(names = "--folder", description = "Where to keep the tables meanwhile. It needs 25 GB.")
  private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(names = "--help", usageHelp = true, description = "Shows this.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmarks()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    System.out.printf(
        "Java %s, %d cores, scale %s, medians of %d rounds%n",
        Runtime.version(), Runtime.getRuntime().availableProcessors(), scale, rounds);
    for (Name name : names) {
      try (BenchmarkEnvironment env =
          new BenchmarkEnvironment(
              Files.createTempDirectory(parent.toAbsolutePath(), "sinter-benchmark"),
              scale,
              rounds,
              name == Name.S3 || name == Name.LARGE)) {
        switch (name) {
          case FULL -> new RewriteBenchmark(env).full();
          case LITE -> new RewriteBenchmark(env).lite();
          case NESTED -> new RewriteBenchmark(env).nested();
          case CHECK -> new VerificationBenchmark(env).run();
          case SCANS -> new RewriteBenchmark(env).scans();
          case S3 -> new RewriteBenchmark(env).onS3();
          case LARGE -> new LargeS3Benchmark(env).run();
          case GROWTH -> new GrowthBenchmark(env).run();
          case PARTITIONS -> new PartitionsBenchmark(env).run();
          case COLD -> new ColdStartBenchmark(env).run();
          case SORT -> new RewriteBenchmark(env).sort();
          case SPILL -> new GrowthBenchmark(env).sorted();
          case SHAPES -> new ShapesBenchmark(env).run();
          case STREAM -> new CommitStreamBenchmark(env).run();
          case PROXY -> new TableLoadBenchmark(env).run();
          case WRITERS -> new WritersBenchmark(env).run();
          case APPENDERS -> new AppendersBenchmark(env).run();
          case READABLE -> new ReadableBenchmark(env).run();
          case BURST -> new BurstBenchmark(env).run();
          case EXPIRY -> new ExpiryBenchmark(env).run();
          case STATISTICS -> new StatisticsBenchmark(env).run();
          case DISCOVERY -> new DiscoveryBenchmark(env).run();
          case CHANGES -> new ChangesBenchmark(env).run();
          case MILLION -> new MillionBenchmark(env).run();
          case DELETION -> new DeletionBenchmark(env).run();
          case WORKERS -> new WorkersBenchmark(env).run();
        }
      }
    }
    return 0;
  }
}
