package io.sinter.proxy.commit;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.protect.AppendRule;
import io.sinter.proxy.catalog.CommitExchange;
import io.sinter.proxy.catalog.Reply;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Gives the appends that wait on this node for one table their turns. The one whose turn it is may
 * take others along, and then owes them their answers.
 */
final class AppendQueue {
  /** After this an append goes on without its turn. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int MAX_BATCH = 64;

  /** The first of each line has the turn. */
  private final Map<TableId, Deque<Place>> lines = new HashMap<>();

  /** One append in a line. It must be closed. */
  final class Place implements AutoCloseable {
    final CommitExchange client;
    private final TableId table;
    private final boolean joinable;

    /** True when its turn has come, and false when another has taken it along. */
    private final CompletableFuture<Boolean> called = new CompletableFuture<>();

    private final CompletableFuture<Optional<Reply>> answer = new CompletableFuture<>();
    private final List<Place> passengers = new ArrayList<>();

    private Place(TableId table, CommitExchange client) {
      this.table = table;
      this.client = client;
      this.joinable = !client.isTransaction() && AppendRule.isJoinable(client.commits().get(0));
    }

    /** False if another has taken it along, and {@link #awaitAnswer} is to be called. */
    boolean awaitTurn() {
      return called.completeOnTimeout(true, PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join();
    }

    /** Empty if the append was not committed, and must go by itself. */
    Optional<Reply> awaitAnswer() {
      return answer.join();
    }

    void answer(Optional<Reply> reply) {
      answer.complete(reply);
    }

    /** Takes along the waiting appends that the catalog could not tell from this one's client. */
    List<Place> takePassengers() {
      synchronized (lines) {
        Iterator<Place> waiting = lines.getOrDefault(table, new ArrayDeque<>()).iterator();
        while (joinable && waiting.hasNext() && passengers.size() + 1 < MAX_BATCH) {
          Place other = waiting.next();
          if (other.joinable
              && !other.called.isDone()
              && client.hasSameAccess(other.client)
              && other.called.complete(false)) {
            waiting.remove();
            passengers.add(other);
          }
        }
      }
      return passengers;
    }

    /** Passes the turn on. A passenger that has no answer yet goes by itself. */
    @Override
    public void close() {
      passengers.forEach(passenger -> passenger.answer(Optional.empty()));
      synchronized (lines) {
        Deque<Place> line = lines.get(table);
        if (line != null && line.remove(this)) {
          if (line.isEmpty()) {
            lines.remove(table);
          } else {
            line.element().called.complete(true);
          }
        }
      }
    }
  }

  Place enter(TableId table, CommitExchange client) {
    Place place = new Place(table, client);
    synchronized (lines) {
      Deque<Place> line = lines.computeIfAbsent(table, any -> new ArrayDeque<>());
      line.add(place);
      line.element().called.complete(true);
    }
    return place;
  }
}
