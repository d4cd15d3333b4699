package io.sinter.proxy.catalog;

import io.sinter.engine.internal.storage.MetadataBudget;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the catalog port listens.
 *
 * @param port 0 for any free port
 * @param publicUrl where clients reach the port; if null, the address that each of them asked for
 * @param trustedForwarders addresses or CIDR ranges whose {@code X-Forwarded-*} headers are relayed
 */
public record CatalogPortSettings(
    String bind,
    int port,
    @Nullable URI publicUrl,
    List<String> trustedForwarders,
    Limits limits,
    Timeouts timeouts) {

  public CatalogPortSettings {
    if (port < 0 || port > 65_535) {
      throw new IllegalArgumentException(
          "Cannot use " + port + " as the catalog port. Choose one from 0 to 65535.");
    }
    if (publicUrl != null && !publicUrl.toString().matches("(?i)https?://[^/@?#]+(/[^?#]*)?")) {
      throw new IllegalArgumentException(
          "Cannot use the public URL. Write it like https://HOST:PORT/PATH, with no user or query.");
    }
    trustedForwarders = List.copyOf(trustedForwarders);
  }

  /** Default limits and timeouts, with no public URL and no trusted forwarder. */
  public static CatalogPortSettings of(String bind, int port) {
    return new CatalogPortSettings(bind, port, null, List.of(), Limits.DEFAULT, Timeouts.DEFAULT);
  }

  private static void requirePositive(String name, long value) {
    if (value <= 0) {
      throw new IllegalArgumentException(
          "Cannot use %d as the catalog port's %s. Give a value above 0.".formatted(value, name));
    }
  }

  /**
   * What the port refuses.
   *
   * @param bodyBytes one request's body, as sent and after gzip is undone
   * @param bufferedBytes the bodies of all requests that are held in memory at one time
   * @param commits commits in progress at one time, each of which takes a thread
   * @param metadataMemory the setting of which commits may fill half with table metadata
   */
  public record Limits(
      int requestLineBytes,
      int headerBytes,
      int bodyBytes,
      long bufferedBytes,
      int commits,
      long metadataMemory) {
    public static final Limits DEFAULT =
        new Limits(16 << 10, 64 << 10, 16 << 20, 128 << 20, 1024, MetadataBudget.defaultMemory());

    public Limits {
      requirePositive("request line limit", requestLineBytes);
      requirePositive("header limit", headerBytes);
      requirePositive("body limit", bodyBytes);
      requirePositive("buffer limit", bufferedBytes);
      requirePositive("commit limit", commits);
      requirePositive("memory for metadata", metadataMemory);
    }
  }

  /**
   * How long the port waits.
   *
   * @param connect for a connection to the upstream
   * @param reply for a silent upstream, or for the rest of a client's body
   * @param drain for requests in progress, when the port closes
   */
  public record Timeouts(Duration connect, Duration reply, Duration drain) {
    public static final Timeouts DEFAULT =
        new Timeouts(Duration.ofSeconds(10), Duration.ofMinutes(2), Duration.ofSeconds(20));

    public Timeouts {
      requirePositive("connect timeout", connect.toMillis());
      requirePositive("reply timeout", reply.toMillis());
      requirePositive("drain timeout", drain.toMillis());
    }
  }
}
