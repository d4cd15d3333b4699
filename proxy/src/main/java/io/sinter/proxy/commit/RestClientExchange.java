package io.sinter.proxy.commit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.protect.ClientExchange;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.proxy.catalog.CommitExchange;
import io.sinter.proxy.catalog.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** A commit on the catalog port, as the engine sees it. */
final class RestClientExchange implements ClientExchange<Reply> {
  private static final String ETAG = "ETag";

  private final CommitExchange client;
  private @Nullable Long refusedAt;
  private boolean resent;

  RestClientExchange(CommitExchange client) {
    this.client = client;
  }

  @Override
  public List<CommitRequest> commits() {
    return client.commits();
  }

  @Override
  public boolean isTransaction() {
    return client.multiTable();
  }

  @Override
  public String sender() {
    return client.sender();
  }

  @Override
  public Reply forward() {
    Reply reply = client.forward();
    refusedAt = reply.ok() ? null : System.nanoTime();
    return reply;
  }

  @Override
  public Reply send(List<CommitRequest> commits) {
    resent = true;
    return client.send(commits);
  }

  @Override
  public Reply load(TableIdentifier table) {
    return client.load(table);
  }

  @Override
  public int status(Reply answer) {
    return answer.status();
  }

  @Override
  public JsonNode json(Reply answer) {
    return answer.json();
  }

  /** The reply to a commit has no place for a load's configuration and credentials. */
  @Override
  public Reply successResponse(Reply loaded) {
    if (client.multiTable()) {
      return Reply.empty(204);
    }
    ObjectNode table = (ObjectNode) loaded.json();
    return Reply.json(200, table.retain("metadata-location", "metadata"))
        .withHeader(ETAG, loaded.header(ETAG));
  }

  @Override
  public Reply error(int status, String type, String message) {
    return Reply.error(status, type, message);
  }

  /** Empty unless the catalog refused the commit and it was sent anew. */
  Optional<Duration> timeSinceRejection() {
    return resent && refusedAt != null
        ? Optional.of(Duration.ofNanos(System.nanoTime() - refusedAt))
        : Optional.empty();
  }
}
