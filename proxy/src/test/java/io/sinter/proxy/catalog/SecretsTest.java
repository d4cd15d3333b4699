package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.read.ListAppender;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class SecretsTest extends PortFixture {
  private static final String SECRET = "HUNTER2";
  private static final String BODY = "{\"token\":\"" + SECRET + "\"}";

  private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final Level usualLevel = root.getLevel();
  private final Appender<ILoggingEvent> console = root.getAppender("console");
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();

  @BeforeEach
  void listen() {
    log.list = new CopyOnWriteArrayList<>();
    log.start();
    root.detachAppender(console);
    root.addAppender(log);
    root.setLevel(Level.DEBUG);
  }

  @AfterEach
  void restore() {
    root.setLevel(usualLevel);
    root.detachAppender(log);
    root.addAppender(console);
  }

  @Test
  void noFailurePutsASecretInALogAMetricOrAnError() throws IOException {
    List<String> shown = new ArrayList<>();
    proxy.port.mount(
        "default",
        upstream.uri(""),
        null,
        event -> {
          throw new IllegalStateException(SECRET);
        },
        commit -> {
          throw new IllegalStateException(commit.commits().toString());
        });

    List<Handler<HttpServerRequest>> faults =
        List.of(
            request -> request.connection().close(),
            request -> request.response().putHeader("Content-Length", SECRET).end(BODY),
            request ->
                request
                    .response()
                    .putHeader("Transfer-Encoding", "chunked")
                    .putHeader("Content-Length", SECRET)
                    .end(BODY));
    for (Handler<HttpServerRequest> fault : faults) {
      upstream.script = fault;
      for (String call :
          List.of("GET " + TABLE, "GET /v1/config", "POST " + TABLE, "POST /v1/oauth/tokens")) {
        shown.add(
            proxy
                .raw(
                    call
                        + "?key="
                        + SECRET
                        + " HTTP/1.1\r\nHost: a\r\nConnection: close\r\nAuthorization: "
                        + SECRET
                        + "\r\nContent-Length: "
                        + BODY.length()
                        + "\r\n\r\n"
                        + BODY)
                .replace(BODY, ""));
      }
    }
    upstream.answers(504, BODY);
    shown.add(proxy.post(TABLE, BODY).body().toString());
    shown.add(proxy.post(TABLE, "{\"token\":" + SECRET).body().toString());
    shown.add(proxy.raw("GET / HTTP/1.1\r\nAuthorization " + SECRET + "\r\n\r\n"));
    shown.add(proxy.raw("GET / " + SECRET + "\r\n\r\n"));
    shown.add(
        proxy.raw(
            "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n" + SECRET + "\r\n"));
    proxy.registry.forEachMeter(meter -> shown.add(meter.getId().toString()));
    proxy.close();
    log.list.forEach(
        line ->
            shown.add(
                line.getFormattedMessage()
                    + ThrowableProxyUtil.asString(line.getThrowableProxy())));

    assertThat(shown)
        .anyMatch(text -> text.startsWith("Cannot process a change"))
        .anyMatch(text -> text.startsWith("Sinter's own logic failed on a commit"))
        .noneMatch(text -> text.toUpperCase(Locale.ROOT).contains(SECRET));
  }

  @Test
  void outageIsLoggedOnceAndSoIsItsEnd() {
    upstream.script = request -> request.connection().close();
    proxy.get(TABLE);
    proxy.get(TABLE);
    upstream.answers(200, "{}");
    proxy.get(TABLE);

    assertThat(log.list)
        .filteredOn(line -> line.getLevel().isGreaterOrEqual(Level.INFO))
        .map(ILoggingEvent::getFormattedMessage)
        .satisfiesExactly(
            first -> assertThat(first).contains("closed the connection"),
            second -> assertThat(second).isEqualTo("Catalog default is reachable again."));
  }
}
