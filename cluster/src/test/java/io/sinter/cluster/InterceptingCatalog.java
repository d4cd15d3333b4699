package io.sinter.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;

/** Stands before a catalog, notes what is read, and can answer in its place. */
final class InterceptingCatalog implements AutoCloseable {
  record Answer(int status, String body) {
    static Answer error(int status, String type) {
      return new Answer(
          status,
          "{\"error\": {\"code\": %d, \"type\": \"%s\", \"message\": \"No.\"}}"
              .formatted(status, type));
    }
  }

  final List<String> requests = new CopyOnWriteArrayList<>();

  /** Given the path and query, and the real answer. */
  volatile BiFunction<String, Answer, Answer> quirk = (uri, real) -> real;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final URI upstream;

  InterceptingCatalog(URI upstream) throws IOException {
    this.upstream = upstream;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::relay);
    server.start();
  }

  CatalogSettings as(String name, Map<String, String> properties) {
    URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    return new CatalogSettings(name, uri, properties, new PolicyLayer("the catalog", Map.of()));
  }

  Answer real(String uri) {
    HttpResponse<String> response =
        client
            .sendAsync(
                HttpRequest.newBuilder(URI.create(upstream + uri)).build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    return new Answer(response.statusCode(), response.body());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      String uri = exchange.getRequestURI().toString();
      requests.add(uri);
      Answer answer = quirk.apply(uri, real(uri));
      byte[] body = answer.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(answer.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
