package io.sinter.proxy.catalog;

import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.HttpException;
import io.sinter.proxy.http.PortCertificate;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.SocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's part of the catalog port. It has no router, because one would decode and
 * normalise paths, which must reach the catalog as they came.
 */
final class CatalogListener {
  private static final Buffer NO_BODY = Buffer.buffer(0);
  private static final Duration MIN_IDLE = Duration.ofMinutes(10);

  /** What the event loops have in common. */
  record Shared(
      CatalogPortSettings settings,
      @Nullable PortCertificate certificate,
      MountedCatalogs mounts,
      ReadEventQueue reads,
      WriteRequestExecutor changes,
      ReadableCatalog readable,
      BodyBudget budget,
      RequestRejector rejector) {}

  private final Context eventLoop;
  private final CatalogPortSettings settings;
  private final Shared shared;
  private final UpstreamPool reads;
  private final UpstreamPool commits;
  private final SigV4Check signatures;
  private final HttpServer server;

  CatalogListener(Context eventLoop, Shared shared) {
    Vertx vertx = eventLoop.owner();
    this.eventLoop = eventLoop;
    this.settings = shared.settings;
    this.shared = shared;
    this.reads = UpstreamPool.forReads(vertx, settings);
    this.commits = UpstreamPool.forCommits(vertx, settings);

    this.signatures = new SigV4Check(settings.publicUrl(), Clock.systemUTC());
    // A connection is also idle while its commit waits for the catalog, which it may do repeatedly.
    Duration idle = MIN_IDLE.plus(settings.timeouts().reply().multipliedBy(4));
    this.server =
        vertx.createHttpServer(
            PortCertificate.enableTls(new HttpServerOptions(), shared.certificate)
                .setHttp2ClearTextEnabled(false)
                .setMaxInitialLineLength(settings.limits().requestLineBytes())
                .setMaxHeaderSize(settings.limits().headerBytes())
                .setIdleTimeout(UpstreamPool.millis(idle))
                .setIdleTimeoutUnit(TimeUnit.MILLISECONDS));
  }

  Future<HttpServer> listen(SocketAddress address) {
    return server
        .requestHandler(this::accept)
        .invalidRequestHandler(shared.rejector::rejectMalformed)
        .connectionHandler(connection -> connection.exceptionHandler(reset -> {}))
        .exceptionHandler(handshake -> {})
        .listen(address);
  }

  int port() {
    return server.actualPort();
  }

  /** Takes no more requests, and waits for those in progress. */
  Future<Void> drain() {
    return server.shutdown(settings.timeouts().drain());
  }

  private void accept(HttpServerRequest request) {
    long start = System.nanoTime();
    CatalogRequest call;
    try {
      call = shared.mounts.resolve(request);
      ReadableCatalog.requireAllowed(call);
    } catch (HttpException rejection) {
      shared.rejector.reject(request, rejection);
      return;
    }
    countWhenAnswered(call, NO_BODY, start);
    MultiMap headers = request.headers();
    if (call.route().kind() == RestRoute.Kind.READ
        && !ReadableCatalog.loadsTable(call)
        && !headers.contains(HttpHeaders.CONTENT_LENGTH)
        && !headers.contains(HttpHeaders.TRANSFER_ENCODING)) {
      try {
        StreamingRelay.start(
            reads, call, NO_BODY, signatures.verify(request, NO_BODY, call.keys()));
      } catch (HttpException rejection) {
        shared.rejector.reject(request, rejection);
      }
      return;
    }
    BodyBudget.Share memory = shared.budget.newShare();
    readBody(request, memory)
        .compose(
            body -> {
              if (call.route().isMetricsReport()
                  && body.length() <= ReadEventQueue.MAX_REPORT_BYTES) {
                countWhenAnswered(call, body, start);
              }
              return dispatch(call, body, memory);
            })
        .onComplete(done -> memory.release())
        .onFailure(cause -> onFailure(call, cause));
  }

