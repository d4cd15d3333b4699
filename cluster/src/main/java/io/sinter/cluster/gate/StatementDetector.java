package io.sinter.cluster.gate;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.PeriodicTasks;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.engine.internal.protect.WriterActivity;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds row-level statements before they commit, from the requests that this node sees. A Java
 * writer validates in the client, so a statement that a rewrite has broken sends no commit.
 */
final class StatementDetector {
  private static final Logger LOG = LoggerFactory.getLogger(StatementDetector.class);
  private static final int MAX_WAITING = 10_000;
  private static final int MAX_CLIENTS = 50_000;

  /** Loads that follow each other more closely are taken for one. */
  private static final Duration MIN_PAUSE = Duration.ofSeconds(1);

  /** Stands for the pause before a client's first load. */
  private static final Duration LONG_PAUSE = Duration.ofDays(1);

  private record Key(TableId table, String client) {}

  /** {@code longestPause} is the longest since the sender's statement began. */
  private record Sender(Instant lastSeen, Duration longestPause) {
    Sender seenAt(Instant time) {
      Duration pause = Duration.between(lastSeen, time);
      return new Sender(time, pause.compareTo(longestPause) > 0 ? pause : longestPause);
    }
  }

  /** Until {@code readerUntil} it is not taken for a writer that hides its statements. */
  private record Connection(Instant lastSeen, boolean reports, Instant readerUntil) {
    static final Connection NEW = new Connection(Instant.MIN, false, Instant.MIN);
  }

  private final Cache<Key, Sender> senders = cache();
  private final Cache<Key, Connection> connections = cache();
  private final RowLevelWriters writers;
  private final Function<TableName, Set<Long>> proxiedSnapshots;
  private final Predicate<TableName> expectsRowLevelWrites;
  private final Executor thread;

  /** {@code thread} must run its tasks one at a time, and in order. */
  StatementDetector(
      RowLevelWriters writers,
      Function<TableName, Set<Long>> proxiedSnapshots,
      Predicate<TableName> expectsRowLevelWrites,
      Executor thread) {
    this.writers = writers;
    this.proxiedSnapshots = proxiedSnapshots;
    this.expectsRowLevelWrites = expectsRowLevelWrites;
    this.thread = thread;
  }

  /** While the cluster stands still, it drops the signals that it has no room for. */
  static Executor newThread() {
    return new ThreadPoolExecutor(
        0,
        1,
        1,
        TimeUnit.MINUTES,
        new LinkedBlockingQueue<>(MAX_WAITING),
        PeriodicTasks.threadFactory("statements"),
        new ThreadPoolExecutor.DiscardOldestPolicy());
  }

  /** Returns at once. */
  void observe(MaintainedTable table, ClientIdentity client, ClientSignal signal, Instant time) {
    if (!table.policy().get(PolicyKeys.PROTECT_WRITERS)) {
      return;
    }
    thread.execute(
        () -> {
          try {
            new Observation(table, client, time).apply(signal);
          } catch (RuntimeException e) {
            LOG.debug("Cannot record a statement on {}: {}", table.name(), Causes.describe(e));
          }
        });
  }

  /** The change with which a sender's statement ends at this time. It asks no other node. */
  WriterActivity.Change changeOf(
      MaintainedTable table, String writer, String sender, Instant time) {
    Duration maxWait = table.policy().get(PolicyKeys.MAX_WAIT);
    Duration length =
        Optional.ofNullable(senders.getIfPresent(new Key(table.id(), sender)))
            .map(seen -> seen.seenAt(time).longestPause())
            // A client that kept the table for so long was more likely idle.
            .filter(pause -> pause.compareTo(maxWait) <= 0)
            .orElse(Duration.ZERO);
    return new WriterActivity.Change(writer, sender, time, length);
  }

  private static <V> Cache<Key, V> cache() {
    return Caffeine.newBuilder().maximumSize(MAX_CLIENTS).expireAfterWrite(LONG_PAUSE).build();
  }

  /** One request of one client. */
  private final class Observation {
    private final MaintainedTable table;
    private final ClientIdentity client;
    private final Instant time;
    private final Duration maxWait;
    private final Key senderKey;
    private final Key connectionKey;
    private final @Nullable Sender sender;
    private final Connection connection;

