package io.sinter.proxy.catalog;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.ErrorBody;
import io.sinter.proxy.http.JsonBody;
import io.sinter.proxy.http.Refusal;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;

/** Answers the requests that the port does not forward. Use it on the request's event loop. */
final class Refusals {
  private static final int UNAVAILABLE = 503;
  private static final long LINGER_MILLIS = 5_000;

  private final Vertx vertx;
  private final Settings.Limits limits;
  private final MeterRegistry registry;

  Refusals(Vertx vertx, Settings.Limits limits, MeterRegistry registry) {
    this.vertx = vertx;
    this.limits = limits;
    this.registry = registry;
  }

  static Refusal unavailable(String reason) {
    return new Refusal(
        UNAVAILABLE,
        "ServiceUnavailableException",
        "Sinter did not forward the request: " + reason + ". Send it again later.");
  }

  void refuse(HttpServerRequest request, Refusal refusal) {
    // A 503 is Sinter's to give only where a repeat is harmless.
    boolean writes = refusal.status() == UNAVAILABLE && !Call.reads(request);
    answer(request, writes ? UnknownOutcome.STATUS : refusal.status(), refusal);
    if (!request.isEnded()) {
      // Many clients read nothing until all is sent, and would see a reset instead of the reason.
      BoundedBody.discard(request);
      long timer = vertx.setTimer(LINGER_MILLIS, id -> request.connection().close());
      request.endHandler(end -> vertx.cancelTimer(timer));
    }
  }

  /** For what could not be read as HTTP. The decoder's message is left out, as it quotes that. */
  void malformed(HttpServerRequest request) {
    Throwable cause = request.decoderResult().cause();
    request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
    if (cause instanceof TooLongHttpLineException) {
      tooLong(request, 414, "a request line", limits.requestLineBytes());
    } else if (cause instanceof TooLongHttpHeaderException) {
      tooLong(request, 431, "headers", limits.headerBytes());
    } else {
      answer(
          request, 400, Refusal.badRequest("Cannot read the request: it is not well-formed HTTP."));
      request.connection().close();
    }
  }

  private void answer(HttpServerRequest request, int status, Refusal refusal) {
    count(status);
    ErrorBody.send(request.response(), status, refusal.type(), refusal.getMessage());
  }

  /** Leaves the reply unended: ending it closes the connection while the client still sends. */
  private void tooLong(HttpServerRequest request, int status, String what, int maxBytes) {
    count(status);
    String message = "Cannot accept %s of more than %d bytes.".formatted(what, maxBytes);
    Buffer body = JsonBody.write(ErrorBody.of(status, "RequestTooLargeException", message));
    request
        .response()
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, JsonBody.CONTENT_TYPE)
        .putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(body.length()))
        .write(body);
    vertx.setTimer(LINGER_MILLIS, id -> request.connection().close());
  }

  private void count(int status) {
    registry.counter(Meters.PREFIX + "refusals", "status", Integer.toString(status)).increment();
  }
}
