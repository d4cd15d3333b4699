package io.sinter.proxy.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/** The client here is the SDK's newer signer, which Sinter does not use. */
class SigV4CheckTest extends PortFixture {
  private static final ClientKeys KEYS =
      new ClientKeys("us-east-1", "glue", Map.of("ENGINE", "secret-1", "OTHER", "secret-2"));

  private final class Request {
    String method = "POST";
    String base = proxy.uri().toString();
    String target = "/v1/namespaces/a%20b/tables/t?x=1+2&y=";
    String body = "{}";
    String id = "ENGINE";
    String secret = "secret-1";
    String service = "glue";
    Duration age = Duration.ofMinutes(4);
    final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Request sign() {
      SdkHttpRequest request =
          SdkHttpRequest.builder()
              .method(SdkHttpMethod.fromValue(method))
              .uri(URI.create(base + target))
              .putHeader("X-Project", "sales")
              .build();
      AwsV4HttpSigner.create()
          .sign(
              signing ->
                  signing
                      .identity(AwsCredentialsIdentity.create(id, secret))
                      .request(request)
                      .payload(ContentStreamProvider.fromUtf8String(body))
                      .putProperty(AwsV4HttpSigner.REGION_NAME, "us-east-1")
                      .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                      .putProperty(
                          HttpSigner.SIGNING_CLOCK, Clock.offset(Clock.systemUTC(), age.negated())))
          .request()
          .forEachHeader((name, values) -> headers.put(name, values.get(0)));
      return this;
    }

    Reply send(String... more) {
      Stream<String> own =
          headers.entrySet().stream().map(header -> header.getKey() + ": " + header.getValue());
      String[] all = Stream.concat(own, Stream.of(more)).toArray(String[]::new);
      return proxy.call(method, target, Buffer.buffer(body), all).await();
    }
  }

  @BeforeEach
  void configureKeys() {
    proxy.port.setSigningKeys(CatalogPort.DEFAULT_CATALOG, KEYS);
  }

  @Test
  void genuineRequestIsSignedAgainWithItsOwnKeyAndItsOwnHeaders() {
    Request request = new Request().sign();

    assertThat(request.send("X-Unsigned: added").status()).isEqualTo(200);

    assertThat(upstream.last().headers().get("Host")).isEqualTo(upstream.uri("").getAuthority());
    assertThat(upstream.last().headers().getAll("Authorization"))
        .singleElement()
        .asString()
        .isNotEqualTo(request.headers.get("Authorization"))
        .contains("Credential=ENGINE/", "=host;x-amz-content-sha256;x-amz-date;x-project,");
  }

  @Test
  void writerIsKnownByItsKeyAndNotByItsSignature() {
    List<String> senders = new CopyOnWriteArrayList<>();
    proxy.handler =
        commit -> {
          senders.add(commit.identity().sender());
          return commit.forward();
        };
    Request later = new Request();
    later.age = Duration.ZERO;
    Request other = new Request();
    other.id = "OTHER";
    other.secret = "secret-2";

    Stream.of(new Request(), later, other).forEach(request -> request.sign().send());

    assertThat(senders.get(0)).isEqualTo(senders.get(1)).isNotEqualTo(senders.get(2));
  }

  static Stream<Arguments> alterations() {
    return Stream.of(
        change("does not match", request -> request.body = "{ }"),
        change("does not match", request -> request.method = "DELETE"),
        change("does not match", request -> request.target = request.target.replace("/t?", "/u?")),
        change("does not match", request -> request.target = "/catalogs/default" + request.target),
        change("does not match", request -> request.target += "&purgeRequested=true"),
        change("does not match", request -> request.headers.put("X-Project", "payroll")),
        change("does not match", request -> request.headers.remove("X-Project")),
        change("does not match", request -> request.headers.put("Host", "localhost")),
        change("does not match", request -> replace(request, "ENGINE", "OTHER")),
        change("does not match", request -> replace(request, "host;", "")),
        change("not one of", request -> replace(request, "HMAC", "ECDSA-P256")),
        change("empty segment", request -> request.target = "/x/.." + request.target),
        change("without a name", request -> request.target += "&=1"),
        change("query cannot be read", request -> request.target += "&z=%zz"),
        change("exactly one", request -> request.headers.remove("X-Amz-Date")),
        change("cannot be read", request -> request.headers.put("X-Amz-Date", "now")));
  }