    Observation(MaintainedTable table, ClientIdentity client, Instant time) {
      this.table = table;
      this.client = client;
      this.time = time;
      this.maxWait = table.policy().get(PolicyKeys.MAX_WAIT);
      this.senderKey = new Key(table.id(), client.sender());
      this.connectionKey = new Key(table.id(), client.connection());
      this.sender = senders.getIfPresent(senderKey);
      this.connection = connections.get(connectionKey, key -> Connection.NEW);
    }

    void apply(ClientSignal signal) {
      if (signal instanceof ClientSignal.Commit commit) {
        onCommit(commit);
      } else if (signal instanceof ClientSignal.Load || signal instanceof ClientSignal.Refresh) {
        // A commit takes a faster path, and can overtake the refresh that came before it.
        if (!time.isBefore(connection.lastSeen())) {
          onLoad(signal);
        }
      } else {
        onReport(signal);
      }
    }

    private void onCommit(ClientSignal.Commit commit) {
      senders.put(senderKey, new Sender(time, Duration.ZERO));
      connections.put(connectionKey, new Connection(time, connection.reports(), Instant.MIN));
      // An append ends no planned statement, since an application can do both at once.
      if (!commit.onlyAppends() && commit.appId() != null) {
        end(List.of(client.connection(), ClientIdentity.writer(commit.appId(), client.sender())));
      } else if (time.isBefore(connection.readerUntil())) {
        end(List.of(client.connection()));
      }
    }

    private void onLoad(ClientSignal load) {
      boolean refresh = load instanceof ClientSignal.Refresh;
      senders.put(
          senderKey,
          refresh && sender != null ? sender.seenAt(time) : new Sender(time, Duration.ZERO));
      Duration pause = sender == null ? LONG_PAUSE : Duration.between(sender.lastSeen(), time);
      if (pause.compareTo(MIN_PAUSE) >= 0) {
        writers.update(table, known -> known.withLoad(client.sender(), time, pause, maxWait));
      }
      Optional<Duration> lost = refresh ? lostStatement() : Optional.empty();
      lost.ifPresent(
          length ->
              writers.update(
                  table,
                  known -> known.withPossibleRetry(client.connection(), time, length, maxWait)));
      Instant readerUntil = lost.isPresent() ? time.plus(maxWait) : connection.readerUntil();
      connections.put(connectionKey, new Connection(time, connection.reports(), readerUntil));
    }

    /**
     * The length of the statement that this refresh may have failed. With reports turned off, such
     * a statement looks like a streaming reader, so the table must also say that it expects one.
     */
    private Optional<Duration> lostStatement() {
      // A client closes a connection that a long statement leaves idle.
      Instant start =
          connection.lastSeen().equals(Instant.MIN) && sender != null
              ? sender.lastSeen()
              : connection.lastSeen();
      boolean possible =
          !connection.reports()
              && !time.isBefore(connection.readerUntil())
              && start.isAfter(time.minus(maxWait))
              && writers.hasMaintenanceCommittedSince(table, start)
              && expectsRowLevelWrites.test(table.name());
      return possible ? Optional.of(Duration.between(start, time)) : Optional.empty();
    }

    private void onReport(ClientSignal report) {
      connections.put(
          connectionKey, new Connection(connection.lastSeen(), true, connection.readerUntil()));
      if (report instanceof ClientSignal.RowLevelScan scan) {
        String writer = ClientIdentity.writer(scan.appId(), client.sender());
        writers.update(table, known -> known.withScan(writer, time, maxWait));
      } else if (report instanceof ClientSignal.RowLevelSnapshot snapshot
          && !proxiedSnapshots.apply(table.name()).contains(snapshot.snapshotId())) {
        String writer = ClientIdentity.writer(snapshot.appId(), client.sender());
        WriterActivity.Change change = changeOf(table, writer, client.sender(), time);
        writers.update(table, known -> known.withAttempt(change, maxWait));
      }
      if (!connection.reports() && time.isBefore(connection.readerUntil())) {
        end(List.of(client.connection()));
      }
    }

    private void end(List<String> owners) {
      writers.update(table, known -> known.withoutStatementsOf(owners));
    }
  }
}
