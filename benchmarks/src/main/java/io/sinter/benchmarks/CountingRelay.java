package io.sinter.benchmarks;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Stands before a catalog, counts what is asked of it, and can give it ETags. */
final class CountingRelay implements AutoCloseable {
  final LongAdder requests = new LongAdder();

  /** Of the bodies of answers. */
  final LongAdder bytes = new LongAdder();

  /** Whether an unchanged answer to a conditional request becomes a 304. */
  volatile boolean honoursEtags = true;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final URI upstream;

  CountingRelay(URI upstream) throws IOException {
    // Without this, each answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    this.upstream = upstream;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::relay);
    server.start();
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpResponse<byte[]> answer =
          client
              .sendAsync(
                  HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI().toString()))
                      .method(
                          exchange.getRequestMethod(),
                          HttpRequest.BodyPublishers.ofByteArray(
                              exchange.getRequestBody().readAllBytes()))
                      .build(),
                  HttpResponse.BodyHandlers.ofByteArray())
              .join();
      requests.increment();
      String etag = "\"" + UUID.nameUUIDFromBytes(answer.body()) + "\"";
      exchange.getResponseHeaders().set("ETag", etag);
      if (honoursEtags && etag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"))) {
        exchange.sendResponseHeaders(304, -1);
        return;
      }
      bytes.add(answer.body().length);
      exchange.sendResponseHeaders(
          answer.statusCode(), answer.body().length == 0 ? -1 : answer.body().length);
      exchange.getResponseBody().write(answer.body());
    }
  }
}
