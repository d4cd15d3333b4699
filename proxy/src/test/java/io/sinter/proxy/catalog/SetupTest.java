package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetupTest extends PortFixture {
  @Test
  void busyPortIsExplainedInOneLine() {
    int busy = upstream.uri("").getPort();
    assertThatThrownBy(
            () ->
                CatalogPort.start(
                    ProxiedCatalog.VERTX,
                    CatalogPortSettings.of("127.0.0.1", busy),
                    null,
                    proxy.registry))
        .hasMessageContainingAll("catalog port", "127.0.0.1:" + busy, "choose another port")
        .hasMessageNotContaining("\n");
  }

  @Test
  void settingThatCannotWorkIsNamed() {
    assertThatThrownBy(() -> CatalogPortSettings.of("127.0.0.1", 70_000))
        .hasMessageContaining("70000");
    assertThatThrownBy(
            () ->
                new ProxiedCatalog(
                    upstream.uri(""),
                    ProxiedCatalog.withTrustedForwarders(List.of("127.0.0.1/99"))))
        .hasMessageContaining("127.0.0.1/99");
    assertThatThrownBy(() -> ProxiedCatalog.withPublicUrl(URI.create("lake.example")))
        .hasMessageContaining("public URL");
    assertThatThrownBy(() -> new CatalogPortSettings.Limits(1, 1, 0, 1, 1, 1))
        .hasMessageContaining("body");
    assertThatThrownBy(
            () ->
                new CatalogPortSettings.Timeouts(
                    Duration.ofSeconds(1), Duration.ZERO, Duration.ZERO))
        .hasMessageContaining("reply");
    assertThatThrownBy(
            () ->
                proxy.port.mount(
                    "a/b", upstream.uri(""), null, event -> {}, CommitExchange::forward))
        .hasMessageContaining("\"a/b\"");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:8181, not an HTTP URL",
    "thrift://127.0.0.1:9083, not an HTTP URL",
    "http://me:hunter2@127.0.0.1, contains a user",
    "http://127.0.0.1/?token=hunter2, a query",
    "http://127.0.0.1:99999, host or port",
    "http://127.0.0.1/api/v1/config, ends in /v1/config"
  })
  void wrongUpstreamIsExplainedWithoutBeingQuoted(URI url, String reason) {
    assertThatThrownBy(
            () -> proxy.port.mount("east", url, null, event -> {}, CommitExchange::forward))
        .hasMessageContainingAll("catalog east", reason)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void portCannotBeItsOwnUpstream() {
    assertThatThrownBy(
            () -> proxy.port.mount("east", proxy.uri(), null, event -> {}, CommitExchange::forward))
        .hasMessageContaining("own catalog port");
  }

  @Test
  void upstreamThatIsDownIsReportedUntilItIsBack() {
    int port = upstream.uri("").getPort();
    upstream.close();
    assertError(proxy.get(TABLE), 502, "Catalog default cannot be reached");
    assertError(proxy.post(TABLE, COMMIT), 500, "Catalog default cannot be reached");
    assertThat(proxy.count("commits.unknown")).isOne();

    try (ScriptedCatalog back = new ScriptedCatalog(port)) {
      assertThat(proxy.get(TABLE).status()).isEqualTo(200);
      assertThat(back.received).hasSize(1);
    }
  }

  @Test
  void upstreamWithAnUntrustedCertificateIsSentNothing() {
    WireMockServer selfSigned =
        new WireMockServer(
            WireMockConfiguration.options()
                .bindAddress("127.0.0.1")
                .httpDisabled(true)
                .dynamicHttpsPort());
    selfSigned.start();
    try (ProxiedCatalog secure =
        new ProxiedCatalog(URI.create("https://127.0.0.1:" + selfSigned.httpsPort()))) {
      assertError(secure.get(TABLE, "Authorization: Bearer own"), 502, "TLS handshake");
      assertThat(selfSigned.getAllServeEvents()).isEmpty();
    } finally {
      selfSigned.stop();
    }
  }

  @Test
  void requestsAreCountedByCatalogRouteAndStatusClass() {
    proxy.get(TABLE);
    upstream.answers(409, "{}");
    proxy.post(TABLE, COMMIT);
    await()
        .untilAsserted(
            () ->
                assertThat(
                        proxy
                            .registry
                            .get("sinter.proxy.requests")
                            .tag("catalog", "default")
                            .timers())
                    .map(
                        timer ->
                            timer.getId().getTag("route")
                                + " "
                                + timer.getId().getTag("status")
                                + " "
                                + timer.count())
                    .containsExactlyInAnyOrder("read 2xx 1", "commit 4xx 1"));
  }
}
