package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.ORDERS;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static io.sinter.proxy.catalog.Bodies.gzip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClosedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LargeRepliesTest extends PortFixture {
  private static final int FITS = 700_000;
  private static final int TOO_LARGE = 3 << 20;

  /** One commit may take 3 MB, and all others 1.5 MB together. */
  @BeforeEach
  void limitMemory() {
    restartWith(
        ProxiedCatalog.withLimits(
            new CatalogPortSettings.Limits(4096, 8192, 2000, 1 << 20, 100, 9 << 20)));
  }

  @ParameterizedTest
  @CsvSource({FITS + ",true", FITS + ",false", TOO_LARGE + ",true", TOO_LARGE + ",false"})
  void replyToACommitReachesTheClientWhateverItsSize(int size, boolean chunked) {
    String body = table(size);
    upstream.script = request -> request.response().setChunked(chunked).end(body);

    Reply reply = proxy.post(TABLE, COMMIT);

    assertThat(reply.status()).isEqualTo(200);
    assertThat(reply.body().equals(Buffer.buffer(body))).isTrue();
  }

  @Test
  void wholeReplyIsNotLostWhenTheCatalogClosesTheConnectionBehindIt() {
    for (int size = 380_000; size < 480_000; size += 2_000) {
      String body = table(size);
      upstream.script =
          request ->
              request
                  .response()
                  .putHeader("Connection", "close")
                  .end(body)
                  .onComplete(sent -> request.connection().close());

      Reply reply = proxy.post(TABLE, COMMIT);

      assertThat(reply.status()).isEqualTo(200);
      assertThat(reply.body().equals(Buffer.buffer(body))).isTrue();
    }
  }

  @Test
  void slowReaderGetsTheEndOfALoadFromACatalogThatClosesBehindIt() throws IOException {
    String body = table(8_000_000);
    upstream.script =
        request ->
            request
                .response()
                .putHeader("Connection", "close")
                .end(body)
                .onComplete(sent -> request.connection().close());

    for (int load = 0; load < 4; load++) {
      try (Socket socket = new Socket()) {
        socket.setReceiveBufferSize(16 << 10);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), proxy.port.port()));
        socket
            .getOutputStream()
            .write(("GET " + TABLE + " HTTP/1.0\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        byte[] piece;
        do {
          piece = socket.getInputStream().readNBytes(32 << 10);
          reply.write(piece);
          LockSupport.parkNanos(500_000);
        } while (piece.length > 0);

        assertThat(reply.toString(UTF_8).endsWith(body)).isTrue();
      }
    }
  }

  @Test
  void longReplyThatIsCutOffIsNeverPassedOffAsWhole() {
    cutOffAfter(FITS);
    assertError(proxy.post(TABLE, COMMIT), 500, "before its reply was complete");

    cutOffAfter(TOO_LARGE);
    assertThatThrownBy(() -> proxy.post(TABLE, COMMIT)).isInstanceOf(HttpClosedException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void loadIsMeasuredAfterGzipIsUndone(boolean compressed) {
    proxy.handler =
        commit -> {
          Reply loaded = commit.load(ORDERS);
          return loaded.ok() ? commit.successResponse(loaded) : loaded;
        };

    serve(table(FITS), compressed);
    assertThat(proxy.post(TABLE, COMMIT).body().equals(Buffer.buffer(table(FITS)))).isTrue();
    serve(table(TOO_LARGE), compressed);
    assertError(
        proxy.post(TABLE, COMMIT), 413, "table sales.orders in catalog default has 3.0MB of JSON");
  }

  @Test
  void commitsTakeTurnsWithATableThatFillsTheMemory() {
    serve(table(FITS), false);
    AtomicInteger holding = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    proxy.handler =
        commit -> {
          boolean loaded = commit.load(ORDERS).table() != null;
          most.accumulateAndGet(holding.incrementAndGet(), Math::max);
          boolean again = commit.load(ORDERS).table() != null;
          holding.decrementAndGet();
          return Reply.empty(loaded && again ? 204 : 409);
        };

    List<Future<Reply>> replies =
        Stream.generate(() -> proxy.call("POST", TABLE, Buffer.buffer(COMMIT))).limit(16).toList();

    assertThat(replies).map(reply -> reply.await().status()).containsOnly(204);
    assertThat(most.get()).isBetween(1, 2);
  }

  /** As when maintenance has committed right behind the client, who must be told of it. */
  @Test
  void tableThatFitsCanBeLoadedAfterTheReplyToItsCommit() {
    serve(table(1_000_000), false);
    proxy.handler =
        commit -> {
          commit.forward();
          return Reply.empty(commit.load(ORDERS).status());
        };

    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);
  }

  @Test
  void releasedTableMakesRoomForTheNext() {
    serve(table(1_000_000), false);
    proxy.handler =
        commit -> {
          commit.load(ORDERS);
          commit.release(ORDERS);
          return Reply.empty(commit.load(TableIdentifier.of("sales", "returns")).status());
        };

    assertThat(proxy.post(TABLE, COMMIT).status()).isEqualTo(200);
  }

  private void serve(String body, boolean compressed) {
    Buffer bytes = compressed ? gzip(body) : Buffer.buffer(body);
    upstream.script =
        request ->
            request
                .response()
                .putHeader("Content-Encoding", compressed ? "gzip" : "identity")
                .end(bytes);
  }

  private void cutOffAfter(int size) {
    upstream.script =
        request ->
            request
                .response()
                .setChunked(true)
                .write(table(size))
                .onComplete(sent -> request.connection().close());
  }

  private static String table(int size) {
    return "{\"metadata-location\":\"/é\",\"metadata\":{\"a\":\""
        + "0123456".repeat(size / 7)
        + "\"}}";
  }
}
