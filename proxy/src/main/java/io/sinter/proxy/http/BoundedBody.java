package io.sinter.proxy.http;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.ReadStream;
import java.util.function.IntConsumer;

/** Collects an HTTP body in memory, up to a limit. */
public final class BoundedBody {
  private BoundedBody() {}

  public static Future<Buffer> read(ReadStream<Buffer> stream, int maxBytes) {
    return read(stream, maxBytes, bytes -> {});
  }

  /**
   * Fails with a {@link HttpException} as soon as the limit is passed, and discards what follows.
   *
   * @param admit told the size of each piece before it is kept; may throw a {@link HttpException}
   */
  public static Future<Buffer> read(ReadStream<Buffer> stream, int maxBytes, IntConsumer admit) {
    Promise<Buffer> done = Promise.promise();
    Buffer body = Buffer.buffer();
    stream.exceptionHandler(done::tryFail);
    stream.endHandler(end -> done.tryComplete(body));
    stream.handler(
        piece -> {
          try {
            if (piece.length() > maxBytes - body.length()) {
              throw tooLarge(maxBytes);
            }
            admit.accept(piece.length());
            body.appendBuffer(piece);
          } catch (HttpException rejection) {
            discard(stream);
            done.tryFail(rejection);
          }
        });
    return done.future();
  }

  /** Drops what is left of a body, and lets go of what was collected. */
  public static void discard(ReadStream<Buffer> stream) {
    stream.handler(piece -> {}).endHandler(end -> {}).exceptionHandler(cause -> {});
  }

  public static HttpException tooLarge(int maxBytes) {
    return HttpException.tooLarge("Cannot accept a body of more than " + maxBytes + " bytes.");
  }
}
