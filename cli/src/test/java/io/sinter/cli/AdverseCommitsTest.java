package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writer protection across a restart, and with a catalog that is slow to take Sinter's commits. */
class AdverseCommitsTest {
  private static final TableIdentifier NAME = TableIdentifier.of("sales", "orders");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path folder;

  @Test
  void restartedServerRebasesFromTheStoredReceiptAndRowMap() throws IOException {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog direct = upstream.client()) {
      Table table = SmallFileTables.create(direct, NAME, 4);
      TableMetadata base = ((HasTableOperations) table).operations().current();
      Snapshot delete = new TableWriter(table).stageDelete(row -> row.id() == 2).apply();
      try (Server server = start(upstream.uri())) {
        TestAdminClient admin = new TestAdminClient(server.adminUri(), server.adminToken());
        assertThat(admin.ended(admin.start(NAME, "full")).path("status").asText())
            .isEqualTo("success");
      }

      try (Server server = start(upstream.uri());
          RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
        ((HasTableOperations) client.loadTable(NAME))
            .operations()
            .commit(base, TableMetadata.buildFrom(base).setBranchSnapshot(delete, "main").build());
      }

      assertThat(Rows.ids(table)).containsExactly(0L, 1L, 3L);
      assertThat(TableFiles.data(table)).hasSize(1);
    }
  }

  /** C5 */
  @Test
  @Tag("slow")
  void rewriteLandsOnceThoughPublishingTakesTwiceAsLongAsTheWriterPauses() throws Exception {
    HttpServer slow =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    ExecutorService relays = Executors.newCachedThreadPool();
    ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder)) {
      slow.createContext("/", exchange -> relay(exchange, upstream.uri()));
      slow.setExecutor(relays);
      slow.start();
      try (Server server = start(URI.create("http://127.0.0.1:" + slow.getAddress().getPort()));
          RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
        TestAdminClient admin = new TestAdminClient(server.adminUri(), server.adminToken());
        Table table = SmallFileTables.create(client, NAME, 10, "commit.retry.num-retries", "0");
        AtomicInteger rows = new AtomicInteger(10);
        Future<?> appends =
            writer.scheduleAtFixedRate(
                () -> StaleCommits.append(table, rows.getAndIncrement()).run(),
                0,
                1,
                TimeUnit.SECONDS);

        String run = admin.start(NAME, "full");
        assertThat(admin.ended(run).path("status").asText()).isEqualTo("success");
        int atEnd = rows.get();
        await().until(() -> rows.get() > atEnd || appends.isDone());
        assertThat(appends).isNotDone();
        writer.shutdown();
        assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

        assertThat(admin.get("/api/v1/runs/" + run + "/log").toString())
            .containsOnlyOnce("Planned")
            .doesNotContain("dropped");
        assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(rows.get()));
        assertThat(admin.describe(NAME).at("/protection/commits-rebased").asInt()).isPositive();
      }
    } finally {
      writer.shutdownNow();
      slow.stop(0);
      relays.shutdownNow();
    }
  }

  private Server start(URI upstream) {
    Map<Setting, String> settings =
        new HashMap<>(ServerFixture.onFreePorts(folder.resolve("data")));
    settings.put(Setting.UPSTREAM, upstream.toString());
    return Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  private static void relay(HttpExchange exchange, URI upstream) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(upstream.toString() + exchange.getRequestURI()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    long delay = new String(body, StandardCharsets.UTF_8).contains("sinter.run-type") ? 2 : 0;
    HttpResponse<byte[]> response =
        CompletableFuture.supplyAsync(
                () -> request, CompletableFuture.delayedExecutor(delay, TimeUnit.SECONDS))
            .thenCompose(late -> HTTP.sendAsync(late, HttpResponse.BodyHandlers.ofByteArray()))
            .join();
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(
        response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
    try (exchange) {
      exchange.getResponseBody().write(response.body());
    }
  }
}
