package io.sinter.cluster.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.CatalogAnswer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sinter's client against a server whose error bodies contradict their statuses. */
class CatalogAnswerTest {
  private HttpServer server;
  private volatile int status;
  private volatile String body;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      400 | 400 | Forbidden (code: 403, type: X)  | BAD_REQUEST     | BadRequestException
      401 | 401 | (code: 429, type: X)            | UNAUTHENTICATED | NotAuthorizedException
      403 | 403 | (code: 429, type: X)            | FORBIDDEN       | ForbiddenException
      405 | 405 | Try again                       | NOT_ALLOWED     | RESTException
      406 | 406 | Try again                       | UNSUPPORTED     | RESTException
      422 | 422 | Try again                       | NOT_ALLOWED     | RESTException
      501 | 501 | Try again                       | UNSUPPORTED     | UnsupportedOperationException
      409 | 409 | Unable to process (code: 405,   | OTHER           | CommitFailedException
      500 | 500 | (code: 429, type: X)            | OTHER           | CommitStateUnknownException
      400 | 400 | The table invalid_client is odd | BAD_REQUEST     | BadRequestException
      500 | 405 | No                              | OTHER           | RESTException
      500 | 403 | No                              | OTHER           | ForbiddenException
      403 | 7   | No                              | FORBIDDEN       | RESTException
      429 | 400 | No                              | THROTTLED       | BadRequestException
      """)
  void statusDecidesAndIcebergKeepsItsExceptionType(
      int status, int code, String message, CatalogAnswer expected, String type)
      throws IOException {
    this.status = status;
    this.body =
        "{\"error\": {\"code\": %d, \"type\": \"X\", \"message\": \"%s\"}}"
            .formatted(code, message);

    Throwable failure = commit();

    assertThat(CatalogAnswer.of(failure)).isEqualTo(expected);
    assertThat(failure.getClass().getSimpleName()).isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource({"''", "<html>Try again</html>"})
  void answerWithoutAnIcebergErrorHasItsStatusToo(String body) throws IOException {
    this.status = 405;
    this.body = body;

    assertThat(CatalogAnswer.of(commit())).isEqualTo(CatalogAnswer.NOT_ALLOWED);
  }

  @ParameterizedTest
  @CsvSource({
    "400, invalid_grant, UNAUTHENTICATED",
    "400, invalid_request, BAD_REQUEST",
    "403, access_denied, FORBIDDEN",
    "500, server_error, OTHER"
  })
  void failedSignInIsClassifiedThroughTheExceptionThatWrapsIt(
      int status, String error, CatalogAnswer expected) {
    this.status = status;
    this.body =
        "{\"error\": \"%s\", \"error_description\": \"Not invalid_client\"}".formatted(error);
    PolicyLayer none = new PolicyLayer("the test", Map.of());
    try (Catalogs catalogs = new Catalogs(none)) {
      catalogs.add(
          new CatalogSettings("lake", uri(), Map.of("credential", "sinter:its-secret"), none),
          properties -> {});

      assertThat(CatalogAnswer.of(catchThrowable(() -> catalogs.client("lake"))))
          .isEqualTo(expected);
    }
  }

  @Test
  void withoutAStatusOnlyTheFailuresOwnTypeCounts() {
    Map.of(
            new BadRequestException("No."), CatalogAnswer.BAD_REQUEST,
            new IllegalArgumentException("No."), CatalogAnswer.BAD_REQUEST,
            new NotAuthorizedException("No."), CatalogAnswer.UNAUTHENTICATED,
            new ForbiddenException("No."), CatalogAnswer.FORBIDDEN,
            new UnsupportedOperationException("No."), CatalogAnswer.UNSUPPORTED,
            new RESTException("Unable to process (code: 405, type: X): No."), CatalogAnswer.OTHER,
            // The reply to a commit that succeeded can be unreadable.
            new RESTException(new IllegalArgumentException(), "Cannot parse"), CatalogAnswer.OTHER)
        .forEach((failure, expected) -> assertThat(CatalogAnswer.of(failure)).isEqualTo(expected));
  }

  private Throwable commit() throws IOException {
    // Iceberg's client repeats a 429, by default for half a minute.
    Map<String, String> properties =
        Map.of("uri", uri().toString(), "rest.client.max-retries", "1");
    try (RESTClient client = TokenRenewal.client(properties, new MetadataReader(64 << 20))) {
      return catchThrowable(
          () ->
              client
                  .withAuthSession(AuthSession.EMPTY)
                  .post(
                      "v1/commit",
                      CreateNamespaceRequest.builder().withNamespace(Namespace.of("any")).build(),
                      LoadTableResponse.class,
                      Map.of(),
                      ErrorHandlers.tableCommitHandler()));
    }
  }

  private URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      byte[] bytes = body.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
