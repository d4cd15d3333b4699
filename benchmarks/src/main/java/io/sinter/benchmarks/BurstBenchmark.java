package io.sinter.benchmarks;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/**
 * Stale appends that arrive all at once, on tables with large metadata, at a server with a heap of
 * 512 MB. It fails unless each client gets 200 or 409, and both ports answer throughout.
 */
record BurstBenchmark(BenchmarkEnvironment env) {
  private static final int CLIENTS = 64;
  private static final int COLUMNS = 2000;
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Tables that are {@code refused} have more metadata than Sinter will load. */
  private record Case(
      String title, int tables, int snapshots, int schemas, int clients, boolean refused) {}

  void run() throws IOException {
    Report report =
        new Report(
            "Case",
            "Metadata of a table",
            "Answers",
            "Time",
            "Sinter's CPU time",
            "Slowest probe",
            "Peak resident memory");
    PackagedSinter packaged = PackagedSinter.unpack(env.folder.resolve("burst"));
    try (SinterServer sinter = start(packaged, "--upstream", env.upstream.uri().toString())) {
      for (Case one :
          List.of(
              new Case("5,000 snapshots", 1, 5000, 0, CLIENTS, false),
              new Case("8 tables of 5,000 snapshots", 8, 5000, 0, CLIENTS, false),
              new Case("40 schemas of 2,000 columns", 1, 0, 40, CLIENTS, false),
              new Case("25,000 snapshots, too many to load", 1, 25_000, 0, 4, true))) {
        measure(report, sinter, env.catalog, one);
      }
    }
    try (SinterServer sinter = start(packaged);
        RESTCatalog catalog = ReferenceCatalog.client(sinter.catalogUri(), Map.of())) {
      catalog.createNamespace(BenchmarkEnvironment.NAMESPACE);
      measure(
          report,
          sinter,
          catalog,
          new Case("5,000 snapshots in the embedded catalog", 1, 5000, 0, CLIENTS, false));
    }
  }

  /** Any lack of memory ends the server, even one that it would have outlived. */
  private SinterServer start(PackagedSinter packaged, String... flags) throws IOException {
    return new SinterServer(
        packaged,
        Files.createTempDirectory(env.folder, "server"),
        "-Xmx512m -XX:+ExitOnOutOfMemoryError",
        List.of(flags));
  }

  private void measure(Report report, SinterServer sinter, RESTCatalog catalog, Case one) {
    Report.progress("%s", one.title());
    List<TableIdentifier> names = new ArrayList<>();
    List<HttpRequest> appends = new ArrayList<>();
    long bytes = 0;
    for (int number = 0; number < one.tables(); number++) {
      TableIdentifier name = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "t" + number);
      Table table = create(catalog, name, one);
      names.add(name);
      bytes = table.io().newInputFile(metadataOf(table).metadataFileLocation()).getLength();
      for (int client = 0; client < one.clients() / one.tables(); client++) {
        appends.add(append(sinter.catalogUri(), name, table, client));
      }
      if (one.refused()) {
        requireRefusal(sinter, name);
      } else {
        sinter.compact(name, "full");
      }
    }

    Duration cpu = Cost.cpu(sinter.pid());
    long start = System.nanoTime();
    PortWatch ports = new PortWatch(sinter);
    List<CompletableFuture<Integer>> answers = appends.stream().map(BurstBenchmark::send).toList();
    try (ports) {
      answers.forEach(CompletableFuture::join);
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    Map<Integer, Long> statuses =
        answers.stream().collect(groupingBy(CompletableFuture::join, TreeMap::new, counting()));
    report.row(
        one.title(),
        Report.megabytes(bytes),
        statuses,
        Report.seconds(seconds),
        Report.seconds(Cost.cpu(sinter.pid()).minus(cpu).toNanos() / 1e9),
        Report.seconds(ports.slowestSeconds()),
        Cost.peakMegabytes(sinter.pid()) + " MB");
    // The first append to each table lands, and is then another writer's commit to the rest.
    if (!statuses.equals(
        Map.of(200, (long) one.tables(), 409, (long) one.clients() - one.tables()))) {
      throw new IllegalStateException("The clients got " + statuses);
    }
    names.forEach(name -> catalog.dropTable(name, false));
  }

  private static void requireRefusal(SinterServer sinter, TableIdentifier name) {
    try {
      sinter.compact(name, "full");
    } catch (IllegalStateException e) {
      if (String.valueOf(e.getMessage()).contains("metadata-memory")) {
        Report.progress("%s", e);
        return;
      }
      throw e;
    }
    throw new IllegalStateException("Sinter loaded a table that was meant to be too large.");
  }

  /** The history is written in one piece, and its snapshots all have the same files. */
  private static Table create(RESTCatalog catalog, TableIdentifier name, Case one) {
    Table seed = SmallFileTables.create(catalog, name, 3);
    TableMetadata base = metadataOf(seed);
    TableMetadata.Builder metadata = TableMetadata.buildFrom(base);
    for (int version = 0; version < one.schemas(); version++) {
      metadata.addSchema(
          new Schema(
              IntStream.range(100, 100 + COLUMNS + version)
                  .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                  .toList()));
    }
    Snapshot head = seed.currentSnapshot();
    String template = SnapshotParser.toJson(head, false);
    long last = head.snapshotId();
    for (int number = 1; number <= one.snapshots(); number++) {
      long id = Long.MAX_VALUE - number;
      String json =
          template
              .replaceFirst(",\"parent-snapshot-id\":\\d+", "")
              .replaceFirst(
                  "\"snapshot-id\":\\d+",
                  "\"snapshot-id\":" + id + ",\"parent-snapshot-id\":" + last)
              .replaceFirst(
                  "\"sequence-number\":\\d+",
                  "\"sequence-number\":" + (head.sequenceNumber() + number));
      metadata.addSnapshot(SnapshotParser.fromJson(json));
      last = id;
    }
    String file = seed.location() + "/metadata/00100-" + UUID.randomUUID() + ".metadata.json";
    TableMetadataParser.write(
        metadata.setBranchSnapshot(last, "main").build(), seed.io().newOutputFile(file));
    catalog.dropTable(name, false);
    return catalog.registerTable(name, file);
  }

  /** Made now, as by a client that does not look at the table again. */
  private static HttpRequest append(URI proxy, TableIdentifier name, Table table, long id) {
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newFastAppend();
    writer.files().data(List.of(writer.row(id))).forEach(append::appendFile);
    Snapshot snapshot = append.apply();
    String body =
        """
        {"requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": %d}],
         "updates": [{"action": "add-snapshot", "snapshot": %s},
           {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": %d}]}
        """
            .formatted(snapshot.parentId(), SnapshotParser.toJson(snapshot), snapshot.snapshotId());
    return HttpRequest.newBuilder(
            proxy.resolve("/v1/namespaces/" + name.namespace() + "/tables/" + name.name()))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(body))
        .build();
  }

  private static CompletableFuture<Integer> send(HttpRequest request) {
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .thenApply(HttpResponse::statusCode);
  }

  private static TableMetadata metadataOf(Table table) {
    return ((HasTableOperations) table).operations().current();
  }
}
