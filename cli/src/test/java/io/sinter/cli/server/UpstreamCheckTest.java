package io.sinter.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.sinter.cluster.catalog.CatalogSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamCheckTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true  | 200 | {"defaults": {}, "overrides": {}}
      true  | 401 | Sign in
      true  | 403 | {"message": "Missing Authentication Token"}
      true  | 400 | {"error": {"message": "Please specify a warehouse", "code": 400}}
      true  | 408 | Too slow
      true  | 419 | Sign in again
      true  | 429 | Slow down
      true  | 503 | <html>No healthy upstream</html>
      false | 200 | <html>Welcome</html>
      false | 200 | {"status": "ok"}
      false | 400 | Unable to process (code: 429, type: X)
      false | 302 | Moved
      false | 404 | <html>Not found</html>
      false | 404 | {"error": {"message": "No such route", "code": 404}}
      """)
  void tellsACatalogFromAnythingElse(boolean accepted, int status, String body) throws IOException {
    HttpServer upstream =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    upstream.createContext(
        "/base/v1/config",
        exchange -> {
          exchange.sendResponseHeaders(status, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    upstream.start();
    try {
      CatalogSettings catalog =
          CatalogSettings.of(
              "default",
              URI.create("http://127.0.0.1:" + upstream.getAddress().getPort() + "/base"));
      if (accepted) {
        assertThatCode(() -> UpstreamCheck.requireRestCatalog(catalog)).doesNotThrowAnyException();
      } else {
        assertThatThrownBy(() -> UpstreamCheck.requireRestCatalog(catalog))
            .hasMessageContaining("with " + status);
      }
    } finally {
      upstream.stop(0);
    }
  }

  @Test
  void httpsUriOfAPortWithoutTlsIsRejected() throws IOException {
    try (ServerSocket plain = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Thread(() -> answerInPlainHttp(plain)).start();
      CatalogSettings catalog =
          CatalogSettings.of("default", URI.create("https://127.0.0.1:" + plain.getLocalPort()));

      assertThatThrownBy(() -> UpstreamCheck.requireRestCatalog(catalog))
          .hasMessageContaining("TLS fails");
    }
  }

  private static void answerInPlainHttp(ServerSocket server) {
    try (Socket caller = server.accept()) {
      caller.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
      caller.getInputStream().readAllBytes();
    } catch (IOException e) {
      // The caller has hung up.
    }
  }
}
