package io.sinter.proxy.catalog;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The part of a catalog's reply that stays on its connection until somebody has room for it. */
public final class ReplyRemainder {
  private static final int PIECE_BYTES = 128 << 10;

  private final Context eventLoop = Vertx.currentContext();
  private final HttpClientResponse response;
  private final ReplyFlow flow;

  private Buffer piece = Buffer.buffer();
  private @Nullable Promise<Buffer> asked;
  private @Nullable Throwable failure;
  private boolean received;
  private volatile boolean taken;

  /** Call it on the response's event loop. */
  ReplyRemainder(HttpClientResponse response) {
    this.response = response;
    this.flow = new ReplyFlow(response);
    response.handler(
        bytes -> {
          if (piece.appendBuffer(bytes).length() >= PIECE_BYTES) {
            flow.pause();
            answer();
          }
        });
    response.endHandler(
        end -> {
          received = true;
          flow.resume();
          answer();
        });
    response.exceptionHandler(
        cause -> {
          failure = cause;
          answer();
        });
  }

  /** Whether the last piece has been taken. */
  boolean isEmpty() {
    return taken;
  }

  /** Call it on the event loop. */
  Future<Buffer> next() {
    Promise<Buffer> promise = Promise.promise();
    asked = promise;
    if (received || failure != null || piece.length() >= PIECE_BYTES) {
      answer();
    } else {
      flow.resume();
    }
    return promise.future();
  }

  /** Blocks, and so is for a commit's thread. */
  Buffer awaitNext() throws CutOffException {
    Promise<Buffer> promise = Promise.promise();
    eventLoop.runOnContext(ready -> next().onComplete(promise));
    try {
      return promise.future().toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw new CutOffException();
    }
  }

  /** The whole body, given its start, for a commit's thread. */
  static InputStream stream(Buffer start, @Nullable ReplyRemainder remainder) {
    return new InputStream() {
      private Buffer current = start;
      private int position;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        while (position == current.length()) {
          if (remainder == null || remainder.isEmpty()) {
            return -1;
          }
          current = remainder.awaitNext();
          position = 0;
        }
        int count = Math.min(length, current.length() - position);
        current.getBytes(position, position + count, target, offset);
        position += count;
        return count;
      }

      /** Gzip looks for a further member only if bytes are available. */
      @Override
      public int available() {
        return position < current.length() || (remainder != null && !remainder.isEmpty()) ? 1 : 0;
      }
    };
  }

  /** Writes it as fast as the client reads. Call it on the event loop. */
  void relayTo(HttpServerResponse client) {
    if (taken) {
      client.end();
      return;
    }
    next()
        .compose(client::write)
        .onSuccess(written -> eventLoop.runOnContext(later -> relayTo(client)))
        .onFailure(
            cause -> {
              abandon();
              // Ending the reply would pass off a part as the whole.
              client.reset();
            });
  }

  /** Closes the connection, unless the reply has ended and another request may be using it. */
  void abandon() {
    eventLoop.runOnContext(
        ready -> {
          if (!received && failure == null) {
            response.request().reset();
          }
        });
  }

  private void answer() {
    Promise<Buffer> promise = asked;
    if (promise == null) {
      return;
    }
    asked = null;
    if (failure != null && !received) {
      promise.fail(failure);
    } else {
      Buffer full = piece;
      piece = Buffer.buffer();
      taken = received;
      promise.complete(full);
    }
  }

  /** The catalog's connection broke or fell silent. */
  static final class CutOffException extends IOException {}
}
