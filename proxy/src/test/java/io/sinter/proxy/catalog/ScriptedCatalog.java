package io.sinter.proxy.catalog;

import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An upstream that records each request byte for byte, and answers as a test tells it to. */
final class ScriptedCatalog implements AutoCloseable {
  record Received(String method, String uri, MultiMap headers, Buffer body) {}

  final List<Received> received = new CopyOnWriteArrayList<>();
  volatile Handler<HttpServerRequest> script = request -> request.response().end("{}");
  private final HttpServer server;

  ScriptedCatalog() {
    this(0);
  }

  ScriptedCatalog(int port) {
    server =
        ProxiedCatalog.VERTX
            .createHttpServer(
                new HttpServerOptions().setMaxInitialLineLength(1 << 20).setMaxHeaderSize(1 << 20))
            .connectionHandler(connection -> connection.exceptionHandler(reset -> {}))
            .requestHandler(this::accept)
            .listen(port, "127.0.0.1")
            .await();
  }

  URI uri(String basePath) {
    return URI.create("http://127.0.0.1:" + server.actualPort() + basePath);
  }

  void answers(int status, String body) {
    script = request -> request.response().setStatusCode(status).end(body);
  }

  Received last() {
    return received.get(received.size() - 1);
  }

  private void accept(HttpServerRequest request) {
    request.bodyHandler(
        body -> {
          received.add(
              new Received(request.method().name(), request.uri(), request.headers(), body));
          script.handle(request);
        });
  }

  @Override
  public void close() {
    server.close().await();
  }
}
