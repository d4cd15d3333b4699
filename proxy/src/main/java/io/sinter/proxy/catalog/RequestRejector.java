package io.sinter.proxy.catalog;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.sinter.proxy.http.BoundedBody;
import io.sinter.proxy.http.ErrorBody;
import io.sinter.proxy.http.HttpException;
import io.sinter.proxy.http.JsonBody;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;

/** Answers the requests that the port does not forward. Use it on the request's event loop. */
record RequestRejector(Vertx vertx, CatalogPortSettings.Limits limits, MeterRegistry registry) {
  private static final int UNAVAILABLE = 503;
  private static final long LINGER_MILLIS = 5_000;

  static HttpException unavailable(String reason) {
    return new HttpException(
        UNAVAILABLE,
        "ServiceUnavailableException",
        "Sinter did not forward the request: " + reason + ". Send it again later.");
  }

  void reject(HttpServerRequest request, HttpException rejection) {
    // A 503 is Sinter's to give only where a repeat is harmless.
    boolean writes = rejection.status() == UNAVAILABLE && !CatalogRequest.isRead(request);
    respond(request, writes ? UnknownOutcomeReply.STATUS : rejection.status(), rejection);
    if (!request.isEnded()) {
      // Many clients read nothing until all is sent, and would see a reset instead of the reason.
      BoundedBody.discard(request);
      long timer = vertx.setTimer(LINGER_MILLIS, id -> request.connection().close());
      request.endHandler(end -> vertx.cancelTimer(timer));
    }
  }

  /** For what could not be read as HTTP. The decoder's message is left out, as it quotes that. */
  void rejectMalformed(HttpServerRequest request) {
    Throwable cause = request.decoderResult().cause();
    request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
    if (cause instanceof TooLongHttpLineException) {
      rejectTooLong(request, 414, "a request line", limits.requestLineBytes());
    } else if (cause instanceof TooLongHttpHeaderException) {
      rejectTooLong(request, 431, "headers", limits.headerBytes());
    } else {
      respond(
          request,
          400,
          HttpException.badRequest("Cannot read the request: it is not well-formed HTTP."));
      request.connection().close();
    }
  }

  private void respond(HttpServerRequest request, int status, HttpException rejection) {
    count(status);
    ErrorBody.send(request.response(), status, rejection.type(), rejection.getMessage());
  }

  /** Leaves the reply unended: ending it closes the connection while the client still sends. */
  private void rejectTooLong(HttpServerRequest request, int status, String what, int maxBytes) {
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
    registry
        .counter(CatalogMeters.PREFIX + "refusals", "status", Integer.toString(status))
        .increment();
  }
}
