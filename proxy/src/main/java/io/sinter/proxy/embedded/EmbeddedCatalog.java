package io.sinter.proxy.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.HttpException;
import io.sinter.proxy.http.PathNames;
import io.sinter.proxy.http.PortOpening;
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
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg REST catalog in a folder, for running with no other. It listens on a free loopback
 * port, and Sinter uses it as it would any upstream.
 */
public final class EmbeddedCatalog implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final String BEARER = "Bearer ";
  private static final Duration DRAIN = Duration.ofSeconds(10);

  /** The catalog port in front has the limits that count. */
  private static final int MAX_HEAD_BYTES = 1 << 20;

  private final LocalJdbcCatalog catalog;
  private final Endpoints endpoints;
  private final TableAdmission admission;
  private final List<String> tokens;
  private final HttpServer server;

  // Iceberg retries an unreadable metadata file for over a minute. With a fixed number of threads,
  // the loads of one such table would take them all.
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new DefaultThreadFactory("sinter-embedded", true));

  private EmbeddedCatalog(
      Vertx vertx, LocalJdbcCatalog catalog, CatalogDatabase database, List<String> tokens) {
    this.catalog = catalog;
    this.tokens = List.copyOf(tokens);
    this.endpoints = new Endpoints(catalog, database);
    this.admission = new TableAdmission(database, Runtime.getRuntime().maxMemory());
    this.server =
        vertx.createHttpServer(
            new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setMaxHeaderSize(MAX_HEAD_BYTES));
  }

  /** Where it keeps the tables of a data folder. */
  public static Path warehouseIn(Path folder) {
    return folder.toAbsolutePath().resolve("warehouse");
  }

  /**
   * Opens or creates {@code catalog.db} and {@code warehouse/} in the folder, and blocks until the
   * catalog listens.
   *
   * @param tokens if there are any, each request must have one as its bearer token
   * @throws IllegalStateException if the folder or the database cannot be used
   */
  public static EmbeddedCatalog start(Vertx vertx, Path dataDir, List<String> tokens) {
    Path folder = dataDir.toAbsolutePath().normalize();
    CatalogDatabase database = new CatalogDatabase(folder.resolve("catalog.db"));
    LocalJdbcCatalog catalog;
    try {
      catalog = new LocalJdbcCatalog(database, Files.createDirectories(warehouseIn(folder)));
    } catch (IOException | UncheckedSQLException e) {
      database.close();
      throw new IllegalStateException(
          "Cannot open the embedded catalog in %s: %s. Repair it, or choose another data directory."
              .formatted(folder, e.getCause() == null ? e : e.getCause().getMessage()),
          e);
    }
    EmbeddedCatalog embedded = new EmbeddedCatalog(vertx, catalog, database, tokens);
    PortOpening.await(
        embedded.server.requestHandler(embedded::accept).listen(0, HOST),
        "embedded catalog",
        HOST,
        0);
    return embedded;
  }

  public URI uri() {
    return URI.create("http://" + HOST + ":" + server.actualPort());
  }

  /** The properties by which Sinter's own client gets in, on top of these. */
  public Map<String, String> clientProperties(Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    tokens.stream()
        .findFirst()
        .ifPresent(token -> properties.put("header.Authorization", BEARER + token));
    return properties;
  }

  /** Lets requests in progress finish first. */
  @Override
  public void close() {
    server.shutdown(DRAIN).otherwiseEmpty().toCompletionStage().toCompletableFuture().join();
    threads.shutdown();
    catalog.close();
  }

  private void accept(HttpServerRequest request) {
    BoundedBody.read(request, EmbeddedRequest.MAX_BYTES)
        .compose(
            body ->
                Future.fromCompletionStage(
                    CompletableFuture.supplyAsync(() -> handle(request, body), threads),
                    Vertx.currentContext()))
        .otherwise(EmbeddedResponse::of)
        .onSuccess(answer -> answer.writeTo(request.response()));
  }

  private void requireToken(@Nullable String header) {
    boolean bearer = header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length());
    byte[] given =
        (header != null && bearer ? header.substring(BEARER.length()).strip() : "").getBytes(UTF_8);
    if (!tokens.isEmpty()
        && tokens.stream()
            .noneMatch(token -> MessageDigest.isEqual(given, token.getBytes(UTF_8)))) {
      throw new HttpException(
          401,
          "NotAuthorizedException",
          "The embedded catalog needs a token. Start Sinter with SINTER_EMBEDDED_TOKEN, and give the engine its value as the property \"token\".");
    }
  }

  private EmbeddedResponse handle(HttpServerRequest http, Buffer body) {
    try {
      requireToken(http.getHeader(HttpHeaders.AUTHORIZATION));
      Endpoints.Match match = endpoints.find(http.method().name(), http.path());
      EmbeddedRequest request =
          new EmbeddedRequest(
              match.variables().stream().map(PathNames::decode).toList(),
              http.params(true),
              http.getHeader(HttpHeaders.CONTENT_ENCODING),
              body);
      boolean loads = http.method().equals(HttpMethod.GET);
      Supplier<EmbeddedResponse> answer =
          () ->
              EmbeddedResponse.of(
                  match.action().apply(request),
                  loads ? http.getHeader(HttpHeaders.IF_NONE_MATCH) : null);
      boolean onlyDrops =
          http.method().equals(HttpMethod.DELETE)
              && !Boolean.parseBoolean(request.parameter("purgeRequested", "false"));
      return request.variables().size() == 2 && !onlyDrops
          ? admission.admit(request.identifier(), answer)
          : answer.get();
    } catch (RuntimeException e) {
      return EmbeddedResponse.of(e);
    }
  }
}
