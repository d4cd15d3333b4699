package io.sinter.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Spark;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;

/** A standalone Full against Spark's rewrite, each from the start of its process to the end. */
final class ColdStartBenchmark {
  private static final int MAX_SPARK_ROUNDS = 3;

  private final BenchmarkEnvironment env;
  private final SampleTable sample;
  private final Path folder;
  private final PackagedSinter sinter;
  private final List<JsonNode> rows;

  ColdStartBenchmark(BenchmarkEnvironment env) {
    this.env = env;
    this.sample = Lineitem.inFiles(env, "medium", env.scale, 30);
    this.folder = env.folder.resolve("cold");
    this.sinter = PackagedSinter.unpack(folder);
    this.rows = SampleTable.digest(env, sample.name);
  }

  void run() {
    String options = bestOptions();
    double spark = median(Math.min(env.rounds, MAX_SPARK_ROUNDS), "Spark", () -> runSpark(options));
    long sparkBytes = SampleTable.bytes(sample.files());
    Report report =
        new Report(
            "Standalone Full, 30 medium files",
            "Spark",
            "Sinter",
            "Times faster",
            "Size against Spark's");
    List<String> cases =
        List.of(
            "The first command, with no state store and no class archive",
            "The second, which writes the archive",
            "Each later one");
    for (int index = 0; index < cases.size(); index++) {
      double seconds = median(index < 2 ? 1 : env.rounds, "Sinter", this::runSinter);
      report.row(
          cases.get(index),
          Report.seconds(spark),
          Report.seconds(seconds),
          Report.ratio(spark, seconds),
          Report.ratio((double) SampleTable.bytes(sample.files()), (double) sparkBytes));
    }
  }

  /** The tries run in the Spark that checks the rows, since a cold one takes too long. */
  private String bestOptions() {
    long perCore =
        SampleTable.bytes(sample.inputs()) * 11 / 10 / Runtime.getRuntime().availableProcessors();
    List<String> choices =
        LongStream.of(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT, perCore / 4, perCore)
            .mapToObj("'rewrite-all', 'true', 'target-file-size-bytes', '%d'"::formatted)
            .toList();
    sample.trySpark(choices.get(1));
    Map<String, Double> tries = new HashMap<>();
    choices.forEach(options -> tries.put(options, sample.trySpark(options).seconds()));
    Report.progress("Spark's tries: %s", tries);
    return choices.stream().min(Comparator.comparing(tries::get)).orElseThrow();
  }

  /** It is killed once it has committed, so its shutdown is not counted. */
  private void runSpark(String options) {
    try (Spark spark = env.newSpark(env.upstream.uri(), Map.of())) {
      spark.sql(SampleTable.rewrite(sample.name, options));
    }
  }

  private void runSinter() {
    Map<String, String> environment =
        Map.of(
            "SINTER_CACHE_DIR",
            folder.resolve("cache").toString(),
            "SINTER_JAVA_OPTS",
            "-Xmx1g " + System.getenv().getOrDefault("SINTER_JAVA_OPTS", ""));
    String command =
        "compact --type full --force --table %s --catalog-uri %s"
            .formatted(sample.name, env.upstream.uri());
    try (ChildProcess process = sinter.start(folder, environment, command.split(" "))) {
      process.awaitSuccess();
    }
  }

  private double median(int rounds, String who, Runnable compaction) {
    return Cost.median(
        Stream.generate(() -> checked(who, compaction)).limit(rounds).toList(), seconds -> seconds);
  }

  private double checked(String who, Runnable compaction) {
    sample.reset();
    double seconds = Cost.of(ProcessHandle.current().pid(), compaction).seconds();
    Report.progress("%s: %s", who, Report.seconds(seconds));
    if (sample.files().size() >= sample.inputs().size()
        || !SampleTable.digest(env, sample.name).equals(rows)) {
      throw new IllegalStateException(who + " did not compact the table, or changed its rows");
    }
    return seconds;
  }
}
