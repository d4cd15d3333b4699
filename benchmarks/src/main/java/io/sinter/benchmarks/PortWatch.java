package io.sinter.benchmarks;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Asks both ports of a server ten times a second, and requires 200 of each. */
final class PortWatch implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final CompletableFuture<Double> slowest;
  private volatile boolean closed;

  PortWatch(SinterServer server) {
    List<URI> routes =
        List.of(
            server.catalogUri().resolve("/v1/config"), server.adminUri().resolve("/health/live"));
    this.slowest =
        CompletableFuture.supplyAsync(() -> watch(routes), task -> new Thread(task).start());
  }

  /** Ends the watch, and fails if a port did. */
  double slowestSeconds() {
    close();
    return slowest.join();
  }

  @Override
  public void close() {
    closed = true;
  }

  private double watch(List<URI> routes) {
    long most = 0;
    do {
      for (URI route : routes) {
        long start = System.nanoTime();
        HttpRequest request = HttpRequest.newBuilder(route).timeout(PATIENCE).build();
        int status =
            HTTP.sendAsync(request, HttpResponse.BodyHandlers.discarding()).join().statusCode();
        if (status != 200) {
          throw new IllegalStateException(route + " answered " + status);
        }
        most = Math.max(most, System.nanoTime() - start);
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    } while (!closed);
    return most / 1e9;
  }
}
