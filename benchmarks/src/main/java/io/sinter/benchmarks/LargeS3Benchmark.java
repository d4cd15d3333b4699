package io.sinter.benchmarks;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.S3Server;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import software.amazon.awssdk.services.s3.S3Client;

/** One Full of more than 10 GB on S3, with its memory and its requests. */
final class LargeS3Benchmark {
  private static final double GIGABYTE = 1 << 30;

  /** At the default scale of 0.5, the table has 10 GB. */
  private static final double GIGABYTES_PER_SCALE = 20;

  private record Digest(BigInteger rows, BigInteger checksum) {
    Digest plus(Digest other, long times) {
      BigInteger factor = BigInteger.valueOf(times);
      return new Digest(
          rows.add(other.rows.multiply(factor)), checksum.add(other.checksum.multiply(factor)));
    }
  }

  private static final Digest EMPTY = new Digest(BigInteger.ZERO, BigInteger.ZERO);

  private final BenchmarkEnvironment env;
  private final S3Client s3;

  LargeS3Benchmark(BenchmarkEnvironment env) {
    this.env = env;
    this.s3 = env.s3().server.client();
  }

  void run() throws IOException {
    SampleTable sample = Lineitem.inFiles(env, "large", 0.2, 4);
    List<DataFile> originals = sample.inputs();
    int copies =
        (int) Math.ceil(env.scale * GIGABYTES_PER_SCALE * GIGABYTE / SampleTable.bytes(originals));
    Digest expected = EMPTY.plus(digest(originals), copies);
    Table table = env.catalog.loadTable(sample.name);
    Report.progress("Copying its files %d times", copies - 1);
    AppendFiles append = table.newFastAppend();
    IntStream.range(1, copies)
        .parallel()
        .boxed()
        .flatMap(copy -> originals.stream().map(file -> copy(table, file, copy)))
        .toList()
        .forEach(append::appendFile);
    append.commit();
    List<DataFile> inputs = TableFiles.data(table);
    env.sinter.describe(sample.name);

    env.s3().drainRequests();
    Cost cost = Cost.of(env.sinter.pid(), () -> env.sinter.compact(sample.name, "full"));
    Map<String, Long> requests =
        env.s3().drainRequests().stream()
            .collect(groupingBy(line -> line.split(" ")[0], TreeMap::new, counting()));
    long peak = Cost.peakMegabytes(env.sinter.pid());
    Report.progress("Full took %s, with the requests %s", cost, requests);

    List<DataFile> outputs = TableFiles.data(table);
    Digest found = digest(outputs);
    if (!found.equals(expected)) {
      throw new IllegalStateException("The rows changed from " + expected + " to " + found);
    }
    long bytes = SampleTable.bytes(inputs);
    new Report(
            "Input",
            "Files before",
            "Files after",
            "Time",
            "CPU",
            "Peak resident memory",
            "Requests",
            "For each GB")
        .row(
            Report.megabytes(bytes),
            inputs.size(),
            outputs.size(),
            Report.seconds(cost.seconds()),
            Report.seconds(cost.cpuSeconds()),
            peak + " MB",
            requests,
            Math.round(requests.values().stream().mapToLong(n -> n).sum() * GIGABYTE / bytes));
  }

  private DataFile copy(Table table, DataFile file, int copy) {
    String location = file.location().replace(".parquet", "-" + copy + ".parquet");
    s3.copyObject(
        request ->
            request
                .sourceBucket(S3Server.BUCKET)
                .sourceKey(S3Server.key(file.location()))
                .destinationBucket(S3Server.BUCKET)
                .destinationKey(S3Server.key(location)));
    return DataFiles.builder(table.spec()).copy(file).withPath(location).build();
  }

  /** DuckDB reads a download of each file. */
  private Digest digest(List<DataFile> files) throws IOException {
    Digest sum = EMPTY;
    Path download = env.folder.resolve("download.parquet");
    for (DataFile file : files) {
      s3.getObject(
          request -> request.bucket(S3Server.BUCKET).key(S3Server.key(file.location())), download);
      String[] figures = env.duckDb().digest(List.of(download.toString())).split(" ");
      sum = sum.plus(new Digest(new BigInteger(figures[0]), new BigInteger(figures[1])), 1);
      Files.delete(download);
    }
    return sum;
  }
}
