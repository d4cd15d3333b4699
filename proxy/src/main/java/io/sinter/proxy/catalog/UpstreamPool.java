package io.sinter.proxy.catalog;

import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.HttpException;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Keep-alive connections from one event loop to each upstream. Use it on that loop only. */
final class UpstreamPool {
  private static final int READ_CONNECTIONS = 256;
  private static final int WAITING_REQUESTS = 2048;
  private static final int READ_PIECE_BYTES = 256 << 10;

  private static final int COMMIT_PIECE_BYTES = 16 << 10;

  private final HttpClient client;
  private final CatalogPortSettings.Timeouts timeouts;

  private UpstreamPool(
      Vertx vertx,
      CatalogPortSettings settings,
      int connections,
      int keepAliveSeconds,
      int pieceBytes) {
    this.timeouts = settings.timeouts();
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout(millis(timeouts.connect()))
            .setIdleTimeout(millis(timeouts.reply()))
            .setIdleTimeoutUnit(TimeUnit.MILLISECONDS)
            .setKeepAliveTimeout(keepAliveSeconds)
            .setMaxHeaderSize(settings.limits().headerBytes())
            .setMaxChunkSize(pieceBytes);
    this.client =
        vertx
            .httpClientBuilder()
            .with(options)
            .with(
                new PoolOptions()
                    .setHttp1MaxSize(connections)
                    .setMaxWaitQueueSize(WAITING_REQUESTS))
            // Vert.x would log each break, in words that can quote a reply.
            .withConnectHandler(connection -> connection.exceptionHandler(cause -> {}))
            .build();
  }

  static UpstreamPool forReads(Vertx vertx, CatalogPortSettings settings) {
    return new UpstreamPool(vertx, settings, READ_CONNECTIONS, 30, READ_PIECE_BYTES);
  }

  /**
   * A commit sent just as the catalog closes an idle connection has an unknown outcome, so these
   * are given up sooner than servers give them up.
   */
  static UpstreamPool forCommits(Vertx vertx, CatalogPortSettings settings) {
    return new UpstreamPool(vertx, settings, settings.limits().commits(), 1, COMMIT_PIECE_BYTES);
  }

  static int millis(Duration duration) {
    return (int) Math.min(duration.toMillis(), Integer.MAX_VALUE);
  }

  Future<HttpClientRequest> connect(MountedCatalog mount, HttpMethod method, String uri) {
    RequestOptions options = mount.upstream.requestOptions(method, uri);
    return client.request(options.setConnectTimeout(timeouts.connect().toMillis()));
  }

  /** Sends the request, whose failures then show in its response alone. */
  static Future<HttpClientResponse> send(HttpClientRequest request, Buffer body) {
    request.exceptionHandler(cause -> {});
    return body.length() == 0 ? request.send() : request.send(body);
  }

  /** The idle timeout just closes the connection, so only the time tells it from a break. */
  UpstreamFault faultAfterClose(long sentNanos) {
    return System.nanoTime() - sentNanos >= timeouts.reply().toNanos()
        ? UpstreamFault.SILENT
        : UpstreamFault.CUT_OFF;
  }

  /** Sends a request once and has its reply read, or what {@code instead} makes of the fault. */
  Future<Reply> fetch(
      MountedCatalog mount,
      UpstreamSigner signer,
      HttpMethod method,
      String uri,
      MultiMap headers,
      Buffer body,
      Function<HttpClientResponse, Future<Reply>> reader,
      Function<UpstreamFault, Reply> instead) {
    Function<UpstreamFault, Reply> failed =
        fault -> {
          mount.onUpstreamFailure(fault);
          return instead.apply(fault);
        };
    return connect(mount, method, uri)
        .compose(
            request -> {
              long sent = System.nanoTime();
              request.headers().addAll(ForwardedHeaders.acceptingOnlyGzip(headers));
              signer.sign(mount.upstream, method, uri, request.headers(), body);
              return send(request, body)
                  .compose(reader)
                  .onSuccess(reply -> mount.onUpstreamResponse())
                  .otherwise(
                      cause -> {
                        request.connection().close();
                        return failed.apply(
                            cause instanceof HttpException
                                ? UpstreamFault.TOO_LARGE
                                : faultAfterClose(sent));
                      });
            },
            cause -> Future.succeededFuture(failed.apply(UpstreamFault.ofConnectFailure(cause))));
  }

  /** Reads a short reply whole, and only the start of a long one. */
  static Future<Reply> begin(HttpClientResponse response) {
    MultiMap headers = ForwardedHeaders.copy(response.headers(), HttpHeaders.headers(), true);
    ReplyRemainder remainder = new ReplyRemainder(response);
    return remainder
        .next()
        .map(
            start ->
                new Reply(
                    response.statusCode(),
                    headers,
                    start,
                    remainder.isEmpty() ? null : remainder,
                    null));
  }

  static Future<Reply> collect(HttpClientResponse response, int maxBytes) {
    MultiMap headers = ForwardedHeaders.copy(response.headers(), HttpHeaders.headers(), true);
    return BoundedBody.read(response, maxBytes)
        .map(body -> new Reply(response.statusCode(), headers, body));
  }
}
