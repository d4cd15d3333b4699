package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.ORDERS;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardingTest extends PortFixture {
  @ParameterizedTest
  @CsvSource({
    "GET, /v1/namespaces/a%2Eb/tables/x+y%20z?snapshots=refs&a=%2f&a",
    "GET, /v1//namespaces/../x/./%zz",
    "POST, /v1/main%7Cwh/namespaces/a%1Fb/tables/c%2Fd",
    "POST, /v1/namespaces/%zz/tables/t",
    "PATCH, /management/anything?",
    "PROPFIND, /",
    "DELETE, /v1/namespaces/a/tables/t?purgeRequested=true"
  })
  void methodUriAndBodyArriveAsSent(String method, String uri) {
    Reply reply = proxy.call(method, uri, Buffer.buffer(COMMIT)).await();

    assertThat(reply.status()).isEqualTo(200);
    assertThat(upstream.last().method()).isEqualTo(method);
    assertThat(upstream.last().uri()).isEqualTo("/api" + uri);
    assertThat(upstream.last().body()).hasToString(COMMIT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  void clientsHeadersArriveAndNoneIsAdded(String method) {
    proxy
        .call(
            method,
            TABLE,
            Buffer.buffer(COMMIT),
            "Authorization: Bearer own",
            "Polaris-Realm: a",
            "Polaris-Realm: b",
            "Idempotency-Key: k",
            "Proxy-Authorization: Basic x",
            "X-Forwarded-Host: claimed",
            "x-forwarded-prefix: /p",
            "Forwarded: for=x")
        .await();

    MultiMap headers = upstream.last().headers();
    assertThat(headers.names())
        .map(name -> name.toLowerCase(Locale.ROOT))
        .containsExactlyInAnyOrder(
            "host", "content-length", "authorization", "polaris-realm", "idempotency-key");
    assertThat(headers.get("Host")).isEqualTo(upstream.uri("").getAuthority());
    assertThat(headers.get("Authorization")).isEqualTo("Bearer own");
    assertThat(headers.get("Idempotency-Key")).isEqualTo("k");
    assertThat(headers.getAll("Polaris-Realm")).containsExactly("a", "b");
  }

  @Test
  void headerThatIsNamedForOneConnectionStopsThere() throws IOException {
    proxy.raw(
        "GET /v1/x HTTP/1.1\r\nHost: a\r\nConnection: x-hop\r\nX-Hop: 1\r\nConnection: close\r\n\r\n");
    assertThat(upstream.last().headers().names()).containsExactly("host");
  }

  @Test
  void trustedForwardersHeadersAreCompleted() {
    restartTrusting("127.0.0.0/8");

    proxy.get("/api" + TABLE, "X-Forwarded-Host: lake.example", "X-Forwarded-For: 192.0.2.7");

    MultiMap headers = upstream.last().headers();
    assertThat(upstream.last().uri()).isEqualTo("/api" + TABLE);
    assertThat(
            Stream.of("Host", "Proto", "Port", "For")
                .map(name -> headers.get("X-Forwarded-" + name)))
        .containsExactly("lake.example", "http", "80", "192.0.2.7, 127.0.0.1");
  }

  @Test
  void senderOutsideTheTrustedRangeIsNotBelieved() {
    restartTrusting("192.0.2.0/24");

    proxy.get(TABLE, "X-Forwarded-Host: lake.example");

    assertThat(upstream.last().headers().names()).noneMatch(TrustedForwarders::isForwardingHeader);
  }

  @Test
  void everyLoadGoesUpstreamAndEtagsAreRelayed() {
    upstream.script =
        request -> {
          HttpServerResponse response = request.response().putHeader("ETag", "\"1\"");
          boolean known = "\"1\"".equals(request.getHeader("If-None-Match"));
          response
              .setStatusCode(known ? 304 : 200)
              .end(known ? "" : "load " + upstream.received.size());
        };

    assertThat(proxy.get(TABLE).body()).hasToString("load 1");
    assertThat(proxy.get(TABLE).body()).hasToString("load 2");
    Reply unchanged = proxy.get(TABLE, "If-None-Match: \"1\"");
    assertThat(unchanged.status()).isEqualTo(304);
    assertThat(unchanged.header("ETag")).isEqualTo("\"1\"");
  }

  @Test
  void headKeepsTheLengthAndHasNoBody() throws IOException {
    upstream.script = request -> request.response().putHeader("content-length", "42").end();

    assertThat(proxy.raw("HEAD " + TABLE + " HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"))
        .contains("content-length: 42")
        .endsWith("\r\n\r\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void replyLargerThanAnyLimitPassesWhole(boolean chunked) {
    byte[] bytes = new byte[20 << 20];
    new Random(1).nextBytes(bytes);
    upstream.script = request -> request.response().setChunked(chunked).end(Buffer.buffer(bytes));

    assertThat(Arrays.mismatch(proxy.get(TABLE).body().getBytes(), bytes)).isEqualTo(-1);
  }

  @Test
  void replyStreamsAndAClientThatLeavesFreesTheCatalog() throws IOException {
    AtomicBoolean freed = new AtomicBoolean();
    upstream.script =
        request ->
            request
                .response()
                .closeHandler(closed -> freed.set(true))
                .setChunked(true)
                .write("start\n");

    try (Socket socket = proxy.open("GET /v1/x HTTP/1.1\r\nHost: a\r\n\r\n")) {
      BufferedReader reply =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      assertThat(reply.lines().anyMatch("start"::equals)).isTrue();
    }

    await().untilTrue(freed);
    assertThat(proxy.count("upstream.failures")).isZero();
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrder() throws IOException {
    upstream.script =
        request ->
            request.response().end("<" + request.method() + " " + upstream.last().body() + ">");

    String replies =
        proxy.raw(
            "GET /v1/x HTTP/1.1\r\nHost: a\r\n\r\n"
                + "POST "
                + TABLE
                + " HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n"
                + "PUT /x HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\nExpect: 100-continue\r\nConnection: close\r\n\r\nhi");

    assertThat(replies).containsSubsequence("<GET >", "<POST {}>", "100 Continue", "<PUT hi>");
  }

  @Test
  void commitPassesWhileManyReadsAreStuck() {
    List<HttpServerRequest> stuck = new CopyOnWriteArrayList<>();
    upstream.script = stuck::add;
    List<Future<Reply>> reads =
        Stream.generate(() -> proxy.call("GET", TABLE, Buffer.buffer())).limit(100).toList();
    await().until(() -> stuck.size() == reads.size());
    upstream.answers(200, "{}");

    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);

    stuck.forEach(request -> request.response().end());
    assertThat(reads).allMatch(read -> read.await().ok());
  }

  @Test
  void catalogsAreMountedAndUnmountedByName() {
    proxy.port.mount("east", upstream.uri("/east/"), null, event -> {}, CommitExchange::forward);

    proxy.post("/catalogs/east" + TABLE, COMMIT);
    proxy.get("/catalogs/default" + TABLE);
    proxy.port.unmount("east");

    assertError(proxy.get("/catalogs/east" + TABLE), 404, "no catalog named \"east\"");
    assertThat(upstream.received)
        .extracting(ScriptedCatalog.Received::uri)
        .containsExactly("/east" + TABLE, "/api" + TABLE);
    assertThat(proxy.allEvents()).isEmpty();
  }

  @Test
  void portWithNoCatalogYetNeverSaysThatATableIsGone() {
    proxy.port.unmount(CatalogPort.DEFAULT_CATALOG);

    assertError(proxy.get(TABLE), 503, "no catalog yet");
    assertError(proxy.post(TABLE, COMMIT), 500, "no catalog yet");
  }

  @Test
  void closingWaitsForACommitInProgress() {
    Promise<HttpServerRequest> arrived = Promise.promise();
    upstream.script = arrived::complete;
    Future<Reply> commit = proxy.call("POST", TABLE, Buffer.buffer(COMMIT));
    HttpServerRequest held = arrived.future().await();
    upstream.answers(200, "{}");

    CompletableFuture<Void> closing = CompletableFuture.runAsync(proxy::close);
    await().until(() -> proxy.call("GET", TABLE, Buffer.buffer()).otherwiseEmpty().await() == null);
    held.response().end("{}");

    assertThat(commit.await().status()).isEqualTo(200);
    closing.join();
    assertThat(proxy.events).containsExactly(new CatalogEvent.Changed(ORDERS));
  }
}
