package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.LargeTable;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * What the server reads for the same small change, on a table and on one of ten times the files.
 */
final class ChangesBenchmark {
  private static final int FEW = 50_000;
  private static final int APPENDS = 11;
  private static final int FILES_PER_PARTITION = 500;

  /** Both tables have as many, so that they differ only in their files and manifests. */
  private static final int SNAPSHOTS = 100;

  private static final FileTime NEVER = FileTime.fromMillis(0);

  private record Reads(long bytes, long oldManifests, double cpuSeconds) {}

  private final BenchmarkEnvironment env;

  ChangesBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    try (RESTCatalog writer = ReferenceCatalog.client(env.sinter.catalogUri(), Map.of())) {
      List<Subject> subjects = List.of(new Subject(writer, FEW), new Subject(writer, 10 * FEW));
      // The first round loads the server's classes, which are reads too.
      for (int round = -1; round < env.rounds; round++) {
        for (Subject subject : subjects) {
          Reads reads = subject.change(round);
          Report.progress("%d files: %s", subject.files, reads);
          if (round >= 0) {
            subject.rounds.add(reads);
          }
        }
      }
      Report report =
          new Report(
              "Files",
              "Bytes read from files and sockets",
              "Against the smaller table",
              "Old manifests opened",
              "CPU");
      for (Subject subject : subjects) {
        report.row(
            subject.files,
            (long) subject.bytes(),
            Report.ratio(subject.bytes(), subjects.get(0).bytes()),
            subject.rounds.stream().mapToLong(Reads::oldManifests).max().orElseThrow(),
            Report.seconds(Cost.median(subject.rounds, Reads::cpuSeconds)));
      }
    }
  }

  private final class Subject {
    final int files;
    final List<Reads> rounds = new ArrayList<>();
    private final TableIdentifier name;
    private final Table table;
    private final List<Path> manifests;

    Subject(RESTCatalog writer, int files) {
      this.files = files;
      this.name = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "files" + files);
      Table created =
          new LargeTable(files)
              .filesPerPartition(FILES_PER_PARTITION)
              .snapshots(SNAPSHOTS)
              .create(env.catalog, name);
      this.manifests =
          created.currentSnapshot().allManifests(created.io()).stream()
              .map(manifest -> Path.of(manifest.path()))
              .toList();
      this.table = writer.loadTable(name);
      forgetReads();
      table.updateProperties().set("comment", "Announces the table.").commit();
      awaitFiles(files);
      if (oldManifestsRead() != manifests.size()) {
        throw new IllegalStateException(
            "Some manifests show no read. --folder must keep access times.");
      }
    }

    double bytes() {
      return Cost.median(rounds, Reads::bytes);
    }

    /** Each append is scored before the next, so that none is hidden by another. */
    Reads change(int round) {
      long live = env.sinter.describe(name).path("data-files").asLong();
      int partition = files + round;
      forgetReads();
      long before = bytesRead();
      Duration cpu = Cost.cpu(env.sinter.pid());
      for (int append = 1; append <= APPENDS; append++) {
        table
            .newFastAppend()
            .appendFile(
                new ContentWriter(table).data(List.of(LargeTable.row(append, partition))).get(0))
            .commit();
        awaitFiles(live + append);
      }
      JsonNode lite = env.sinter.compact(name, "lite");
      if (lite.at("/removed/data-files").asInt() != APPENDS) {
        throw new IllegalStateException("Lite did not merge the appends: " + lite);
      }
      awaitFiles(live + 1);
      return new Reads(
          bytesRead() - before,
          oldManifestsRead(),
          Cost.cpu(env.sinter.pid()).minus(cpu).toMillis() / 1000.0);
    }

    private void awaitFiles(long count) {
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(300))
          .ignoreException(IllegalStateException.class)
          .atMost(Duration.ofMinutes(5))
          .until(() -> env.sinter.describe(name).path("data-files").asLong() == count);
    }

    /** Linux notes the next read of a file whose access time is older than its content. */
    private void forgetReads() {
      try {
        for (Path file : manifests) {
          Files.getFileAttributeView(file, BasicFileAttributeView.class)
              .setTimes(null, NEVER, null);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private long oldManifestsRead() {
      long read = 0;
      try {
        for (Path file : manifests) {
          read += Files.getAttribute(file, "lastAccessTime").equals(NEVER) ? 0 : 1;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return read;
    }
  }

  /** All that the server has read, as Linux counts it. */
  private long bytesRead() {
    try {
      String first = Files.readAllLines(Path.of("/proc/" + env.sinter.pid() + "/io")).get(0);
      return Long.parseLong(first.substring("rchar: ".length()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
