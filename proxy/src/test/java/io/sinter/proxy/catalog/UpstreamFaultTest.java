package io.sinter.proxy.catalog;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.ORDERS;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static io.sinter.proxy.catalog.Bodies.gzip;
import static io.sinter.proxy.catalog.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import com.github.tomakehurst.wiremock.http.Fault;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import io.sinter.proxy.http.ErrorBody;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpstreamFaultTest {
  private static final WireMockServer CATALOG =
      new WireMockServer(
          WireMockConfiguration.options()
              .bindAddress("127.0.0.1")
              .dynamicPort()
              .gzipDisabled(true));

  private final URI upstream = URI.create("http://127.0.0.1:" + CATALOG.port());
  private final ProxiedCatalog proxy = new ProxiedCatalog(upstream);

  @BeforeAll
  static void start() {
    CATALOG.start();
  }

  @AfterAll
  static void stop() {
    CATALOG.stop();
  }

  @AfterEach
  void reset() {
    proxy.close();
    CATALOG.resetAll();
  }

  @Test
  void silentCatalogGivesAReadTimeoutAndACommitAnUnknownOutcome() {
    answers(ok().withFixedDelay(3_000));
    CatalogPortSettings.Timeouts brief =
        new CatalogPortSettings.Timeouts(
            Duration.ofSeconds(10), Duration.ofMillis(400), Duration.ofSeconds(10));

    try (ProxiedCatalog impatient =
        new ProxiedCatalog(upstream, ProxiedCatalog.withTimeouts(brief))) {
      assertError(impatient.get(TABLE), 504, "did not answer in time");
      assertError(impatient.post(TABLE, COMMIT), 500, "did not answer in time");
      assertThat(impatient.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
    }
  }

  @Test
  void slowReplyIsWaitedFor() {
    answers(okJson(COMMIT).withChunkedDribbleDelay(4, 200));

    assertThat(proxy.get(TABLE).body()).hasToString(COMMIT);
    assertThat(proxy.post(TABLE, COMMIT).body()).hasToString(COMMIT);
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void commitCutOffAfterItArrivedIsUnknownAndIsNotSentAgain(Fault fault) {
    answers(aResponse().withFault(fault));

    assertError(proxy.post(TABLE, COMMIT), 500, "Check whether the change took effect");

    assertThat(proxy.count("commits.unknown")).isOne();
    assertThat(proxy.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
    assertThat(CATALOG.findAll(anyRequestedFor(anyUrl())))
        .map(LoggedRequest::getBodyAsString)
        .containsExactly(COMMIT);
  }

  @ParameterizedTest
  @EnumSource(names = {"EMPTY_RESPONSE", "CONNECTION_RESET_BY_PEER", "RANDOM_DATA_THEN_CLOSE"})
  void readCutOffIsTriedOnceMore(Fault fault) {
    answers(aResponse().withFault(fault));

    assertError(proxy.get(TABLE), 502, "before its reply was complete");
    CATALOG.verify(2, anyRequestedFor(anyUrl()));
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 460, 499, 500, 502, 503, 504, 520})
  void statusThatLeavesACommitOpenBecomes500(int status) {
    answers(status(status).withBody("<html>Gateway</html>"));

    for (String route :
        List.of(
            TABLE,
            "/v1/transactions/commit",
            "/v1/namespaces/a/tables",
            "/v1/namespaces/a/register",
            "/v1/namespaces/a/views/v")) {
      assertError(proxy.post(route, COMMIT), 500, "status " + status);
      CATALOG.verify(1, anyRequestedFor(urlEqualTo(route)));
    }
    assertThat(proxy.get(TABLE).status()).isEqualTo(status);
    assertThat(proxy.post(TABLE + "/metrics", "{}").status()).isEqualTo(status);
  }

  @Test
  void conflictWithTheCommitsOwnFirstPostIsNoRefusal() {
    answers(status(409).withBody(ErrorBody.of(409, "RequestInProgress", "Later.").toString()));

    assertError(proxy.post(TABLE, COMMIT), 500, "status 409");
  }

  @Test
  void status500WhoseBodyClaimsAConflictIsCorrected() {
    answers(status(500).withBody(ErrorBody.of(409, "CommitFailedException", "no").toString()));

    assertError(proxy.post(TABLE, COMMIT), 500, "status 500");
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 401, 403, 404, 409, 429, 500, 503})
  void catalogsOwnVerdictIsRelayed(int status) {
    String verdict = ErrorBody.of(status, "Own", "its own words").toString();
    answers(status(status).withHeader("Retry-After", "3").withBody(verdict));

    Reply reply = proxy.post(TABLE, COMMIT);

    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.header("Retry-After")).isEqualTo("3");
    assertThat(reply.body()).hasToString(verdict);
    assertThat(proxy.allEvents()).hasSize(status == 500 ? 1 : 0);
  }

  @Test
  void whatIsNotJsonPassesBothWays() {
    answers(ok("<html>"));

    assertThat(proxy.get("/v1/config").body()).hasToString("<html>");
    assertThat(proxy.post(TABLE, "{oops").body()).hasToString("<html>");
    assertThat(proxy.count("commits.unread")).isOne();
    assertThat(proxy.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
  }

  @Test
  void gzipPassesBothWaysAndIsStillRead() {
    Buffer request = gzip("{\"name\":\"orders\"}");
    Buffer reply = gzip("{\"overrides\":{\"uri\":\"http://catalog.example\"}}");
    answers(ok().withHeader("Content-Encoding", "gzip").withBody(reply.getBytes()));

    Reply created =
        proxy
            .call("POST", "/v1/namespaces/sales/tables", request, "Content-Encoding: gzip")
            .await();

    assertThat(created.body()).isEqualTo(reply);
    assertThat(proxy.get(TABLE, "Accept-Encoding: gzip").body()).isEqualTo(reply);
    assertThat(proxy.get("/v1/config", "Accept-Encoding: zstd, gzip").json())
        .isEqualTo(json("{'overrides':{}}"));
    assertThat(CATALOG.findAll(anyRequestedFor(urlEqualTo("/v1/config"))))
        .map(config -> config.getHeader("Accept-Encoding"))
        .containsExactly("gzip");
    assertThat(proxy.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
  }

  private static void answers(ResponseDefinitionBuilder response) {
    CATALOG.stubFor(any(anyUrl()).willReturn(response));
  }
}
