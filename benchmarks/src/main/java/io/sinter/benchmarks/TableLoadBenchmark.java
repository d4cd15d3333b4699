package io.sinter.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.outside.ChildProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Table loads through Sinter: their rate against nginx's, and their latency beside a Full. */
final class TableLoadBenchmark {
  private static final String PATH =
      "/v1/namespaces/" + BenchmarkEnvironment.NAMESPACE + "/tables/loaded";
  private static final Pattern RATE = Pattern.compile("Requests/sec:\\s+([\\d.]+)");
  private static final Duration PACE = Duration.ofMillis(20);
  private static final int PROBES_PER_ROUND = 400;

  private final BenchmarkEnvironment env;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  TableLoadBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    Lineitem.inFiles(env, "loaded", 0.001, 20);
    compareRates();
    compareLatencies(Lineitem.inFiles(env, "compacted", env.scale, 1000));
  }

  private void compareRates() throws IOException {
    try (Nginx nginx = new Nginx(env.folder, env.upstream.uri())) {
      List<URI> ways = List.of(env.upstream.uri(), nginx.uri, env.sinter.catalogUri());
      ways.forEach(way -> rate(way, 30));
      List<double[]> rounds = new ArrayList<>();
      for (int round = 0; round < env.rounds; round++) {
        rounds.add(ways.stream().mapToDouble(way -> rate(way, 8)).toArray());
        Report.progress("Direct, nginx and Sinter: %s", Arrays.toString(rounds.get(round)));
      }
      double[] rates =
          IntStream.range(0, ways.size())
              .mapToDouble(way -> Cost.median(rounds, round -> round[way]))
              .toArray();
      new Report(
              "Loads a second, direct", "Through nginx", "Through Sinter", "Sinter against nginx")
          .row(
              Math.round(rates[0]),
              Math.round(rates[1]),
              Math.round(rates[2]),
              Report.ratio(rates[2], rates[1]));
    }
  }

  private double rate(URI server, int seconds) {
    Cost.awaitQuiet();
    try (ChildProcess wrk =
        new ChildProcess(
            env.folder,
            Map.of(),
            List.of("wrk", "-t1", "-c16", "-d" + seconds + "s", server.resolve(PATH).toString()))) {
      String output = wrk.awaitSuccess();
      Matcher rate = RATE.matcher(output);
      if (!rate.find() || output.contains("Non-2xx") || output.contains("Socket errors")) {
        throw new IllegalStateException("Some loads failed: " + output);
      }
      return Double.parseDouble(rate.group(1));
    }
  }

  private void compareLatencies(SampleTable sample) {
    List<Double> idle = new ArrayList<>();
    List<Double> busy = new ArrayList<>();
    for (int round = -1; round < env.rounds; round++) {
      // The first round is the warm-up.
      if (round == 0) {
        idle.clear();
        busy.clear();
      }
      Cost.awaitQuiet();
      IntStream.range(0, PROBES_PER_ROUND).forEach(probe -> idle.add(probe()));
      while (busy.size() < idle.size()) {
        sample.reset();
        CompletableFuture<JsonNode> full =
            CompletableFuture.supplyAsync(
                () -> env.sinter.compact(sample.name, "full"), task -> new Thread(task).start());
        while (!full.isDone()) {
          busy.add(probe());
        }
        full.join();
      }
    }
    Report report = new Report("Latency of a load", "Idle", "During Full", "Times longer");
    for (int percent : List.of(50, 99)) {
      double quiet = percentile(idle, percent);
      double loaded = percentile(busy, percent);
      report.row(
          "p" + percent, Report.millis(quiet), Report.millis(loaded), Report.ratio(loaded, quiet));
    }
  }

  /** In milliseconds. */
  private double probe() {
    LockSupport.parkNanos(PACE.toNanos());
    HttpRequest load = HttpRequest.newBuilder(env.sinter.catalogUri().resolve(PATH)).build();
    long start = System.nanoTime();
    int status = http.sendAsync(load, HttpResponse.BodyHandlers.discarding()).join().statusCode();
    if (status != 200) {
      throw new IllegalStateException("A load got status " + status);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static double percentile(List<Double> samples, int percent) {
    return samples.stream().sorted().toList().get((samples.size() * percent + 99) / 100 - 1);
  }
}
