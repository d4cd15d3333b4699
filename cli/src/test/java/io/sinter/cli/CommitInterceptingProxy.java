package io.sinter.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Stands before a catalog, and can take the next commit out of the traffic. */
public final class CommitInterceptingProxy implements AutoCloseable {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicReference<CompletableFuture<Callable<Integer>>> trap =
      new AtomicReference<>();
  private final Map<String, CompletableFuture<Runnable>> holds = new ConcurrentHashMap<>();
  private final HttpServer server;
  private final URI upstream;
  private volatile Predicate<String> wanted = method -> false;

  public CommitInterceptingProxy(URI upstream) throws IOException {
    this.upstream = upstream;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::relay);
    server.start();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /**
   * The next commit gets no answer. Calling the result delivers it, and gives the catalog's status.
   */
  CompletableFuture<Callable<Integer>> catchNextCommit() {
    return catchNext("POST"::equals);
  }

  /** The same for the next request whose method passes the test. */
  CompletableFuture<Callable<Integer>> catchNext(Predicate<String> test) {
    wanted = test;
    CompletableFuture<Callable<Integer>> caught = new CompletableFuture<>();
    trap.set(caught);
    return caught;
  }

  /** The next commit to a table of this name waits. Running the result lets it go on. */
  public CompletableFuture<Runnable> holdNextCommit(String table) {
    return holds.computeIfAbsent(table, any -> new CompletableFuture<>());
  }

  void catchNoMore() {
    trap.set(null);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void relay(HttpExchange exchange) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI().toString()))
            .method(
                exchange.getRequestMethod(),
                HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
            .build();
    Supplier<HttpResponse<byte[]>> send =
        () -> client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
    CompletableFuture<Callable<Integer>> caught =
        wanted.test(request.method()) ? trap.getAndSet(null) : null;
    if (caught != null) {
      caught.complete(() -> send.get().statusCode());
      return;
    }
    String path = request.uri().getPath();
    CompletableFuture<Runnable> hold =
        request.method().equals("POST") ? holds.remove(path.replaceAll(".*/", "")) : null;
    if (hold == null) {
      answer(exchange, send.get());
    } else {
      hold.complete(() -> answer(exchange, send.get()));
    }
  }

  private static void answer(HttpExchange exchange, HttpResponse<byte[]> response) {
    try (exchange) {
      exchange.sendResponseHeaders(
          response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
      exchange.getResponseBody().write(response.body());
    } catch (IOException e) {
      // Whoever asked has been killed since.
    }
  }
}
