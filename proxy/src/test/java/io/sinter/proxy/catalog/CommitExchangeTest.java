package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.ORDERS;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static io.sinter.proxy.catalog.Bodies.gzip;
import static io.sinter.proxy.catalog.Bodies.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.proxy.catalog.ScriptedCatalog.Received;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitExchangeTest extends PortFixture {
  private static final String TRANSACTION = "/v1/p/transactions/commit";
  private static final String TWO_TABLES =
      json("{'extra':1,'table-changes':[{'identifier':{'namespace':['a','b c'],'name':'x/y'},'updates':[]},"
              + "{'identifier':{'namespace':['sales'],'name':'orders'},'updates':[]}]}")
          .toString();

  private final List<CommitExchange> seen = new CopyOnWriteArrayList<>();

  @Test
  void handlerSeesEachTablesPartWithWhatItDoesNotKnow() {
    record();
    proxy.call("POST", TABLE, gzip(COMMIT), "Content-Encoding: gzip").await();
    proxy.post(TRANSACTION, TWO_TABLES);
    proxy.post("/v1/namespaces/sales/views/v", COMMIT);
    proxy.post("/v1/namespaces/sales/tables", "{\"name\":\"t\"}");

    assertThat(seen).map(CommitExchange::isTransaction).containsExactly(false, true);
    assertThat(seen.get(0).commits())
        .containsExactly(new CommitRequest(ORDERS, (ObjectNode) json(COMMIT)));
    assertThat(seen.get(1).commits())
        .map(CommitRequest::table)
        .containsExactly(TableIdentifier.of("a", "b c", "x/y"), ORDERS);
  }

  @Test
  void forwardSendsTheOriginalBytesOnce() {
    proxy.handler =
        commit -> {
          commit.commits().get(0).json().removeAll();
          commit.forward();
          return commit.forward();
        };
    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);
    assertThat(upstream.received).map(sent -> sent.body().toString()).containsExactly(COMMIT);
  }

  @Test
  void changedCommitGoesWithTheClientsCredentialsAndAFreshKey() {
    upstream.script =
        request ->
            request.response().setStatusCode(upstream.received.size() == 1 ? 409 : 200).end("{}");
    proxy.handler =
        commit -> {
          commit.forward();
          commit.commits().get(0).json().put("extra", 2);
          return commit.send(commit.commits());
        };
    Reply reply =
        proxy
            .call(
                "POST",
                TABLE + "?q",
                gzip(COMMIT),
                "Content-Encoding: gzip",
                "Authorization: Bearer own",
                "Idempotency-Key: first")
            .await();

    assertThat(reply.status()).isEqualTo(200);
    Received second = upstream.last();
    assertThat(second.uri()).isEqualTo("/api" + TABLE + "?q");
    assertThat(json(second.body().toString())).isEqualTo(json(COMMIT.replace("1.10", "2")));
    assertThat(second.headers().get("Content-Encoding")).isNull();
    assertThat(second.headers().get("Authorization")).isEqualTo("Bearer own");
    assertThat(second.headers().getAll("Idempotency-Key"))
        .map(key -> UUID.fromString(key).version())
        .containsExactly(7);
    assertThat(proxy.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
  }

  @Test
  void changedTransactionKeepsUnknownFieldsAndGainsNoKey() {
    proxy.handler = commit -> commit.send(commit.commits());
    proxy.post(TRANSACTION, TWO_TABLES);
    assertThat(json(upstream.last().body().toString())).isEqualTo(json(TWO_TABLES));
    assertThat(upstream.last().headers().get("Idempotency-Key")).isNull();
  }

  @Test
  void loadUsesTheClientsIdentityAndPrefixAndAsksForNoCredentials() {
    configure("/v1/config", "{'overrides':{'prefix':'p','namespace-separator':'%2E'}}");
    proxy.handler = commit -> commit.load(commit.commits().get(0).table());
    proxy.post(
        TRANSACTION,
        TWO_TABLES,
        "Authorization: Bearer own",
        "Polaris-Realm: r",
        "Idempotency-Key: k",
        "If-None-Match: \"1\"",
        "X-Iceberg-Access-Delegation: vended-credentials");

    Received load = upstream.last();
    assertThat(load.method() + " " + load.uri())
        .isEqualTo("GET /api/v1/p/namespaces/a%2Eb%20c/tables/x%2Fy?snapshots=all");
    assertThat(load.headers().names())
        .containsExactlyInAnyOrder("host", "Authorization", "Polaris-Realm");
    assertThat(proxy.count("handler.failures")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "X-Other: none,vended-credentials",
    "X-Iceberg-Access-Delegation: remote-signing,remote-signing"
  })
  void loadThatIsRefusedWithoutDelegationAsksForIt(String clientsHeader, String asked) {
    upstream.script =
        request ->
            request
                .response()
                .setStatusCode(
                    request.headers().contains("X-Iceberg-Access-Delegation") ? 200 : 400)
                .end("{'metadata':{},'config':{'key':'secret'}}".replace('\'', '"'));
    proxy.handler = commit -> commit.successResponse(commit.load(ORDERS));

    assertThat(proxy.post(TABLE, COMMIT, clientsHeader).json()).isEqualTo(json("{'metadata':{}}"));
    assertThat(upstream.received)
        .map(load -> load.headers().get("X-Iceberg-Access-Delegation"))
        .containsExactly(null, asked);
  }

  @ParameterizedTest
  @CsvSource({
    "429,3,200,4",
    "503,3,200,4",
    "502,2,200,3",
    "502,3,502,3",
    "400,3,400,2",
    "403,1,403,1"
  })
  void loadIsRepeatedWhileThatMayHelp(int status, int times, int answered, int loads) {
    upstream.script =
        request ->
            request.response().setStatusCode(upstream.received.size() > times ? 200 : status).end();
    proxy.handler = commit -> Reply.json(200, IntNode.valueOf(commit.load(ORDERS).status()));

    assertThat(proxy.post(TABLE, COMMIT).json().asInt()).isEqualTo(answered);
    assertThat(upstream.received).hasSize(loads);
  }

  @Test
  void loadWithLittleTimeCutsALongRetryAfterShortAndThenGivesUp() {
    upstream.script =
        request -> request.response().setStatusCode(429).putHeader("Retry-After", "3600").end();
    proxy.handler = commit -> commit.load(ORDERS, Duration.ofMillis(100));

    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(429);
    assertThat(upstream.received).hasSize(5);
  }

  @ParameterizedTest
  @CsvSource({"429,X-Other,2", "503,Retry-After,2", "503,X-Other,1", "409,Retry-After,1"})
  void commitIsSentAgainOnlyIfTheCatalogInvitesThat(int status, String header, int sendings) {
    upstream.script =
        request ->
            request
                .response()
                .setStatusCode(upstream.received.size() == 1 ? status : 200)
                .putHeader(header, "0")
                .end("{}");
    proxy.handler =
        commit -> {
          Reply first = commit.send(commit.commits());
          return commit.awaitRetry(first) ? commit.send(commit.commits()) : first;
        };

    proxy.post(TABLE, COMMIT);

    assertThat(upstream.received).hasSize(sendings);
  }

  @Test
  void senderOutlastsItsTokenAndTellsPrincipalsAndProgramsApart() {
    record();
    Stream.of(
            "Authorization: Bearer one",
            "Authorization: Bearer two",
            "Authorization: Bearer not.a!.token",
            webToken("{'sub':'etl','jti':1}"),
            webToken("{'sub':'etl','jti':2}"),
            webToken("{'sub':'analyst','jti':3}"),
            "User-Agent: duckdb/1.5")
        .forEach(header -> proxy.post(TABLE, COMMIT, header));

    List<String> senders = seen.stream().map(CommitExchange::sender).toList();
    assertThat(senders).allMatch(sender -> sender.matches("[0-9a-f]{64}"));
    assertThat(senders).map(senders::indexOf).containsExactly(0, 0, 0, 3, 3, 5, 6);
  }

  private static String webToken(String claims) {
    byte[] json = json(claims).toString().getBytes(UTF_8);
    return "Authorization: Bearer e30.%s.c2ln"
        .formatted(Base64.getUrlEncoder().withoutPadding().encodeToString(json));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failingHandlerLeavesTheCommitSentOnceAndItsReplyIntact(boolean afterSending) {
    upstream.answers(200, "own reply");
    proxy.handler =
        commit -> {
          if (afterSending) {
            commit.send(commit.commits());
          }
          throw new AssertionError();
        };
    assertThat(proxy.post(TABLE, COMMIT).body()).hasToString("own reply");
    assertThat(upstream.received).hasSize(1);
    assertThat(proxy.count("handler.failures")).isOne();
  }

  @Test
  void handlerCannotMakeAClientPostAgain() {
    proxy.handler = commit -> Reply.error(503, "Busy", "later");
    assertError(proxy.post(TABLE, COMMIT), 500, "status 503");
  }

  @Test
  void replacedReplyLosesTheHeadersOfTheOldBody() {
    upstream.script =
        request ->
            request
                .response()
                .putHeader("ETag", "old")
                .putHeader("X-Own", "kept")
                .putHeader("Content-Encoding", "gzip")
                .end(gzip("{\"v\":1}"));
    proxy.handler = commit -> commit.forward().withJson(json("{'v':2}"));
    Reply reply = proxy.post(TABLE, COMMIT);
    assertThat(reply.body()).hasToString("{\"v\":2}");
    assertThat(Stream.of("ETag", "Content-Encoding", "X-Own").map(reply::header))
        .containsExactly(null, null, "kept");
  }

  @Test
  void blockedHandlersHoldUpNeitherReadsNorOtherTables() {
    CompletableFuture<Void> released = new CompletableFuture<>();
    proxy.handler =
        commit -> {
          if (commit.commits().get(0).table().equals(ORDERS)) {
            seen.add(commit);
            released.join();
          }
          return commit.forward();
        };
    List<Future<Reply>> held =
        Stream.generate(() -> proxy.call("POST", TABLE, Buffer.buffer(COMMIT))).limit(50).toList();
    await().until(() -> seen.size() == held.size());

    assertThat(proxy.get(TABLE).status()).isEqualTo(200);
    assertThat(proxy.post(TABLE + "2", COMMIT).status()).isEqualTo(200);
    released.complete(null);
    assertThat(held).allMatch(commit -> commit.await().ok());
  }

  @Test
  void commitWhoseClientLeavesIsStillFinishedAndObserved() throws IOException {
    Promise<HttpServerRequest> arrived = Promise.promise();
    upstream.script = arrived::complete;
    try (Socket socket =
        proxy.open("POST " + TABLE + " HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n{}")) {
      arrived.future().await();
    }
    arrived.future().await().response().end("{}");
    assertThat(proxy.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
  }

  private void record() {
    proxy.handler =
        commit -> {
          seen.add(commit);
          return commit.forward();
        };
  }
}
