package io.sinter.cluster.gate;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.SharedMap;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.protect.ClientCommitProcessor;
import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.engine.internal.protect.ProtectedTable;
import io.sinter.engine.internal.protect.WriterActivity;
import io.sinter.engine.internal.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's commit at the gates of its tables, which it holds until it is closed. All waiting
 * together takes no more than {@code publish.max-hold}.
 */
public final class CommitGateLease implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CommitGateLease.class);

  private final CommitGates gates;
  private final PiggybackCommits piggybacks;
  private final GateMeters meters;
  private final Map<TableIdentifier, MaintainedTable> tables;
  private final Clock clock;
  private final Duration maxHold;
  private final List<SharedMap.Lock> locks = new ArrayList<>();
  private Duration held = Duration.ZERO;

  /** {@code tables} are by the names that the commit gives them. */
  CommitGateLease(
      CommitGates gates,
      PiggybackCommits piggybacks,
      GateMeters meters,
      Map<TableIdentifier, MaintainedTable> tables,
      Clock clock) {
    this.tables = tables;
    this.gates = gates;
    this.piggybacks = piggybacks;
    this.meters = meters;
    this.clock = clock;
    this.maxHold =
        tables.values().stream()
            .map(table -> table.policy().get(PolicyKeys.MAX_HOLD))
            .min(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    // In one order for all, so that two commits never each hold what the other waits for.
    tables.values().stream()
        .distinct()
        .sorted(Comparator.comparing(table -> table.id().uuid()))
        .forEach(table -> delayClient(left -> lock(table, left)).ifPresent(locks::add));
  }

  private Optional<SharedMap.Lock> lock(MaintainedTable table, Duration left) {
    return BoundedCalls.lock(left.plus(BoundedCalls.ROUND_TRIP), () -> gates.lock(table, left));
  }

  /** Those of the commit's tables that are maintained. */
  public Map<TableIdentifier, ProtectedTable> tables() {
    Map<TableIdentifier, ProtectedTable> views = new HashMap<>();
    tables.forEach((name, table) -> views.put(name, gates.protectedTable(table)));
    return views;
  }

  /**
   * Notes that a row-level writer is at work, and lets waiting maintenance commit right behind it.
   *
   * @return whether maintenance sent a commit, of which the writer should then be told
   */
  public boolean offerPiggyback(
      ClientCommitProcessor.RowLevelCommit commit, String sender, boolean landed) {
    MaintainedTable table = requireNonNull(tables.get(commit.table()));
    if (!table.policy().get(PolicyKeys.PROTECT_WRITERS)) {
      return false;
    }
    Supplier<Optional<WriterActivity>> record =
        () -> Optional.of(gates.recordWriter(table, commit.writer(), sender));
    boolean welcome =
        delayClient(left -> BoundedCalls.call(left.plus(BoundedCalls.ROUND_TRIP), record))
            .filter(writers -> writers.allowsPiggyback(clock.instant()))
            .isPresent();
    boolean sent =
        welcome
            && landed
            && commit.allowsPiggyback()
            && !locks.isEmpty()
            && delayClient(left -> triggerPiggyback(table, left)).orElse(false);
    if (sent) {
      meters.count(table, CommitCounter.RIDES, 1);
    }
    return sent;
  }

  private Optional<Boolean> triggerPiggyback(MaintainedTable table, Duration left) {
    // The last quarter is for the catalog's answer, and for telling the writer.
    Duration toSend = left.multipliedBy(3).dividedBy(4);
    return BoundedCalls.call(left, () -> Optional.of(piggybacks.trigger(table.id(), toSend, left)));
  }

  /**
   * Keeps the client waiting for {@code work}, which is told the time that is left. Its failure is
   * never the client's, and gives no result.
   */
  public <T> Optional<T> delayClient(Function<Duration, Optional<T>> work) {
    long start = System.nanoTime();
    try {
      return work.apply(held.compareTo(maxHold) < 0 ? maxHold.minus(held) : Duration.ZERO);
    } catch (RuntimeException e) {
      LOG.warn(
          "Forwarding a commit to {} without waiting any longer: {}",
          tables.keySet(),
          Causes.describe(e));
      return Optional.empty();
    } finally {
      held = held.plusNanos(System.nanoTime() - start);
    }
  }

  /** Notes that the client's statement has ended with this commit. It waits for nothing. */
  public void recordStatementEnd(ClientIdentity client, CommitRequest commit) {
    MaintainedTable table = tables.get(commit.table());
    if (table != null) {
      gates.observe(table, client, ClientSignal.Commit.of(commit), Duration.ZERO);
    }
  }

  /** Records the time from a refusal to the answer that took its place. */
  public void recordRebase(Duration time) {
    tables.values().forEach(table -> meters.recordRebase(table, time));
  }

  @Override
  public void close() {
    for (SharedMap.Lock lock : locks) {
      try {
        lock.close();
      } catch (RuntimeException e) {
        LOG.warn(
            "Cannot release the commit lock of {}, so it is held until its lease expires: {}",
            tables.keySet(),
            Causes.describe(e));
      }
    }
    tables.values().forEach(table -> meters.recordDelay(table, held));
  }
}
