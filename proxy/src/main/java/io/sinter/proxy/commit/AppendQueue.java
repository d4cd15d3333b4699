package io.sinter.proxy.commit;

import io.sinter.cluster.catalog.TableId;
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
import org.jspecify.annotations.Nullable;

/**
 * Gives the appends that wait on this node for one table their turns. The one whose turn it is may
 * take others along, and then owes them their answers.
 */
final class AppendQueue {
  /** After this an append goes on without its turn. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** After this the next one starts, so that one slow request does not hold up the line. */
  private static final Duration LONGEST_TURN = Duration.ofSeconds(5);

  private static final int MAX_BATCH = 64;

  /** The catalog's whole reply to a commit, and the client that got it. */
  record Committed(CommitExchange client, Reply reply) {}

  /** It exists while any append waits. The first has the turn. */
  private static final class Line {
    final Deque<Place> places = new ArrayDeque<>();
    @Nullable Committed latest;
  }

  private final Map<TableId, Line> lines = new HashMap<>();

  /** One append in a line. It must be closed. */
  final class Place implements AutoCloseable {
    final CommitExchange client;
    private final TableId table;
    private final Line line;
    private final boolean joinable;

    /** True when its turn has come, and false when another has taken it along. */
    private final CompletableFuture<Boolean> called = new CompletableFuture<>();

    private final CompletableFuture<Optional<Reply>> answer = new CompletableFuture<>();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private final List<Place> passengers = new ArrayList<>();

    private Place(TableId table, Line line, CommitExchange client, boolean joinable) {
      this.table = table;
      this.line = line;
      this.client = client;
      this.joinable = joinable;
    }

    /** Whether it has to wait, and only for clients with other credentials. */
    boolean waitsAmongStrangers() {
      synchronized (lines) {
        return !called.isDone()
            && line.places.stream()
                .takeWhile(other -> other != this)
                .noneMatch(other -> client.hasSameAccess(other.client));
      }
    }

    /** False if another has taken it along. */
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

    /** What the turn before this one committed, if it did. */
    Optional<Committed> takeLatest() {
      synchronized (lines) {
        Optional<Committed> latest = Optional.ofNullable(line.latest);
        line.latest = null;
        return latest;
      }
    }

    void recordCommitted(Reply reply) {
      synchronized (lines) {
        line.latest = new Committed(client, reply);
      }
    }

    /** Takes along the waiting appends that the catalog could not tell from this one's client. */
    List<Place> takePassengers() {
      synchronized (lines) {
        Iterator<Place> waiting = line.places.iterator();
        while (joinable && waiting.hasNext() && passengers.size() + 1 < MAX_BATCH) {
          Place other = waiting.next();
          if (other.joinable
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
      over.complete(true);
    }

    private void giveTurn() {
      if (called.complete(true)) {
        over.completeOnTimeout(true, LONGEST_TURN.toMillis(), TimeUnit.MILLISECONDS);
      }
    }

    private void leave() {
      synchronized (lines) {
        line.places.remove(this);
        if (line.places.isEmpty()) {
          lines.remove(table, line);
        } else {
          line.places.element().giveTurn();
        }
      }
    }
  }

  Place enter(TableId table, CommitExchange client, boolean joinable) {
    synchronized (lines) {
      Line line = lines.computeIfAbsent(table, any -> new Line());
      Place place = new Place(table, line, client, joinable);
      var unused = place.over.thenRun(place::leave);
      line.places.add(place);
      line.places.element().giveTurn();
      return place;
    }
  }
}