  @ParameterizedTest
  @MethodSource("alterations")
  void requestThatWasAlteredIsRefused(String cause, Consumer<Request> alteration) {
    Request request = new Request().sign();
    alteration.accept(request);

    assertRefused(request.send(), cause);
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        change("does not match", request -> request.secret = "secret-2"),
        change("does not match", request -> request.id = "STRANGER"),
        change("the service glue", request -> request.service = "s3"),
        change("5 minutes", request -> request.age = Duration.ofMinutes(6)),
        change("5 minutes", request -> request.age = Duration.ofMinutes(-9)));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void wrongSignatureIsRefusedOnEveryKindOfRoute(String cause, Consumer<Request> mistake) {
    for (String route :
        new String[] {
          "GET /v1/config", "GET /v1/namespaces", "POST /x", "POST /v1/tables/rename"
        }) {
      Request request = new Request();
      request.method = route.split(" ")[0];
      request.target = route.split(" ")[1];
      request.body = request.method.equals("GET") ? "" : "{}";
      mistake.accept(request);

      assertRefused(request.sign().send(), cause);
    }
  }

  @Test
  void signedHeaderCannotBeDroppedByNamingItInConnection() throws IOException {
    Request request = new Request();
    request.method = "GET";
    request.body = "";
    StringBuilder text = new StringBuilder("GET " + request.target + " HTTP/1.1\r\n");
    request.sign().headers.forEach((name, value) -> text.append(name + ": " + value + "\r\n"));

    assertThat(proxy.raw(text + "Connection: close\r\nConnection: X-Project\r\n\r\n"))
        .contains("403", "names a signed header");
    assertThat(upstream.received).isEmpty();
  }

  @Test
  void secondAuthorizationIsRefused() {
    assertRefused(new Request().sign().send("Authorization: Bearer more"), "exactly one");
  }

  @Test
  void requestWithoutASignatureGetsNone() {
    proxy.post("/v1/namespaces/a/tables/t", "{}");
    proxy.get("/v1/namespaces", "Authorization: Bearer own");

    assertThat(upstream.received)
        .map(sent -> sent.headers().get("Authorization"))
        .containsExactly(null, "Bearer own");
  }

  @Test
  void keysOfOneCatalogSignNothingForAnother() {
    proxy.port.mount("other", upstream.uri("/other"), null, event -> {}, CommitExchange::forward);
    Request request = new Request();
    request.target = "/catalogs/other" + request.target;

    request.sign().send();

    assertThat(upstream.last().headers().get("Authorization"))
        .isEqualTo(request.headers.get("Authorization"));
  }

  @Test
  void publicUrlIsTheOnlyAddressThatAClientMaySignFor() {
    restartWith(ProxiedCatalog.withPublicUrl(URI.create("https://lake.example:443/sinter/")));
    configureKeys();
    assertRefused(new Request().sign().send(), "signed for https://lake.example");

    Request request = new Request();
    request.base = "https://lake.example/sinter";
    request.sign().headers.remove("Host");
    assertThat(request.send().status()).isEqualTo(200);
  }

  private static Arguments change(String cause, Consumer<Request> change) {
    return Arguments.of(cause, change);
  }

  private static void replace(Request request, String part, String other) {
    request.headers.compute("Authorization", (name, value) -> value.replace(part, other));
  }

  private void assertRefused(Reply reply, String cause) {
    Bodies.assertError(reply, 403, cause);
    assertThat(reply.body().toString()).doesNotContain("secret-", "ENGINE", "Signature=");
    assertThat(upstream.received).isEmpty();
  }
}
