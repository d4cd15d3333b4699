package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real SDK before a server with answers that Azurite does not give. AzureIT has Azurite. */
@Tag("slow")
class AzureIOTest {
  private static final String PAGE =
      "<EnumerationResults><Blobs>%s</Blobs><NextMarker>%s</NextMarker></EnumerationResults>";
  private static final String BLOB =
      "<Blob><Name>%s</Name><Properties><Last-Modified>Wed, 01 Jan 2020 00:00:00 GMT</Last-Modified>"
          + "<Content-Length>0</Content-Length></Properties><Metadata>%s</Metadata></Blob>";

  private final StorageIO io = new StorageIO();
  private HttpServer server;
  private String root;

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ContainerNotFound", "ResourceNotFound"})
  void other404IsNoMissingFile(String code) throws IOException {
    serve(exchange -> reply(exchange, 404, "", "x-ms-error-code", code));

    assertThatThrownBy(() -> io.newInputFile(root + "file").exists())
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContainingAll(root + "file", code);
    assertThatThrownBy(() -> io.deleteFile(root + "file")).hasMessageContaining(code);
  }

  @Test
  void listingGoesOnPastEmptyPagesAndDirectories() throws IOException {
    String directory = BLOB.formatted("t/data", "<Hdi_isfolder>true</Hdi_isfolder>");
    Map<String, String> pages =
        Map.of(
            "", PAGE.formatted(BLOB.formatted("t/a", ""), "1"),
            "1", PAGE.formatted("", "2"),
            "2", PAGE.formatted(directory, "3"),
            "3", PAGE.formatted(BLOB.formatted("t/data/b", ""), ""));
    serve(
        exchange -> {
          String marker =
              exchange.getRequestURI().getQuery().replaceAll(".*marker=(\\d).*|.*", "$1");
          reply(exchange, 200, pages.get(marker), "Content-Type", "application/xml");
        });

    assertThat(io.listPrefix(root + "t/"))
        .extracting(FileInfo::location)
        .containsExactly(root + "t/a", root + "t/data/b");
  }

  @ParameterizedTest
  @CsvSource({
    "x-ms-version-id, 2020-01-01T00:00:00Z, true",
    "x-ms-delete-type-permanent, false, true",
    "x-ms-delete-type-permanent, true, false"
  })
  void versionsAndSoftDeletesRetainTheBytes(String header, String value, boolean retained)
      throws IOException {
    serve(
        exchange ->
            reply(
                exchange,
                exchange.getRequestMethod().equals("HEAD") ? 200 : 202,
                "",
                header,
                value));

    DeletionResult result = io.delete(List.of(root + "file"));

    assertThat(result.failed()).isEmpty();
    assertThat(result.retained().contains(root + "file")).isEqualTo(retained);
  }

  @Test
  void readSurvivesABusyServerAndABrokenAnswer() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    serve(
        exchange -> {
          switch (requests.incrementAndGet()) {
            case 1 -> reply(exchange, 503, "", "x-ms-error-code", "ServerBusy");
            case 2 -> {
              exchange.sendResponseHeaders(206, 5);
              exchange.getResponseBody().write('w');
              exchange.getResponseBody().flush();
              throw new IOException("The server drops the connection.");
            }
            default -> reply(exchange, 206, "whole", "Content-Range", "bytes 0-4/5");
          }
        });

    assertThat(io.newInputFile(root + "file").newStream()).hasContent("whole");
    assertThat(requests).hasValue(3);
  }

  private void serve(HttpHandler handler) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", handler);
    server.start();
    String host = "127.0.0.1:" + server.getAddress().getPort();
    root = "abfss://box@" + host + "/";
    io.initialize(Map.of("adls.connection-string." + host, "http://" + host + "/account?sig=s"));
  }

  private static void reply(
      HttpExchange exchange, int status, String body, String header, String value)
      throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set(header, value);
      exchange.getResponseHeaders().set("ETag", "\"1\"");
      exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }
}
