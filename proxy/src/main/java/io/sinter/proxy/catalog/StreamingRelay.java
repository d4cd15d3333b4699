package io.sinter.proxy.catalog;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;

/** One request whose reply streams from the catalog to the client, on their shared event loop. */
final class StreamingRelay {
  private final UpstreamPool pool;
  private final CatalogRequest call;
  private final Buffer body;
  private final UpstreamSigner signer;
  private final HttpServerResponse answer;
  private final Promise<Void> bodyNeeded = Promise.promise();
  private boolean mayRepeat;

  private StreamingRelay(
      UpstreamPool pool, CatalogRequest call, Buffer body, UpstreamSigner signer) {
    this.pool = pool;
    this.call = call;
    this.body = body;
    this.signer = signer;
    this.answer = call.request().response();
    this.mayRepeat = CatalogRequest.isRead(call.request());
  }

  /** The result completes when the request's body is no longer needed. */
  static Future<Void> start(
      UpstreamPool pool, CatalogRequest call, Buffer body, UpstreamSigner signer) {
    StreamingRelay relay = new StreamingRelay(pool, call, body, signer);
    relay.connect();
    return relay.bodyNeeded.future();
  }

  private void connect() {
    pool.connect(call.mount(), call.request().method(), call.uri())
        .onComplete(this::send, cause -> fail(UpstreamFault.ofConnectFailure(cause)));
  }

  private void send(HttpClientRequest request) {
    long sent = System.nanoTime();
    call.copyHeadersTo(request.headers());
    signer.sign(
        call.mount().upstream, call.request().method(), call.uri(), request.headers(), body);
    UpstreamPool.send(request, body)
        .onComplete(
            response -> stream(response, sent),
            cause -> {
              UpstreamFault fault = pool.faultAfterClose(sent);
              // The catalog may have closed a pooled connection just as it was taken.
              if (mayRepeat && fault == UpstreamFault.CUT_OFF && !answer.closed()) {
                mayRepeat = false;
                connect();
              } else {
                fail(fault);
              }
            });
    if (answer.closed()) {
      request.reset();
    } else {
      answer.closeHandler(closed -> request.reset());
    }
  }

  private void stream(HttpClientResponse response, long sent) {
    bodyNeeded.tryComplete();
    call.mount().onUpstreamResponse();
    ForwardedHeaders.copy(
        response.headers(), answer.setStatusCode(response.statusCode()).headers(), true);
    response.exceptionHandler(cause -> fail(pool.faultAfterClose(sent)));
    ReplyFlow flow = new ReplyFlow(response);
    response.endHandler(
        end -> {
          flow.resume();
          answer.drainHandler(null).closeHandler(null).end();
        });
    response.handler(
        piece -> {
          if (!answer.headWritten() && !answer.headers().contains(HttpHeaders.CONTENT_LENGTH)) {
            answer.setChunked(true);
          }
          answer.write(piece);
          if (answer.writeQueueFull()) {
            flow.pause();
            answer.drainHandler(drained -> flow.resume());
          }
        });
  }

  private void fail(UpstreamFault fault) {
    bodyNeeded.tryComplete();
    if (answer.closed() || answer.ended()) {
      return;
    }
    MountedCatalog mount = call.mount();
    mount.onUpstreamFailure(fault);
    if (answer.headWritten()) {
      // Ending the reply would pass off a part as the whole.
      call.request().connection().close();
    } else {
      answer.headers().clear();
      (CatalogRequest.isRead(call.request()) ? fault.replyToRead(mount) : fault.replyToWrite(mount))
          .writeTo(answer);
    }
  }
}