  /** Counts the request once it is answered. A later call replaces an earlier one. */
  private void countWhenAnswered(CatalogRequest call, Buffer report, long start) {
    HttpServerResponse response = call.request().response();
    response.bodyEndHandler(
        end -> {
          int status = response.getStatusCode();
          call.mount()
              .meters
              .recordResponse(call.route().kind(), status, System.nanoTime() - start);
          shared.reads.onResponse(call, report, status);
        });
  }

  private Future<Buffer> readBody(HttpServerRequest request, BodyBudget.Share memory) {
    int maxBytes = settings.limits().bodyBytes();
    String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (declared != null && Long.parseLong(declared.strip()) > maxBytes) {
      return Future.failedFuture(BoundedBody.tooLarge(maxBytes));
    }
    if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      request.response().writeContinue();
    }
    return BoundedBody.read(request, maxBytes, memory::take)
        .timeout(settings.timeouts().reply().toMillis(), TimeUnit.MILLISECONDS)
        .recover(cause -> Future.failedFuture(unreadable(cause)));
  }

  private static HttpException unreadable(Throwable cause) {
    if (cause instanceof HttpException rejection) {
      return rejection;
    }
    return cause instanceof TimeoutException
        ? new HttpException(
            408, "RequestTimeoutException", "The request's body did not arrive in time.")
        : HttpException.badRequest("Cannot read the request's body: it is cut off or malformed.");
  }

  private Future<Void> dispatch(CatalogRequest call, Buffer body, BodyBudget.Share memory) {
    UpstreamSigner signer = signatures.verify(call.request(), body, call.keys());
    if (ReadableCatalog.loadsTable(call)) {
      return respond(
          call,
          shared.readable.load(
              call, transport(reads, call.mount(), signer, UpstreamFault::replyToRead)));
    }
    return switch (call.route().kind()) {
      case READ, OTHER -> StreamingRelay.start(reads, call, body, signer);
      case CONFIG -> respond(call, fetchConfig(call, body, signer));
      default ->
          respond(
              call,
              shared.changes.submit(
                  call,
                  body,
                  memory,
                  transport(commits, call.mount(), signer, UpstreamFault::replyToWrite)));
    };
  }

  private Future<Reply> fetchConfig(CatalogRequest call, Buffer body, UpstreamSigner signer) {
    MountedCatalog mount = call.mount();
    return reads
        .fetch(
            mount,
            signer,
            HttpMethod.GET,
            call.uri(),
            call.headers(),
            body,
            response -> UpstreamPool.collect(response, ConfigRewriter.MAX_BYTES),
            fault -> fault.replyToRead(mount))
        .map(reply -> ConfigRewriter.rewrite(call, reply, settings.publicUrl()));
  }

  private static Future<Void> respond(CatalogRequest call, Future<Reply> reply) {
    return reply.onSuccess(given -> given.writeTo(call.request().response())).mapEmpty();
  }

  /** Lets another thread use this loop's connections. */
  private UpstreamCommit.Transport transport(
      UpstreamPool pool,
      MountedCatalog mount,
      UpstreamSigner signer,
      BiFunction<UpstreamFault, MountedCatalog, Reply> instead) {
    return (method, uri, headers, body) -> {
      Promise<Void> onLoop = Promise.promise();
      Function<UpstreamFault, Reply> onFault = fault -> instead.apply(fault, mount);
      Future<Reply> reply =
          onLoop
              .future()
              .compose(
                  ready ->
                      pool.fetch(
                          mount, signer, method, uri, headers, body, UpstreamPool::begin, onFault))
              .otherwise(cause -> UnknownOutcomeReply.of("Sinter could not complete the request."));
      eventLoop.runOnContext(ready -> onLoop.complete());
      return reply.toCompletionStage().toCompletableFuture().join();
    };
  }

  private void onFailure(CatalogRequest call, Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (call.request().response().closed()) {
      return;
    }
    if (cause instanceof HttpException rejection) {
      shared.rejector.reject(call.request(), rejection);
    } else {
      call.mount().onHandlerFailure(cause);
      UnknownOutcomeReply.of("Sinter had an internal error.").writeTo(call.request().response());
    }
  }
}
