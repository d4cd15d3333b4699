package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/** How long a server with a heap of 512 MB takes to find and score thousands of tables. */
final class DiscoveryBenchmark {
  private static final int TABLES_AT_SCALE_ONE = 4000;
  private static final String UNLIMITED = "1000000";
  private static final Duration BETWEEN_PROBES = Duration.ofMillis(100);
  private static final Pattern HEAP_USED = Pattern.compile("used (\\d+)K");
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Figures(double seconds, double cpuSeconds, long heapBytes) {}

  private final BenchmarkEnvironment env;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  DiscoveryBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    int few = Math.max(1, (int) (TABLES_AT_SCALE_ONE * env.scale));
    // A catalog of its own, which the rig's server does not poll.
    Path folder = Files.createDirectory(env.folder.resolve("discovery"));
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client()) {
      ManyTables tables = new ManyTables(folder, client);
      PackagedSinter sinter = PackagedSinter.unpack(folder);
      Report report =
          new Report(
              "Tables",
              "poll-rate",
              "Found and scored",
              "CPU",
              "Manifests read",
              "Idle round",
              "Manifests read in it",
              "Loads through the proxy",
              "The slowest",
              "Scrape",
              "Live heap");
      tables.growTo(few);
      measure(sinter, upstream, tables, few, "50", report);
      Figures small = measure(sinter, upstream, tables, few, UNLIMITED, report);
      tables.growTo(10 * few);
      Figures large = measure(sinter, upstream, tables, 10 * few, UNLIMITED, report);
      new Report("Ten times the tables", "Time", "CPU", "Live heap")
          .row(
              "Times as much",
              Report.ratio(large.seconds(), small.seconds()),
              Report.ratio(large.cpuSeconds(), small.cpuSeconds()),
              Report.ratio((double) large.heapBytes(), (double) small.heapBytes()));
    } catch (SQLException e) {
      throw new IOException("Cannot enter the tables in the catalog", e);
    }
  }

  private Figures measure(
      PackagedSinter sinter,
      ReferenceCatalog upstream,
      ManyTables tables,
      int count,
      String rate,
      Report report)
      throws IOException {
    Report.progress("%d tables at a poll-rate of %s", count, rate);
    tables.forgetReads();
    Cost.awaitQuiet();
    try (PackagedSinter.Serving server =
        sinter.serve(
            Files.createTempDirectory(env.folder, "server"),
            Map.of("SINTER_JAVA_OPTS", "-Xmx512m -XX:+UseG1GC -XX:+ExitOnOutOfMemoryError"),
            "--upstream=" + upstream.uri(),
            "--poll-rate=" + rate,
            // Time enough to count the reads before the idle round begins.
            "--poll-interval=" + (2000 + count / 4) + "ms")) {
      List<Double> loads = new ArrayList<>();
      Duration cpuAtStart = cpu(server);
      double first = awaitRound(server, Instant.EPOCH, count, loads);
      double cpu = cpu(server).minus(cpuAtStart).toMillis() / 1000.0;
      requireScored(server, count);
      int read = tables.manifestsRead();
      if (read != tables.manifests()) {
        throw new IllegalStateException(
            "Only %d of %d manifests show a read. --folder must keep access times."
                .formatted(read, tables.manifests()));
      }
      tables.forgetReads();
      double idle = awaitRound(server, Instant.now(), count, loads);
      int readWhenIdle = tables.manifestsRead();
      long scrapeStart = System.nanoTime();
      requireScored(server, count);
      double scrape = (System.nanoTime() - scrapeStart) / 1e9;
      long heap = liveHeap(server);
      report.row(
          count,
          rate.equals(UNLIMITED) ? "no limit" : rate,
          Report.seconds(first),
          Report.seconds(cpu),
          read,
          Report.seconds(idle),
          readWhenIdle,
          loads.size() + ", all right",
          Report.millis(Collections.max(loads)),
          Report.seconds(scrape),
          Report.megabytes(heap));
      return new Figures(first, cpu, heap);
    }
  }

  /**
   * The seconds that the first round to start after this time takes. Meanwhile tables are loaded
   * through the proxy, and the milliseconds of each load are added to {@code loads}.
   */
  private double awaitRound(
      PackagedSinter.Serving server, Instant after, int count, List<Double> loads) {
    JsonNode round =
        await()
            .pollInSameThread()
            .pollInterval(BETWEEN_PROBES)
            .atMost(Duration.ofMinutes(30))
            .until(
                () -> {
                  loads.add(load(server, ManyTables.name(loads.size() % count)));
                  return JSON.readTree(admin(server, "/api/v1/polling"))
                      .at("/catalogs/0/last-round");
                },
                last -> last.isObject() && time(last, "started-at").isAfter(after));
    if (round.hasNonNull("problem") || round.path("tables").asInt() != count) {
      throw new IllegalStateException("A round missed tables: " + round);
    }
    return Duration.between(time(round, "started-at"), time(round, "ended-at")).toMillis() / 1000.0;
  }

  private double load(PackagedSinter.Serving server, TableIdentifier table) throws IOException {
    String path = "/v1/namespaces/%s/tables/%s".formatted(table.namespace(), table.name());
    long start = System.nanoTime();
    String answer = send(HttpRequest.newBuilder(server.catalogUri().resolve(path)));
    double millis = (System.nanoTime() - start) / 1e6;
    if (!JSON.readTree(answer).at("/metadata/location").asText().endsWith("/" + table.name())) {
      throw new IllegalStateException("A load of " + table + " gave " + answer);
    }
    return millis;
  }

  /** The metrics must show every table with all its files. */
  private void requireScored(PackagedSinter.Serving server, int count) {
    Pattern whole =
        Pattern.compile("sinter_table_files\\{.*kind=\"data\".*} " + ManyTables.FILES + "\\.0");
    long scored = admin(server, "/metrics").lines().filter(whole.asMatchPredicate()).count();
    if (scored != count) {
      throw new IllegalStateException("Only " + scored + " of " + count + " tables are scored.");
    }
  }

  private long liveHeap(PackagedSinter.Serving server) {
    jcmd(server, "GC.run");
    Matcher used = HEAP_USED.matcher(jcmd(server, "GC.heap_info"));
    if (!used.find()) {
      throw new IllegalStateException("jcmd does not tell the heap in use.");
    }
    return Long.parseLong(used.group(1)) * 1024;
  }

  private String jcmd(PackagedSinter.Serving server, String command) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    try (ChildProcess program =
        new ChildProcess(
            env.folder, Map.of(), List.of(jcmd, String.valueOf(server.process().pid()), command))) {
      return program.awaitSuccess();
    }
  }

  private static Duration cpu(PackagedSinter.Serving server) {
    return Cost.cpu(server.process().pid());
  }

  private static Instant time(JsonNode round, String key) {
    return Instant.parse(round.path(key).asText());
  }

  private String admin(PackagedSinter.Serving server, String path) {
    return send(
        HttpRequest.newBuilder(server.adminUri().resolve(path))
            .header("Authorization", "Bearer " + PackagedSinter.TOKEN));
  }

  private String send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        http.sendAsync(
                request.timeout(Duration.ofSeconds(30)).build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    if (response.statusCode() != 200) {
      throw new IllegalStateException(response.uri() + " answered " + response.body());
    }
    return response.body();
  }
}
