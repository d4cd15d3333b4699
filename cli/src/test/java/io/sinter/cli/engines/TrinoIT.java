package io.sinter.cli.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cli.ServerFixture;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.FileUriIO;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Soak;
import io.sinter.testing.outside.Trino;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trino writes through Sinter. It names no application, and keeps fetching new tokens. */
class TrinoIT extends ServerFixture {
  private static final List<String> JOBS =
      List.of(
          "manifests",
          "lite",
          "retention",
          "erase",
          "medium",
          "statistics",
          "expire",
          "full",
          "orphans");
  private static final int MAX_STATEMENTS_PER_RUN = 50;

  private final AtomicInteger tokens = new AtomicInteger();
  private HttpServer issuer;
  private Trino trino;
  private int changes;

  @BeforeAll
  void startTrino() throws IOException {
    client.close();
    client =
        ReferenceCatalog.client(server.catalogUri(), Map.of("io-impl", FileUriIO.class.getName()));
    issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    issuer.createContext(
        "/token",
        exchange -> {
          byte[] grant =
              "{\"access_token\": \"token-%d\", \"token_type\": \"bearer\"}"
                  .formatted(tokens.incrementAndGet())
                  .getBytes(UTF_8);
          try (exchange) {
            exchange.sendResponseHeaders(200, grant.length);
            exchange.getResponseBody().write(grant);
          }
        });
    issuer.start();
    trino =
        Trino.start(
            folder,
            server.catalogUri(),
            Map.of(
                "iceberg.rest-catalog.security",
                "OAUTH2",
                "iceberg.rest-catalog.oauth2.credential",
                "trino:secret",
                "iceberg.rest-catalog.oauth2.server-uri",
                "http://127.0.0.1:" + issuer.getAddress().getPort() + "/token"));
    assertThat(trino.sql("SHOW SCHEMAS")).contains("[information_schema]");
  }

  @AfterAll
  void stopTrino() {
    trino.close();
    issuer.stop(0);
  }

  @Test
  void newMergeJobGetsThrough() {
    table(MergedTable.LITE_ON_EVERY_COMMIT).assertNewMergeJobGetsThrough();
  }

  @Test
  void queriesAndInsertsDelayNoRewrite() {
    table(Map.of()).assertQueriesAndInsertsDelayNoRewrite("\"$path\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void noStatementFailsBesideAnyJob(int version) throws IOException {
    MergedTable table =
        table(
            Map.of(
                "format-version", String.valueOf(version),
                "sinter.expire.older-than", "0s",
                "sinter.retention.column", "due",
                "sinter.retention.keep", "30d"));
    table.update();

    for (int round = 0; round < Soak.rounds(1); round++) {
      table.appendOldRows(10);
      Path orphan = leaveOrphan(table);
      for (String job : JOBS) {
        table.insert();
        String run = admin.start(table.name, job);
        assertThat(changeRowsUntilEnd(table, run).path("status").asText())
            .as(() -> job + ": " + admin.get("/api/v1/runs/" + run + "/log"))
            .isEqualTo("success");
      }
      assertThat(
              admin.get(TestAdminClient.table(table.name) + "/deletions?state=waiting").toString())
          .contains(orphan.getFileName().toString());
      optimizeWhileFullIsReady(table);
    }

    table.assertRowsAndNoConflict();
    assertThat(trino.sql("SELECT id, amount FROM " + table.name + " ORDER BY id"))
        .isEqualTo(table.expectedRows());
  }

  /** Both rewrite the same files, and Sinter gives way. */
  private void optimizeWhileFullIsReady(MergedTable table) {
    table.insert();
    String run = admin.start(table.name, "full");
    await().until(() -> isWaitingOrEnded(run));

    trino.sql("ALTER TABLE " + table.name + " EXECUTE optimize");

    Snapshot head = table.load().currentSnapshot();
    assertThat(head.operation()).isEqualTo("replace");
    assertThat(head.summary()).containsKey("trino_query_id");
    JsonNode ended = changeRowsUntilEnd(table, run);
    assertThat(ended.path("status").asText()).as(ended.toString()).isNotEqualTo("failed");
  }

  private JsonNode changeRowsUntilEnd(MergedTable table, String run) {
    List<Runnable> statements = List.of(table::merge, table::delete, table::update);
    for (int count = 0; count < MAX_STATEMENTS_PER_RUN && !hasEnded(run); count++) {
      statements.get(changes++ % statements.size()).run();
    }
    assertThat(hasEnded(run)).as("the run ended while Trino was at work").isTrue();
    return admin.ended(run);
  }

  private boolean hasEnded(String run) {
    return admin.get("/api/v1/runs/" + run).hasNonNull("ended-at");
  }

  private boolean isWaitingOrEnded(String run) {
    return hasEnded(run)
        || admin.get("/api/v1/runs/" + run + "/log").toString().contains("row-level writer");
  }

  private static Path leaveOrphan(MergedTable table) throws IOException {
    TableWriter writer = new TableWriter(table.load());
    String location = writer.files().data(List.of(writer.row(0L))).get(0).location();
    return Files.setLastModifiedTime(
        Path.of(URI.create(location)), FileTime.from(Instant.now().minus(Duration.ofDays(10))));
  }

  private MergedTable table(Map<String, String> properties) {
    return new MergedTable(
        client,
        admin,
        name("orders"),
        folder.resolve("warehouse"),
        properties,
        statement -> {
          int before = tokens.get();
          trino.sql(statement);
          assertThat(tokens.get()).as("each statement brings a new token").isGreaterThan(before);
        });
  }
}
