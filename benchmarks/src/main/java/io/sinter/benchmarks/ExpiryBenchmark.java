package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.LargeTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The cleanup of a table of a million files and 10,000 snapshots, at the default scale. A commit
 * has deleted half of the files, so expiry frees those.
 */
record ExpiryBenchmark(BenchmarkEnvironment env) {
  private static final TableIdentifier NAME =
      TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "history");
  private static final int FILES_PER_PARTITION = 1000;
  private static final int ON_DISK = 2 * FILES_PER_PARTITION;

  void run() throws IOException {
    int partitions = (int) Math.max(4, 2000 * env.scale);
    int files = partitions * FILES_PER_PARTITION;
    int snapshots = files / 100;
    Table table =
        new LargeTable(files)
            .filesPerPartition(FILES_PER_PARTITION)
            .fragments(ON_DISK)
            .snapshots(snapshots)
            .deletedPartitions(partitions / 2)
            .property("sinter.expire.older-than", "1d")
            .property("sinter.delete-delay", "1s")
            .create(env.catalog, NAME);
    Report report = new Report("Step", "Result", "Time", "CPU time", "Peak resident memory");
    SinterServer sinter = env.sinter;

    measure(
        report,
        "Index %,d files and %,d snapshots, and look for orphans".formatted(files, snapshots),
        () -> sinter.awaitEnd(sinter.start(NAME, "orphans"), () -> false).path("status"));
    measure(report, "Expire, and delete the freed files", this::expire);
    table.refresh();
    try (Stream<Path> left = Files.walk(Path.of(table.location(), "data"))) {
      if (left.anyMatch(Files::isRegularFile) || table.history().size() != 1) {
        throw new IllegalStateException("Expiry left files or snapshots behind.");
      }
    }
    measure(report, "Verify, with every remaining data file missing", this::verify);
  }

  private Object expire() {
    JsonNode run = env.sinter.compact(NAME, "expire");
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofSeconds(1))
        .atMost(Duration.ofMinutes(30))
        .until(() -> get("/deletions?state=waiting&limit=1").required("files").isEmpty());
    return run.path("counts");
  }

  private Object verify() {
    return get("/verify").path("files") + " files";
  }

  private JsonNode get(String route) {
    return env.sinter.send("GET", SinterServer.path(NAME) + route, "");
  }

  private void measure(Report report, String step, Supplier<Object> work) {
    long pid = env.sinter.pid();
    Duration cpu = Cost.cpu(pid);
    long start = System.nanoTime();
    Object result = work.get();
    report.row(
        step,
        result,
        Report.seconds((System.nanoTime() - start) / 1e9),
        Report.seconds(Cost.cpu(pid).minus(cpu).toNanos() / 1e9),
        Cost.peakMegabytes(pid) + " MB");
  }
}
