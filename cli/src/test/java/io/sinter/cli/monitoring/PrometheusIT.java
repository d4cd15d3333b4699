package io.sinter.cli.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The alert rules and the dashboard's queries in a real Prometheus. It scrapes copies of a server's
 * metrics: a healthy one, and for each alert one with that fault, in a namespace named after it.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PrometheusIT extends ScrapedServer {
  private static final String RISING = "rising";

  /** Gives this value to the series whose lines start with the pattern. */
  private record Fault(String series, String value) {}

  private static final Map<String, Fault> FAULTS =
      Map.ofEntries(
          entry("SinterNodeDown", new Fault("sinter_pauses", "unreadable")),
          entry("SinterNoLeader", new Fault("sinter_cluster_leader", "0")),
          entry("SinterClusterSplit", new Fault("sinter_cluster_members", "1")),
          entry("SinterTooFewMembers", new Fault("sinter_cluster_min_members", "3")),
          entry("SinterStoreDown", new Fault("sinter_store_up", "0")),
          entry("SinterHeapFull", new Fault("jvm_memory_used_bytes", "1e12")),
          entry("SinterRequestsFailing", new Fault("sinter_proxy_requests.*5xx", RISING)),
          entry("SinterOverloaded", new Fault("sinter_proxy_refusals_total", RISING)),
          entry("SinterCommitOutcomeUnknown", new Fault("sinter_proxy_commits_unknown", RISING)),
          entry("SinterCommitHandlerFailed", new Fault("sinter_proxy_handler_failures", RISING)),
          entry("SinterWritersConflicted", new Fault("sinter_.*conflicts.from", RISING)),
          entry("SinterCommitsHeld", new Fault("sinter_commits_held_seconds_sum", RISING)),
          entry("SinterRunsFailing", new Fault("sinter_runs_ended.*failed.*lite", RISING)),
          entry("SinterQueueStuck", new Fault("sinter_queue_runs", "7")),
          entry("SinterTablesSick", new Fault("sinter_catalog_tables.*true.*sick", "1")),
          entry("SinterReadableViewBehind", new Fault("sinter_table_readable_lag_seconds", "31")),
          entry("SinterErasureBlocked", new Fault("sinter_table_erasure_obstacles", "1")),
          entry("SinterErasureOverdue", new Fault("sinter_table_erasure_overdue_seconds", "90")),
          entry("SinterMetadataNearLimit", new Fault("sinter_catalog_large_metadata_tables", "2")),
          entry("SinterTablesBlocked", new Fault("sinter_catalog_problem_tables", "2")),
          entry("SinterFilesRefused", new Fault("sinter_catalog_refused_files", "2")),
          entry("SinterLeftPaused", new Fault("sinter_pauses", "1")));

  /** A queue that moves, requests that succeed, and sick tables that nobody asked to mend. */
  private static final List<Fault> BUSY =
      List.of(
          new Fault("sinter_queue_runs", "7"),
          new Fault("sinter_runs_ended.*success", RISING),
          new Fault("sinter_proxy_requests_seconds_count.*[24]xx", RISING),
          new Fault("sinter_commits_held_seconds_count", RISING),
          new Fault("sinter_catalog_tables.*false.*sick", "900"));

  private final AtomicLong scrapes = new AtomicLong();
  private HttpServer targets;
  private ChildProcess prometheus;
  private TestAdminClient api;

  @BeforeAll
  void startPrometheus() throws IOException {
    targets = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    targets.createContext("/", this::serve);
    targets.start();
    String config =
        """
        global: {scrape_interval: 1s, evaluation_interval: 1s}
        rule_files: ["%s"]
        scrape_configs:
        - job_name: sinter
          static_configs:
        """
            .formatted(PromQuery.RULES.toRealPath());
    Files.writeString(
        folder.resolve("prometheus.yml"),
        Stream.concat(Stream.of("healthy"), FAULTS.keySet().stream())
            .flatMap(cluster -> Stream.of(target(cluster, "a"), target(cluster, "b")))
            .collect(joining("", config, "")));
    String address = "127.0.0.1:" + Ports.free();
    prometheus =
        new ChildProcess(
            folder,
            Map.of(),
            List.of("prometheus", "--web.listen-address=" + address, "--storage.tsdb.path=tsdb"));
    api = new TestAdminClient(URI.create("http://" + address), null);
    await().until(() -> !prometheus.isAlive() || prometheus.err().contains("Server is ready"));
    assertThat(prometheus.isAlive()).as(prometheus.err()).isTrue();
  }

  @AfterAll
  void stopPrometheus() {
    prometheus.close();
    targets.stop(0);
  }

  @Test
  @Order(1)
  void eachFaultRaisesItsOwnAlertAndNoOther() throws IOException {
    assertThat(PromQuery.alerts())
        .extracting(PromQuery::name)
        .filteredOn(name -> !name.equals("SinterDown"))
        .hasSameElementsAs(FAULTS.keySet());

    List<String> expected = FAULTS.keySet().stream().map(name -> name + " in " + name).toList();
    eventually(() -> assertThat(alerts()).containsExactlyInAnyOrderElementsOf(expected));
    assertThat(api.get("/api/v1/alerts").findValuesAsText("summary"))
        .noneMatch(text -> text.contains("error expanding") || text.contains("  "));
  }

  @Test
  @Order(2)
  void everyPanelAndVariableFindsData() throws IOException {
    for (PromQuery query :
        Stream.concat(PromQuery.panels().stream(), PromQuery.variables().stream()).toList()) {
      String expression =
          query
              .expression()
              .replace("$job", "sinter")
              .replaceAll("\\$(namespace|catalog)", ".*")
              .replaceAll("\\$__(rate_interval|range)", "5m");
      assertThat(
              api.get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                  .at("/data/result"))
          .as(query.name())
          .isNotEmpty();
    }
  }

  @Test
  @Order(3)
  void losingEveryNodeRaisesAnAlert() {
    targets.removeContext("/");

    eventually(() -> assertThat(alerts()).contains("SinterDown in "));
  }

  private static void eventually(Runnable assertion) {
    await().pollInterval(Duration.ofMillis(250)).untilAsserted(assertion::run);
  }

  /** Those that are pending count too, so no {@code for} is waited out. */
  private List<String> alerts() {
    JsonNode alerts = api.get("/api/v1/alerts");
    return alerts.findValues("labels").stream()
        .map(
            labels ->
                labels.path("alertname").asText() + " in " + labels.path("namespace").asText())
        .distinct()
        .toList();
  }

  private String target(String cluster, String node) {
    return "  - {targets: ['127.0.0.1:%d'], labels: {namespace: %s, instance: %s, __metrics_path__: /%2$s}}\n"
        .formatted(targets.getAddress().getPort(), cluster, node);
  }

  private void serve(HttpExchange exchange) throws IOException {
    String cluster = exchange.getRequestURI().getPath().substring(1);
    String text = with(used, new Fault("sinter_cluster_members", "2"));
    if (cluster.equals("SinterOverloaded")) {
      text = text.replace("status=\"404\"", "status=\"503\"");
    }
    for (Fault fault : cluster.equals("healthy") ? BUSY : List.of(FAULTS.get(cluster))) {
      text = with(text, fault);
    }
    byte[] body = text.getBytes(UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private String with(String text, Fault fault) {
    String value = fault.value().equals(RISING) ? "" + scrapes.incrementAndGet() : fault.value();
    return text.replaceAll("(?m)^(" + fault.series() + ".*) \\S+$", "$1 " + value);
  }
}
