package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static io.sinter.proxy.catalog.Bodies.gzip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest extends PortFixture {
  private static final String POST =
      "POST " + TABLE + " HTTP/1.1\r\nHost: a\r\nConnection: close\r\n";

  @Test
  void requestJustUnderEachLimitPasses() {
    String body = "{\"pad\":\"" + "x".repeat((16 << 20) - 10) + "\"}";
    Reply reply =
        proxy.post(TABLE + "?" + "q".repeat(16_000), body, "Authorization: " + "t".repeat(65_000));
    assertThat(reply.status()).isEqualTo(200);
    assertThat(upstream.last().body().length()).isEqualTo(16 << 20);
    assertThat(proxy.count("commits.unread")).isZero();
  }

  @Test
  void commitOfAVeryWideSchemaIsRead() {
    Schema wide =
        new Schema(
            IntStream.rangeClosed(1, 50_000)
                .mapToObj(
                    id -> Types.NestedField.optional(id, "column_" + id, Types.StringType.get()))
                .toList());
    String body =
        "{\"updates\":[" + MetadataUpdateParser.toJson(new MetadataUpdate.AddSchema(wide)) + "]}";
    assertThat(proxy.post(TABLE, body).status()).isEqualTo(200);
    assertThat(proxy.count("commits.unread")).isZero();
  }

  @Test
  void longLineAndLargeHeadersAreRefusedWithTheLimit() {
    assertError(proxy.get("/" + "x".repeat(17_000)), 414, "16384 bytes");
    assertError(proxy.get(TABLE, "Authorization: " + "x".repeat(66_000)), 431, "65536 bytes");
    assertThat(upstream.received).isEmpty();
  }

  @Test
  void clientThatSendsAllBeforeItReadsStillGetsTheReason() throws IOException {
    String much = "x".repeat(17 << 20);
    assertRefused(proxy.raw(POST + "Content-Length: " + much.length() + "\r\n\r\n" + much), 413);
    assertRefused(
        proxy.raw(
            POST
                + "Transfer-Encoding: chunked\r\n\r\n"
                + Integer.toHexString(much.length())
                + "\r\n"
                + much
                + "\r\n0\r\n\r\n"),
        413);
    try (Socket socket = proxy.open(POST + "Authorization: " + much + "\r\n\r\n")) {
      assertThat(statusLine(socket)).isEqualTo("HTTP/1.1 431");
    }
    awaitNothingBuffered();
  }

  @Test
  void declaredLengthIsRefusedBeforeAnyOfTheBodyComes() throws IOException {
    try (Socket socket =
        proxy.open(POST + "Expect: 100-continue\r\nContent-Length: 99999999999\r\n\r\n")) {
      assertThat(statusLine(socket)).isEqualTo("HTTP/1.1 413");
    }
  }

  @Test
  void smallBodyThatTakesTooMuchToReadIsRefused() {
    assertError(
        proxy.call("POST", TABLE, gzip(" ".repeat(17 << 20)), "Content-Encoding: gzip").await(),
        413,
        "expands to more than 16777216 bytes");
    assertError(proxy.post(TABLE, "[".repeat(100_000)), 413, "nesting depth");
    assertError(
        proxy.post(TABLE, "[" + "0,".repeat(3_000_000) + "0]"), 413, "bytes of memory to read");
    assertThat(upstream.received).isEmpty();
    awaitNothingBuffered();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hello\r\n\r\n",
        POST + "Content-Length: many\r\n\r\n",
        POST + "Content-Length: -1\r\n\r\n",
        POST + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n{}",
        POST + "Bad Name: x\r\n\r\n",
        POST + "Transfer-Encoding: chunked\r\n\r\nzz\r\n{}\r\n0\r\n\r\n",
        "OPTIONS * HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
      })
  void malformedRequestIsRefusedInIcebergsShape(String request) throws IOException {
    assertRefused(proxy.raw(request), 400);
    assertThat(proxy.get(TABLE).status()).isEqualTo(200);
  }

  @Test
  void bodyThatStallsIsGivenUp() throws IOException {
    restartWith(
        ProxiedCatalog.withTimeouts(
            new CatalogPortSettings.Timeouts(
                Duration.ofSeconds(10), Duration.ofMillis(200), Duration.ofSeconds(10))));
    try (Socket socket = proxy.open(POST + "Content-Length: 9\r\n\r\n{}")) {
      assertThat(statusLine(socket)).isEqualTo("HTTP/1.1 408");
    }
    assertThat(upstream.received).isEmpty();
    awaitNothingBuffered();
  }

  @Test
  void partOfABodyIsNeverForwardedAndItsMemoryComesBack() throws IOException {
    restartWith(
        ProxiedCatalog.withLimits(
            new CatalogPortSettings.Limits(4096, 8192, 2000, 2000, 10, 64 << 20)));
    String body = "\"" + "x".repeat(700) + "\"";
    try (Socket socket = proxy.open(POST + "Content-Length: 1999\r\n\r\n" + " ".repeat(1500))) {
      await().until(() -> buffered() == 1500);
      assertError(proxy.post(TABLE, body), 500, "too many request bodies");
      assertThat(proxy.get(TABLE).status()).isEqualTo(200);
    }
    awaitNothingBuffered();
    assertThat(proxy.post(TABLE, body).status()).isEqualTo(200);
    assertThat(upstream.received).map(sent -> sent.body().toString()).containsExactly("", body);
  }

  @Test
  void commitBeyondTheLimitIsTurnedAwayUnsent() {
    restartWith(
        ProxiedCatalog.withLimits(
            new CatalogPortSettings.Limits(4096, 8192, 2000, 20_000, 1, 64 << 20)));
    Promise<HttpServerRequest> arrived = Promise.promise();
    upstream.script = arrived::complete;
    Future<Reply> first = proxy.call("POST", TABLE, Buffer.buffer(COMMIT));
    HttpServerRequest held = arrived.future().await();
    upstream.answers(200, "{}");

    assertError(proxy.post(TABLE, COMMIT), 500, "too many commits");
    held.response().end("{}");
    assertThat(first.await().status()).isEqualTo(200);
    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);
    assertThat(upstream.received).hasSize(2);
  }

  private void assertRefused(String reply, int status) {
    assertThat(reply).matches("(?s)HTTP/1.[01] " + status + " .*");
    assertThat(ErrorResponseParser.fromJson(reply.split("\r\n\r\n", 2)[1]).code())
        .isEqualTo(status);
    assertThat(upstream.received).isEmpty();
  }

  private static String statusLine(Socket socket) throws IOException {
    return new String(socket.getInputStream().readNBytes(12), UTF_8);
  }

  private void awaitNothingBuffered() {
    await().until(() -> buffered() == 0);
  }

  private double buffered() {
    return proxy.registry.get("sinter.proxy.buffered").gauge().value();
  }
}
