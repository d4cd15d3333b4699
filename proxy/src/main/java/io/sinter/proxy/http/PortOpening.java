package io.sinter.proxy.http;

import io.vertx.core.Future;
import java.net.BindException;
import java.util.concurrent.CompletionException;

/** Waits for a port to open, and explains in one line why it did not. */
public final class PortOpening {
  private PortOpening() {}

  /**
   * Blocks until {@code opening} completes.
   *
   * @param name what the port is for, such as {@code "admin port"}
   * @throws IllegalStateException if the port is busy or the address is not this machine's
   */
  public static <T> T await(Future<T> opening, String name, String host, int port) {
    try {
      return opening.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      String advice =
          cause instanceof BindException
              ? "Stop what is using it, or choose another port or address."
              : "Choose an address of this machine.";
      throw new IllegalStateException(
          "Cannot open the %s on %s:%d: %s. %s"
              .formatted(name, host, port, cause.getMessage(), advice),
          cause);
    }
  }
}
