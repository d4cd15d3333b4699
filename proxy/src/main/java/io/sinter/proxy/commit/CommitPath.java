package io.sinter.proxy.commit;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cluster.gate.Gates;
import io.sinter.cluster.gate.Turn;
import io.sinter.cluster.member.Chores;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.protect.Commit;
import io.sinter.engine.protect.Passage;
import io.sinter.proxy.catalog.CommitExchange;
import io.sinter.proxy.catalog.CommitHandler;
import io.sinter.proxy.catalog.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;

/** What a client's commit goes through: the gate, the guard, the catalog, a rebase and a ride. */
public final class CommitPath implements CommitHandler {
  private static final Executor LOADS = Executors.newCachedThreadPool(Chores.threads("reload"));

  private final String catalog;
  private final Gates gates;
  private final Layouts layouts;

  public CommitPath(String catalog, Gates gates, Layouts layouts) {
    this.catalog = catalog;
    this.gates = gates;
    this.layouts = layouts;
  }

  @Override
  public Reply handle(CommitExchange client) {
    Reply reply = pass(client);
    if (reply.ok() || reply.status() == 500) {
      for (Commit commit : client.commits()) {
        gates.passed(catalog, commit.table(), snapshotIds(commit), reply.ok());
      }
    }
    return reply;
  }

  private static List<Long> snapshotIds(Commit commit) {
    return commit
        .json()
        .path("updates")
        .valueStream()
        .map(update -> update.path("snapshot").path("snapshot-id"))
        .filter(JsonNode::isIntegralNumber)
        .map(JsonNode::asLong)
        .toList();
  }

  private Reply pass(CommitExchange client) {
    RestExchange exchange = new RestExchange(client);
    try (Turn turn = gates.enter(catalog, exchange.commits())) {
      if (turn.tables().isEmpty()) {
        return client.forward();
      }
      Passage<Reply> passage = new Passage<>(exchange, turn.tables(), layouts);
      Reply reply = passage.run();
      exchange.timeSinceRefusal().ifPresent(turn::rebasing);
      // A writer that lost, or does not know whether it did, is at work all the same.
      if (reply.ok() || reply.status() == 409 || reply.status() == 500) {
        for (Passage.RowLevelCommit commit : passage.rowLevelCommits()) {
          if (turn.follow(commit, reply.ok())) {
            return turn.hold(left -> reload(client, commit.table(), left))
                .map(exchange::landed)
                .orElse(reply);
          }
        }
      }
      return reply;
    }
  }

  /**
   * The table after the ride, loaded as the client, so that nothing of Sinter's access is in it.
   */
  private static Optional<Reply> reload(
      CommitExchange client, TableIdentifier table, Duration limit) {
    return CompletableFuture.supplyAsync(() -> Optional.of(client.load(table)), LOADS)
        .completeOnTimeout(Optional.empty(), limit.toNanos(), TimeUnit.NANOSECONDS)
        .join()
        .filter(loaded -> loaded.ok() && loaded.json().path("metadata").isObject());
  }
}
