package io.sinter.benchmarks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;

/** Full on many partitions of two one-row files, which shows the fixed cost of a group. */
final class PartitionsBenchmark {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "part", Types.IntegerType.get()),
          optional(3, "text", Types.StringType.get()));
  private static final int PARTITIONS_AT_SCALE_1 = 10_000;
  private static final int WARM_UPS = 2;

  /** Spark's settings are tried on a table of this share of the partitions. */
  private static final int SAMPLE_DIVISOR = 40;

  private final BenchmarkEnvironment env;

  PartitionsBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  /** Spark takes so long that it has one measured round, after its tries have warmed it up. */
  void run() {
    int partitions = (int) (PARTITIONS_AT_SCALE_1 * env.scale);
    SampleTable sample = sample("partitions", partitions);
    String options = bestOptions(sample("tries", Math.max(10, partitions / SAMPLE_DIVISOR)));
    IntStream.range(0, WARM_UPS).forEach(round -> sample.warmUpSinter("full"));
    Cost spark = sample.trySpark(options);
    requireCompacted(sample, partitions);
    Report.progress("Spark with %s: %s", options, spark);
    long sparkBytes = SampleTable.bytes(sample.files());
    long mapsBefore = rowMaps(sample);
    List<Cost> rounds = new ArrayList<>();
    for (int round = 0; round < env.rounds; round++) {
      // Spark needs longer to check the rows than Sinter to rewrite them, so it checks them once.
      if (round == env.rounds - 1) {
        rounds.add(sample.compactWithSinter("full"));
      } else {
        sample.reset();
        rounds.add(Cost.of(env.sinter.pid(), () -> env.sinter.compact(sample.name, "full")));
      }
      requireCompacted(sample, partitions);
      Report.progress("Sinter: %s", rounds.get(round));
    }
    Cost sinter = Cost.median(rounds);
    new Report(
            "Work",
            "Input",
            "Spark",
            "Sinter",
            "Times faster",
            "Spark's CPU",
            "Sinter's CPU",
            "Size against Spark's",
            "Row map files")
        .row(
            "Full, %,d partitions of two rows".formatted(partitions),
            Report.megabytes(SampleTable.bytes(sample.inputs())),
            Report.seconds(spark.seconds()),
            Report.seconds(sinter.seconds()),
            Report.ratio(spark.seconds(), sinter.seconds()),
            Report.seconds(spark.cpuSeconds()),
            Report.seconds(sinter.cpuSeconds()),
            Report.ratio((double) SampleTable.bytes(sample.files()), (double) sparkBytes),
            (rowMaps(sample) - mapsBefore) / env.rounds);
  }

  static TableIdentifier create(Catalog catalog, String name, int partitions) {
    TableIdentifier id = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, name);
    Table table =
        catalog.createTable(id, SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("part").build());
    // Iceberg's writer would parse Hadoop's defaults for each file, which takes minutes in all.
    Configuration hadoop = new Configuration(false);
    for (int commit = 0; commit < 2; commit++) {
      AppendFiles append = table.newFastAppend();
      for (int part = 0; part < partitions; part++) {
        append.appendFile(writeRow(table, hadoop, (long) commit * partitions + part, part));
      }
      append.commit();
    }
    return id;
  }

  private SampleTable sample(String name, int partitions) {
    Report.progress("Writing %s", name);
    return new SampleTable(env, create(env.catalog, name, partitions));
  }

  private static String bestOptions(SampleTable sample) {
    int cores = Runtime.getRuntime().availableProcessors();
    List<String> choices =
        IntStream.of(1, 2, 4, 16)
            .mapToObj(
                perCore ->
                    "'rewrite-all', 'true', 'max-concurrent-file-group-rewrites', '%d'"
                        .formatted(perCore * cores))
            .toList();
    // A cold try would rule out whichever choice came first.
    sample.trySpark(choices.get(1));
    Map<String, Double> best = new HashMap<>();
    // There and back, since Spark is still getting faster.
    for (int choice : List.of(3, 2, 1, 0, 0, 1, 2, 3)) {
      Cost cost = sample.trySpark(choices.get(choice));
      Report.progress("Trying Spark with %s: %s", choices.get(choice), cost);
      best.merge(choices.get(choice), cost.seconds(), Double::sum);
    }
    return choices.stream().min(Comparator.comparing(best::get)).orElseThrow();
  }

  private static void requireCompacted(SampleTable sample, int partitions) {
    List<DataFile> files = sample.files();
    if (files.size() != partitions || files.stream().anyMatch(file -> file.recordCount() != 2)) {
      throw new IllegalStateException("Not each partition has one file of two rows");
    }
  }

  private long rowMaps(SampleTable sample) {
    return TableFiles.onDisk(env.catalog.loadTable(sample.name)).stream()
        .filter(file -> file.endsWith(".rowmap"))
        .count();
  }

  private static DataFile writeRow(Table table, Configuration hadoop, long id, int part) {
    MessageType type = ParquetSchemaUtil.convert(SCHEMA, "table");
    Path path = Path.of(table.location(), "data", "part=" + part, id + ".parquet");
    try {
      Files.createDirectories(path.getParent());
      ParquetWriter<Group> writer =
          ExampleParquetWriter.builder(new LocalOutputFile(path))
              .withConf(hadoop)
              .withType(type)
              .withPageSize(1024)
              .withCompressionCodec(CompressionCodecName.ZSTD)
              .build();
      try (writer) {
        writer.write(
            new SimpleGroup(type)
                .append("id", id)
                .append("part", part)
                .append("text", "row " + id));
      }
      return DataFiles.builder(table.spec())
          .withPath(path.toString())
          .withPartitionPath("part=" + part)
          .withFileSizeInBytes(Files.size(path))
          .withMetrics(
              ParquetUtil.footerMetrics(
                  writer.getFooter(), Stream.empty(), MetricsConfig.forTable(table)))
          .withSplitOffsets(ParquetUtil.getSplitOffsets(writer.getFooter()))
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
