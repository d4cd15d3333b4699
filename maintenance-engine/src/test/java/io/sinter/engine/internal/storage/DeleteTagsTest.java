package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The real SDK before a bucket whose object {@code bad} takes no tags, and that lacks {@code gone}.
 */
class DeleteTagsTest {
  private static final String GOOD = "s3://bucket/good";
  private static final String BAD = "s3://bucket/bad";
  private static final String GONE = "s3://bucket/gone";

  private final Map<String, String> tagged = new ConcurrentHashMap<>();
  private final List<String> deletes = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private volatile int refusal;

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
  @CsvSource({"400,false", "403,false", "400,true"})
  void failedTaggingFailsTheDeletion(int status, boolean deleteEnabled) {
    refusal = status;
    StorageIO io = open(deleteEnabled);

    assertThatThrownBy(() -> io.deleteFiles(List.of(BAD, GOOD)))
        .isInstanceOf(BulkDeletionFailureException.class);
    assertThatThrownBy(() -> io.deleteFile(BAD)).hasMessageContaining(BAD);

    assertThat(tagged).containsOnlyKeys("/bucket/good");
    assertThat(deletes).noneMatch(request -> request.contains("bad"));
    assertThat(deletes).hasSize(deleteEnabled ? 1 : 0);
  }

  @Test
  void otherTagsStayAndOneOfTheSameNameIsReplaced() {
    open(false).deleteFile(GOOD);

    assertThat(tagged.get("/bucket/good"))
        .contains("<Key>team</Key><Value>sales</Value>", "<Key>state</Key><Value>deleted</Value>")
        .doesNotContain("live");
    assertThat(deletes).isEmpty();
  }

  @Test
  void objectThatIsGoneNeedsNoTag() {
    open(false).deleteFiles(List.of(GONE, GOOD));
    open(false).deleteFile(GONE);

    assertThat(tagged).containsOnlyKeys("/bucket/good");
  }

  private StorageIO open(boolean deleteEnabled) {
    StorageIO io = new StorageIO();
    io.initialize(
        Map.of(
            "s3.endpoint", "http://127.0.0.1:" + server.getAddress().getPort(),
            "s3.path-style-access", "true",
            "s3.region", "us-east-1",
            "s3.access-key-id", "own",
            "s3.secret-access-key", "secret",
            "s3.delete-enabled", String.valueOf(deleteEnabled),
            "s3.delete.tags.state", "deleted"));
    return io;
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String method = exchange.getRequestMethod();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      if (method.equals("HEAD")) {
        exchange.sendResponseHeaders(path.endsWith("gone") ? 404 : 200, -1);
      } else if (path.endsWith("gone")) {
        reply(exchange, 404, "<Error><Code>NoSuchKey</Code></Error>");
      } else if (method.equals("GET")) {
        reply(
            exchange,
            200,
            "<Tagging><TagSet><Tag><Key>team</Key><Value>sales</Value></Tag>"
                + "<Tag><Key>state</Key><Value>live</Value></Tag></TagSet></Tagging>");
      } else if (!method.equals("PUT")) {
        deletes.add(path + body);
        reply(exchange, 200, "<DeleteResult/>");
      } else if (path.endsWith("bad")) {
        reply(exchange, refusal, "<Error><Code>InvalidTag</Code></Error>");
      } else {
        tagged.put(path, body);
        exchange.sendResponseHeaders(200, -1);
      }
    }
  }

  private static void reply(HttpExchange exchange, int status, String xml) throws IOException {
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(xml.getBytes(UTF_8));
  }
}
