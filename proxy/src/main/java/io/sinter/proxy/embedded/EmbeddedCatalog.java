package io.sinter.proxy.embedded;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.Listening;
import io.sinter.proxy.http.PathNames;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/**
 * An Iceberg REST catalog in a folder, for running with no other. It listens on a free loopback
 * port and asks for no credentials; Sinter uses it as it would any upstream.
 */
public final class EmbeddedCatalog implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final Duration DRAIN = Duration.ofSeconds(10);

  /** The catalog port in front has the limits that count. */
  private static final int MAX_HEAD_BYTES = 1 << 20;

  private final Warehouse catalog;
  private final Endpoints endpoints;
  private final HttpServer server;

  // Iceberg retries an unreadable metadata file for over a minute. With a fixed number of threads,
  // the loads of one such table would take them all.
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new DefaultThreadFactory("sinter-embedded", true));

  private EmbeddedCatalog(Vertx vertx, Warehouse catalog, Database database) {
    this.catalog = catalog;
    this.endpoints = new Endpoints(catalog, database);
    this.server =
        vertx.createHttpServer(
            new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setMaxHeaderSize(MAX_HEAD_BYTES));
  }

  /**
   * Opens or creates {@code catalog.db} and {@code warehouse/} in the folder, and blocks until the
   * catalog listens.
   *
   * @throws IllegalStateException if the folder or the database cannot be used
   */
  public static EmbeddedCatalog start(Vertx vertx, Path dataDir) {
    Path folder = dataDir.toAbsolutePath().normalize();
    Database database = new Database(folder.resolve("catalog.db"));
    Warehouse catalog;
    try {
      catalog = new Warehouse(database, Files.createDirectories(folder.resolve("warehouse")));
    } catch (IOException | UncheckedSQLException e) {
      database.close();
      throw new IllegalStateException(
          "Cannot open the embedded catalog in %s: %s. Repair it, or choose another data folder."
              .formatted(folder, e.getCause() == null ? e : e.getCause().getMessage()),
          e);
    }
    EmbeddedCatalog embedded = new EmbeddedCatalog(vertx, catalog, database);
    Listening.await(
        embedded.server.requestHandler(embedded::accept).listen(0, HOST),
        "embedded catalog",
        HOST,
        0);
    return embedded;
  }

  public URI uri() {
    return URI.create("http://" + HOST + ":" + server.actualPort());
  }

  /** Lets requests in progress finish first. */
  @Override
  public void close() {
    server.shutdown(DRAIN).otherwiseEmpty().toCompletionStage().toCompletableFuture().join();
    threads.shutdown();
    catalog.close();
  }

  private void accept(HttpServerRequest request) {
    BoundedBody.read(request, Request.MAX_BYTES)
        .compose(
            body ->
                Future.fromCompletionStage(
                    CompletableFuture.supplyAsync(() -> answer(request, body), threads),
                    Vertx.currentContext()))
        .otherwise(Answer::of)
        .onSuccess(answer -> answer.writeTo(request.response()));
  }

  private Answer answer(HttpServerRequest http, Buffer body) {
    try {
      Endpoints.Match match = endpoints.find(http.method().name(), http.path());
      Request request =
          new Request(
              match.variables().stream().map(PathNames::decode).toList(),
              http.params(true),
              http.getHeader(HttpHeaders.CONTENT_ENCODING),
              body);
      boolean loads = http.method().equals(HttpMethod.GET);
      return Answer.of(
          match.action().apply(request), loads ? http.getHeader(HttpHeaders.IF_NONE_MATCH) : null);
    } catch (RuntimeException e) {
      return Answer.of(e);
    }
  }
}
