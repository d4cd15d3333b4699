package io.sinter.cluster.gate;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.protect.MaintainedTable;
import io.sinter.engine.protect.Passage;
import io.sinter.engine.storage.Causes;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's commit at the gates of its tables, which it holds until it is closed. All waiting
 * together takes no more than {@code publish.max-hold}.
 */
public final class Turn implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Turn.class);

  private final Gates gates;
  private final Rides rides;
  private final GateMeters meters;
  private final Map<TableIdentifier, Maintained> tables;
  private final Clock clock;
  private final Duration maxHold;
  private final List<SharedMap.Held> locks = new ArrayList<>();
  private Duration held = Duration.ZERO;

  /** {@code tables} are by the names that the commit gives them. */
  Turn(
      Gates gates,
      Rides rides,
      GateMeters meters,
      Map<TableIdentifier, Maintained> tables,
      Clock clock) {
    this.tables = tables;
    this.gates = gates;
    this.rides = rides;
    this.meters = meters;
    this.clock = clock;
    this.maxHold =
        tables.values().stream()
            .map(table -> table.policy().get(Keys.MAX_HOLD))
            .min(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    // In one order for all, so that two commits never each hold what the other waits for.
    tables.values().stream()
        .distinct()
        .sorted(Comparator.comparing(table -> table.id().uuid()))
        .forEach(
            table ->
                hold(left -> Brief.lock(left.plus(Brief.ROUND_TRIP), () -> gates.lock(table, left)))
                    .ifPresent(locks::add));
  }

  /** Those of the commit's tables that are maintained. */
  public Map<TableIdentifier, MaintainedTable> tables() {
    Map<TableIdentifier, MaintainedTable> views = new HashMap<>();
    tables.forEach((name, table) -> views.put(name, gates.view(table)));
    return views;
  }

  /**
   * Notes that a row-level writer is at work, and lets waiting maintenance commit right behind it.
   *
   * @return whether maintenance sent a commit, of which the writer should then be told
   */
  public boolean follow(Passage.RowLevelCommit commit, boolean landed) {
    Maintained table = requireNonNull(tables.get(commit.table()));
    if (!table.policy().get(Keys.PROTECT_WRITERS)) {
      return false;
    }
    boolean welcome =
        hold(left ->
                Brief.call(
                    left.plus(Brief.ROUND_TRIP),
                    () -> Optional.of(gates.note(table, commit.writer()))))
            .filter(writers -> writers.welcomeRider(clock.instant()))
            .isPresent();
    boolean rode =
        welcome
            && landed
            && commit.mayCarryRider()
            && !locks.isEmpty()
            && hold(left ->
                    Brief.call(
                        left,
                        // The last quarter is for the catalog's answer, and for telling the writer.
                        () ->
                            Optional.of(
                                rides.call(table.id(), left.multipliedBy(3).dividedBy(4), left))))
                .orElse(false);
    if (rode) {
      meters.count(table, Count.RIDES, 1);
    }
    return rode;
  }

  /**
   * Keeps the client waiting for {@code work}, which is told the time that is left. Its failure is
   * never the client's, and gives no result.
   */
  public <T> Optional<T> hold(Function<Duration, Optional<T>> work) {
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

  /** Records the time from a refusal to the answer that took its place. */
  public void rebasing(Duration time) {
    tables.values().forEach(table -> meters.rebasing(table, time));
  }

  @Override
  public void close() {
    for (SharedMap.Held lock : locks) {
      try {
        lock.close();
      } catch (RuntimeException e) {
        LOG.warn(
            "Cannot release the commit lock of {}, so it is held until its lease expires: {}",
            tables.keySet(),
            Causes.describe(e));
      }
    }
    tables.values().forEach(table -> meters.held(table, held));
  }
}
