package io.sinter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A catalog with realms and OAuth2, whose paths look alike in every realm. Like a careless server,
 * it quotes a request's credentials when it refuses them.
 */
final class OAuthCatalog implements AutoCloseable {
  static final String REALM = "Polaris-Realm";
  static final String ISSUED = "issued-4f1c9a77";

  /** The client secret that it accepts. */
  volatile String secret = "first/s3cret+value";

  /** Whether it refuses every request. */
  volatile boolean shut;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, ReferenceCatalog> realms = new ConcurrentHashMap<>();
  private final Path folder;
  private final HttpServer server;

  OAuthCatalog(Path folder) throws IOException {
    this.folder = folder;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  String uri() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The properties with which a client gets into a realm. */
  Map<String, String> properties(String realm) {
    return Map.of("credential", "robot:" + secret, "header." + REALM, realm);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    realms.values().forEach(ReferenceCatalog::close);
  }

  private void answer(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    String form = new String(body, UTF_8);
    if (exchange.getRequestURI().getPath().equals("/v1/oauth/tokens")) {
      if (!shut && URLDecoder.decode(form, UTF_8).contains("client_secret=" + secret)) {
        send(exchange, 200, Map.of("access_token", ISSUED, "token_type", "bearer"));
      } else {
        String quoted = "Refused " + form + " or " + URLDecoder.decode(form, UTF_8);
        send(exchange, 401, Map.of("error", "invalid_client", "error_description", quoted));
      }
    } else if (shut
        || !("Bearer " + ISSUED).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      String quoted = "Refused " + exchange.getRequestHeaders().values();
      send(exchange, 403, Map.of("error", Map.of("message", quoted, "type", "No", "code", 403)));
    } else {
      URI realm =
          realms.computeIfAbsent(exchange.getRequestHeaders().getFirst(REALM), this::open).uri();
      HttpResponse<byte[]> reply =
          client
              .sendAsync(
                  HttpRequest.newBuilder(URI.create(realm + exchange.getRequestURI().toString()))
                      .method(
                          exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
                      .build(),
                  HttpResponse.BodyHandlers.ofByteArray())
              .join();
      send(exchange, reply.statusCode(), reply.body());
    }
  }

  private ReferenceCatalog open(String realm) {
    try {
      return ReferenceCatalog.start(Files.createDirectories(folder.resolve("realm-" + realm)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void send(HttpExchange exchange, int status, Map<String, ?> json)
      throws IOException {
    send(exchange, status, Json.write(json).getBytes(UTF_8));
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
