package io.sinter.cli.catalogs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** Stands before a catalog, and lets a test decide what becomes of each request. */
public final class FaultyGateway implements AutoCloseable {
  public static final String SINTERS_TOKEN = "sinters-own-token";

  public record Answer(int status, String body, Map<String, String> headers) {
    static final Answer THROTTLED = new Answer(429, "{\"message\": \"Slow down\"}");

    public Answer(int status, String body) {
      this(status, body, Map.of());
    }
  }

  /** {@code forward} sends it to the catalog, each time that it is called. */
  public record Request(
      String method, String path, String body, boolean isSinters, Supplier<Answer> forward) {
    boolean isCommit() {
      return method.equals("POST") && body.contains("\"updates\"");
    }

    boolean isLoad() {
      return method.equals("GET") && path.contains("/tables/");
    }

    public Answer pass() {
      return forward.get();
    }
  }

  public volatile Function<Request, Answer> script = Request::pass;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<Boolean>> holds = new CopyOnWriteArrayList<>();
  private final AtomicInteger held = new AtomicInteger();
  private final HttpServer server;
  private final URI upstream;

  public FaultyGateway(URI upstream) throws IOException {
    this.upstream = upstream;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::relay);
    server.start();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** From now on no request is answered until the result is completed. */
  public CompletableFuture<Boolean> hold() {
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    script =
        request -> {
          held.incrementAndGet();
          release.join();
          return request.pass();
        };
    holds.add(release);
    return release;
  }

  /** How many requests {@link #hold} has stopped. */
  public int held() {
    return held.get();
  }

  @Override
  public void close() {
    holds.forEach(release -> release.complete(true));
    server.stop(0);
    threads.shutdownNow();
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI().toString()))
              .method(method, HttpRequest.BodyPublishers.ofString(body))
              .build();
      boolean isSinters =
          ("Bearer " + SINTERS_TOKEN)
              .equals(exchange.getRequestHeaders().getFirst("Authorization"));
      Answer answer =
          script.apply(
              new Request(method, request.uri().getPath(), body, isSinters, () -> send(request)));
      byte[] bytes = method.equals("HEAD") ? new byte[0] : answer.body().getBytes(UTF_8);
      answer.headers().forEach(exchange.getResponseHeaders()::set);
      exchange.sendResponseHeaders(answer.status(), bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  private Answer send(HttpRequest request) {
    HttpResponse<String> response =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    return new Answer(response.statusCode(), response.body());
  }
}
