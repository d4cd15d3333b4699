package io.sinter.proxy.catalog;

import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.PortCertificate;
import io.sinter.proxy.http.Refusal;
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
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's part of the catalog port. It has no router, because one would decode and
 * normalise paths, which must reach the catalog as they came.
 */
final class Listener {
  private static final Buffer NO_BODY = Buffer.buffer(0);
  private static final Duration MIN_IDLE = Duration.ofMinutes(10);

  /** What the event loops have in common. */
  record Shared(
      Settings settings,
      @Nullable PortCertificate certificate,
      Mounts mounts,
      ReadTap tap,
      ChangeLane changes,
      BodyBudget budget,
      Refusals refusals) {}

  private final Context eventLoop;
  private final Settings settings;
  private final Shared shared;
  private final UpstreamPool reads;
  private final UpstreamPool commits;
  private final HttpServer server;

  Listener(Context eventLoop, Shared shared) {
    Vertx vertx = eventLoop.owner();
    this.eventLoop = eventLoop;
    this.settings = shared.settings;
    this.shared = shared;
    this.reads = UpstreamPool.forReads(vertx, settings);
    this.commits = UpstreamPool.forCommits(vertx, settings);

    // A connection is also idle while its commit waits for the catalog, which it may do repeatedly.
    Duration idle = MIN_IDLE.plus(settings.timeouts().reply().multipliedBy(4));
    this.server =
        vertx.createHttpServer(
            PortCertificate.secure(new HttpServerOptions(), shared.certificate)
                .setHttp2ClearTextEnabled(false)
                .setMaxInitialLineLength(settings.limits().requestLineBytes())
                .setMaxHeaderSize(settings.limits().headerBytes())
                .setIdleTimeout(UpstreamPool.millis(idle))
                .setIdleTimeoutUnit(TimeUnit.MILLISECONDS));
  }

  Future<HttpServer> listen(SocketAddress address) {
    return server
        .requestHandler(this::accept)
        .invalidRequestHandler(shared.refusals::malformed)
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
    Call call;
    try {
      call = shared.mounts.place(request);
    } catch (Refusal refusal) {
      shared.refusals.refuse(request, refusal);
      return;
    }
    onAnswer(call, NO_BODY, start);
    MultiMap headers = request.headers();
    if (call.route().kind() == Route.Kind.READ
        && !headers.contains(HttpHeaders.CONTENT_LENGTH)
        && !headers.contains(HttpHeaders.TRANSFER_ENCODING)) {
      Relay.start(reads, call, NO_BODY);
      return;
    }
    BodyBudget.Share memory = shared.budget.share();
    readBody(request, memory)
        .compose(
            body -> {
              if (call.route().isReport() && body.length() <= ReadTap.MAX_REPORT_BYTES) {
                onAnswer(call, body, start);
              }
              return dispatch(call, body, memory);
            })
        .onComplete(done -> memory.release())
        .onFailure(cause -> failed(call, cause));
  }

  /** Counts the request once it is answered. A later call replaces an earlier one. */
  private void onAnswer(Call call, Buffer report, long start) {
    HttpServerResponse response = call.request().response();
    response.bodyEndHandler(
        end -> {
          int status = response.getStatusCode();
          call.mount().meters.answered(call.route().kind(), status, System.nanoTime() - start);
          shared.tap.answered(call, report, status);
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

  private static Refusal unreadable(Throwable cause) {
    if (cause instanceof Refusal refusal) {
      return refusal;
    }
    return cause instanceof TimeoutException
        ? new Refusal(408, "RequestTimeoutException", "The request's body did not arrive in time.")
        : Refusal.badRequest("Cannot read the request's body: it is cut off or malformed.");
  }

  private Future<Void> dispatch(Call call, Buffer body, BodyBudget.Share memory) {
    return switch (call.route().kind()) {
      case READ, OTHER -> Relay.start(reads, call, body);
      case CONFIG -> answer(call, config(call, body));
      default -> answer(call, shared.changes.submit(call, body, memory, transport(call.mount())));
    };
  }

  private Future<Reply> config(Call call, Buffer body) {
    Mount mount = call.mount();
    return reads
        .fetch(
            mount,
            HttpMethod.GET,
            call.uri(),
            call.headers(),
            body,
            ConfigReply.MAX_BYTES,
            fault -> fault.toRead(mount))
        .map(reply -> ConfigReply.adapt(call, reply, settings.publicUrl()));
  }

  private static Future<Void> answer(Call call, Future<Reply> reply) {
    return reply.onSuccess(given -> given.writeTo(call.request().response())).mapEmpty();
  }

  /** Lets a commit's thread use this loop's connections. */
  private ClientCommit.Transport transport(Mount mount) {
    return (method, uri, headers, body) -> {
      Promise<Void> onLoop = Promise.promise();
      Future<Reply> reply =
          onLoop
              .future()
              .compose(
                  ready ->
                      commits.fetch(
                          mount,
                          method,
                          uri,
                          headers,
                          body,
                          Reply.MAX_BYTES,
                          fault -> fault.toWrite(mount)))
              .otherwise(cause -> UnknownOutcome.reply("Sinter could not complete the request."));
      eventLoop.runOnContext(ready -> onLoop.complete());
      return reply.toCompletionStage().toCompletableFuture().join();
    };
  }

  private void failed(Call call, Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (call.request().response().closed()) {
      return;
    }
    if (cause instanceof Refusal refusal) {
      shared.refusals.refuse(call.request(), refusal);
    } else {
      call.mount().handlerFailed(cause);
      UnknownOutcome.reply("Sinter had an internal error.").writeTo(call.request().response());
    }
  }
}
