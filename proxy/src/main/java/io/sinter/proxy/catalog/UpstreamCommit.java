package io.sinter.proxy.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.proxy.http.JsonBody;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/** A change on its way to the catalog, which is sent only when somebody asks. */
final class UpstreamCommit implements CommitExchange {
  /** Sends one request and waits for the reply. */
  @FunctionalInterface
  interface Transport {
    Reply send(HttpMethod method, String uri, MultiMap headers, Buffer body);
  }

  private final CatalogRequest call;
  private final Buffer body;
  private final WriteRequest change;
  private final List<CommitRequest> commits;
  private final Transport transport;

  private @Nullable Reply forwarded;
  private @Nullable Reply last;
  private boolean mayHaveLanded;
  private @Nullable Long refusedAt;
  private boolean resent;

  UpstreamCommit(CatalogRequest call, Buffer body, WriteRequest change, Transport transport) {
    this.call = call;
    this.body = body;
    this.change = change;
    this.commits = change.commits();
    this.transport = transport;
  }

  @Override
  public List<CommitRequest> commits() {
    return commits;
  }

  @Override
  public boolean isTransaction() {
    return call.route().kind() == RestRoute.Kind.TRANSACTION;
  }

  @Override
  public String sender() {
    MultiMap headers = call.headers();
    // Past a forwarder, the last hop is whichever of its machines took the request.
    String hops = headers.get(TrustedForwarders.FOR);
    String address =
        hops != null && hops.contains(",")
            ? hops.substring(0, hops.lastIndexOf(','))
            : call.request().remoteAddress().hostAddress();
    String identity = headers.getAll(HttpHeaders.AUTHORIZATION) + "\n" + address;
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(identity.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  @Override
  public synchronized Reply forward() {
    if (forwarded == null) {
      forwarded = submit(call.headers(), body);
      refusedAt = forwarded.ok() ? null : System.nanoTime();
    }
    return forwarded;
  }

  @Override
  public synchronized Reply send(List<CommitRequest> changed) {
    resent = true;
    MultiMap headers =
        ForwardedHeaders.withoutBody(call.headers())
            .set(HttpHeaders.CONTENT_TYPE, JsonBody.CONTENT_TYPE);
    if (call.request().headers().contains(RESTUtil.IDEMPOTENCY_KEY_HEADER)) {
      headers.addAll(RESTUtil.idempotencyHeaders());
    }
    return submit(headers, JsonBody.write(change.withCommits(changed)));
  }

  @Override
  public Reply load(TableIdentifier table) {
    MultiMap headers =
        ForwardedHeaders.withoutBody(call.headers())
            .remove(HttpHeaders.IF_MATCH)
            .remove(HttpHeaders.IF_NONE_MATCH)
            .remove("X-Iceberg-Access-Delegation");
    String uri = call.route().pathOf(table, call.mount().prefixes) + "?snapshots=all";
    return transport.send(HttpMethod.GET, uri, headers, Buffer.buffer());
  }

  /** The reply to a commit has no place for a load's configuration and credentials. */
  @Override
  public Reply successResponse(Reply loaded) {
    if (isTransaction()) {
      return Reply.empty(204);
    }
    ObjectNode table = ((ObjectNode) loaded.json()).retain("metadata-location", "metadata");
    return Reply.json(200, table).withHeader("ETag", loaded.header("ETag"));
  }

  @Override
  public Reply error(int status, String type, String message) {
    return Reply.error(status, type, message);
  }

  @Override
  public synchronized Optional<Duration> timeSinceRejection() {
    return Optional.ofNullable(resent ? refusedAt : null)
        .map(start -> Duration.ofNanos(System.nanoTime() - start));
  }

  /** The reply to the last commit that was sent; when none was, the client's is sent now. */
  synchronized Reply lastReplyOrForward() {
    return last != null ? last : forward();
  }

  synchronized boolean mayHaveCommitted() {
    return mayHaveLanded;
  }

  private Reply submit(MultiMap headers, Buffer bytes) {
    // Set first, so that no failure from here on leads to a second sending.
    last = UnknownOutcomeReply.of("Sinter failed while it sent the change.");
    Reply reply = transport.send(call.request().method(), call.uri(), headers, bytes);
    if (call.route().kind().isCommit()) {
      reply = UnknownOutcomeReply.replaceIfAmbiguous(reply);
      if (reply.status() == UnknownOutcomeReply.STATUS) {
        call.mount().meters.unknownOutcomes.increment();
        mayHaveLanded = true;
      }
    }
    mayHaveLanded |= reply.ok();
    last = reply;
    return reply;
  }
}
