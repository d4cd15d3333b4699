package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.testing.ManualClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One server is both the catalog's signer and a bucket without files. */
class RemoteSigningTest {
  private static final String FILE = "s3://lake/orders/data/a.parquet";

  private final ManualClock clock = new ManualClock(Instant.parse("2026-03-01T00:00:00Z"));
  private final List<String> signings = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/sign", this::sign);
    server.createContext("/lake", exchange -> exchange.sendResponseHeaders(404, -1));
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void longRunMovesOnToTheSignerOfALaterLoad() {
    try (StorageIO io =
        new StorageIO(access("first", Map.of()), () -> access("later", Map.of()), clock)) {
      assertThat(io.newInputFile(FILE).exists()).isFalse();
      clock.advance(Duration.ofHours(1));
      assertThat(io.newInputFile(FILE).exists()).isFalse();
    }

    assertThat(signings).containsExactly("/sign/first null", "/sign/later null");
  }

  @Test
  void catalogsWithAndWithoutATokenAreEachAskedInTheirOwnWay() {
    for (StorageAccess access :
        List.of(
            access("open", Map.of()),
            access("closed", Map.of("rest.auth.type", "oauth2", "token", "own")),
            access("open", Map.of()))) {
      try (StorageIO io = new StorageIO(access, () -> access, clock)) {
        assertThat(io.newInputFile(FILE).exists()).isFalse();
      }
    }

    assertThat(signings)
        .containsExactly("/sign/open null", "/sign/closed Bearer own", "/sign/open null");
  }

  private StorageAccess access(String signer, Map<String, String> more) {
    String uri = "http://127.0.0.1:" + server.getAddress().getPort();
    Map<String, String> properties = new HashMap<>(more);
    properties.putAll(
        Map.of(
            "uri",
            uri,
            "client.region",
            "us-east-1",
            "s3.endpoint",
            uri,
            "s3.path-style-access",
            "true",
            "s3.remote-signing-enabled",
            "true",
            "s3.signer.endpoint",
            "sign/" + signer));
    return new StorageAccess(properties, List.of());
  }

  private void sign(HttpExchange exchange) throws IOException {
    try (exchange) {
      signings.add(
          exchange.getRequestURI() + " " + exchange.getRequestHeaders().getFirst("Authorization"));
      JsonNode asked = Json.MAPPER.readTree(exchange.getRequestBody());
      byte[] body =
          Json.MAPPER.writeValueAsBytes(
              Map.of("uri", asked.path("uri"), "headers", asked.path("headers")));
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
