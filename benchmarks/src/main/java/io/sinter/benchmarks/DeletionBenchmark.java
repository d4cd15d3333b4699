package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/** What it costs to be sure that no neighbour names a file, beside thousands of idle tables. */
final class DeletionBenchmark {
  private static final int TABLES_AT_SCALE_ONE = 4000;
  private static final int CHANGED = 10;
  private static final TableIdentifier SUBJECT = TableIdentifier.of("bench", "subject");

  private final BenchmarkEnvironment env;
  private final Report report =
      new Report(
          "Neighbours",
          "Step",
          "Catalog requests",
          "Bytes from the catalog",
          "Bytes of neighbours' manifests",
          "Time");

  DeletionBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    int few = Math.max(CHANGED, (int) (TABLES_AT_SCALE_ONE * env.scale));
    // A catalog of its own, which the rig's server does not poll.
    Path folder = Files.createDirectory(env.folder.resolve("deletion"));
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client();
        CountingRelay relay = new CountingRelay(upstream.uri())) {
      ManyTables tables = new ManyTables(folder, client);
      SmallFileTables.create(client, SUBJECT, 1);
      PackagedSinter packaged = PackagedSinter.unpack(folder);
      for (int count : List.of(few, 10 * few)) {
        tables.growTo(count);
        try (SinterServer sinter =
            new SinterServer(
                packaged,
                Files.createTempDirectory(env.folder, "server"),
                List.of(
                    "--upstream=" + relay.uri(), "--poll-rate=1000000", "--poll-interval=1d"))) {
          new Measurement(sinter, client, relay, tables, count).run();
        }
      }
    } catch (SQLException e) {
      throw new IOException("Cannot enter the tables in the catalog", e);
    }
  }

  private interface Step {
    void take() throws IOException;
  }

  private final class Measurement {
    private final SinterServer sinter;
    private final RESTCatalog client;
    private final CountingRelay relay;
    private final ManyTables tables;
    private final int count;

    Measurement(
        SinterServer sinter,
        RESTCatalog client,
        CountingRelay relay,
        ManyTables tables,
        int count) {
      this.sinter = sinter;
      this.client = client;
      this.relay = relay;
      this.tables = tables;
      this.count = count;
    }

    void run() throws IOException {
      Report.progress("%d neighbours", count);
      awaitLong(() -> sinter.send("GET", "/polling", "").at("/catalogs/0/last-round").isObject());
      measure("The first look, which fills the index", this::findOrphans);
      if (tables.manifestsRead() != tables.manifests()) {
        throw new IllegalStateException(
            "Some manifests show no read. --folder must keep access times.");
      }
      deletion("A deletion", () -> {});
      deletion(
          "A deletion after " + CHANGED + " of them have changed",
          () -> {
            for (int index = 0; index < CHANGED; index++) {
              tables.append(client, index);
            }
          });
      deletion("A deletion, if the catalog has no ETags", () -> relay.honoursEtags = false);
      relay.honoursEtags = true;
    }

    /**
     * The file waits in the deletion queue under a pause, so that only its deletion is measured.
     */
    private void deletion(String label, Step meanwhile) throws IOException {
      Path orphan = Path.of(client.loadTable(SUBJECT).location(), "data", "orphan.parquet");
      Files.setLastModifiedTime(Files.writeString(orphan, "old"), FileTime.fromMillis(1));
      sinter.send("POST", "/pause", "{\"deletes\": true}");
      findOrphans();
      meanwhile.take();
      measure(
          label,
          () -> {
            sinter.send("POST", "/resume", "{\"deletes\": true}");
            awaitLong(() -> !Files.exists(orphan));
          });
    }

    private void findOrphans() {
      sinter.awaitEnd(
          sinter.send(
              "POST",
              SinterServer.path(SUBJECT) + "/runs",
              "{\"type\": \"orphans\", \"settings\": {\"delete-delay\": \"0s\"}}"),
          () -> false);
    }

    private void measure(String label, Step step) throws IOException {
      tables.forgetReads();
      relay.requests.reset();
      relay.bytes.reset();
      long start = System.nanoTime();
      step.take();
      double seconds = (System.nanoTime() - start) / 1e9;
      report.row(
          count,
          label,
          relay.requests.sum(),
          relay.bytes.sum(),
          tables.bytesRead(),
          Report.seconds(seconds));
    }
  }

  private static void awaitLong(Callable<Boolean> condition) {
    await().pollInSameThread().atMost(Duration.ofMinutes(30)).until(condition);
  }
}
